"""Short programs in R and Python that repeat a fit, with its rows in a CSV file beside them.

The user's names and levels appear in them only inside quoted strings, never in code or comments.
"""
