"""A batch's saved state: the same as each animator's own, and refused as a whole when it does not fit."""

import json
import random

import esper
import numpy as np
import pytest
from hypothesis import given, settings

from demo.baked import FOX
from ecs_anim import AnimationError, AnimationSystem, Batch, Clips, ModelAnimator, SpriteAnimator, Transform, load_model
from ecs_anim.limits import MAX_CROWD_QUEUE, MAX_SAVED_NAMES
from ecs_anim.persistence.packing import pack
from tests.damage import altered, fuzz
from tests.persistence.test_saved_state import GRAPH, NAMES, is_sound, version_1
from tests.playback.harness import CLIPS, alone
from tests.properties.dice import DICE
from tests.properties.test_rollback import FRAMES, Game, Script, random_skins, started
from tests.sampling.models.test_blending import GAITS, tangled

DATA = {"health": 2, "aim": (0.0, 0.0), "name": "orc"}


def through_json(saved):
    return json.loads(json.dumps(saved, allow_nan=False))


def animators(batch):
    return [esper.component_for_entity(entity, SpriteAnimator) for entity in batch.entities.tolist()]


def varied():
    return Batch(
        [esper.create_entity(CLIPS, GRAPH, SpriteAnimator.from_json(one)) for one in version_1().values()], DATA
    )


def fresh(count, clips=CLIPS, graph=GRAPH, data=DATA):
    batch = Batch(data=data)
    batch.spawn(count, clips, graph)
    return batch


@settings(max_examples=40)
@given(dice=DICE)
def test_it_loads_as_each_animators_own_does_over_any_state_and_patch(dice):
    esper.clear_database()
    script, frame = Script(dice), dice.randrange(FRAMES - 1)
    game = started(script, dice.sample(list(script.cast), len(script.cast)))
    game.play(0, frame)
    together = through_json(Batch([game.entities[key] for key in script.cast]).to_json())
    singly = [game.component(key).to_json() for key in script.cast]
    skins, detour, records = random_skins(dice, script), dice.randrange(FRAMES), []
    for as_batch in True, False:
        esper.clear_database()
        game = Game(script, script.cast)
        game.give_inputs(0)
        game.play(0, detour)
        game.swap_skins(skins)
        if as_batch:
            Batch(game.entities.values()).load_json(together)
        else:
            for entity, saved in zip(game.entities.values(), singly, strict=True):
                esper.add_component(entity, SpriteAnimator.from_json(saved))
        records.append((game.state(), [game.step(later) for later in range(frame, FRAMES)]))
    assert records[0] == records[1]


def test_keys_options_and_data_come_back_in_another_world():
    batch = varied()
    batch.data["aim"], batch.data["name"] = np.arange(18).reshape(9, 2), [None, *"abcdefg", {"a": [1]}]
    saved, singly = through_json(batch.to_json()), [one.to_json() for one in animators(batch)]
    esper.clear_database()
    again, system = fresh(9, data=DATA | {"new": 7}), AnimationSystem()
    before = system.snapshot()
    again.load_json(saved)
    assert [one.to_json() for one in animators(again)] == singly
    assert again.data["aim"][8].tolist() == [16, 17]
    assert (again.data["name"][8], again.data["new"][0]) == ({"a": [1]}, 7)
    missing, extra = system.restore(before)
    assert (missing, set(extra)) == (again.entities.tolist(), set(version_1()))


def test_models_and_sprites_share_a_save():
    clips, system = load_model(FOX).clips, AnimationSystem()

    def cast():
        fox = ModelAnimator()
        return fox, Batch([esper.create_entity(CLIPS, SpriteAnimator("run")), esper.create_entity(clips, GAITS, fox)])

    fox, batch = cast()
    tangled(fox, system.process)
    twin, again = cast()
    again.load_json(through_json(batch.to_json()))
    assert twin.to_json() == fox.to_json()
    assert twin.to_json()["fade"]["mix"]
    system.process(0.1)
    assert np.array_equal(twin.pose(), fox.pose())
    assert again.frames().tolist() == batch.frames().tolist()


def test_members_that_are_deleted_doubled_or_have_no_animator():
    batch = fresh(3).play(["walk", "run", "attack"])
    batch.add([esper.create_entity(Transform()), int(batch.entities[2])])
    batch[:1].delete()
    again = fresh(5)
    again[1:2].delete()
    again.load_json(batch.to_json(), delete=True)
    assert again.alive.tolist() == [False, False, True, True, True]
    assert again.currents()[2:4].tolist() == ["attack", "idle"]
    assert Batch().load_json(Batch().to_json()).to_json()["count"] == 0


