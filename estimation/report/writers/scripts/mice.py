"""The part of the R script that imputes with mice, and pools."""

from collections.abc import Callable

from estimation.model.design.variables import Factor, is_two_valued
from estimation.model.fitted import Fit
from estimation.model.imputing.equations import has_dummies, needs_own_outcome

_BY_OUTCOME = [
    "# A number with a curve or in an interaction takes its donors from rows with the same outcome.",
    "mice.impute.alike <- function(y, ry, x, wy = !ry, ...) {",
    "  for (side in 0:1) {",
    '    own <- x[, "event"] == side',
    "    varied <- x[own, apply(x[own & ry, , drop = FALSE], 2, sd) > 0, drop = FALSE]",
    "    if (any(own & wy)) y[own & wy] <- mice::mice.impute.pmm(y[own], ry[own], varied, wy[own])",
    "  }",
    "  y[wy]",
    "}",
]


def mice_lines(fit: Fit, names: dict[str, str], part: Callable[[str], str], fitting: list[str]) -> list[str]:
    """`fitting` fits one completed set. The lines leave `estimate`, `se` and `df`."""
    sample, found = fit.sample, fit.sample.imputations
    assert found and fit.pooling
    inputs, methods, formulas = found.inputs, {}, []
    groupings = zip(["stratum", "cluster"][not sample.survey :], inputs.groupings, strict=False)
    design = ["log(weight)", "weight"] * sample.is_weighted
    design += [
        f"factor({name})" if has_dummies(groups) else f"ave(event, {name})"
        for name, groups in groupings
        if groups.any()
    ]
    for name in found.gaps:
        variable = found.variables[name]
        if isinstance(variable, Factor):
            methods[name] = "polyreg" if len(variable.levels) > 2 else "logreg"
        else:
            is_apart = needs_own_outcome(inputs, variable) and not is_two_valued(variable, inputs.values[name])
            methods[name] = "alike" if is_apart else "pmm"
        terms = [part(other) for other in found.variables if other != name and not found.variables[other].is_constant]
        for term in inputs.interactions:
            terms.append(":".join(["event" if each == name else part(each) for each in term]))
        formulas.append(f"  {names[name]} = {names[name]} ~ {' + '.join(['event', *terms, *design])}")
    used = "d$used == 1" if sample.survey else "rep(TRUE, nrow(d))"
    spelled = ", ".join(f'{names[name]} = "{method}"' for name, method in methods.items())
    return [
        "# mice draws other random numbers, so its results differ by about the Monte Carlo error.",
        *(_BY_OUTCOME if "alike" in methods.values() else []),
        f"used <- {used}",
        f"imputed <- mice::mice(d[used, ], m = {found.times}, maxit = {found.sweeps}, seed = {found.seed % 2**31},",
        f"  printFlag = FALSE, method = c({spelled}), formulas = list(",
        ",\n".join(formulas) + "))",
        'fits <- lapply(mice::complete(imputed, "all"), function(completed) {',
        "  for (name in names(imputed$formulas)) d[[name]] <- completed[[name]][pmax(cumsum(used) * used, 1)]",
        *(f"  {line}" for line in fitting),
        "  cbind(estimate, se)",
        "})",
        "pooled <- sapply(rownames(fits[[1]]), function(name) unlist(mice::pool.scalar(",
        "  sapply(fits, `[`, name, 1), sapply(fits, `[`, name, 2)^2,",
        f'  n = {fit.pooling.complete_freedom + 1:.0f}, k = 1)[c("qbar", "t", "df")]))',
        'estimate <- pooled["qbar", ]; se <- sqrt(pooled["t", ]); df <- pooled["df", ]',
    ]
