"""Full-body motion from a headset and two controllers: estimate it, then simulate it."""

# These are here, with no imports, so that the sidebar and the command's help can use them.
MOBILITY = "surefoot_mobility"
"""The custom property that marks a chair as one of `MOBILITIES`."""

MOBILITIES = ("tilt", "swivel")