def test_a_load_deletes_no_member_unless_it_is_asked_to():
    batch = fresh(3).play(["walk", "run", "attack"])
    batch.data["health"] = [1, 2, 3]
    batch[1:2].delete()
    saved, whole = through_json(batch.to_json()), fresh(3)
    with pytest.raises(AnimationError, match=r"member 1 \(entity 5\) is alive, .* delete=True"):
        whole.load_json(saved)
    assert (whole.alive.all(), whole.data["health"].tolist()) == (True, [2, 2, 2])

    batch.play("idle").data["health"] = 0
    for again in fresh(saved["count"]).load_json(saved), batch.load_json(saved), whole.load_json(saved, delete=True):
        living = again[again.alive]
        assert (living.currents().tolist(), living.data["health"].tolist()) == (["walk", "attack"], [1, 3])
    with pytest.raises(AnimationError, match="`count` is 1, which `alive` does not agree with"):
        batch.load_json(saved | {"count": 1})


def test_an_unbound_animator_is_named():
    waiting = Batch([esper.create_entity(SpriteAnimator())])
    with pytest.raises(AnimationError, match=r"member 0 \(entity 1\): its animator is not bound"):
        waiting.to_json()
    with pytest.raises(AnimationError, match=r"member 0 \(entity 1\): it has no bound animator"):
        waiting.load_json(fresh(1).to_json())


def with_column(saved, **columns):
    return saved | {"animators": saved["animators"] | columns}


def with_queues(saved, length):
    return with_column(saved, queue=saved["animators"]["queue"] | {"values": [["run"] * length]})


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda _: fresh(8).to_json(), "`count` is 8, but the batch has 9"),
        (lambda saved: saved | {"version": 2}, "version 2"),
        (lambda _: alone().to_json(), "one animator"),
        (lambda saved: with_column(saved, speed=pack(np.full(9, np.nan))), "`speed`: Expected `float`"),
        (lambda saved: with_column(saved, facing=pack(np.zeros(10**6))), "`facing` does not hold 9 values"),
        (lambda saved: with_column(saved, awaited=pack(np.ones(9, bool))), "member 0 .*awaited"),
        (lambda saved: with_column(saved, params=dict.fromkeys(map(str, range(MAX_SAVED_NAMES + 1)), "")), "<= 1024"),
        (lambda saved: saved | {"data": fresh(9, data={"health": 0.5}).to_json()["data"]}, 'data "health"'),
        (lambda saved: saved | {"data": fresh(9, data={"aim": 0.5}).to_json()["data"]}, "`data.aim` has the shape"),
    ],
)
def test_data_that_does_not_fit_is_named_and_changes_nothing(spoil, message):
    saved, batch = varied().to_json(), fresh(9).play("run")
    before = batch.to_json()
    with pytest.raises(AnimationError, match=message):
        batch.load_json(spoil(saved))
    assert batch.to_json() == before


def test_a_lost_state_another_key_and_too_many_actions_are_named():
    saved = fresh(2, graph=None).play(["idle", "run"]).to_json()
    with pytest.raises(AnimationError, match=r'member 1 \(entity 4\): no clip "run".*`state`'):
        fresh(2, Clips({"idle": CLIPS["idle"]}), None).load_json(saved)
    with pytest.raises(AnimationError, match=r"member 0 .*`key`"):
        varied()[::-1].load_json(varied().to_json())
    with pytest.raises(AnimationError, match="at most 1,000,000 queued"):
        fresh(20).load_json(with_queues(fresh(20).to_json(), MAX_CROWD_QUEUE // 20 + 1))
    with pytest.raises(AnimationError, match=r"`data\.home` holds what JSON cannot"):
        fresh(1, data={"home": object()}).to_json()


def test_damaged_state_loads_or_changes_nothing():
    dice, saved = random.Random(0), varied().to_json()
    columns = [np.array(dice.choices([0, 1, 2, -1, 2**40], k=9)).astype(kind) for kind in "?ild" for _ in range(4)]

    def use(data):
        esper.clear_database()
        system, batch = AnimationSystem(), fresh(9)
        before = system.snapshot().checksum()
        try:
            batch.load_json(data)
        except AnimationError:
            assert system.snapshot().checksum() == before
            raise
        try:
            for dt in 0.1, 86_400:
                system.process(dt)
                assert all(map(is_sound, animators(batch[batch.alive][:3])))
        except AnimationError as error:
            raise AssertionError("it opened, and failed later") from error

    fuzz(altered([saved], 200, [*NAMES, *map(pack, columns)]), use, AnimationError)
