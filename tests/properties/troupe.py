"""A game with everything in it: layered sprites and skeletons from files, with overlays, tweens and scripts.

A `Plan` is plain data, so any number of worlds can play the same one.
"""

import json
import shutil
import zlib
from itertools import count
from typing import NamedTuple

import esper
import pygame

from demo.robot import ROBOT
from ecs_anim import (
    AnimationSystem,
    Assets,
    Attachment,
    Batch,
    Hitboxes,
    Layers,
    RenderSystem,
    SkeletonAnimator,
    Sprite,
    SpriteAnimator,
    Transform,
    together,
    tween,
    wait,
)
from tests.assets.art import BLUE, GREEN, RED, export, png
from tests.properties.dice import chance, sometimes, weighted

CAST = {"knight": "sprite", "squire": "sprite", "robot": "skeleton", 10**9: "skeleton"}
STATES = ["idle", "walk", "attack"]
FILES = ["legs.json", "torso.json", "robot.json", "sprite_moves.json", "skeleton_moves.json"]
_PLACED, _STYLED = ("x", "y", "angle", "scale"), ("alpha", "flash")
_RANGES = {"x": (0, 96), "y": (40, 96), "angle": (-90, 90), "scale": (0.1, 0.4), "alpha": (0, 1), "flash": (0, 1)}


class Art:
    """Files in a folder, and their catalogue. Each has editions, which differ in timing, bones or transitions."""

    def __init__(self, folder):
        self._folder, self.editions = folder, dict.fromkeys(FILES, 0)
        folder.mkdir(exist_ok=True)
        for suffix in ".atlas", ".png":
            shutil.copy(ROBOT.with_suffix(suffix), folder)
        (folder / "frames.png").write_bytes(png(*[RED, GREEN, BLUE] * 3))
        for name in FILES:
            self._write(name)
        hand = {"points": {"hand": {1: [3, -4]}}}
        marked = {"attack": {"markers": {"hit": 1}, **hand}, "walk": hand}
        entries = {name: {"path": f"{name}.json", "replace": marked} for name in ("legs", "torso")}
        entries["robot"] = "robot.json"
        for kind in "sprite", "skeleton":
            entries[f"{kind} graph"] = {"path": f"{kind}_moves.json", "type": "graph"}
            entries[f"{kind} overlays"] = {"path": f"{kind}_moves.json", "type": "overlays"}
        self.assets = Assets(entries, root=folder, workers=0)
        self._reloads = []
        for name in entries:
            self.assets[name]
            self.assets.on_written(name, self._reloads.append)

    def reload(self, name, edition):
        self.editions[name] = edition
        self._write(name)
        self.assets.written(self._folder / name)
        self._reloads.clear()
        for _ in range(5):
            self.assets.update()
        assert self._reloads, name

    def _write(self, name):
        edition = self.editions[name]
        if name == "robot.json":
            text = json.dumps(_robot(edition))
        elif name.endswith("moves.json"):
            text = json.dumps(_moves(edition))
        else:
            tags = [("idle", (0, 1)), ("walk", (2, 5 - edition)), ("attack", (6, 8))]
            text = export("frames.png", 100 + 25 * edition, **dict(tags[:: -1 if edition else 1]))
        (self._folder / name).write_text(text)


def _robot(edition):
    robot = json.loads(ROBOT.read_text())
    swing = [{"time": 0, "value": 0}, {"time": 0.3 + 0.2 * edition, "value": 40}]
    robot["events"] = {"hit": {}}
    robot["animations"]["attack"] = {"bones": {"torso": {"rotate": swing}}, "events": [{"time": 0.1, "name": "hit"}]}
    robot["bones"][1:1] = [{"name": "spare", "parent": "root"}] * edition
    return robot


def _moves(edition):
    """A sprite's layer and a robot's bone are both called "torso"."""
    firing = [
        {"source": "*", "target": "attack", "trigger": "fire", "restart": True},
        {"source": "attack", "target": "(empty)", "finished": True},
    ]
    transitions = [
        {"source": "*", "target": "attack", "trigger": "strike"},
        {"source": "attack", "target": "idle", "finished": True, "fade": 0.1 + 0.1 * edition},
        {"source": "idle", "target": "walk", "when": "vx > 0", "fade": 0.2},
        {"source": "walk", "target": "idle", "when": "vx <= 0", "exit_time": 0.5},
    ]
    return {
        "initial": "idle",
        "params": {"spare": 0.0} | {"vx": 0.0} if edition else {"vx": 0.0},
        "triggers": {"strike": 0.2},
        "transitions": transitions,
        "overlays": {
            "upper": {"mask": ["torso"], "graph": {"triggers": ["fire"], "transitions": firing, "fade": 0.1}},
            "lean": {"mask": ["torso"], "additive": True, "strength": 0.5},
        },
    }


