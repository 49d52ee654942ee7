import gc
import weakref
from dataclasses import dataclass
from types import SimpleNamespace

import esper
import numpy as np
import pygame
import pytest

from ecs_anim import (
    AnimationError,
    AnimationSystem,
    Attachment,
    Batch,
    Camera,
    Clip,
    Clips,
    Hitboxes,
    Sprite,
    SpriteAnimator,
    Tilemap,
    Transform,
    limits,
    tween,
)
from ecs_anim.ecs.tween_table import Tweens
from ecs_anim.ecs.world import World
from tests.render.pixels import RED, assert_same, drawn, picture, solid

CLIPS = Clips({"a": Clip(4, fps=10, boxes={"hit": (0, 0, 2, 2)})})


def step(seconds, times=1):
    for _ in range(times):
        AnimationSystem().process(seconds)


def spawned(*components):
    return esper.create_entity(place := Transform(), *components), place


def test_a_chain_gets_the_time_left_over_and_despawns_at_its_end():
    (coin, place), calls = spawned(), []
    made = (
        tween(coin, 0.3, "out_back", y=-20, relative=True)
        .then(0.2, alpha=0, despawn=True)
        .on_complete(lambda: calls.append(place.y))
    )
    step(0.4)
    assert (place.y, esper.component_for_entity(coin, Sprite).alpha, made.done) == (-20, 0.5, False)
    step(0.1)
    assert (calls, made.done, esper.entity_exists(coin)) == ([-20], True, False)


def test_every_field_of_an_entity_moves_and_ends_on_its_goal():
    entity, place = spawned(sprite := Sprite(outline="black"))
    numbers = {"z": 0.1, "angle": 0.7, "sort_offset": 0.3, "scale": (3, -1), "position": (0.1, 0.2)}
    colours = {"alpha": 0.1, "flash": 0.7, "tint": (55, 1, 3), "flash_color": (1, 1, 255), "outline": (200, 0, 0)}
    tween(entity, 1, **numbers, **colours)
    step(0.5)
    assert (place.scale, sprite.tint, sprite.outline, sprite.flash) == ((2, 0), (155, 128, 129), (100, 0, 0), 0.35)
    step(0.7)
    assert ({name: getattr(place, name) for name in numbers}, {name: getattr(sprite, name) for name in colours}) == (
        numbers,
        colours,
    )


def test_what_a_tween_writes_is_drawn_and_moves_boxes_and_attachments(new_renderer):
    entity, _ = spawned(Sprite(solid("white")), CLIPS, SpriteAnimator("a"), boxes := Hitboxes())
    _, rider = spawned(Attachment(entity))
    tween(entity, 1, position=(40, 40), scale=3, tint=(255, 0, 0), start={"tint": RED})
    step(0.5)
    assert (boxes.box("hit"), rider.position) == ((20, 20, 4, 4), (20, 20))
    assert_same(drawn(new_renderer()), picture((solid(RED, (16, 16)), (12, 12))))


def test_a_start_shows_before_the_first_step_and_an_overshoot_keeps_alpha_in_range():
    entity, _ = spawned(sprite := Sprite())
    tween(entity, 1, "out_back", start={"alpha": 0, "flash": 1}, alpha=1, flash=0)
    assert (sprite.alpha, sprite.flash) == (0, 1)
    step(0.6)
    assert (sprite.alpha, sprite.flash) == (1, 0)


def test_a_component_as_the_target_means_its_entity_or_else_itself():
    (_, place), loose = spawned(), Transform()
    tween(place, 1, x=2, alpha=0)
    tween(loose, 1, position=(2, 4))
    step(0.5)
    assert (place.x, esper.get_component(Sprite)[0][1].alpha, loose.position) == (1, 0.5, (1, 2))


def test_a_tween_goes_over_to_a_new_component_and_ends_with_its_entity():
    (entity, old), calls = spawned(), []
    made = tween(entity, 1, x=10).on_complete(lambda: calls.append(1))
    step(0.1)
    esper.add_component(entity, new := Transform())
    step(0.1)
    assert (old.x, new.x) == (1, 2)
    esper.delete_entity(entity, immediate=True)
    del new
    heirs = [spawned()[1] for _ in range(200)]
    assert made.done
    step(1)
    assert (calls, {heir.x for heir in heirs}) == ([], {0})


