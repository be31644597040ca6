"""From a table and a model specification to estimates and their covariance."""
