"""Maximum likelihood made visible: points to try, climbs to the peak, its curvature, and curves over the rows."""
