import bpy

style = bpy.context.scene.surefoot.armature.surefoot

style.speed = 1.2
style.foot_lift = 1.0
style.lean = 1.3
style.stance_width = 0.9
style.head_steadiness = 1.0
style.roll = 1.2
style.gaze = 0.8
style.arm_swing = 1.25
style.variation = 1.0
