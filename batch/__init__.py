"""Many bakes and tracks from one job file, each in a worker process that holds Blender."""