def test_finish_jumps_through_all_legs_and_cancel_stops_where_it_is():
    (first, place), (second, other), calls = spawned(), spawned(), []
    tweens = [
        tween(entity, 1, x=8)
        .then(1, x=2, y=5, relative=True, delay=1, despawn=True)
        .on_complete(lambda: calls.append(1))
        for entity in (first, second)
    ]
    step(0.5)
    tweens[0].finish()
    tweens[1].cancel()
    assert (place.position, calls, [one.done for one in tweens]) == ((10, 5), [1], [True, True])
    step(5)
    assert (other.position, calls, esper.entity_exists(first), esper.entity_exists(second)) == (
        (4, 0),
        [1],
        False,
        True,
    )


def test_a_batch_completes_once_when_its_last_member_does_and_skips_the_deleted():
    crowd, calls = Batch(spawned()[0] for _ in range(4)), []
    esper.delete_entity(crowd.entities[3], immediate=True)
    made = tween(crowd, [1, 2, 3, 4], x=[1, 2, 3, 4], tint=np.array([RED] * 4)).on_complete(lambda: calls.append(1))
    crowd.compact()
    made.then(1, y=[5, 6, 7, 8])
    step(3.5)
    assert (crowd.positions().tolist(), calls) == ([[1, 5], [2, 6], [3, 3.5]], [])
    step(0.5)
    assert calls == [1]
    assert tween(crowd[[]], 1, x=1).then(1, y=1).done


def test_time_follows_the_group_of_the_animator_unless_one_is_given():
    system, anim = AnimationSystem(), SpriteAnimator("a")
    entity, place = spawned(CLIPS, anim)
    tween(entity, 10, x=10)
    tween(entity, 0, y=0, group="menu").then(10, y=10)
    system.group().speed, system.group("stunned").paused = 2, True
    step(1)
    anim.group = "stunned"
    step(1)
    assert place.position == (2, 2)
    anim.group = None
    step(1)
    assert place.position == (4, 3)


@pytest.mark.parametrize("rate", [7, 30, 144])
def test_what_a_callback_starts_has_the_rest_of_the_step(rate):
    (entity, place), order = spawned(), []

    def again():
        order.append(place.x)
        if len(order) < 5:
            tween(entity, 0.05, x=1, relative=True).on_complete(again)

    tween(entity, 0.11, y=1).on_complete(lambda: order.append("y"))
    again()
    tween(entity, 0.5, z=1).on_complete(lambda: tween(entity, 1, angle=10))
    step(1 / rate, rate)
    assert (order, place.angle) == ([0, 1, 2, "y", 3], pytest.approx(5))


def test_tweens_that_start_each_other_in_no_time_stop_at_a_limit():
    entity, calls = spawned()[0], []

    def again():
        calls.append(tween(entity, 0, x=1).on_complete(again))

    again()
    with pytest.raises(AnimationError, match="no time between"):
        step(0.1)
    assert len(calls) == limits.MAX_INSTANT_TWEENS + 1
    step(0.1)


def test_a_callback_that_raises_costs_the_others_nothing():
    (entity, place), calls = spawned(), []
    tween(entity, 0.1, x=1).on_complete(lambda: 1 / 0).on_complete(lambda: calls.append(1))
    tween(entity, 0.2, y=1).on_complete(lambda: calls.append(2))
    with pytest.raises(ZeroDivisionError):
        step(1)
    assert (place.position, calls) == ((1, 1), [1, 2])


def test_any_object_keeps_the_types_of_its_attributes():
    thing = SimpleNamespace(
        n=0,
        at=pygame.Vector2(),
        size=(0, 0),
        ink=pygame.Color(0, 0, 0, 55),
        text_color="black",
        box=pygame.FRect(0, 0, 2, 2),
    )
    tween(thing, 1, n=1, at=(2, 4), size=6, ink="red", text_color=(0, 0, 100), box=(2, 2, 4, 4))
    step(0.5)
    want = {
        "n": 0.5,
        "at": pygame.Vector2(1, 2),
        "size": (3, 3),
        "ink": pygame.Color(128, 0, 0, 155),
        "text_color": (0, 0, 50),
        "box": pygame.FRect(1, 1, 3, 3),
    }
    assert (vars(thing), [*map(type, vars(thing).values())]) == (want, [*map(type, want.values())])


def test_an_object_is_let_go_when_its_tween_is_done_or_its_setter_raises():
    @dataclass(frozen=True)
    class Frozen:
        x: float = 0

    things, (entity, place) = [Frozen(), Camera()], spawned()
    kept = [*map(weakref.ref, things)]
    for target in (*things, entity):
        tween(target, 1 + (target is entity), x=2)
    del things, target
    with pytest.raises(AttributeError):
        step(0.5)
    step(0.5)
    gc.collect()
    assert ([one() for one in kept], place.x) == ([None, None], 1)


