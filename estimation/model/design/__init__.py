"""How predictors become the columns of the design matrix."""
