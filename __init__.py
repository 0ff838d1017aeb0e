"""Surefoot: bake a flat walk onto stairs, ramps and furniture."""
