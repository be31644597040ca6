"""A model in forms that can be used without LogitLab."""
