"""Everything that LogitLab computes. No Qt is imported below this package."""

VERSION = "0.2.0"
