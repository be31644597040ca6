# Writes designs.json: what R gives for surveys, matched sets and groups. Run it from the project's root.
suppressMessages({library(jsonlite); library(lme4); library(marginaleffects); library(survey); library(survival)})
options(survey.lonely.psu = "adjust")
both <- function(m, b = coef(m)) list(estimate = unname(b), se = unname(sqrt(diag(as.matrix(vcov(m))))))
tight <- list(epsilon = 1e-13, maxit = 100)

s <- read.csv("resources/examples/schools.csv"); s$y <- as.numeric(s$sch.wide == "Yes")
s$area <- ifelse(s$dnum == 401, "alone", s$stype)
design <- svydesign(~dnum, strata = ~stype, weights = ~pw, data = s, nest = TRUE)
m <- svyglm(y ~ meals + stype + yr.rnd, design, family = quasibinomial, control = tight)
part <- subset(svydesign(~dnum, strata = ~area, weights = ~pw, data = s, nest = TRUE), meals > 30)
wald <- regTermTest(m, ~stype, df = Inf)$chisq; d <- degf(design)
share <- svymean(~y, design, deff = "replace")
risk <- avg_comparisons(m, variables = "yr.rnd", wts = s$pw)
schools <- c(both(m), list(df = d, stype_p = pf(c(wald) * (d - 1) / (2 * d), 2, d - 1, lower.tail = FALSE),
  part = c(both(svyglm(y ~ ell, part, family = quasibinomial, control = tight)), df = degf(part)),
  share = c(coef(share), SE(share), deff(share)), logit = c(confint(svyciprop(~y, design, "xlogit"))),
  difference = c(risk$estimate, risk$std.error), mean_meals = unname(coef(svymean(~meals, design))),
  auc = concordance(s$y ~ fitted(m), weights = s$pw)$concordance))

i <- read.csv("resources/examples/infertility.csv"); i$pool <- i$stratum %% 7
m <- clogit(case ~ spontaneous + factor(induced) + spontaneous:age + strata(pool), i, method = "exact", eps = 1e-12)
simple <- clogit(case ~ spontaneous + induced + strata(stratum), i)
end <- function(range) uniroot(function(v) 2 * (simple$loglik[2] -
  clogit(case ~ induced + offset(v * spontaneous) + strata(stratum), i, method = "efron")$loglik[2]) - qchisq(0.95, 1),
  range, tol = 1e-10)$root
pairs <- subset(i[1:165, ], stratum %in% stratum[84:165]); pairs <- pairs[order(pairs$stratum), ]
exposed <- with(pairs, table(spontaneous[case == 1] > 0, spontaneous[case == 0] > 0))
infertility <- list(pooled = c(both(m), log_likelihood = m$loglik[2], null_chi2 = 2 * diff(m$loglik)),
  profile = c(end(c(0, 2)), end(c(2, 4))), pairs = unclass(unname(exposed)),
  mcnemar_p = mcnemar.test(exposed, correct = FALSE)$p.value,
  exact_p = binom.test(exposed[1, 2], exposed[1, 2] + exposed[2, 1])$p.value)

h <- read.csv("resources/examples/herds.csv")
h <- data.frame(h[rep(seq_len(nrow(h)), h$size), ], y = unlist(Map(function(k, n) rep(1:0, c(k, n - k)), h$incidence, h$size)))
m <- glmer(y ~ factor(period) + (1 | herd), h, binomial, nAGQ = 25, control = glmerControl("bobyqa"))
marginal <- function(p) { eta <- drop(model.matrix(m) %*% p[-1])
  sum(log(sapply(split(seq_along(eta), h$herd), function(r) integrate(function(z) dnorm(z) * sapply(z, function(u)
    prod(dbinom(h$y[r], 1, plogis(eta[r] + p[1] * u)))), -8, 8, rel.tol = 1e-9, abs.tol = 0)$value))) }
spread_end <- function(range) uniroot(function(v) 2 * (c(logLik(m)) - optim(fixef(m), function(b) marginal(c(v, b)),
  method = "BFGS", control = list(fnscale = -1, reltol = 1e-12))$value) - qchisq(0.95, 1), range, tol = 1e-5)$root
effects <- as.data.frame(ranef(m))
herds <- c(both(m, fixef(m)), list(sd = unname(getME(m, "theta")), log_likelihood = c(logLik(m)), aic = AIC(m),
  sd_profile = c(spread_end(c(0.2, 0.6)), spread_end(c(0.8, 1.5))), effects = effects$condval, effect_sds = effects$condsd,
  period_chi2 = drop1(m, test = "Chisq")$LRT[2],
  chance = integrate(function(z) dnorm(z) * plogis(fixef(m)[1] + getME(m, "theta") * z), -8, 8)$value))

write_json(list(schools = schools, infertility = infertility, herds = herds), "tests/reference/designs.json",
           digits = 10, auto_unbox = TRUE, pretty = TRUE)
