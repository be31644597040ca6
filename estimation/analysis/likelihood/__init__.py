"""The machinery of profiles, tests and surfaces: maximising again under constraints."""
