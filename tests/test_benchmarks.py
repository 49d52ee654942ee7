"""The benchmarks do the same work on both sides, cover every call, and keep their page."""

import re
from itertools import islice

import esper
import numpy as np
import pygame
import pytest

from benchmarks import groups, page
from benchmarks.__main__ import main
from benchmarks.groups import calls, games, pairs, step, tweens
from benchmarks.scenes import features, gliding, horde
from benchmarks.scenes.calls import ALONE, ON_MODELS, ON_SKELETONS
from benchmarks.scenes.flock import SCREEN
from benchmarks.scenes.horde_by_hand import ByHand
from benchmarks.table import Table
from benchmarks.timing import Comparison
from ecs_anim import Attachment, Batch, Hitboxes, ModelAnimator, RenderSystem, SpriteAnimator


def row_names(markdown):
    return set(re.findall(r"^\| ([^-|][^|]*?) +\|", markdown, re.MULTILINE))


@pytest.mark.parametrize("group", ["step", "stress", "calls", "spawn", "memory"])
def test_a_group_runs_and_prints_its_method(group, capsys):
    """A run also fails if a scene's two sides end differently."""
    main([group, "-n", "40"])
    printed, written = capsys.readouterr().out, page.PAGE.read_text(encoding="utf-8")
    assert len(row_names(printed)) > 2
    assert groups.method(group) in printed
    assert f"<!-- {group} " not in written or row_names(printed) <= row_names(written)


@pytest.mark.parametrize("kind", [SpriteAnimator, ModelAnimator, Hitboxes, Batch])
def test_every_public_call_is_timed(kind):
    statements = [*ALONE, *ON_MODELS, *ON_SKELETONS, *(call.handle + " " + call.batch for call in calls.CALLS)]
    timed = set(re.findall(r"\.(\w+)", " ".join(statements)))
    assert {name for name in dir(kind) if not name.startswith("_")} <= timed


def test_the_page_names_every_group_and_has_tables_of_no_other():
    text = page.PAGE.read_text(encoding="utf-8")
    assert set(re.findall(r"<!-- (\w+) \d -->", text)) <= {*groups.names(), "machine"}
    assert [name for name in groups.names() if f"`{name}`" not in text] == []


def test_writing_replaces_only_the_marked_table():
    table = Table("Title", ["a", "b"], [["one", "2"]])
    written = "Prose\n\n<!-- step 1 -->\n\n*Title*\n\n| a   |   b |\n| --- | --: |\n| one |   2 |\n\n| other |\n"
    old = "Prose\n\n<!-- step 1 -->\n\n*Old*\n\n| old |\n| --- |\n\n| other |\n"
    assert page.with_tables(old, "step", [table]) == written
    assert page.with_tables("Prose\n\n<!-- step 1 -->\n\n| other |\n", "step", [table]) == written
    assert page.with_tables(written, "step", [table, table]) == written


@pytest.mark.parametrize(("leads", "size"), [((0.1, 0.5, 2), "400"), ((2, 3, 4), ""), ((0.1, 2, 0.9), "")])
def test_the_size_at_which_the_engine_draws_even(leads, size):
    assert step.even_at([1, 100, 1000], [Comparison(lead, 1) for lead in leads]) == size


@pytest.fixture
def short_games(monkeypatch):
    """Long enough for enemies to flinch, recover and be replaced, however slow the machine is."""
    monkeypatch.setattr(games, "_MOST_BLOCKS", 12)
    monkeypatch.setattr(games, "_MOST_SECONDS", float("inf"))


@pytest.mark.parametrize(("variant", "driver"), [*((name, "batch") for name in horde.VARIANTS), ("plain", "loops")])
def test_a_horde_ends_as_the_hand_written_one_does(variant, driver, short_games):
    assert min(games.compare(variant, driver, "software", 60)) > 0


@pytest.mark.parametrize(
    ("owner", "name", "fault"),
    [(Batch, "play_once", lambda *_: None), (RenderSystem, "process", lambda *_: None)],
    ids=["no flinch", "no drawing"],
)
def test_a_horde_that_skips_work_fails(owner, name, fault, short_games, monkeypatch):
    monkeypatch.setattr(owner, name, fault)
    with pytest.raises(SystemExit, match="ended differently"):
        games.compare("plain", "batch", "software", 200)


@pytest.mark.parametrize("variant", gliding.VARIANTS)
def test_tweens_end_as_the_hand_written_ones_do(variant):
    assert min(tweens.compare(gliding.VARIANTS[variant], 40)) > 0


def test_tweens_with_another_ease_end_differently():
    with pytest.raises(SystemExit, match="ended differently"):
        tweens.compare(gliding.Rules(), 40, {**gliding.EASES, "in_quad": gliding.EASES["linear"]})


def test_enemies_are_hit_and_replaced():
    rules = horde.VARIANTS["plain"]
    game = ByHand(rules, 60, pygame.Surface(SCREEN))
    first = set(game.enemies)
    for given in islice(horde.inputs(rules, 60), 96):
        game.frame(given.as_lists())
    assert 0 < len(first - set(game.enemies)) < 30


def test_all_features_go_together_and_churn_keeps_the_crowd_whole():
    stage = features.Stage()
    stage.enter(20, [*features.FEATURES])
    (troupe,) = stage.troupes
    first = set(troupe.batch.entities.tolist())
    for _ in range(5):
        stage.frame(churn=0.1)
    esper.clear_dead_entities()
    assert sorted(troupe.seats) == [*range(20)]
    assert 2 <= len(first - set(troupe.batch.entities.tolist())) <= 10
    assert (len(esper.get_component(SpriteAnimator)), len(esper.get_component(Attachment))) == (20, 60)


def test_pairs_are_set_against_the_sum_of_their_parts_worst_first(monkeypatch):
    costs = {"": 1, "graph": 2, "layers": 2, "tints": 3, "graph layers": 3, "graph tints": 10, "layers tints": 5}
    monkeypatch.setattr(pairs, "_seconds", lambda names, *_: np.array([0, 1]) + costs[" ".join(names)])
    _, worst, matrix = groups.run("pairs", [10], ["tints", "graph", "layers"])
    assert "of which 1 are over" in worst.title
    assert [[name, *(cell.split()[0] for cell in cells)] for name, *cells in worst.rows] == [
        ["graph + tints", "2.00×", "1.57×", "2.50×"],
        ["layers + tints", "1.00×", "0.86×", "1.25×"],
        ["graph + layers", "0.75×", "0.67×", "1.00×"],
    ]
    assert (matrix.rows[0][3], matrix.rows[2][1]) == ("2.0", "1.6")


def test_only_runs_a_part_of_a_group(capsys):
    main(["pairs", "-n", "20", "--only", "lone", "layers"])
    assert row_names(capsys.readouterr().out) == {"feature", "layers"}
    with pytest.raises(SystemExit, match='no part "layer"; it has graph'):
        groups.run("pairs", None, ["layer"])


def test_sprites_end_alike_on_both_sides(capsys):
    main(["sprites", "-n", "5"])
    assert "update, each alone" in row_names(capsys.readouterr().out)
