"""Simulation studies: drawing many samples from a known truth and fitting each."""
