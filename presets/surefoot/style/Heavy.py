import bpy

style = bpy.context.scene.surefoot.armature.surefoot

style.speed = 0.85
style.foot_lift = 0.8
style.lean = 1.5
style.stance_width = 1.7
style.head_steadiness = 0.5
style.roll = 0.6
style.gaze = 1.0
style.arm_swing = 0.8
style.variation = 1.0
