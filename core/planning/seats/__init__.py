"""Finding a seat on a mesh, and how one character would use it."""
