import json
import re
from itertools import product
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ecs_anim import AnimationGraph, AssetError, Clip, Clips, SpriteAnimator, Transition, load_graph
from ecs_anim.tools.cli.check import solving
from ecs_anim.tools.cli.check.lints import Priorities
from tests.tools.cli.running import ROOT, dot, tag, write_graph, write_sheet

PARAMS = {"x": 0.0, "y": 0.0, "on": False}
WITHOUT_OTHER_LINTS = "--ignore", "unused", "--ignore", "unreachable"


def problems(cli, *arguments):
    status, out, err = cli("check", *arguments)
    lines = out.splitlines() if status else []
    assert err.startswith(f"ecs-anim: {len(lines)} problem") if status else out.startswith("No problems")
    return lines


def assert_finds(lines, *causes):
    assert [cause for cause in causes if not any(cause in line for line in lines)] == []
    assert len(lines) == len(causes), lines


def test_the_demo_is_clean(cli):
    duel = ROOT / "demo/duel/assets.toml", "--wear", "weapon", "sword", "--wear", "weapon", "glaive"
    assert problems(cli, ROOT / "demo/assets.toml", *duel, *Path().glob("*.*")) == []
    assert cli.ok("check", ROOT / "demo").splitlines()[-1].startswith("No problems")


def test_every_mistake_in_one_graph(cli):
    write_graph(
        [
            ("idle", "run", "abs(x) > 0"),
            ("idle", "dash", "x > 3"),
            ("run", "idle", {"when": "vy > 3 and vz", "trigger": "atack", "fade": "a", "wen": 1}),
            ("*", "attack", {"trigger": "attack"}),
            ("attack", "idle", {"finished": True}),
            ("run", "jmp", "x >"),
        ],
        params={"x": 0, "spare": "a"},
        triggers=["attack", "wave"],
        states={"dash": {"clip": "rnu", "sped": 2, "loop": "no"}, "attack": {"loop": True}},
        fade=-1,
    )
    assert_finds(
        problems(cli, "g.json", "hero.json"),
        *('default of param "spare"', "fade must be from", 'no key "sped"', "loop must be", "has loop=True"),
        *("3: fade must be a finite", '3: no key "wen"', '3: no trigger "atack"', 'no param "vy"', 'no param "vz"'),
        *("does not parse", 'no clip "jmp"', 'no clip "rnu"', "hidden by number 1", '"dash" cannot be reached'),
        *('uses the param "spare"', 'uses the trigger "wave"'),
    )


def test_every_mistake_in_one_catalogue(cli):
    write_graph([("idle", "run", "vx")], initial="idle")
    Path("cut.glb").write_bytes(Path("fox.glb").read_bytes()[:500])
    Path("tiles.png").unlink()
    Path("c.toml").write_text("""
        version = 3
        a = "nope.json"
        b = { path = "hero.json", pivto = [1, 2] }
        c = 5
        d = { path = "hero.png", type = "dialogue" }
        e = "meadow.tmx"
        f = "g.json"
        g = "cut.glb"
        h = "hero.json"
    """)
    causes = (
        "version 3",
        '"a": nope.json: no such',
        '"pivto"',
        '"c": an entry is a path',
        "tiles.png",
        '"vx"',
        '"g": cut.glb',
    )
    assert_finds(problems(cli, "c.toml"), *causes, 'no type "dialogue"')
    assert_finds(problems(cli, "c.toml", "--own-type", "dialogue"), *causes)


def test_every_bad_file(cli):
    texts = {"a.json": "{", "b.toml": "", "c.png": "no", "d.tmx": "<map", "e.wav": "", "f.json": "[1", "g.gltf": "{}"}
    for name, text in texts.items():
        Path(name).write_text(text)
    lines = problems(cli, *texts, "gone.toml", "hero.json")
    assert [line.split(": ")[0] for line in sorted(lines)] == [*texts, "gone.toml"]


JUNK = st.recursive(
    st.sampled_from([None, True, 0, -1, 1.5, "", "*", "a", "x", "go", "x > 1"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["", "a", "x"]), inner, max_size=2),
    max_leaves=3,
)
TRANSITION_KEYS = "source", "target", "when", "trigger", "finished", "exit_time", "fade", "unless_in"
STATE_KEYS = "clip", "clips", "blend", "loop", "speed", "speed_param"


