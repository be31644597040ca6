"""One file for each kind of file."""
