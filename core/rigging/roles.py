"""The parts that bones can play."""

from ..motion.character import SIDES

LEG = ("thigh", "shin", "foot")
ARM = ("arm", "forearm", "hand")
CENTRAL = ("hips", "head")
PAIRED = (*LEG, "toe", *ARM)

ROLES = (*CENTRAL, *(f"{side}_{part}" for side in SIDES for part in PAIRED))
LEG_ROLES = tuple(f"{side}_{part}" for side in SIDES for part in LEG)
