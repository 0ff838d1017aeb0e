"""Where the character goes, and where each foot lands."""
