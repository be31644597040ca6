"""Figures and documents laid out for paper. Nothing here is a widget, so any thread may use it."""
