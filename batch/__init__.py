"""Many bakes and tracks from one job file, each in a worker process that holds Blender.

The command hands in its parsers and its worker, so nothing here imports it.
"""
