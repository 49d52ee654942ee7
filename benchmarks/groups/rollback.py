"""What rollback costs in a varied crowd: a snapshot, a restore, and a restore with a replay of eight steps.

And what saving it costs, as a batch and one animator at a time.

The entities are much as in the scene `varied`; the median of nine. A replay must end on the same checksum, and its time
is divided by that of one step of the hand-written loop. In the second row every entity has a `Sprite` and a text key.
In the third, ten are also replaced after the snapshot. Saved state is timed to and from the text of JSON.
"""

import json
from collections.abc import Iterator, Sequence
from itertools import islice
from statistics import median
from typing import NamedTuple

import esper

from benchmarks import table
from benchmarks.scenes import by_hand, engine
from benchmarks.scenes.crowd import Crowd, Member, Tick
from benchmarks.scenes.graphs import PLATFORMER_CLIPS
from benchmarks.timing import WARM_UP_STEPS, Stopwatch, own_world, require_same
from ecs_anim import Batch, Snapshot, Sprite, SpriteAnimator

SIZES = (10_000,)
KINDS, CHANGING = 50, 0.02
REPLAYED, ROUNDS = 8, 9
SAVED = 3_000  # entities at most, as saving them one at a time is slow
PROJECTILES = 10  # that end, and as many that begin, between a snapshot and its restore


class Scene(NamedTuple):
    name: str
    keyed: bool = False
    churn: int = 0


SCENES = Scene("plain"), Scene("sprites and keys", keyed=True), Scene("and churn", keyed=True, churn=PROJECTILES)


class Costs(NamedTuple):
    """Seconds."""

    step: float
    snapshot: float
    restore: float
    rollback: float
    by_hand: float


class Game(engine.Platformer):
    def __init__(self, crowd: Crowd, scene: Scene) -> None:
        self.scene, self.serial, self.projectiles = scene, 0, dict[str, int]()
        super().__init__(crowd)
        self.fire(self.new_keys(scene.churn))

    def new_keys(self, count: int) -> list[str]:
        self.serial += count
        return [f"unit {self.serial - index}" for index in range(count)]

    def spawn(self, member: Member) -> int:
        if not self.scene.keyed:
            return super().spawn(member)
        animator = SpriteAnimator(speed=member.rate, key=self.new_keys(1)[0]).seek(member.phase / 1000)
        return esper.create_entity(*self.shared[member.kind], animator, Sprite())

    def fire(self, keys: list[str]) -> None:
        for key in keys:
            self.projectiles[key] = esper.create_entity(*self.shared[0], SpriteAnimator(key=key), Sprite())

    def renew_projectiles(self, keys: list[str]) -> None:
        while self.projectiles:
            esper.delete_entity(self.projectiles.popitem()[1], immediate=True)
        self.fire(keys)

    def play(self, ticks: list[Tick], keys: list[str]) -> None:
        self.renew_projectiles(keys)
        for tick in ticks:
            self.step(tick)

    def go_back(self, snapshot: Snapshot) -> None:
        require_same("the keys", ([], []), self.system.restore(snapshot))


def _round(game: Game, ticks: list[Tick]) -> tuple[float, float, float, float]:
    old_keys, new_keys = list(game.projectiles), game.new_keys(game.scene.churn)
    with Stopwatch() as taking:
        snapshot = game.system.snapshot()
    with Stopwatch() as playing:
        game.play(ticks, new_keys)
    game.renew_projectiles(old_keys)  # a game rolls its own entities back first
    with Stopwatch() as restoring:
        game.go_back(snapshot)
    game.play(ticks, new_keys)
    first_time = game.system.snapshot().checksum()
    with Stopwatch() as rolling_back:
        game.renew_projectiles(old_keys)
        game.go_back(snapshot)
        game.play(ticks, new_keys)
    require_same("the replay", first_time, game.system.snapshot().checksum())
    game.play(ticks, game.new_keys(game.scene.churn))  # so that the next snapshot follows churn too
    return playing.seconds / len(ticks), taking.seconds, restoring.seconds, rolling_back.seconds


def measure(scene: Scene, size: int) -> Costs:
    crowd = Crowd(size, PLATFORMER_CLIPS, kinds=KINDS, varied=True)
    ticks = crowd.ticks(CHANGING)
    warm_up = list(islice(ticks, WARM_UP_STEPS))
    rounds = []
    with own_world("by hand"):
        loop = by_hand.Platformer(crowd)
        for tick in warm_up:
            loop.step(tick)
        with own_world("engine"):
            game = Game(crowd, scene)
            game.play(warm_up, list(game.projectiles))
            for _ in range(ROUNDS):
                replayed = list(islice(ticks, REPLAYED))
                esper.switch_world("by hand")
                with Stopwatch() as watch:
                    for tick in replayed:
                        loop.step(tick)
                esper.switch_world("engine")
                game.play(replayed, list(game.projectiles))  # refills the caches
                rounds.append((*_round(game, replayed), watch.seconds / REPLAYED))
    return Costs(*map(median, zip(*rounds, strict=True)))


def _cells(costs: Costs) -> list[str]:
    return [
        table.duration(costs.step),
        *(f"{cost / costs.step:.1f} ({table.duration(cost)})" for cost in (costs.snapshot, costs.restore)),
        f"{costs.rollback / costs.by_hand:.2f} ({table.duration(costs.rollback)})",
    ]


def saving(scene: Scene, size: int) -> list[list[str]]:
    """To and from the text of JSON. Loading one at a time ends when the new animators are bound."""
    crowd = Crowd(size, PLATFORMER_CLIPS, kinds=KINDS, varied=True)
    with own_world("engine"):
        game = Game(crowd, scene)
        game.play(list(islice(crowd.ticks(CHANGING), WARM_UP_STEPS)), [])
        entities, animators = zip(*esper.get_component(SpriteAnimator), strict=True)
        batch, tries = Batch(entities), []
        for _ in range(ROUNDS):
            with Stopwatch() as writing:
                text = json.dumps(batch.to_json())
            with Stopwatch() as reading:
                batch.load_json(json.loads(text))
            tries.append((writing.seconds, reading.seconds))
        with Stopwatch() as writing:
            texts = json.dumps([animator.to_json() for animator in animators])
        with Stopwatch() as reading:
            for entity, saved in zip(entities, json.loads(texts), strict=True):
                esper.add_component(entity, SpriteAnimator.from_json(saved))
            batch.frames()
        require_same("the saved state", text, json.dumps(batch.to_json()))
    together = map(median, zip(*tries, strict=True))
    return [
        [f"{scene.name}, as a batch", *map(table.duration, together), f"{len(text) / 1000:,.0f} kB"],
        [
            f"{scene.name}, one each",
            *map(table.duration, (writing.seconds, reading.seconds)),
            f"{len(texts) / 1000:,.0f} kB",
        ],
    ]


def run(sizes: Sequence[int]) -> Iterator[table.Table]:
    header = "scene", "step", "snapshot, in steps", "restore, in steps", "rollback, in hand-written steps"
    for size in sizes:
        rows = [[scene.name, *_cells(measure(scene, size))] for scene in SCENES]
        yield table.Table(f"Rollback with {size:,} entities", header, rows)
    size = min(*sizes, SAVED)
    rows = [row for scene in SCENES if not scene.churn for row in saving(scene, size)]
    yield table.Table(f"Saving {size:,} entities", ("scene", "save", "load", "size"), rows)
