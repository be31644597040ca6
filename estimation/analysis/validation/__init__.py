"""How well a model will do on new cases."""
