"""Maximum likelihood to watch and to try, on whatever model is fitted."""
