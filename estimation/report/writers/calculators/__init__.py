"""Calculators that give the model’s probability without LogitLab."""
