"""What the toolbar and the menus do: each asks for what it needs, then hands the work to the session."""
