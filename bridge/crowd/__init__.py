"""Several characters that are baked together."""
