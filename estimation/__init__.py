"""Everything that LogitLab computes. No Qt is imported below this package."""
