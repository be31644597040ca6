"""The frozen state of the choices that make an analysis, and running it."""
