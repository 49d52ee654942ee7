import json
from pathlib import Path

import pytest

from ecs_anim import AssetError, load_sheet
from ecs_anim.loaders.common import faults
from tests.tools.cli.running import ROOT, dot, tag, write_graph, write_sheet
from tests.tools.cli.test_check import assert_finds, problems

TAGS = [tag("a", 0, 9), tag("good", 0, 1), tag("b", 1, 1, "sideways", -1)]
TAG_FAULTS = 'tag "a": it runs', 'tag "b": no direction', 'tag "b": repeat'
OUTSIDE = {"x": 90, "y": 0, "w": 8, "h": 8}


def write_bad_tags(name="s.json"):
    return write_sheet(name, [dot((0, 0))] * 3, frameTags=TAGS)


def test_a_missing_image_bad_tags_and_a_graph_that_does_not_fit(cli):
    write_bad_tags().with_suffix(".png").unlink()
    write_graph([("a", "good", "x"), ("good", "b", "x"), ("b", "lost", "x")], params={"x": False})
    lines = problems(cli, "s.json", "g.json")
    assert_finds(lines, "s.json: its image", *(f"s.json: {fault}" for fault in TAG_FAULTS), 'no clip "lost"')
    with pytest.raises(AssetError, match="its image"):
        load_sheet("s.json")


@pytest.mark.parametrize("as_array", [False, True])
def test_bad_frames_and_tags_in_a_catalogue(cli, as_array):
    sheet = json.loads(write_bad_tags().read_text())
    first, _, last = sheet["frames"].values()
    first["duration"], last["frame"] = -1, OUTSIDE
    if as_array:
        sheet["frames"] = [{"filename": name, **frame} for name, frame in sheet["frames"].items()]
    Path("s.json").write_text(json.dumps(sheet))
    Path("c.toml").write_text('s = "s.json"')
    lines = problems(cli, "c.toml")
    assert_finds(lines, "duration", "is not inside", *TAG_FAULTS)
    assert all(line.startswith('c.toml: asset "s": s.json: ') for line in lines)


def test_every_fault_of_a_packed_atlas(cli):
    dot((0, 0)).save("p.png")
    Path("p.json").write_text(json.dumps({"frames": {"a": {"frame": OUTSIDE}, "b": {}}, "animations": {"w": [*"acd"]}}))
    assert_finds(problems(cli, "p.json"), 'frame "a": 8x8', 'frame "b": Object', 'no frame "c"', 'no frame "d"')
    pieces = (f'<SubTexture name="n{x}" x="{x}" y="0" width="8" height="8"/>' for x in (90, "?", 0, 70))
    Path("p.xml").write_text(f"<TextureAtlas>{''.join(pieces)}</TextureAtlas>")
    assert_finds(problems(cli, "p.xml"), '"n90"', '"n?"', '"n70"')
    Path("p.atlas").write_text("gone.png\npma:true\na\nbounds:9,9,8,8\nb\nbounds:1\n\np.png\nc\nbounds:9,9,8,8\n")
    assert_finds(problems(cli, "p.atlas"), '"gone.png" is missing', 'frame "b"', 'frame "c"')


def test_every_damaged_image_of_a_folder(cli):
    Path("walk").mkdir()
    for number in (1, 2):
        Path(f"walk/{number}.png").write_text("no")
    assert_finds(problems(cli, "walk"), "walk: 1.png", "walk: 2.png")


def test_every_bad_clip_of_a_description(cli):
    entry = """
        [s]
        path = "{}"
        frame_width = 32
        frame_height = 32
        clips.a = {{ rwo = 1, fsp = 2 }}
        clips.b = {{ column = 99 }}
        clips.c = {{ row = 1, fps = 0 }}
        clips.d = 2
        clips.e = {{ row = 50 }}
    """
    write_graph([("a", "d", "x")], params={"x": False})
    Path("c.toml").write_text(entry.format("hero.png"))
    assert_finds(problems(cli, "c.toml", "g.json"), '"rwo"', '"fsp"', 'clip "b": column', 'clip "c": fps', 'clip "e"')
    Path("c.toml").write_text(entry.format("gone.png"))
    assert_finds(problems(cli, "c.toml"), '"rwo"', '"fsp"', "no such file")


def test_gathering_ends_at_its_limit(cli, monkeypatch):
    monkeypatch.setattr(faults, "MAX_GATHERED_FAULTS", 2)
    write_sheet("s.json", [dot((0, 0))], frameTags=[tag(name, 0, 9) for name in "abcde"])
    assert_finds(problems(cli, "s.json"), 'tag "a"', 'tag "b"', 'tag "c"')


def test_a_folder_stands_for_the_art_in_it(cli):
    Path("game/art").mkdir(parents=True)
    write_bad_tags("game/art/s.json")
    write_graph([("a", "good", "vx")], "game/g.json")
    Path("game/assets.toml").write_text('lost = "lost.aseprite"')
    Path("game/pyproject.toml").write_text('[project]\nname = "game"')
    Path("game/settings.json").write_text('{"volume": 3, "title": "Game"}')
    Path("game/levels.json").write_text("[1, 2]")
    Path("game/cut.json").write_text('{"frames": {')
    Path("game/main.py").touch()
    assert_finds(problems(cli, "game"), *TAG_FAULTS, 'no param "vx"', "lost.aseprite", "cut.json")
    assert problems(cli, ROOT / "demo/duel", "--wear", "weapon", "sword") == []


def test_in_a_folder_a_catalogues_graph_goes_only_with_its_sheets(cli):
    Path("game").mkdir()
    write_sheet("game/other.json", [dot((0, 0))], frameTags=[tag("a", 0, 0), tag("b", 0, 0)])
    dot((0, 0)).save("game/fox.png")
    write_graph([("a", "b", "go"), ("b", "c", "not go")], "game/g.json", params={"go": False})
    Path("game/assets.toml").write_text(
        'moves = "g.json"\nfox = { path = "fox.png", columns = 1, clips = { a = {}, b = {}, c = {} } }'
    )
    assert problems(cli, "game") == []
    assert_finds(problems(cli, "game", "game/g.json"), 'no clip "c"')


def test_an_empty_path_is_not_the_working_folder(cli):
    assert "the path is empty" in cli.refused("check", "")
