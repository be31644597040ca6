# Writes values.json: what R gives for the example data. Run it from the project's root.
suppressMessages({library(car); library(jsonlite); library(logistf); library(marginaleffects)
                  library(pROC); library(sandwich); library(splines)})
b <- read.csv("resources/examples/births.csv"); b$race <- factor(b$race); b$age <- as.numeric(b$age); b$lwt <- as.numeric(b$lwt)
b$family <- (seq_len(nrow(b)) * 7) %% 45; b$ward <- seq_len(nrow(b)) %% 8
tight <- glm.control(1e-14, 100)
refit <- function(f) { m <- glm(f, binomial, b, control = tight); update(m, f, start = coef(m), data = b) }
m <- refit(low ~ age + lwt + race + smoke + age:smoke)
se <- function(v) unname(sqrt(diag(v)))
X <- model.matrix(m)
profile_end <- function(j, side) uniroot(function(v)
  glm.fit(X[, -j], b$low, offset = v * X[, j], family = binomial(), control = tight)$deviance - deviance(m) - qchisq(0.95, 1),
  sort(coef(m)[j] + side * c(0, 4) * se(vcov(m))[j]), tol = 1e-12)$root
firth <- logistf(formula(m), b, control = logistf.control(maxit = 500, xconv = 1e-10, gconv = 1e-9, lconv = 1e-10),
                 plcontrol = logistpl.control(maxit = 2000, xconv = 1e-9, lconv = 1e-9))
k <- unname(quantile(b$lwt, 0:3 / 3))  # spelled out, or marginaleffects moves the knots with the data
curved <- refit(eval(bquote(low ~ ns(lwt, knots = .(k[2:3]), Boundary.knots = .(k[c(1, 4)])) + race + log(age) * smoke)))
decile <- cut(fitted(m), unique(quantile(fitted(m), 0:10 / 10)), include.lowest = TRUE)
observed <- xtabs(cbind(b$low, 1 - b$low) ~ decile); expected <- xtabs(cbind(fitted(m), 1 - fitted(m)) ~ decile)
# The one mother with six visits had no low birth weight, so glm takes that level toward minus infinity.
b$visits <- factor(b$ftv)
limit <- suppressWarnings(glm(low ~ lwt + smoke + visits, binomial, b, control = tight))
L <- model.matrix(limit)
held <- function(row, v) { j <- ncol(L)  # the deviance with row . beta held at v, solved for the last coefficient
  glm.fit(L[, -j] - outer(L[, j], row[-j]), b$low, offset = v * L[, j], family = binomial(), control = tight)$deviance }
bound <- function(row) uniroot(function(v) held(row, v) - deviance(limit) - qchisq(0.95, 1), c(-3, 8), tol = 1e-12)$root
own <- as.numeric(seq_len(ncol(L)) == ncol(L))
at_age <- function(age) { k <- as.numeric(names(coef(m)) == "smoke") + age * (names(coef(m)) == "age:smoke")
  c(age, sum(k * coef(m)), sqrt(drop(k %*% vcov(m) %*% k))) }
pair <- function(x) c(x$estimate, x$std.error)

# From here on every interval is at 90%, so that a formula with 95% built in cannot pass.
z <- qnorm(0.95); p <- unname(fitted(m)); y <- b$low; null <- refit(low ~ 1); by_ward <- vcovJK(m, cluster = b$ward)
ends <- function(estimate, error, critical = z) unname(cbind(estimate - critical * error, estimate + critical * error))
predicted <- function(new, v = vcov(m), critical = z) {  # rows: the probability, low, high
  x <- model.matrix(delete.response(terms(m)), new, xlev = m$xlevels); link <- drop(x %*% coef(m))
  unname(t(plogis(cbind(link, ends(link, sqrt(rowSums(x %*% v * x)), critical))))) }
