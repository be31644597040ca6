"""Windows that ask for something and return it."""
