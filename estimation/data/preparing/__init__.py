"""The steps that prepare a table, and the questions about its columns."""
