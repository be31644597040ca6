"""From a table and a model to the rows that are fitted."""
