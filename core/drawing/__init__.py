"""Pictures of triangles in clay, with no display and no renderer."""
