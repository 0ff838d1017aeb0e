import bpy

style = bpy.context.scene.surefoot.armature.surefoot

style.speed = 0.9
style.foot_lift = 1.0
style.lean = 0.3
style.stance_width = 0.7
style.head_steadiness = 2.5
style.roll = 1.4
style.gaze = 0.5
style.arm_swing = 0.6
style.variation = 0.4
