"""An exported simulation, played with none of the product's code."""

import mujoco
import numpy as np

STATE = mujoco.mjtState.mjSTATE_INTEGRATION


def replay(folder, links):
    """The links' positions on each frame, from the exported controls in stock MuJoCo."""
    model = mujoco.MjModel.from_xml_path(str(folder / "scene.xml"))
    saved, data = np.load(folder / "rollout.npz"), mujoco.MjData(model)
    mujoco.mj_setState(model, data, saved["state"], STATE)
    ctrl, resets = (
        saved["ctrl"],
        dict(zip(saved["reset_steps"], saved["reset_states"], strict=True)),
    )
    tracks, done = [], 0
    for steps in saved["frame_steps"]:
        for step in range(done, steps):
            if step in resets:
                mujoco.mj_setState(model, data, resets[step], STATE)
            data.ctrl[:] = ctrl[step]
            mujoco.mj_step(model, data)
            assert not data.qfrc_actuator[:6].any()
        mujoco.mj_kinematics(model, data)
        tracks.append([data.body(link).xpos.copy() for link in links])
        done = steps
    assert not (model.neq or model.nmocap or data.xfrc_applied.any() or data.qfrc_applied.any())
    return np.array(tracks)
