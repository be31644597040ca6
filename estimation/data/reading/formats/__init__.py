"""Getting the cells out of each kind of file."""
