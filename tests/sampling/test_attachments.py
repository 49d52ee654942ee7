import copy
from itertools import pairwise

import esper
import pytest

from ecs_anim import (
    AnimationError,
    AnimationSystem,
    Attachment,
    Batch,
    Clip,
    Clips,
    Facing,
    Layers,
    Sprite,
    SpriteAnimator,
    Transform,
)
from tests.render.pixels import RED, drawn, solid

HOLDER = Clips({"wave": Clip(3, fps=10, facing=Facing(mirror=True), points={"hand": [(1, -5), (4, -5), None]})})


def holder(*components):
    animator, place = SpriteAnimator("wave"), Transform(100, 50)
    return esper.create_entity(HOLDER, animator, place, *components), animator, place


def attach(*arguments, **options):
    place = Transform()
    return esper.create_entity(place, Attachment(*arguments, **options)), place


def step(dt=0):
    AnimationSystem().process(dt)


@pytest.mark.parametrize(
    ("missing", "position", "visible"),
    [("pivot", (200, 50), True), ("stay", (104, 45), True), ("hide", (200, 50), False)],
)
def test_it_follows_the_point_and_copes_without(missing, position, visible):
    parent, _, place = holder()
    child, held = attach(parent, "hand", missing=missing)
    step(0.1)
    assert held.position == (104, 45)
    place.x = 200
    step(0.1)
    attachment = esper.component_for_entity(child, Attachment)
    assert (held.position, attachment.hidden) == (position, not visible)
    step(0.1)
    assert (held.position, attachment.hidden) == ((201, 45), False)


def shows_red(renderer):
    return drawn(renderer).get_at((100, 47))[:3] == RED


@pytest.mark.parametrize("animated", [False, True])
def test_hiding_leaves_visible_to_the_game(new_renderer, animated):
    renderer, (parent, _, _) = new_renderer((128, 64)), holder()
    looks = (
        (Clips({"a": Clip([solid(RED, (20, 20))])}), SpriteAnimator()) if animated else (Sprite(solid(RED, (20, 20))),)
    )
    sword = esper.create_entity(Transform(), Attachment(parent, "hand", missing="hide"), *looks)

    def lap():
        return [(step(0.1), shows_red(renderer))[1] for _ in range(3)]

    assert lap() == [True, False, True]
    Batch([sword]).set_sprite(visible=False)
    assert lap() == [False] * 3
    sprite = esper.component_for_entity(sword, Sprite)
    assert not sprite.visible
    sprite.visible = True
    step(0.2)
    assert (sprite.visible, shows_red(renderer)) == (True, False)


@pytest.mark.parametrize("visible", [False, True])
@pytest.mark.parametrize(
    "let_go",
    [
        lambda parent, child: esper.remove_component(child, Attachment),
        lambda parent, child: esper.add_component(child, Attachment(parent)),
        lambda parent, child: (esper.delete_entity(parent), step()),
        lambda parent, child: (esper.remove_component(parent, Transform), step()),
    ],
)
def test_hiding_ends_when_it_is_let_go(new_renderer, let_go, visible):
    renderer, (parent, _, _) = new_renderer((128, 64)), holder()
    child, _ = attach(parent, "hand", missing="hide")
    esper.add_component(child, Sprite(solid(RED, (20, 20)), visible=visible))
    step(0.2)
    assert not shows_red(renderer)
    let_go(parent, child)
    assert shows_red(renderer) == visible


@pytest.mark.parametrize(
    ("options", "scale", "angle"),
    [
        ({}, 5, 7),
        ({"inherit": "flip"}, (-5, 5), 7),
        ({"inherit": "scale", "scale": 0.5}, (1, 1.5), 7),
        ({"inherit": "angle", "angle": 10}, 5, 100),
        ({"inherit": ["flip", "scale", "angle"], "angle": 10}, (-2, 3), 80),
    ],
)
def test_it_inherits_what_it_is_told_to(options, scale, angle):
    parent, animator, place = holder()
    place.scale, place.angle, animator.facing = (2, 3), 90, 0.5
    _, held = attach(parent, "hand", offset=(1, 1), **options)
    attach(parent, "hand", inherit=["flip", "scale", "angle"])
    held.scale, held.angle = 5, 7
    for _ in range(2):
        step()
        assert (held.position, held.scale, held.angle) == ((88, 54), scale, angle)


def test_a_chain_settles_in_one_step_whatever_its_ids():
    links = [holder() for _ in range(40)]
    for (child, _, _), (parent, _, _) in pairwise(links):
        esper.add_component(child, Attachment(parent, "hand", inherit="flip"))
    links[-1][1].facing = 0.5
    step()
    assert links[0][2].position == (100 - 39, 50 - 5 * 39)


def test_callbacks_find_it_in_place_and_their_changes_count():
    parent, animator, place = holder()
    (_, held), seen = attach(parent, "hand"), []

    def on_enter(_event):
        seen.append(held.position)
        animator.seek(frame=1)
        place.y = 0

    animator.on("enter", on_enter)
    step()
    assert (seen, held.position) == ([(101, 45)], (104, -5))


