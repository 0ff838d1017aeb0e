import bpy

style = bpy.context.scene.surefoot.armature.surefoot

style.speed = 0.7
style.foot_lift = 0.6
style.lean = 2.0
style.stance_width = 1.2
style.head_steadiness = 0.5
style.roll = 0.5
style.gaze = 1.3
style.arm_swing = 0.6
style.variation = 1.8
