"""Performers whose body moves by its own joint torques and by contact alone, in MuJoCo."""

# These are here, with no imports, so that the sidebar and the command's help can use them.
MOBILITY = "surefoot_mobility"
"""The custom property that marks a chair as one of `MOBILITIES`."""

MOBILITIES = ("tilt", "swivel")
