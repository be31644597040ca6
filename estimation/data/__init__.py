"""The table of data: reading, simulating and preparing it."""
