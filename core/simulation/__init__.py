"""Performers whose body moves by its own joint torques and by contact alone, in MuJoCo."""

# These are here, with no imports, so that the sidebar and the command's help can use them.
MOBILITY = "surefoot_mobility"
"""The custom property that marks a chair as one of `MOBILITIES`."""

MOBILITIES = ("tilt", "swivel")

LONGEST_DELAY = 2.0  # s. More would bring nothing that tracking offline does not do better.
PERFORMING = 0.1  # s of delay that a performer does not mind.
