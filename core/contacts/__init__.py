"""Where a body touches the scene: the types, finding them in a clip, and choosing them."""
