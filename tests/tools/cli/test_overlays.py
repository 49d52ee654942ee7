import json
from pathlib import Path

import pytest

from tests.tools.cli.running import write_graph


def arms(target="attack", **more):
    moves = [{"source": "*", "target": target, "trigger": "go"}]
    return {"initial": target, "triggers": ["go"], "transitions": moves, **more}


def alone(**overlays):
    Path("g.json").write_text(json.dumps({"overlays": overlays}))
    return "g.json"


def problems(cli, *arguments):
    return [line.removeprefix("g.json: ") for line in cli("check", *arguments).out.splitlines() if line.endswith("]")]


def test_a_layer_is_the_base_a_sheet_of_its_name_or_one_that_is_worn(cli):
    graph = alone(upper={"mask": ["base", "snow", "arm"], "graph": arms()})
    cli.ok("check", graph, "hero.json", "snow.json", "plum.json", "--wear", "arm", "plum.json")
    note, verdict = cli.ok("check", graph, "hero.json", "snow.json", "plum.json").splitlines()
    assert ('only the game knows what layer "arm" holds' in note, verdict) == (True, "No problems in 4 files.")
    cli.ok("check", graph)  # with no sheet, nothing is known of layers


@pytest.mark.parametrize(("layer", "known"), [("weapon", "weapon1"), ("glove_l", "glove_r"), ("shirt", "skirt")])
def test_a_layer_with_a_name_like_another_is_no_misspelling(cli, layer, known):
    graph = alone(upper={"mask": [layer], "graph": arms()})
    assert "[note]" in cli.ok("check", graph, "hero.json", "plum.json", "--wear", known, "plum.json")


def test_its_states_are_sought_in_each_sheet_that_its_layer_may_hold(cli):
    overlays = {"upper": {"mask": ["arm"], "graph": arms()}}
    graph = write_graph([("idle", "run", "fast")], params={"fast": False}, overlays=overlays)
    worn = "--wear", "arm", "snow.json", "--wear", "arm", "dust.json"
    (problem,) = problems(cli, graph, "hero.json", "snow.json", "dust.json", *worn)
    assert problem.startswith('overlay "upper": on dust.json: state "attack": no clip "attack"')


def test_an_unknown_bone_and_an_unknown_state_are_both_found(cli):
    bone, state = problems(cli, alone(look={"mask": ["head", "nekc"], "graph": arms("Survy")}), "fox.glb")
    assert bone.startswith('overlay "look": on fox.glb: mask: no bone "nekc"; did you mean "neck"?')
    assert 'no clip "Survy"; did you mean "Survey"?' in state


def test_every_mistake_is_listed(cli):
    graph = alone(a={"mask": "base", "strength": 2, "aditive": True}, b={"mask": "base", "graph": arms(triggers=[])})
    found = problems(cli, graph)
    assert [line.split(":")[0] for line in found] == ['overlay "a"', 'overlay "a"', 'overlay "b"']
    assert 'no trigger "go"' in found[2]


def test_it_starts_empty(cli):
    def going(source, **condition):
        back = {"source": "attack", "target": "(empty)", "finished": True}
        graph = {"triggers": ["go"], "transitions": [{"source": source, "target": "attack", **condition}, back]}
        return alone(upper={"mask": "base", "graph": graph})

    cli.ok("check", going("*", trigger="go"), "hero.json")
    cli.ok("check", going("(empty)", trigger="go"), "hero.json")
    assert "o0_start -> o0_s0" in cli.ok("graph", "g.json", "--format", "dot")
    assert 'cannot be reached from "(empty)"' in problems(cli, going("idle", trigger="go"), "hero.json")[0]
    assert "it has no end" in problems(cli, going("(empty)", trigger="go", finished=True), "hero.json")[0]


def test_a_name_cannot_be_a_param_here_and_a_trigger_there(cli):
    graph = write_graph(
        [("idle", "run", "go")], params={"go": False}, overlays={"a": {"mask": "base", "graph": arms()}}
    )
    assert problems(cli, graph) == [
        'overlay "a": "go" is a param in one of its graphs and a trigger in another [error]'
    ]


def test_in_a_catalogue_layers_go_by_asset_names(cli):
    Path("c.toml").write_text('hero = "hero.json"\ntorso = "snow.json"\narms = "g.json"')
    alone(upper={"mask": "torso", "graph": arms()})
    cli.ok("check", "c.toml")
    alone(upper={"mask": "torsos", "graph": arms()})
    assert 'did you mean "torso"' in problems(cli, "c.toml")[0]


@pytest.mark.parametrize(
    ("form", "frame", "arrow"),
    [("mermaid", "subgraph overlay0", 'o0_any -->|"1: on go"| o0_s0'), ("dot", "cluster_overlay0", "o0_any -> o0_s0")],
)
def test_graph_draws_each_in_a_frame(cli, form, frame, arrow):
    overlays = {"upper": {"mask": ["arm", "hat"], "graph": arms(), "strength": 0.5}}
    graph = write_graph([("*", "run", "fast")], params={"fast": False}, overlays=overlays)
    body, overlay = cli.ok("graph", graph, "--format", form).split(frame)
    assert ("run" in body, "attack" in body) == (True, False)
    assert "overlay upper on arm and hat, strength 0.5" in overlay
    assert arrow in overlay


def test_a_misspelt_mask_does_not_hide_that_it_is_a_graph(cli):
    Path("g.json").write_text(json.dumps({"params": {}, "overlays": {"upper": {"masks": "base"}}}))
    assert 'did you mean "mask"' in problems(cli, "g.json")[0]
