"""The scene as triangles, and the questions that a walker asks of it."""
