# Writes pooling.json: fits to imputed sets, and what mice and mitml make of them. Run it from the project's root.
suppressMessages({library(jsonlite); library(mice); library(mitml)})
d <- read.csv("resources/examples/titanic.csv", stringsAsFactors = TRUE)[seq(1, 1309, 4), ]
fits <- with(mice(d, m = 6, seed = 1, printFlag = FALSE), glm(survived ~ age + passengerClass, binomial))
pooled <- pool(fits)$pooled
betas <- sapply(fits$analyses, coef); covariances <- lapply(fits$analyses, function(m) unname(vcov(m)))
d1 <- testConstraints(fits$analyses, constraints = c("passengerClass2nd", "passengerClass3rd"))$test
write_json(list(betas = unname(t(betas)), covariances = covariances, complete = pooled$dfcom[1], t = pooled$t,
                df = pooled$df, fmi = pooled$fmi, d1 = d1[c(1, 3)]),
           "tests/reference/pooling.json", digits = 12, auto_unbox = TRUE)
