"""An effector's contacts, frame by frame."""

import numpy as np
import pytest

from surefoot.core.contacts.contact import Contact
from surefoot.core.contacts.stances import Stances
from surefoot.core.motion.rotations import about_z
from surefoot.core.terrain.surface import Surface


def test_a_track_is_bridged_from_one_contact_to_the_next():
    contacts = [Contact(0, np.array([0.0, y, 0]), 0.0, 2 * y, 2 * y + 1) for y in (0, 1)]
    stances = Stances.of(contacts, 0, 31, 10)
    assert np.flatnonzero(~stances.planted).tolist() == list(range(11, 20))
    ahead = stances.bridge(stances.held("position"))[:, 1]
    assert ahead[[10, 15, 20]] == pytest.approx([0, 0.5, 1])


def test_a_contact_goes_with_its_surface():
    clock = np.linspace(0, 1, 11)
    turntable = Surface(clock, about_z(clock), np.outer(clock, [0, 0, 2]))
    contact = Contact(0, np.array([1.0, 0, 0]), 0.0, 0, 1, surface=turntable)
    position, heading, _ = Stances.of([contact], 0, 11, 10).pose
    assert position == pytest.approx(np.column_stack([np.cos(clock), np.sin(clock), 2 * clock]))
    assert heading == pytest.approx(clock)