def test_following_waits_while_a_tween_moves_the_camera():
    camera = Camera()
    camera.follow(spawned()[0])
    tween(camera, 1, position=(10, 20))
    tween(camera, 4, "out_back", zoom=0.01)
    step(0.5)
    assert camera.position == (5, 10)
    step(1, 2)
    assert (camera.position, camera.zoom > 0) == ((0, 0), True)


def test_a_restore_spares_the_tweens_of_objects_and_of_later_entities():
    system, (old, place), thing = AnimationSystem(), spawned(), SimpleNamespace(x=0)
    tween(old, 10, x=10)
    step(1)
    snapshot, empty = system.snapshot(), AnimationSystem().snapshot()
    undone, (new, later) = tween(old, 10, y=10), spawned()
    tween(new, 10, x=10), tween(thing, 10, x=10)
    step(2)
    assert system.snapshot().checksum() != snapshot.checksum() == empty.checksum()
    system.restore(snapshot)
    step(1)
    assert (place.position, later.x, thing.x, undone.done) == ((2, 2), pytest.approx(3), pytest.approx(3), True)


NAN = float("nan")


@pytest.mark.parametrize(
    ("arguments", "options", "named"),
    [
        ((1,), {"alhpa": 0}, 'did you mean "alpha"'),
        ((1, "out_bak"), {}, 'did you mean "out_back"'),
        ((1, (2, 0, 1, 1)), {}, "ease"),
        ((1, lambda t: t if t < 1 else 1), {}, "array"),
        ((-1,), {}, "seconds"),
        ((NAN,), {}, "seconds"),
        (([1, 2, 3],), {}, "seconds"),
        ((1,), {"delay": -1}, "delay"),
        ((1,), {"y": NAN}, "y must"),
        ((1,), {"y": limits.MAX_TWEEN_VALUE * 2}, "y must"),
        ((1,), {"y": [1, 2, 3]}, "y "),
        ((1,), {"flash": 2}, "flash"),
        ((1,), {"tint": "rde"}, "tint"),
        ((1,), {"outline": None}, "outline"),
        ((1,), {"tint": "red", "relative": True}, "tint"),
        ((1,), {"position": (1, 2)}, "position"),
        ((1,), {"start": {"y": 0}}, "'y'"),
        ((1,), {"start": 0}, "start"),
        ((1,), {"repeat": 0}, "repeat"),
        ((0,), {"repeat": None}, "for ever"),
        ((1,), {"group": 3}, "group"),
    ],
)
@pytest.mark.parametrize("as_batch", [False, True])
def test_bad_input_is_named_and_starts_nothing(arguments, options, named, as_batch):
    entity, place = spawned()
    with pytest.raises(AnimationError, match=named):
        tween(Batch([entity] * 2) if as_batch else entity, *arguments, x=5, alpha=0, **options)
    step(2)
    assert (place.x, esper.has_component(entity, Sprite)) == (0, False)


@pytest.mark.parametrize(
    ("target", "fields", "named"),
    [
        (99, {"x": 1}, "no entity 99"),
        ([1, 2], {"x": 1}, "Batch"),
        (SimpleNamespace(volume=0), {"volum": 1}, 'did you mean "volume"'),
        (SimpleNamespace(name="a"), {"name": 1}, "numbers, vectors and colours"),
        (SimpleNamespace(at=(0, 0)), {"at": (1, 2, 3)}, "2 numbers"),
        (SimpleNamespace(x=0), {"x": 1, "despawn": True}, "despawn"),
        (Camera(), {"zoom": 0}, "zoom"),
        (
            SimpleNamespace(**(many := {f"a{at}": 0 for at in range(limits.MAX_TWEENED_ATTRIBUTES + 1)})),
            many,
            "at most 16",
        ),
    ],
)
def test_a_bad_target_is_named(target, fields, named):
    with pytest.raises(AnimationError, match=named):
        tween(target, 1, **fields)


def test_nothing_can_follow_a_tween_that_is_done():
    made = tween(spawned()[0], 0, x=1)
    step(0)
    with pytest.raises(AnimationError, match="is done"):
        made.then(1, x=2)


def test_a_closed_world_ends_its_tweens():
    entity, place = spawned()
    made = tween(entity, 1, x=1)
    esper.clear_database()
    made.finish()
    assert (made.done, place.x) == (True, 0)


