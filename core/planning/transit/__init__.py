"""Routes through a scene that moves: what to wait for, and what to ride."""
