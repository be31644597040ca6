"""The R script."""

from estimation.model.design.variables import Factor
from estimation.model.fitted import Fit
from estimation.model.fitting.marginal import MarginalLikelihood
from estimation.report.writers.scripts.mice import mice_lines
from estimation.report.writers.scripts.text import dispersion_ratio, has_spline, header, literal, stored_levels

_FIRTH_CONTROL = "logistf::logistf.control(maxit = 2000, xconv = 1e-9, gconv = 1e-7, lconv = 1e-9)"


def r_lines(fit: Fit, names: dict[str, str], data_file: str, confidence: float) -> list[str]:
    sample, kind = fit.sample, fit.inference.covariance
    variables = sample.imputations.variables if sample.imputations else sample.variables
    factors = {names[n]: each for n in names if isinstance(each := variables[n], Factor)}
    classes = ", ".join(f'{name} = "character"' for name in factors)
    lines = [
        *header(fit),
        'script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))',
        'folder <- if (length(script)) dirname(gsub("~+~", " ", script, fixed = TRUE)) else "."',
        f'd <- read.csv(file.path(folder, {literal(data_file)}), encoding = "UTF-8", na.strings = character(0)'
        + (f",\n              colClasses = c({classes}))" if classes else ")"),
    ]
    for name, factor in factors.items():
        stored, shown = (
            ", ".join(literal(levels[code]) for code in (factor.reference, *factor.compared))
            for levels in (stored_levels(factor), factor.levels)
        )
        labels = "" if stored == shown else f", labels = c({shown})"
        lines.append(f"d${name} <- factor(d${name}, levels = c({stored}){labels})")
    weights = "" if sample.counts is None else ", weights = count"
    if weights and (kind != "model" or fit.inference.method != "ml"):
        lines.append("d <- d[rep(seq_len(nrow(d)), d$count), ]  # one row for each observation")
        weights = ""

    def part(column: str) -> str:
        variable, name = variables[column], names[column]
        if isinstance(variable, Factor):
            return name
        spline = f"knotted({name}, c({', '.join(map(repr, variable.knots))}))"
        return {"linear": name, "log": f"log({name})", "quadratic": f"poly({name}, 2, raw = TRUE)", "spline": spline}[
            variable.shape
        ]

    if has_spline(fit):
        lines += [
            "# A natural cubic spline whose coefficients compare each knot with the first.",
            "knotted <- function(x, knots) sapply(seq_along(knots)[-1], function(j)",
            '  splinefun(knots, as.numeric(seq_along(knots) == j), method = "natural")(x))',
        ]
    terms = dict.fromkeys(each.term for each in fit.coefficients if each.term)
    if sample.model.matched:  # what the sets were matched on decides how R codes its interactions
        terms = dict.fromkeys(term for term in fit.terms if set(term) <= set(names))
    fitting = [f"model <- event ~ {' + '.join(':'.join(map(part, term)) for term in terms) or '1'}"]
    if any(each.term in terms for each in fit.aliased) and not sample.model.matched:  # clogit drops them itself
        fitting += [
            "X <- model.matrix(model, d)  # without its redundant columns, below",
            "d$X <- X[, with(qr(X), pivot[2:rank]), drop = FALSE]",
            "model <- event ~ X",
        ]
    if fit.pooling:
        return [
            *lines,
            "",
            *mice_lines(fit, names, part, [*fitting, *_estimates(fit, weights)]),
            *_table("df", confidence),
        ]
    if fit.inference.method == "firth":
        return [
            *lines,
            "",
            *fitting,
            f"fit <- logistf::logistf(model, d, alpha = {1 - confidence:.10g},",
            f"  control = {_FIRTH_CONTROL},",
            "  plcontrol = logistf::logistpl.control(maxit = 5000))",
            "print(cbind(estimate = coef(fit), low = fit$ci.lower, high = fit$ci.upper, p = fit$prob), digits = 8)",
        ]
    return [*lines, "", *fitting, *_estimates(fit, weights), *_table(fit.inference.freedom or "Inf", confidence)]


def _estimates(fit: Fit, weights: str) -> list[str]:
    """Lines that leave `estimate` and `se`."""
    kind = fit.inference.covariance
    if fit.sample.survey or fit.sample.groups:
        return _of_design(fit)
    if fit.inference.method == "firth":
        return [
            f"fit <- logistf::logistf(model, d, pl = FALSE, control = {_FIRTH_CONTROL})",
            "X <- model.matrix(model, d); estimate <- coef(fit)",
            "se <- sqrt(diag(solve(crossprod(X * sqrt(fit$predict * (1 - fit$predict))))))",
        ]
    covariance = {
        "model": "vcov(fit)",
        "robust": 'sandwich::vcovCL(fit, type = "HC0")',
        "cluster": 'sandwich::vcovCL(fit, cluster = d$cluster, type = "HC0")',
        "jackknife": "sandwich::vcovJK(fit, cluster = d$cluster)",
        "scaled": f"vcov(fit) * {dispersion_ratio(fit)!r}",
    }[kind]
    refits = []
    if kind == "jackknife" and fit.stepped:
        covariance = "cov(without) * (nrow(without) - 1)^2 / nrow(without)"
        separated = ", ".join(str(code + 1) for code in fit.stepped)
        refits = [
            "# Without some clusters the data are separated, and one Newton step stands in for the refit.",
            "without <- t(sapply(sort(unique(d$cluster)), function(g) coef(suppressWarnings(",
            "  glm(model, binomial, d[d$cluster != g, ], start = coef(fit), control = list(epsilon = 1e-13,",
            f"      maxit = if (g %in% c({separated})) 1 else 100))))))",
        ]
    return [
        f"fit <- glm(model, binomial, d{weights}, control = list(epsilon = 1e-13, maxit = 100))",
        *refits,
        f"estimate <- coef(fit); se <- sqrt(diag({covariance}))",
    ]


def _of_design(fit: Fit) -> list[str]:
    if fit.sample.survey:
        weights = "~weight" if fit.sample.is_weighted else "rep(1, nrow(d))"
        return [
            'options(survey.lonely.psu = "adjust")',
            f"design <- survey::svydesign(~cluster, strata = ~stratum, weights = {weights}, data = d)",
            "# Rows that are not `used` only stand for clusters outside the subpopulation.",
            "fit <- survey::svyglm(model, subset(design, used == 1), family = quasibinomial,",
            "                      control = list(epsilon = 1e-13, maxit = 100))",
            "estimate <- coef(fit); se <- sqrt(diag(vcov(fit)))",
        ]
    if isinstance(fit.objective, MarginalLikelihood):
        return [
            "fit <- lme4::glmer(update(model, ~ . + (1 | group)), d, binomial,",
            f"                   nAGQ = {min(fit.objective.nodes, 100)},",
            '                   control = lme4::glmerControl(optimizer = "bobyqa"))',
            "print(lme4::VarCorr(fit))",
            "estimate <- lme4::fixef(fit); se <- sqrt(diag(as.matrix(vcov(fit))))",
        ]
    return [
        "library(survival)",
        'fit <- clogit(update(model, ~ . + strata(group)), d, method = "exact")',
        "estimate <- coef(fit); se <- sqrt(diag(vcov(fit)))",
    ]


def _table(freedom: int | str, confidence: float) -> list[str]:
    return [
        f"df <- {freedom}; margin <- qt({(1 + confidence) / 2:.10g}, df) * se",
        "print(cbind(estimate, se, low = estimate - margin, high = estimate + margin,",
        "            p = 2 * pt(-abs(estimate / se), df)), digits = 8)",
    ]
