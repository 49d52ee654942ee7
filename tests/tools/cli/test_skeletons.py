import json
from pathlib import Path

import pytest
from PIL import Image

from tests.loaders.dragonbones.files import armature, rich, write
from tests.loaders.spine.files import written
from tests.render.pixels import RED, solid
from tests.render.test_skeletons import card, puppet
from tests.sampling.skeletons.limbs import moving
from tests.tools.cli.running import write_graph


def test_info_lists_clips_markers_and_parts(cli):
    path = write(Path(), *rich())
    assert "walk: 1000 ms, loops; markers play:hand/fire, step\n" in cli.ok("info", path)
    facts = json.loads(cli.ok("info", path, "--armature", "gun", "--json"))
    assert (facts["kind"], facts["bones"], [*facts["clips"]]) == ("skeleton", ["arm", "root"], ["fire"])


def test_check_finds_missing_regions_and_clips_that_a_graph_lacks(cli):
    cli.ok("check", write(Path()), written(Path()))
    assert 'no region "rod"' in cli("check", write(Path(), armature(displays=[{"name": "rod"}]))).out
    result = cli("check", write(Path()), write_graph([("idle", "idel", {"finished": True})]))
    assert result.status == 1
    assert "idel" in result.out


@pytest.mark.parametrize("save", [write, written])
def test_render_bakes_it(cli, save):
    cli.ok("render", save(Path()), "--size", "40x40", "-o", "out.gif")
    with Image.open("out.gif") as picture:
        assert max(picture.size) <= 40
        assert picture.convert("RGBA").getbbox()


def test_options_reach_the_loader_and_suit_only_skeletons(cli):
    path = written(Path(), physics=[{"name": "hair"}])
    assert "physics" in cli.refused("info", path)
    assert "a skeleton with 1 clip" in cli.ok("info", path, "--without", "physics")
    assert "--directions is not for a skeleton" in cli.refused("info", path, "--directions", 4)
    assert "--skin is only for a skeleton" in cli.refused("info", "page.png", "--skin", "red")


def test_one_clip_is_baked_alone_and_fills_the_picture(cli, monkeypatch):
    made = puppet(card(solid(RED)), animations=[moving("stand", 1, "x", {0: 0}), moving("fly", 1, "x", {0: 0, 1: 99})])
    monkeypatch.setattr("ecs_anim.load_skeleton", lambda *_, **__: made)
    assert "the first of 2" in cli.ok("render", write(Path()), "--size", "41x41", "-o", "out.gif")
    with Image.open("out.gif") as picture:
        assert picture.convert("RGBA").crop((1, 1, 40, 40)).getcolors() == [(39 * 39, (*RED, 255))]
