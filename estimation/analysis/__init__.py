"""Questions put to a fitted model, one a file."""
