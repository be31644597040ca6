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
  proportion = list(wilson = c(prop.test(59, 189, correct = FALSE)$conf.int), exact = c(binom.test(59, 189)$conf.int))
), "tests/reference/values.json", digits = 12, auto_unbox = TRUE, pretty = TRUE)
