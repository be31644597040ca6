"""What each figure looks like, said once for the screen and for the page."""