def test_it_finds_an_error_just_when_the_graph_does_not_load(cli):
    def changes(keys):
        return st.dictionaries(st.sampled_from(keys), JUNK, max_size=2)

    @given(changes(["params", "triggers", "states", "initial", "fade"]), changes(TRANSITION_KEYS), changes(STATE_KEYS))
    def agree(top, transition, state):
        transitions = [{"source": "a", "target": "b", "when": "x"} | transition]
        document = {"params": {"x": 0}, "triggers": ["go"], "states": {"a": state}, "transitions": transitions} | top
        Path("g.json").write_text(json.dumps(document))
        found = any(line.endswith("[error]") for line in problems(cli, "g.json"))
        try:
            load_graph("g.json")
        except AssetError:
            assert found
        else:
            assert not found

    agree()


@pytest.mark.parametrize(
    ("earlier", "later", "verdict"),
    [
        (["x > 1"], "x > 2", "by number 1"),
        (["x > 1"], "x >= 1", None),
        (["x > 1"], "x >= 1.0000000000000002", "by number 1"),
        (["x > 0", "y > 5", "x < 0"], "abs(x) > 2", "by numbers 1 and 3"),
        (["x > 0", "x < 0"], "abs(x) < 2", None),
        (["on", "not on"], {"trigger": "go"}, "by numbers 1 and 2"),
        ([{"trigger": "go"}], {"trigger": "go", "when": "on"}, "by number 1"),
        ([{"trigger": "go", "when": "on"}], "on", None),
        ([{"exit_time": 0.5}], {"exit_time": 0.75}, "by number 1"),
        ([{"exit_time": 0.75}], {"exit_time": 0.5}, None),
        ([{"exit_time": 0.5}], {"finished": True}, "by number 1"),
        ([{"exit_time": 2}], {"finished": True}, None),
        ([{"finished": True}], {"exit_time": 1}, None),
        (["x >= y"], "x > y", "by number 1"),
        (["x > y"], "x >= y", None),
        ([], "x > 3 and x < 1", "never hold"),
    ],
)
def test_hidden_transitions(cli, earlier, later, verdict):
    write_graph([*(("a", "b", how) for how in earlier), ("a", "c", later)], params=PARAMS, triggers=["go"])
    assert_finds(problems(cli, "g.json", *WITHOUT_OTHER_LINTS), *([verdict] if verdict else []))


@pytest.mark.parametrize(
    ("transitions", "verdict"),
    [
        ([("*", "a", "on"), ("a", "b", "on")], "by number 1"),
        ([("*", "a", {"trigger": "go"}), ("a", "b", {"trigger": "go"})], None),
        ([("*", "a", {"trigger": "go", "restart": True}), ("a", "b", {"trigger": "go"})], "by number 1"),
        ([("*", "c", {"when": "on", "unless_in": "a"}), ("a", "b", "on")], None),
        ([("a", "b", "on"), ("b", "a", "on"), ("*", "a", "on")], None),
        ([("*", "b", "on"), ("*", "a", "on")], "from every state"),
        ([("a", "c", "on"), (["a", "b"], "d", "on")], 'from "a"'),
        ([("a", "a", {"trigger": "go"})], "no restart"),
    ],
)
def test_hiding_follows_the_search(cli, transitions, verdict):
    write_graph(transitions, params=PARAMS, triggers=["go"])
    assert_finds(problems(cli, "g.json", *WITHOUT_OTHER_LINTS), *([verdict] if verdict else []))


COMPARISONS = st.just("on") | st.builds(
    "{} {} {}".format,
    st.sampled_from(["x", "abs(x)", "-x", "y"]),
    st.sampled_from(["<", "<=", ">", ">=", "==", "!="]),
    st.integers(-1, 1),
)
WHENS = st.recursive(
    COMPARISONS,
    lambda inner: (
        st.builds("not ({})".format, inner)
        | st.builds("({}) {} ({})".format, inner, st.sampled_from(["and", "or"]), inner)
    ),
    max_leaves=3,
)


@given(st.lists(st.tuples(WHENS, st.sampled_from([None, None, "go"])), min_size=1, max_size=5))
def test_a_transition_is_hidden_just_when_the_engine_never_takes_it(conditions):
    moves = [Transition("a", f"{n}", when=when, trigger=trigger) for n, (when, trigger) in enumerate(conditions)]
    graph = AnimationGraph(params=PARAMS, triggers=["go"], transitions=moves)
    anim = SpriteAnimator().bind(Clips({name: Clip(1) for name in "a01234"}), graph)
    halves, taken = [half / 2 for half in range(-3, 4)], set()
    for x, y, on, go in product(halves, halves, (False, True), (False, True)):
        anim.play("a").set("x", x).set("y", y).set("on", on)
        (anim.trigger("go") if go else anim).step(0)
        taken.add(anim.state)
    priorities = Priorities(dict(enumerate(graph.rules.transitions)))
    assert {f"{n}" for n in range(len(moves)) if priorities.can_win(n, "a")} == taken - {"a"}


