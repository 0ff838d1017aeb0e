import bpy
import pytest
from support.control_rigs import add_leg_ik

from surefoot import demo


@pytest.fixture
def shot(stairs, path):
    """A control rig, after enough updates that all is kept."""
    walker = demo.add_character()
    stand = demo.add_idle(walker)
    stand.name, stand.use_fake_user, walker.animation_data.action = "Stand", True, None
    add_leg_ik(walker)
    demo.add_box((-1, -0.5, 0), (1, 0.7, 0.03), "Mat")
    walker.surefoot.path, walker.surefoot.auto_update = path, True
    bpy.ops.surefoot.plan()
    for _ in range(2):
        walker.surefoot.speed += 0.01
        assert bpy.ops.surefoot.update() == {"FINISHED"}
    return walker, stairs.mesh
