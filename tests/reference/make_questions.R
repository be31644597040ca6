# Writes questions.json: what R gives for groups, subgroups and Table 1. Run it from the project's root.
suppressMessages({library(jsonlite); library(PropCIs); library(splines)})
b <- read.csv("resources/examples/births.csv"); b$race <- factor(b$race)
tight <- list(epsilon = 1e-13, maxit = 100)

pairs <- lapply(list(c(30, 74, 29, 115), c(0, 20, 6, 25), c(7, 12, 0, 9), c(3, 1000, 15, 1100)), function(x) {
  cells <- matrix(c(x[1], x[2] - x[1], x[3], x[4] - x[3]), 2)
  list(counts = x, ratio = pmin(c(riskscoreci(x[1], x[2], x[3], x[4], 0.95)$conf.int), 1e300),
       fisher = fisher.test(cells)$p.value, chi2 = unname(suppressWarnings(chisq.test(cells, correct = FALSE))$statistic))
})
holm <- pairwise.prop.test(table(b$race, 1 - b$low), correct = FALSE)$p.value

small <- glm(low ~ smoke + age + race, binomial, b, control = tight)
large <- glm(low ~ age + race + race:smoke, binomial, b, control = tight)
subgroups <- list(p = anova(small, large, test = "LRT")[2, 5], estimate = unname(coef(large)[5:7]),
                  se = unname(sqrt(diag(vcov(large)))[5:7]))

risk <- function(m, ...) mean(predict(m, transform(b, ...), type = "response"))
curved <- glm(low ~ smoke + ns(lwt, 3), binomial, b, control = tight)
rows <- model.matrix(delete.response(terms(curved)), data.frame(smoke = 0, lwt = c(120, 80)))
gap <- rows[2, ] - rows[1, ]
spread <- function(x) sqrt(mean(tapply(x, b$smoke, var)))

write_json(list(pairs = pairs, holm = holm[c(1, 2, 4)], subgroups = subgroups,
  risks = c(risk(small, smoke = 0), risk(small, smoke = 1)), youngest = risk(small, age = 14),
  lightest = exp(sum(gap * coef(curved)) + c(0, -1, 1) * qnorm(0.975) * sqrt(c(gap %*% vcov(curved) %*% gap))),
  welch = oneway.test(age ~ race, b)$p.value, ranks = kruskal.test(lwt ~ race, b)$p.value,
  counts = chisq.test(b$smoke, b$race)$p.value, smd = unname(abs(diff(tapply(b$lwt, b$smoke, mean)))) / spread(b$lwt)
), "tests/reference/questions.json", auto_unbox = TRUE, digits = 12)