two <- data.frame(age = c(20, 30), lwt = c(150, 100), race = c("1", "2"), smoke = c(0, 1))
scenarios <- local({
  set.seed(1)
  x <- model.matrix(delete.response(terms(m)), two, xlev = m$xlevels)
  draws <- plogis(MASS::mvrnorm(4e6, drop(x %*% coef(m)), x %*% vcov(m) %*% t(x)))
  chance <- sprintf("1 / (1 + exp(-(%s)))", apply(x, 1, function(row) paste0(row, " * b", 1:7, collapse = " + ")))
  contrast <- function(sign) {
    d <- deltaMethod(m, sprintf("(%s) %s (%s)", chance[2], sign, chance[1]), parameterNames = paste0("b", 1:7))
    list(estimate = d$Estimate, se = d$SE, interval = quantile(get(sign)(draws[, 2], draws[, 1]), c(0.05, 0.95), names = FALSE)) }
  list(chances = predicted(two), se = unname(predict(m, two, type = "response", se.fit = TRUE)$se.fit),
       sd = unname(apply(draws, 2, sd)), by_ward = predicted(two, by_ward, qt(0.95, 7)),
       difference = contrast("-"), risk_ratio = contrast("/"),
       along_lwt = predicted(data.frame(age = 20, lwt = range(b$lwt), race = "1", smoke = 0)),
       along_race = predicted(data.frame(age = 20, lwt = 150, race = c("1", "2", "3"), smoke = 0))) })
averages <- function(v, critical) {  # each row: estimate, standard error, low, high
  risk <- avg_predictions(m, variables = "race", vcov = v, type = "response")
  change <- avg_comparisons(m, variables = "race", vcov = v)
  ratio <- avg_comparisons(m, variables = "race", vcov = v, comparison = "lnratioavg")
  slope <- avg_slopes(m, variables = "lwt", vcov = v, eps = 0.1)
  plain <- function(x) cbind(x$estimate, x$std.error, ends(x$estimate, x$std.error, critical))
  r <- risk$estimate
  list(risk = cbind(r, risk$std.error, plogis(ends(qlogis(r), risk$std.error / r / (1 - r), critical)), deparse.level = 0),
       difference = plain(change), lwt = c(plain(slope)),
       ratio = cbind(exp(ratio$estimate), exp(ratio$estimate) * ratio$std.error, exp(ends(ratio$estimate, ratio$std.error, critical)))) }
quadratic <- refit(low ~ lwt + I(lwt^2) + smoke)
grouped <- function(count) { g <- cut(p, quantile(p, 0:count / count), include.lowest = TRUE); n <- c(table(g))
  list(predicted = unname(c(tapply(p, g, mean))), observed = unname(c(tapply(y, g, mean))),
       error = unname(sqrt(c(tapply(p * (1 - p), g, sum))) / n),
       intervals = unname(suppressWarnings(mapply(function(k, n) prop.test(k, n, conf.level = 0.9, correct = FALSE)$conf.int, tapply(y, g, sum), n)))) }
curve <- roc(y, p, quiet = TRUE)
linearity <- local({  # one step of weighted least squares, with a mean for each group and the fit as an offset
  g <- cut(b$lwt, c(-Inf, quantile(b$lwt, 1:6 / 7), Inf))
  step <- summary(lm(residuals(m, "working") ~ 0 + g, weights = p * (1 - p)))
  list(values = unname(c(tapply(b$lwt, g, mean))), departures = unname(coef(step)[, 1]), errors = unname(sqrt(diag(step$cov.unscaled)))) })
test_of <- function(a, at = 2) c(a$Deviance[at], a$Df[at], a[["Pr(>Chi)"]][at])
wald_test <- function(names, v) { h <- linearHypothesis(m, names, vcov. = v); c(h$Chisq[2], h$Df[2], h[["Pr(>Chisq)"]][2]) }
f_test <- function(names) { h <- wald_test(names, by_ward); c(h[1:2], pf(h[1] / h[2], h[2], 7, lower.tail = FALSE)) }
small <- refit(low ~ age + smoke); crude <- refit(low ~ lwt)
spread <- function(x) c(mean(x), sd(x), quantile(x, names = FALSE))
# Events out of trials that vary too much; "alone" gives the first row a coefficient of its own.
d <- data.frame(x = (1:16 * 7) %% 16, n = 20 + (1:16 * 11) %% 23, alone = as.numeric(1:16 == 1),
                y = c(9, 30, 5, 25, 6, 20, 12, 9, 20, 5, 21, 4, 24, 8, 22, 3))
