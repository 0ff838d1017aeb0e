"""The custom properties that Surefoot leaves in .blend files. Saved files rely on these names."""

from bpy.types import Object

PREFIX = "surefoot_"

# On an armature.
LAST_RESULT = "surefoot_result"  # The action that its last bake made.
ASIDE = "surefoot_aside"  # While it shows its source: what played before.
PLAN = "surefoot_plan"  # Its footprints as they were `laid`, and those `deleted`.
TRAILS = "surefoot_trails"  # What the overlay draws.
MARKERS = "surefoot_markers"  # Its footfall markers as they were `laid`, and those `gone`.
LOCKS = "surefoot_locks"  # Its locked `frames`, in pairs, and the `stem` of their markers' names.
ADRIFT = "surefoot_adrift"  # The `events` that its polish is timed to, if a bake has moved them.

# On a result.
ORIGIN = "surefoot_origin"  # What it was baked from.
FINGERPRINT, NAME = "surefoot_fingerprint", "surefoot_name"  # How the bake left it.
BONES = "surefoot_bones"  # The bones that it `keyed`, by their names then, and `former` names.
KEPT_TIMING = "surefoot_kept_timing"  # Whether its frames are its source's.
IN_CROWD = "surefoot_in_crowd"  # Whether it is a member's of a crowd.
RECORD = "surefoot_record"  # Its root, its contacts and its plan.

# On a footprint. The owner is also on their collection.
OWNER = "surefoot_character"  # The armature.
STEP = "surefoot_step"  # Its index among the footsteps.
SIDE = "surefoot_side"  # "left" or "right".
PINNED = "surefoot_pinned"
HAND = "surefoot_hand"  # Only on a hand's marker, whose step counts the hands' contacts.
NUDGE = "surefoot_nudge"  # Seconds late.

# On the action of a chair, beside its owner and its fingerprint.
FIRST_PLACE = "surefoot_first_place"  # The chair's Delta Location before it was keyed.

# On all that Live adds to the file while it is on.
LIVE_HELPER = "surefoot_live_helper"


def is_footprint(obj: Object) -> bool:
    return STEP in obj and SIDE in obj
