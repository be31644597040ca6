"""The dialogs that each make one preparation step."""