@pytest.mark.parametrize("immediate", [False, True])
def test_with_its_parent_deleted_it_stays_or_goes_too(immediate):
    parent, _, _ = holder()
    stays, left = attach(parent, "hand")
    goes, _ = attach(parent, despawn=True)
    goes_too, _ = attach(goes, despawn=True)
    spared, _ = attach(stays, despawn=True)
    step()
    esper.delete_entity(parent, immediate)
    step(0.1)
    assert [esper.entity_exists(entity) for entity in (stays, goes, goes_too, spared)] == [True, False, False, True]
    step(0.1)
    assert (left.position, len(esper.get_component(Attachment))) == ((101, 45), 2)


@pytest.mark.parametrize("immediate", [False, True])
def test_it_goes_with_a_parent_that_has_no_components(immediate):
    parent = esper.create_entity()
    child, _ = attach(parent, despawn=True)
    step()
    esper.delete_entity(parent, immediate)
    esper.process(0)
    step()
    assert not esper.entity_exists(child)


def test_the_game_may_delete_an_orphan_first():
    esper.add_processor(AnimationSystem())
    parent, _, _ = holder()
    child, _ = attach(parent, despawn=True)
    esper.delete_entity(parent)
    esper.process(0)
    esper.delete_entity(child, immediate=True)
    _, animator, _ = holder()
    esper.process(0.1)
    assert animator.frame == 1


def test_a_parent_that_despawns_can_still_be_read_in_that_frame():
    animator = SpriteAnimator("wave", despawn=True)
    parent = esper.create_entity(HOLDER, animator, Transform(100, 50))
    child, held = attach(parent, despawn=True)
    crowd = Batch([parent, child])
    step(1)
    assert (animator.finished, animator.frame, held.position) == (True, 2, (100, 50))
    assert (crowd.slots([parent]).tolist(), crowd.alive.tolist()) == ([0], [False, False])


def test_a_restore_puts_it_back_at_once():
    system, (parent, _, _) = AnimationSystem(), holder()
    child, held = attach(parent, "hand", missing="hide")
    system.process(0.1)
    snapshot = system.snapshot()
    system.process(0.1)
    system.restore(snapshot)
    assert (held.position, esper.component_for_entity(child, Attachment).hidden) == ((104, 45), False)


def test_a_cycle_raises_once_and_spares_the_rest():
    (one, _, first), (two, _, _), (three, _, _) = holder(Attachment(2)), holder(Attachment(3)), holder(Attachment(1))
    _, below = attach(two, "hand")
    with pytest.raises(AnimationError, match=r"cycle.*: 1 -> 2 -> 3 -> 1$"):
        step()
    holder()
    step()
    assert (first.position, below.position) == ((100, 50), (101, 45))
    esper.add_component(three, Attachment(5, offset=(1, 1)))
    step()
    assert first.position == (101, 51)
    esper.add_component(one, Attachment(one))
    with pytest.raises(AnimationError, match=r": 1 -> 1$"):
        step()


def test_it_needs_a_transform():
    parent, _, _ = holder()
    child = esper.create_entity(copy.deepcopy(Attachment(parent, "hand", offset=(1, 0))))
    with pytest.raises(AnimationError, match="entity 2: it has an Attachment but no Transform"):
        step()
    step()
    esper.add_component(child, place := Transform())
    step()
    assert (place.position, Transform().position) == ((102, 45), (0, 0))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"parent": "hero"}, "entity id"),
        ({"point": 3}, "must be text"),
        ({"inherit": "flips"}, 'did you mean "flip"'),
        ({"inherit": True}, "inherit"),
        ({"missing": "hidden"}, 'did you mean "hide"'),
        ({"angle": 30}, 'needs inherit="angle"'),
        ({"scale": True}, "scale"),
        ({"offset": 3}, "pair"),
    ],
)
def test_mistakes_raise_at_the_call(options, message):
    with pytest.raises(AnimationError, match=message):
        Attachment(**{"parent": 1} | options)


def test_a_point_that_its_parent_never_has_raises_once_whatever_others_have():
    holder()
    parent = esper.create_entity(Transform(7, 8))
    _, place = attach(parent, "hand")
    step()
    esper.add_component(parent, Clips({"wag": Clip(1, points={"tail": (1, 1)})}))
    esper.add_component(parent, SpriteAnimator())
    with pytest.raises(AnimationError, match='entity 3: its parent, entity 2, has no point "hand"; choose from "tail"'):
        step()
    holder()
    step()
    assert place.position == (7, 8)


def test_with_layers_only_a_slip_raises_and_a_swap_may_bring_the_point():
    layers = Layers({"tool": None})
    parent, _, _ = holder(layers)
    _, tip = attach(parent, "tip")
    step()
    for point, position in ("tip", (109, 50)), ("tips", (100, 50)):
        layers["tool"] = Clips({"wave": Clip(3, fps=10, points={point: (9, 0)})})
        step()
        assert tip.position == position
    attach(parent, "hnad")
    with pytest.raises(AnimationError, match='no point "hnad"; did you mean "hand"'):
        step()


@pytest.mark.parametrize("meanwhile", ["spawn", "swap", "delete"])
def test_an_unknown_point_raises_in_its_first_step_whatever_callbacks_do(meanwhile):
    (parent, _, _), layers, system = holder(), Layers({"tool": None}), AnimationSystem()
    other, _, _ = holder(layers)
    attach(parent, "tail")
    calls = {
        "spawn": holder,
        "swap": lambda: layers.__setitem__("tool", HOLDER),
        "delete": lambda: esper.delete_entity(other),
    }
    system.on("enter", lambda _: calls[meanwhile]())
    with pytest.raises(AnimationError, match='no point "tail"'):
        system.process(0)
    system.process(0)
