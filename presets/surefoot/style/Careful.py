import bpy

style = bpy.context.scene.surefoot.armature.surefoot

style.speed = 0.75
style.foot_lift = 1.8
style.lean = 1.3
style.stance_width = 1.2
style.head_steadiness = 1.5
style.roll = 0.8
style.gaze = 1.4
style.arm_swing = 0.6
style.variation = 1.2
