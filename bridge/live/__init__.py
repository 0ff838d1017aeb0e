"""Show the live remapper's result in the viewport, and record it.

`switch` is light enough to load with the add-on; the rest is loaded when Live is turned on.
"""