settled <- function(f, family) { first <- glm(f, family, d, control = tight); glm(f, family, d, start = coef(first), control = tight) }
trials <- settled(cbind(y, n - y) ~ x, binomial); quasi <- settled(cbind(y, n - y) ~ x + alone, quasibinomial)
pearson <- sum(residuals(trials, "pearson")^2)
figures <- list(
  scenarios = scenarios,
  averages = list(model = averages(vcov(m), z), by_ward = averages(by_ward, qt(0.95, 7))),
  quadratic = list(estimates = unname(coef(quadratic)), se = se(vcov(quadratic)),
                   lwt = pair(avg_slopes(quadratic, variables = "lwt", eps = 0.1))),
  covariance = list(model = unname(vcov(m)), robust = unname(vcovCL(m, type = "HC0")), by_ward = unname(by_ward)),
  wald = list(z = unname(coef(summary(m))[, 3]), p = unname(coef(summary(m))[, 4]), intervals = unname(confint.default(m, level = 0.9))),
  fit = list(deviance = deviance(m), null_deviance = m$null.deviance, residual_df = m$df.residual, null_df = m$df.null),
  firth = local({ q <- plogis(drop(X %*% coef(firth))); information <- crossprod(X * sqrt(q * (1 - q))); plain <- sum(dbinom(y, 1, q, log = TRUE))
    list(se = se(solve(information)), log_likelihood = plain, maximum = plain + c(determinant(information)$modulus) / 2,
         against_null = 2 * unname(firth$loglik["full"] - firth$loglik["null"])) }),
  tests = list(terms = unname(as.matrix(Anova(m))), null = test_of(anova(null, m, test = "Chisq")),
               nested = test_of(anova(small, m, test = "Chisq")),
               spline = test_of(anova(m, refit(low ~ age + ns(lwt, df = 3) + race + smoke + age:smoke), test = "Chisq")),
               robust_null = wald_test(names(coef(m))[-1], vcovCL(m, type = "HC0")),
               robust_nested = wald_test(c("lwt", "race2", "race3", "age:smoke"), vcovCL(m, type = "HC0")),
               race_by_ward = f_test(c("race2", "race3")), small_criteria = c(AIC(small), BIC(small))),
  crude = list(estimate = unname(coef(crude)[2]), model = se(vcov(crude))[2], by_ward = se(vcovJK(crude, cluster = b$ward))[2]),
  accuracy = list(
    brier = mean((y - p)^2), tjur = mean(p[y == 1]) - mean(p[y == 0]), mcfadden = 1 - deviance(m) / deviance(null),
    nagelkerke = (1 - exp((deviance(m) - deviance(null)) / nrow(b))) / (1 - exp(-deviance(null) / nrow(b))),
    hosmer_lemeshow_p = pchisq(sum((observed - expected)^2 / expected), 8, lower.tail = FALSE),
    auc_interval = as.numeric(ci.auc(curve, conf.level = 0.9))[-2], roc = rbind(1 - curve$specificities, curve$sensitivities),
    at_four_tenths = as.list(coords(curve, 0.4, ret = c("tp", "fp", "fn", "tn", "sensitivity", "specificity", "ppv", "npv"))),
    deciles = grouped(10), residual_bins = grouped(13)),
  linearity = linearity, error_multiples = unname(suppressMessages(vif(m))[, 3]),
  influence = list(leverages = unname(hatvalues(m)), distances = unname(cooks.distance(m)), chances = p),
  lwt = rbind(spread(b$lwt), spread(b$lwt[y == 1]), spread(b$lwt[y == 0])),
  race = unname(cbind(table(b$race), table(b$race, y)[, 2:1])),
  trials = list(data = as.list(d), pearson = c(pearson, trials$df.residual, pchisq(pearson, trials$df.residual, lower.tail = FALSE)),
                jackknife_se = local({ each <- sapply(1:16, function(i) coef(glm(cbind(y, n - y) ~ x, binomial, d[-i, ], control = tight)))
                  unname(sqrt(15 / 16 * rowSums((each - rowMeans(each))^2))) }),
                leverages = unname(hatvalues(trials)), distances = unname(cooks.distance(trials)),
                quasi = list(dispersion = summary(quasi)$dispersion, se = se(vcov(quasi)), p = unname(coef(summary(quasi))[, 4]))),
  proportion = list(wilson = c(prop.test(59, 189, conf.level = 0.9, correct = FALSE)$conf.int),
                    exact = c(binom.test(59, 189, conf.level = 0.9)$conf.int), log_odds_se_by_ward = se(vcovJK(null, cluster = b$ward))))

