"""The controls that define the model."""