def test_the_tables_stay_small_through_a_million_tweens():
    crowd = Batch(spawned()[0] for _ in range(5_000))
    endless = tween(SimpleNamespace(x=0), 1, x=1, repeat=None)
    for number in range(100):
        tween(crowd, 0.1, (number / 100, 0, 1, 1), x=number, group=f"group {number}").then(0.1, y=1).on_complete(list)
        step(0.15)
    tweens = World.current().kept(Tweens)
    assert tweens.legs.capacity < 50_000
    assert max(map(len, (tweens.eases, tweens.leases, tweens.watchers))) < 8
    assert not endless.done


def test_finish_calls_back_in_the_tweens_own_world():
    (entity, _), home, seen = spawned(), esper.current_world, []
    made = tween(entity, 1, x=1, despawn=True).on_complete(lambda: seen.append(esper.current_world))
    esper.switch_world("menu")
    other = spawned()[0]
    made.finish()
    assert (seen, esper.current_world, esper.entity_exists(other)) == ([home], "menu", True)
    esper.switch_world(home)
    assert not esper.entity_exists(entity)


def test_an_ease_that_fails_on_the_way_cancels_its_tween_where_it_is():
    (entity, place), calls = spawned(), []
    made = tween(entity, 1, lambda t: np.where((t > 0.51) & (t < 0.52), np.nan, t), x=100).then(1, y=1)
    made.on_complete(lambda: calls.append(1))
    tween(entity, 1, z=1)
    step(0.5)
    with pytest.raises(AnimationError, match=r"the ease .* failed"):
        step(0.515 - 0.5)
    step(2)
    assert (place.position, place.z, made.done, calls) == ((50, 0), 1, True, [])


@pytest.mark.parametrize("seconds", [0.6, 2])
def test_a_setter_may_finish_its_own_tween(seconds):
    class Bar:
        fill = property(lambda _: values[-1], lambda _, value: (values.append(value), made.finish()))

    values, calls = [0], []
    made = tween(Bar(), 1, fill=10).on_complete(lambda: calls.append(1))
    step(seconds)
    assert (values[-1], made.done, calls) == (10, True, [1])
    assert len(values) <= 3


def test_a_sprite_on_no_entity_moves_as_one_that_is_on_one():
    loose, held = Sprite(), Sprite()
    spawned(held)
    for sprite in loose, held:
        tween(sprite, 1, tint=(55, 255, 255), outline="red", flash_color="black").then(1, tint=None)
        tween(sprite, 0.7, "out_back", alpha=0, flash=1)
    step(0.5)
    assert (loose.tint, loose.outline, loose.alpha, repr(loose)) == ((155, 255, 255), (255, 0, 0), 0, repr(held))
    step(2)
    assert loose.tint is None


def test_attributes_whose_values_do_not_show_their_kind():
    layer = Tilemap.from_arrays([[1]], [solid(RED)]).layers[0]
    tween(layer, 1, tint=0xFF3737)
    tween(layer, 0.7, "out_back", opacity=0)
    tween(place := Transform(), 1, scale=(3, 5))
    tween(colour := pygame.Color("black"), 1, r=101, a=55)
    step(0.5)
    assert (layer.tint, layer.opacity, place.scale, colour) == ((255, 155, 155), 0, (2, 3), (50, 0, 0, 155))


@pytest.mark.parametrize("flag", [False, True])
def test_a_bool_is_no_colour(flag):
    entity, _ = spawned()
    for call in Sprite, Batch([entity]).set_sprite, lambda **fields: tween(entity, 1, **fields):
        with pytest.raises(AnimationError, match=f"outline: {flag} is not a colour"):
            call(outline=flag)


def test_one_setter_that_raises_among_many_stops_only_its_own_tween():
    class Gauge:
        x, is_broken = 0.0, False

        def __setattr__(self, name, value):
            if self.is_broken:
                raise ValueError("broken")
            vars(self)[name] = value

    gauges, system = [Gauge() for _ in range(5)], AnimationSystem()
    tweens = [tween(gauge, 1, x=8) for gauge in gauges]
    gauges[2].is_broken = True
    with pytest.raises(ValueError, match="broken"):
        system.process(0.25)
    system.process(0.25)
    assert [(gauge.x, one.done) for gauge, one in zip(gauges, tweens, strict=True)] == [(4, False)] * 2 + [
        (0, True)
    ] + [(4, False)] * 2