def random_frames(dice, number, scripts=True):
    """Each is the acts of some of the cast, and the seconds of its step."""
    return [
        (
            [(dice.choice(list(CAST)), random_act(dice, scripts)) for _ in range(dice.randrange(5))],
            dice.choice([0, 1 / 60, 1 / 60, 0.05, 0.1, 0.4]),
        )
        for _ in range(number)
    ]


def random_act(dice, scripts):
    weights = {"call": 5, "overlay": 4, "tween": 4, "dress": 3, "hurry": 1, "pace": 0.5, "script": 3 * scripts}
    match kind := weighted(dice, weights):
        case "call":
            shared = [("set", "vx", dice.choice([0, 1])), ("trigger", "fire"), ("trigger", "strike"), ("hold", 0.1)]
            return kind, None, (dice.choice(shared), {}) if chance(dice, 0.6) else _request(dice)
        case "overlay":
            return "call", dice.choice(["upper", "lean"]), _request(dice)
        case "tween":
            return kind, [_leg(dice) for _ in range(dice.randint(1, 2))], chance(dice, 0.3)
        case "dress":
            return kind, dice.randrange(4), dice.choice([None, (dice.randrange(96), dice.randrange(96))])
        case "hurry":
            return kind, dice.choice(["cancel", "finish", *["skip", "stop"] * scripts])
        case "pace":
            return kind, dice.choice([None, "slow"]), dice.choice([0, 0.5, 1])
    return kind, [_line(dice) for _ in range(dice.randint(1, 4))]


def _request(dice):
    if chance(dice, 0.25):
        return (dice.choice(["release", "stop", "reset", "resume"]),), {}
    return (dice.choice(["play", "play_once"]), dice.choice(STATES)), sometimes(dice, 0.5, fade=0.15)


def _leg(dice):
    goals = {name: dice.uniform(*_RANGES[name]) for name in dice.sample(list(_RANGES), 2)}
    options = sometimes(dice, 0.25, delay=0.05, repeat=2, yoyo=True, ease="out_sine", group="slow")
    return {"seconds": dice.choice([0.05, 0.2, 0.5])} | goals | options


def _line(dice):
    """One thing for a script to do or await."""
    match kind := weighted(dice, {"wait": 2, "move": 2, "until": 3, "together": 1, "act": 3}):
        case "wait":
            return kind, dice.choice([0, 0.03, 0.2])
        case "move":
            return kind, _leg(dice)
        case "until":
            return kind, dice.choice([None, "upper"]), dice.choice(["hit", "complete"])
        case "together":
            return kind, [_line(dice), _line(dice)]
    return kind, random_act(dice, scripts=False)


class Saved(NamedTuple):
    """A snapshot, and by key what is the game's own to restore."""

    snapshot: object
    kinds: dict
    fields: dict
    tweens: dict
    heard: list


