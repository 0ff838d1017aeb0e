"""Keep approved frames and polish through a new bake."""
