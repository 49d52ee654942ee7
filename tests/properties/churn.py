"""What may happen round a `Troupe`, and must leave no mark on its cast."""

import json
from copy import copy
from itertools import count

import esper

from ecs_anim import Batch, Clips, Hitboxes, Layers, Sprite, Transform, tween, wait
from tests.properties.dice import chance, weighted
from tests.properties.troupe import CAST, FILES, Troupe, random_act, random_frames

_MOST_EXTRAS = 6
_numbers = count()


def disturb(dice, troupe):
    """Between steps. Snapshots and saved state do not cover scripts, so those decide which are harmless."""
    match weighted(dice, {"now": 6, "in the step": 3, "restore": 2, "detour": 1.5, "save": 1, "refit": 2}):
        case "now":
            _meddle(dice, troupe)
        case "in the step":
            _meddle_later(dice, troupe)
        case "restore" if not troupe.watching:
            assert troupe.system.restore(troupe.system.snapshot()) == ([], [])
        case "detour" if all(script.done for script in troupe.running):
            saved = troupe.save()
            go_astray(dice, troupe, saved.snapshot)
            troupe.roll_back(saved)
        case "save" if not troupe.watching:
            cast = Batch([troupe.entities[key] for key in CAST])
            cast.load_json(json.loads(json.dumps(cast.to_json())))
        case "refit":
            kind, key = dice.choice([Transform, Sprite, Hitboxes, Layers, Clips]), dice.choice(list(CAST))
            if (component := esper.try_component(troupe.entities[key], kind)) is not None:
                esper.add_component(troupe.entities[key], copy(component))


def _meddle(dice, troupe):
    match weighted(dice, {"extras": 4, "visit": 1, "reload": 1, "look": 1}):
        case "extras":
            bring_extras(dice, troupe)
        case "visit":
            visit_another_world(dice, troupe)
        case "reload":
            name = dice.choice(FILES)
            troupe.art.reload(name, troupe.art.editions[name])
        case "look":
            troupe.picture()
            troupe.system.snapshot().checksum()


def _meddle_later(dice, troupe):
    """From a script, or from the callback of an event."""

    async def meddler():
        await wait(dice.choice([0, 0.01, 0.04]))
        _meddle(dice, troupe)

    async def listener():
        def heard(_event):
            unsubscribe()
            _meddle(dice, troupe)

        unsubscribe = troupe.system.on(dice.choice(["enter", "marker", "exit"]), heard)
        try:
            await wait(0.1)
        finally:
            unsubscribe()

    troupe.running.append(troupe.system.start(dice.choice([meddler, listener])()))


def bring_extras(dice, troupe):
    """Others come, do all that the cast does, and go in the middle of it."""
    for _ in range(dice.randint(0, 2)):
        troupe.spawn(f"extra {next(_numbers)}", dice.choice(["sprite", "skeleton"]))
    extras = [key for key in troupe.entities if key not in CAST]
    for index, key in enumerate(extras[::-1]):
        troupe.act(key, random_act(dice, scripts=True))
        if chance(dice, 0.3):
            tween(troupe.anim(key, "upper"), 0.3, strength=dice.random())
        if index >= _MOST_EXTRAS or chance(dice, 0.3):
            troupe.delete(key, immediate=chance(dice, 0.5))


def send_extras_away(troupe):
    for key in [key for key in troupe.entities if key not in CAST]:
        troupe.delete(key, immediate=True)
    esper.clear_dead_entities()


def visit_another_world(dice, troupe):
    """It has the same keys, and is dropped with its tweens and scripts running."""
    other = Troupe(troupe.art)
    other.play(random_frames(dice, 2))
    if chance(dice, 0.5):
        esper.clear_database()
    other.close()
    troupe.enter()


def go_astray(dice, troupe, snapshot):
    """Another future, with deaths and perhaps another edition of a file, which is then put back."""

    async def rewind():
        await wait(0.02)
        troupe.system.restore(snapshot)

    if chance(dice, 0.3):
        troupe.running.append(troupe.system.start(rewind()))
    art, name = troupe.art, dice.choice(FILES) if chance(dice, 0.3) else None
    if name:
        art.reload(name, 1 - art.editions[name])
    troupe.play(random_frames(dice, dice.randint(0, 3)))
    bring_extras(dice, troupe)
    for key in dice.sample(list(CAST), dice.choice([0, 0, 1, 2])):
        troupe.delete(key, immediate=chance(dice, 0.5))
    if chance(dice, 0.5):
        troupe.system.process(dice.choice([0.1, 3600]))
    for script in troupe.running:
        script.cancel()
    if name:
        art.reload(name, 1 - art.editions[name])
