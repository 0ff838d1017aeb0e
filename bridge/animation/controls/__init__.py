"""Key a control rig's controls so that its deforming bones land on a clip."""

from .solving import pose_controls

__all__ = ["pose_controls"]
