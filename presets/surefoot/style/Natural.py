import bpy

style = bpy.context.scene.surefoot.armature.surefoot

style.speed = 1.0
style.foot_lift = 1.0
style.lean = 1.0
style.stance_width = 1.0
style.head_steadiness = 1.0
style.roll = 1.0
style.gaze = 1.0
style.arm_swing = 1.0
style.variation = 1.0
