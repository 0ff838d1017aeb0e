"""Names are the artist's text, wherever they end up."""

import csv
import json
from html.parser import HTMLParser
from pathlib import Path

import bpy
import mujoco
import pytest
from support.checks import assert_clean_climb
from support.interfaces import addon, by_api, by_operator, command, flags, run_batch, save  # noqa: F401

import surefoot
from surefoot import demo
from surefoot.batch.tables import write_tables

pytestmark = pytest.mark.usefixtures("addon")
ODD = "=\"]<b>&'\\階段 ش{0}%s"


def rename_everything():
    for armature in bpy.data.armatures:
        for bone in armature.bones:
            bone.name = f"{ODD} {bone.name}"
    for block in (*bpy.data.objects, *bpy.data.actions):
        block.name = f"{ODD} {block.name}"


class Page(HTMLParser):
    def __init__(self, file):
        super().__init__()
        self.tags, self.texts = set(), []
        self.feed(file.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.texts += [value for name, value in attributes if name == "alt"]

    def handle_data(self, text):
        self.texts.append(text)


@pytest.mark.parametrize("extra", [{}, {"nla": True, "markers": True, "thin": 0.0005}])
def test_they_pass_through_data_paths(walker, stairs, path, extra):
    rename_everything()
    options, name = {"path": path, **extra}, walker.name
    save("in.blend")
    assert by_api(walker, options) == by_operator(walker, options)
    command("bake", "in.blend", "-o", "out.blend", f"--armature={name}", *flags(options))
    walker = bpy.data.objects[name]
    for bone in walker.data.bones:  # The checker knows the feet by name. Keys follow a renaming.
        bone.name = bone.name.removeprefix(f"{ODD} ")
    assert_clean_climb(walker, stairs)


def test_they_pass_through_mujocos_xml(walker):
    demo.add_floor()
    goal = demo.add_goal((0, 0.8, 0))
    rename_everything()
    surefoot.bake(walker, goal=goal, wait=0.1, physics=True, export_sim=ODD)
    model = mujoco.MjModel.from_xml_string(Path(ODD, "scene.xml").read_text("utf-8"))
    assert model.nu > 20 and model.body(0).geomnum > 0


def test_they_pass_through_a_batchs_table_and_page(walker, stairs):
    rename_everything()
    save(f"{ODD}.blend".replace("\\", ""))
    source, output, missing = (f"{ODD}{end}".replace("\\", "") for end in (".blend", "!.glb", "?"))
    output = output.replace("{0}", "")
    job = f"[[bake]]\ninput = {json.dumps(source)}\n"
    Path("jobs.toml").write_text(
        f'{job}output = {json.dumps(output)}\n{job}output = "b.glb"\npath = {json.dumps(missing)}'
    )
    outcomes = run_batch("results")
    write_tables(outcomes, Path("results"), ODD)
    table, page = Path("results/results.csv"), Path("results/index.html")
    assert Path(output).exists()

    with table.open(encoding="utf-8-sig", newline="") as file:
        done, failed = csv.DictReader(file)
    assert (done["input"], done["output"]) == (f"'{source}", f"'{output}")
    assert f'"{missing}"' in failed["error"] and f'"{ODD} Stairs"' in failed["error"]
    shown = Page(page)
    assert "b" not in shown.tags
    assert {ODD, source, output, f"Poses of {output}", failed["error"]} <= set(shown.texts)