def test_a_search_past_the_limit_is_no_verdict(cli, monkeypatch):
    monkeypatch.setattr(solving, "MAX_CHECK_STEPS", 1)
    write_graph([("a", "b", "x > 0"), ("a", "c", "x > 1")], params={"x": 0}, initial="a")
    assert_finds(problems(cli, "g.json"), "[undecided]")


def test_unreachable_states(cli):
    moves = [("jump", "run", "on"), ("idle", "run", "on"), ("run", "idle", "not on")]
    write_graph(moves, params={"on": False})
    assert problems(cli, "g.json") == []  # its sheet may start with jump
    assert_finds(problems(cli, "g.json", "hero.json"), '"jump" cannot be reached from "idle"')
    assert problems(cli, "g.json", "hero.json", "--played", "jump") == []
    write_graph([*moves, ("attack", "run", "on")], params={"on": False})
    assert_finds(problems(cli, "g.json"), '"attack" cannot be reached')


def test_a_param_that_only_steers_is_used(cli):
    states = {"move": {"blend": "x", "clips": {"idle": 0, "run": 1}, "speed_param": "y"}}
    write_graph([], params={"x": 0, "y": 1}, states=states, initial="move")
    assert problems(cli, "g.json", "hero.json") == []


def test_a_graph_is_checked_on_the_sheets_that_it_goes_with(cli):
    for name, clips in {"skin": ["idle", "run", "jump"], "slime": ["idle", "run"]}.items():
        write_sheet(f"{name}.json", [dot((0, 0))], frameTags=[tag(clip, 0, 0) for clip in clips])
    entries = {name: f"{name}.json" for name in ("hero", "skin", "slime", "dust")} | {"moves": "fox_graph.toml"}
    Path("c.json").write_text(json.dumps(entries))

    def blamed(*arguments):
        return {re.search(r'on (?:asset ")?(\w+)', line)[1] for line in problems(cli, *arguments) if ": on " in line}

    assert blamed("c.json") == blamed(*entries.values()) == {"skin"}
    assert blamed("c.json", "--pair", "moves", "hero") == set()
    assert blamed("c.json", "--pair", "fox_graph.toml", "slime") == {"slime"}
    assert blamed("fox_graph.toml", "fox.glb") == {"fox"}
    assert any('"hreo"' in line for line in problems(cli, "c.json", "--pair", "moves", "hreo"))


@pytest.mark.parametrize(
    "data",
    [
        {"rock": {"image": "hero.png", "speed": 40}, "boss": {"image": "hero.png", "type": "melee", "path": [1, 2]}},
        {"title": "Fox", "lives": 3, "icon": "gone.png"},
        {"frames": 4, "speed": 2},
        [1, 2],
        {},
    ],
)
def test_a_games_own_data_is_no_broken_catalogue(cli, data):
    Path("own").mkdir()
    Path("own/data.json").write_text(json.dumps(data))
    dot((0, 0)).save("own/a.png")
    assert "only its syntax is checked\nNo problems" in cli.ok("check", "own/data.json")
    assert cli.ok("check", "own") == "No problems in 1 file.\n"


@pytest.mark.parametrize(
    "entry", ["gone.json", {"pth": "hero.json"}, {"image": "hero.png", "clips": 3}, {"type": "sound"}]
)
def test_a_catalogue_whose_only_entry_is_wrong_is_still_one(cli, entry):
    Path("c.json").write_text(json.dumps({"hero": entry}))
    assert_finds(problems(cli, "c.json"), 'asset "hero"')


def test_what_a_loader_overlooks_is_a_flaw(cli, caplog):
    write_sheet("s.json", [dot((0, 0))], image="old.png")
    Path("c.toml").write_text('hero = "s.json"')
    for file in ("s.json", "c.toml"):
        assert problems(cli, file) == ['s.json: "old.png" is missing, so "s.png" is used [flaw]']
    assert (problems(cli, "s.json", "--ignore", "flaw"), caplog.messages) == ([], [])
