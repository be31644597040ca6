"""Figures. Nothing else imports pyqtgraph."""
