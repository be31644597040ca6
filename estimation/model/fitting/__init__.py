"""The numerical work of a fit: likelihoods, the solver, and what can go wrong."""
