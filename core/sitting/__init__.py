"""Finding a seat on a mesh, and sitting down on it, staying and standing up."""