write_json(list(
  estimates = unname(coef(m)), se = se(vcov(m)), aic = AIC(m), bic = BIC(m),
  profile = t(sapply(seq_along(coef(m)), function(j) c(profile_end(j, -1), profile_end(j, 1)))),
  term_tests = Anova(m)[["LR Chisq"]],
  robust_se = se(vcovCL(m, type = "HC0")), cluster_se = se(vcovCL(m, cluster = b$family, type = "HC0")),
  jackknife_se = se(vcovJK(m, cluster = b$ward)),
  robust_term_tests = Anova(m, test.statistic = "Wald", vcov. = vcovCL(m, type = "HC0"))$Chisq,
  firth = list(estimates = unname(coef(firth)), profile = unname(cbind(firth$ci.lower, firth$ci.upper)), p = unname(firth$prob)),
  auc = as.numeric(ci.auc(b$low, fitted(m), quiet = TRUE)), vif = unname(suppressMessages(vif(m))[, 1]),
  hosmer_lemeshow = sum((observed - expected)^2 / expected),
  cooks = max(cooks.distance(m)), cooks_row = unname(which.max(cooks.distance(m))), leverage = max(hatvalues(m)),
  spline_test = anova(m, refit(low ~ age + ns(lwt, df = 3) + race + smoke + age:smoke))$Deviance[2],
  curved = list(
    log_likelihood = as.numeric(logLik(curved)),
    beyond_the_data = unname(predict(curved, data.frame(lwt = 300, race = "2", age = 30, smoke = 1), type = "response")),
    lwt = pair(avg_slopes(curved, variables = "lwt", eps = 1e-3)), age = pair(avg_slopes(curved, variables = "age", eps = 1e-3)),
    smoke = pair(avg_comparisons(curved, variables = "smoke")),
    smoke_ratio = pair(avg_comparisons(curved, variables = "smoke", comparison = "ratioavg"))),
  smoke_at_ages = t(sapply(quantile(b$age, 1:3 / 4, names = FALSE), at_age)),
  p_profile = sapply(seq_along(coef(m)), function(j)
    pchisq(glm.fit(X[, -j], b$low, family = binomial(), control = tight)$deviance - deviance(m), 1, lower.tail = FALSE)),
  family_jackknife_se = se(vcovJK(m, cluster = b$family)),
  limit = list(
    estimates = unname(head(coef(limit), -1)), se = head(se(vcov(limit)), -1), aic = AIC(limit), bound = bound(own),
    p = pchisq(held(own, 0) - deviance(limit), 1, lower.tail = FALSE),
    highest_chance = plogis(bound(c(1, 120, 1, 0, 0, 0, 0, 1))),
    term_tests = suppressWarnings(Anova(limit))[["LR Chisq"]], vif = unname(vif(limit)[, 1]),
    auc = as.numeric(auc(b$low, fitted(limit), quiet = TRUE)),
    smoke = local({  # by hand, as marginaleffects cannot take so large a variance
      on <- off <- L; on[, "smoke"] <- 1; off[, "smoke"] <- 0
      g <- colMeans(on * c(dlogis(on %*% coef(limit))) - off * c(dlogis(off %*% coef(limit))))
      c(mean(plogis(on %*% coef(limit)) - plogis(off %*% coef(limit))), sqrt(drop(g %*% vcov(limit) %*% g))) }),
    robust_se = head(se(vcovCL(limit, type = "HC0")), -1)),
  proportion = list(wilson = c(prop.test(59, 189, correct = FALSE)$conf.int), exact = c(binom.test(59, 189)$conf.int)),
  figures = figures
), "tests/reference/values.json", digits = 12, auto_unbox = TRUE, pretty = TRUE)
