# Writes validation.json: what R gives on new rows, for selection and for candidates. Run it from the project's root.
suppressMessages({library(jsonlite); library(pROC); library(pmsampsize); library(rms); library(sandwich); library(survival)})
b <- read.csv("resources/examples/births.csv"); b$race <- factor(b$race)
tight <- list(epsilon = 1e-13, maxit = 100)
fitted_to <- function(f, d) glm(f, binomial, d, control = tight)

old <- b[b$age < 23, ]; new <- b[b$age >= 23, ]
large <- fitted_to(low ~ lwt + smoke + race, old); small <- fitted_to(low ~ lwt, old)
new$lp <- round(predict(large, new), 11); p <- plogis(new$lp)
line <- fitted_to(low ~ lp, new); shift <- fitted_to(low ~ offset(lp), new)
ranks <- roc(new$low, new$lp, direction = "<", quiet = TRUE)
test <- roc.test(ranks, roc(new$low, round(predict(small, new), 11), direction = "<", quiet = TRUE))
called <- p >= 0.3
held <- list(auc = c(ci.auc(ranks)), brier = mean((new$low - p)^2), ratio = sum(new$low) / sum(p), line = unname(coef(line)),
  slope = c(confint.default(line)[2, ]), intercept = c(confint.default(shift)), delong = test$p.value,
  sensitivity = c(prop.test(sum(called & new$low), sum(new$low), correct = FALSE)$conf.int),
  benefit = mean(called & new$low) - mean(called & !new$low) * 0.3 / 0.7,
  clustered = sqrt(vcovCL(line, cluster = new$age, type = "HC0")[2, 2]))

set.seed(1)
v <- validate(lrm(low ~ age + lwt + smoke + ht + ui, b, x = TRUE, y = TRUE), B = 4000)[, "index.corrected"]
kept <- function(m, ...) attr(terms(step(m, trace = 0, ...)), "term.labels")
full <- glm(low ~ age * smoke + lwt + race + ptl + ht + ui + ftv, binomial, b)
i <- read.csv("resources/examples/infertility.csv"); i$noise <- seq_len(nrow(i)) %% 5
base <- glm(low ~ lwt + smoke, binomial, b, control = tight)
adds <- add1(base, ~ . + age + race, test = "Rao")$Rao[-1]
printed <- capture.output(size <- pmsampsize("b", csrsquared = 0.2, parameters = 12, prevalence = 0.3))

write_json(list(held = held, corrected = list(auc = (v[["Dxy"]] + 1) / 2, slope = v[["Slope"]], brier = v[["B"]]),
  selected = kept(full), with_main = kept(full, scope = list(lower = ~ ftv)), adds = adds,
  alone = c(auc(b$low, b$lwt, direction = ">", quiet = TRUE)), size = unname(size$results_table[1:3, 1]),
  matched = AIC(clogit(case ~ spontaneous + induced + strata(stratum), i)) -
    AIC(clogit(case ~ spontaneous + induced + noise + strata(stratum), i))
), "tests/reference/validation.json", auto_unbox = TRUE, digits = 12)
