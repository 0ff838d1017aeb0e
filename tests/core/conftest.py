"""The core needs no Blender, and nor do its tests."""

import pytest

from surefoot.core.live.walker import Walker


@pytest.fixture(autouse=True)
def scene():
    """In place of the empty Blender file that other tests start in."""


@pytest.fixture
def stepper():
    """An adult in rigid shoes that are 22 cm long."""
    return Walker.adult().stepper
