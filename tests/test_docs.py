"""The examples in the manual run, and its pages leave no option out."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from support.interfaces import command

import surefoot
from surefoot.bridge.preview import render
from surefoot.options import OPTIONS
from surefoot.track_options import TRACK_OPTIONS

DOCS = Path(__file__).parents[1] / "docs"


def examples(page, language):
    found = re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)
    assert found
    return found


@pytest.mark.parametrize("page", ["tutorial.md", "api.md", "crowds.md"])
def test_the_scripts_run_as_they_stand(page):
    """In a process of their own, which starts with Blender's cube and has to exit cleanly."""
    script = "\n".join(examples(page, "python"))
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=300)
    assert done.returncode == 0, done.stderr.decode()
    assert b"steps over frames" in done.stdout


def test_the_commands_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(render, "_WIDTH", 64)
    lines = "".join(examples("command.md", "sh")).splitlines()
    for line in lines:
        command(*shlex.split(line)[1:])
    named = {word for line in lines for word in line.split() if "." in word}
    assert named <= {file.name for file in tmp_path.iterdir()}


@pytest.mark.parametrize(
    ("file", "options"), [("reference.md", OPTIONS), ("tracking.md", TRACK_OPTIONS)]
)
def test_every_option_is_documented_in_all_three_spellings(file, options):
    page = (DOCS / file).read_text()
    for name, option in options.items():
        row = rf"\| {option.label} \| `--{name.replace('_', '-')}\b.*`{name}="
        assert re.search(row, page), name


def test_every_public_name_is_documented():
    page = (DOCS / "api.md").read_text()
    assert [n for n in surefoot.__all__ if f"`{n}" not in page] == ["register", "unregister"]