class Troupe:
    """The cast in a world of its own. Each member has a lamp attached to it."""

    _numbers = count()

    def __init__(self, art, keys=CAST):
        self.art, self.name, self.system = art, f"troupe {next(self._numbers)}", AnimationSystem()
        self.entities, self.lamps = {}, {}
        self.tweens, self.scripts = {}, {}  # the latest of each key
        self.running, self.heard = [], []  # all scripts; what they and callbacks have reported since the last step
        self.watching = 0  # scripts that wait for a moment of a clip
        self.renderer = RenderSystem(pygame.Surface((96, 96)))
        self.enter()
        for key in keys:
            self.spawn(key)

    def enter(self):
        esper.switch_world(self.name)
        return self

    def close(self):
        esper.switch_world("default")
        esper.delete_world(self.name)

    def spawn(self, key, kind=None):
        kind, assets = kind or CAST[key], self.art.assets
        options = {"key": key, "overlays": assets[f"{kind} overlays"]}
        if kind == "sprite":
            own = assets["legs"].clips, SpriteAnimator(**options), Layers({"torso": assets["torso"].clips})
        else:
            own = assets["robot"].clips, SkeletonAnimator(skin="mint", **options)
        place = Transform(48, 80, z=list(CAST).index(key) if key in CAST else 9, scale=0.3)
        self.entities[key] = entity = esper.create_entity(*own, assets[f"{kind} graph"], place, Sprite(), Hitboxes())
        point = "hand" if kind == "sprite" else "near hand"
        self.lamps[key] = Transform()
        esper.create_entity(self.lamps[key], Attachment(entity, point, despawn=True))

    def delete(self, key, immediate):
        esper.delete_entity(self.entities.pop(key), immediate)
        for latest in self.lamps, self.tweens, self.scripts:
            latest.pop(key, None)

    def component(self, key, kind):
        return esper.component_for_entity(self.entities[key], kind)

    def anim(self, key, overlay=None):
        entity = self.entities[key]
        anim = esper.try_component(entity, SpriteAnimator) or esper.component_for_entity(entity, SkeletonAnimator)
        return anim.overlay(overlay) if overlay else anim

    def act(self, key, act):
        anim, entity = self.anim(key), self.entities[key]
        match act:
            case "call", overlay, ((verb, *arguments), options):
                getattr(self.anim(key, overlay), verb)(*arguments, **options)
            case "tween", (first, *others), as_batch:
                self.tweens[key] = made = tween(Batch([entity]) if as_batch else entity, **first)
                for leg in others:
                    made.then(**leg)
                made.on_complete(lambda: self.heard.append((key, "tween", first["seconds"])))
            case "dress", choice, point if isinstance(anim, SkeletonAnimator):
                anim.skin = ["copper", "mint", "night", ("night", "copper")][choice]
                anim.show("scarf", None if choice else ...).aim("target", point)
                self.component(key, Sprite).flip_x = choice == 1
            case "dress", choice, _:
                self.component(key, Sprite).flip_x = choice == 1
                anim.overlay("upper").strength, anim.speed = [(1, 1), (0.5, 2), (0.25, 1), (0, 0.5)][choice]
            case "hurry", "cancel" | "finish" as verb if key in self.tweens:
                getattr(self.tweens[key], verb)()
            case "hurry", "skip" | "stop" as verb if key in self.scripts:
                (self.scripts[key].skip if verb == "skip" else self.scripts[key].cancel)()
            case "pace", group, speed:
                anim.group = group
                if key in CAST:
                    self.system.group("slow").speed = speed
            case "script", lines:
                self.scripts[key] = self.system.start(self._perform(key, lines))
                self.running = [*(script for script in self.running if not script.done), self.scripts[key]]

    async def _perform(self, key, lines):
        for line in lines:
            if key not in self.entities:
                return
            match line:
                case "wait", seconds:
                    await wait(seconds)
                case "move", leg:
                    await tween(self.entities[key], **leg)
                case "until", overlay, moment:
                    self.watching += 1
                    try:
                        await self.anim(key, overlay).play_once("attack", fade=0.1).until(moment)
                    finally:
                        self.watching -= 1
                case "together", both:
                    await together(*[self._perform(key, [one]) for one in both])
                case "act", act:
                    self.act(key, act)
            self.heard.append((key, line[0]))

    def give(self, acts):
        for key, act in acts:
            self.act(key, act)

    def step(self, dt):
        """All that a game can see of the cast after it."""
        esper.clear_dead_entities()
        self.system.process(dt)
        keys = {self.entities.get(key): key for key in CAST}
        seen = {key: self._look_at(key) for key in CAST}
        for event in self.system.events:
            if event.entity in keys:
                seen[keys[event.entity]]["events"].append((*event[1:], event.overlay))
        seen["heard"], self.heard = [report for report in self.heard if report[0] in CAST], []
        return seen

    def play(self, frames):
        return [self.give(acts) or self.step(dt) for acts, dt in frames]

    def _look_at(self, key):
        anim = self.anim(key)
        seen = {"events": [], "state": anim.to_json(), "fields": self.fields(key), "lamp": [*self.lamps[key].position]}
        if isinstance(anim, SkeletonAnimator):
            seen["parts"] = [[part.slot, part.attachment, *part.vertices[0].tolist()] for part in anim.parts()]
        return seen | {"box": [*(self.component(key, Hitboxes).box() or ())]}

    def fields(self, key):
        place, sprite = self.component(key, Transform), self.component(key, Sprite)
        return [getattr(place, name) for name in _PLACED] + [getattr(sprite, name) for name in _STYLED]

    def picture(self):
        self.renderer.clear("black")
        self.renderer.process(0)
        return zlib.crc32(pygame.image.tobytes(self.renderer.screenshot(), "RGB"))

    def save(self):
        kinds = {key: "sprite" if isinstance(self.anim(key), SpriteAnimator) else "skeleton" for key in self.entities}
        fields = {key: self.fields(key) for key in CAST}
        return Saved(self.system.snapshot(), kinds, fields, {**self.tweens}, [*self.heard])

    def roll_back(self, saved):
        """As the manual says: spawn the missing, put their components back, restore again, and delete the extra."""
        snapshot, kinds, fields, tweens, heard = saved
        missing, extra = self.system.restore(snapshot)
        for key in missing:
            self.spawn(key, kinds[key])
        for key, values in fields.items():
            for name, value in zip((*_PLACED, *_STYLED), values, strict=True):
                setattr(self.component(key, Transform if name in _PLACED else Sprite), name, value)
        assert self.system.restore(snapshot) == ([], extra)
        for key in extra:
            self.delete(key, immediate=True)
        self.tweens, self.heard = {**tweens}, [*heard]
