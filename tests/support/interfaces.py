"""One bake through each of the three ways in. Each returns the summary, or raises SurefootError."""

from functools import partial
from pathlib import Path

import bpy
import pytest

import surefoot
from surefoot import SurefootError
from surefoot.batch.jobfile import read_jobs
from surefoot.batch.running import on_this_machine, run_jobs
from surefoot.cli import run
from surefoot.cli.arguments import job_parsers, parse
from surefoot.cli.worker import perform

from .checks import file_state


@pytest.fixture
def addon(tmp_path, monkeypatch):
    """With the add-on enabled, in a folder of the test's own."""
    monkeypatch.chdir(tmp_path)
    surefoot.register()
    yield
    surefoot.unregister()


def save(name):
    bpy.ops.wm.save_as_mainfile(filepath=str(Path(name).absolute()), copy=True)


def press(operator, **properties):
    """Blender turns a reported error into a RuntimeError, and an escaped one into a traceback."""
    try:
        assert operator(**properties) == {"FINISHED"}
    except RuntimeError as error:
        if "Traceback" in str(error):
            raise
        raise SurefootError(str(error).strip()) from error


def command(*words):
    """In this process. The program prints a traceback for all that is not a SurefootError."""
    return list(run(parse(list(map(str, words)))))


def run_batch(results, **options):
    """The outcomes of jobs.toml, on one worker, which is left running for the next test."""
    jobs = read_jobs(Path("jobs.toml"), job_parsers())
    return run_jobs(jobs, Path(results), perform, partial(on_this_machine, 1), **options)


def by_api(armature, options):
    return surefoot.bake(armature, **options).summary()


def by_operator(armature, options):
    settings = armature.surefoot
    bpy.context.scene.surefoot.character = armature
    settings.stops.clear()
    for name, value in options.items():
        if name in ("goal", "sit"):
            stop = settings.stops.add()
            stop.target, stop.sit = value, name == "sit"
        else:
            setattr(settings, name, value)
            if hasattr(settings, f"use_{name}"):
                setattr(settings, f"use_{name}", True)
    press(bpy.ops.surefoot.bake)
    return settings.report.summary


def by_command(_armature, options):
    """Its output is left open. Returns all that it printed."""
    save("in.blend")
    lines = command("bake", "in.blend", "-o", "out.blend", *flags(options))
    bpy.ops.wm.open_mainfile(filepath=str(Path("out.blend").absolute()))
    return "\n".join(lines)


def flags(options):
    def text(value):
        return "{}-{}".format(*value) if isinstance(value, tuple) else getattr(value, "name", value)

    return [
        f"--{name.replace('_', '-')}" + ("" if value is True else f"={text(value)}")
        for name, value in options.items()
    ]


def refusal(attempt, *arguments, **keywords):
    """The message, which must be one line, and leave the open file as it was."""
    before = repr(file_state())  # As text, since NaN equals nothing.
    message = message_of(attempt, *arguments, **keywords)
    assert repr(file_state()) == before
    return message


def message_of(attempt, *arguments, **keywords):
    with pytest.raises(SurefootError) as caught:
        attempt(*arguments, **keywords)
    (line,) = str(caught.value).splitlines()
    return line
