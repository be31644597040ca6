"""The Python script. It needs only NumPy, pandas and SciPy."""

from estimation.model.design.variables import Factor
from estimation.model.fitted import Fit
from estimation.report.writers.scripts.text import dispersion_ratio, has_spline, header, literal, stored_levels


def python_lines(fit: Fit, names: dict[str, str], data_file: str, confidence: float) -> list[str]:
    sample, kind, is_penalised = fit.sample, fit.inference.covariance, fit.inference.method == "firth"

    def part(column: str, place: int) -> str:
        variable, values = sample.variables[column], f'data["{names[column]}"]'
        if isinstance(variable, Factor):
            return f"({values} == {literal(stored_levels(variable)[variable.compared[place]])})"
        if variable.shape == "spline":
            heights = [int(knot == place + 1) for knot in range(len(variable.knots))]
            return f'CubicSpline({list(variable.knots)}, {heights}, bc_type="natural")({values})'
        return f"np.log({values})" if variable.shape == "log" else f"{values} ** 2" if place else values

    types = ", ".join(
        f'"{name}": {"str" if isinstance(sample.variables[n], Factor) else "float"}' for n, name in names.items()
    )
    columns = [
        f"    {literal(each.name)}: {' * '.join(part(*pair) for pair in each.parts) or 'np.ones(len(data))'},"
        for each in fit.coefficients
    ]
    penalty = [
        "        leverage = weight * ((Q @ np.linalg.inv(information)) * Q).sum(axis=1)  # Firth's penalty",
        "        score = Q.T @ (count * (y - chance) + leverage * (0.5 - chance))",
        "        step = np.linalg.solve((Q.T * (weight + leverage * chance * (1 - chance))) @ Q, score)",
    ]
    plain = ["        step = np.linalg.solve(information, Q.T @ (count * (y - chance)))"]
    scores = "scores = X * (y - expit(X @ estimate))[:, None]"
    covariance = {
        "model": [],
        "robust": [
            scores,
            "covariance = covariance @ (scores.T * count) @ scores @ covariance * count.sum() / (count.sum() - 1)",
        ],
        "cluster": [
            scores,
            'sums = pd.DataFrame(scores * count[:, None]).groupby(data["cluster"]).sum().to_numpy()',
            "covariance = covariance @ sums.T @ sums @ covariance * len(sums) / (len(sums) - 1)",
        ],
        "jackknife": [
            'cluster = data["cluster"].to_numpy()',
            f"separated = {[code + 1 for code in fit.stepped]}  # without these, one Newton step stands in",
            "without = np.array([fit(count * (cluster != each), estimate if each in separated else None)[0]",
            "                    for each in np.unique(cluster)])",
            "covariance = np.atleast_2d(np.cov(without.T, ddof=0)) * (len(without) - 1)",
        ],
        "scaled": [f"covariance *= {dispersion_ratio(fit)!r}  # Pearson's chi-squared over its degrees of freedom"],
    }[kind]
    freedom = fit.inference.freedom
    inference = [
        f"reference = stats.{f't({freedom})' if freedom else 'norm'}",
        f"margin = reference.ppf({(1 + confidence) / 2:.10g}) * se",
        "table = table.assign(low=estimate - margin, high=estimate + margin, p=2 * reference.sf(abs(estimate / se)))",
    ]
    return [
        *header(fit),
        "from pathlib import Path\n\nimport numpy as np\nimport pandas as pd",
        *([] if is_penalised else ["from scipy import stats"]),
        *(["from scipy.interpolate import CubicSpline"] if has_spline(fit) else []),
        "from scipy.special import expit\n",
        f"data = pd.read_csv(Path(__file__).with_name({literal(data_file)}), keep_default_na=False,",
        f"                   dtype={{{types}}})",
        "columns = {",
        *columns,
        "}",
        'X, y = np.column_stack(list(columns.values())).astype(float), data["event"].to_numpy()',
        "count = " + ("np.ones(len(y))" if sample.weights is None else 'data["count"].to_numpy(float)'),
        "\n\ndef fit(count, one_step_from=None):",
        '    """Newton\'s method on orthonormal columns, so that units and offsets do no harm."""',
        "    Q, R = np.linalg.qr(X)",
        "    beta = np.zeros(X.shape[1]) if one_step_from is None else R @ one_step_from",
        "    for _ in range(5000):",
        "        chance = expit(Q @ beta)",
        "        weight = count * chance * (1 - chance)",
        "        information = (Q.T * weight) @ Q",
        *(penalty if is_penalised else plain),
        "        beta += step / max(1, np.sqrt(np.mean((Q @ step) ** 2)) / 2)",
        f"        if step @ information @ step < {1e-9 if fit.limits else 1e-16} or one_step_from is not None:",
        "            back = np.linalg.inv(R)",
        "            return back @ beta, back @ np.linalg.inv(information) @ back.T",
        '    raise SystemExit("The fit did not converge.")',
        "\n\nestimate, covariance = fit(count)",
        *covariance,
        "se = np.sqrt(covariance.diagonal())",
        'table = pd.DataFrame({"estimate": estimate, "se": se}, index=list(columns))',
        *(["# The R script also gives the penalised profile intervals and p-values."] if is_penalised else inference),
        'print(table.to_string(float_format="{:.8g}".format))',
    ]
