"""The methods, on plain arrays: metres, seconds, radians, world space, Z up. No Blender here."""
