"""A long game with churn, reloads, world switches and restores. `ECS_ANIM_SOAK=100000` sets its steps."""

import multiprocessing
import os
import random
from concurrent.futures import ProcessPoolExecutor

import esper

from ecs_anim import Clip, Clips, Sheet, Sprite, SpriteAnimator, Transform
from ecs_anim.assets.reloading import prepare_swap, reloadable
from ecs_anim.data.sheet import Frames
from ecs_anim.playback.compile.controller import compile_controller
from ecs_anim.playback.compile.logic import logic_for
from ecs_anim.render import made_pictures
from ecs_anim.render.software import styled
from tests.memory import bytes_held
from tests.properties import test_against_model as against_model
from tests.properties.churn import disturb
from tests.properties.dice import chance
from tests.properties.engine_side import build_components
from tests.properties.random_kinds import random_kind
from tests.properties.troupe import FILES, Art, Troupe, random_frames

STEPS = int(os.environ.get("ECS_ANIM_SOAK", "1000"))
MEASUREMENTS = 4 if STEPS < 10_000 else 10


class LongGame(against_model.Game):
    """Events are checked against the model after every step, and getters in every turn."""

    def __init__(self, dice):
        super().__init__()
        self.steps, self.left_out = 0, frozenset()
        self.kinds = [(kind, build_components(kind)) for kind in (random_kind(dice) for _ in range(6))]
        self.sheets = [Sheet(Frames([], []), components[0]) for _, components in self.kinds]
        for kind, _ in self.kinds:  # now, as the tables of their graphs would count as growth
            overlays = self._overlays_of(dice, kind)[1]
            for spare in {}, {"spare": Clip(3)}:
                SpriteAnimator(overlays=overlays).bind({**build_components(kind)[0], **spare})
        for sheet in self.sheets:
            reloadable(sheet)

    def take_a_turn(self, dice):
        match dice.choices(["play", "spawn", "lose", "skin", "scene", "reload"], [4, 3, 3, 1, 1, 1])[0]:
            case "play":
                self.play(dice)
            case "spawn":
                self.spawn(dice, dice.randint(1, 4))
            case "lose":
                self.lose_an_animator(dice, dice.choice(["deferred", "immediate", "remove", "replace"]))
            case "skin":
                self.drop_fractions()
                self.swap_a_skin(dice)
            case "scene":
                self.change_scene(dice, dice.choice(against_model.WORLD_NAMES))
            case "reload":
                self.reload(dice)
                self.play(dice)
        for _ in range(dice.randrange(30)):
            self._step(dice.choice([1 / 60, 0.016, 0.033]), thorough=False)
        self.tidy_up()

    def reload(self, dice):
        """The model knows nothing of reloads, so these leave what it plays alone: they bring or drop a spare clip."""
        self.drop_fractions()
        index = dice.randrange(len(self.kinds))
        kind, (_, *graph) = self.kinds[index]
        clips, *new_graph = build_components(kind)
        spare = {"spare": Clip(3, fps=dice.uniform(1, 60))} if chance(dice, 0.8) else {}
        prepare_swap(self.sheets[index], Sheet(Frames([], []), Clips({**clips, **spare})))()
        for old, new in zip(graph, new_graph, strict=True):
            prepare_swap(old, new)()

    def drop_fractions(self):
        """A move to other clips may cost a fraction of a flick. A save costs the engine and the model the same."""
        current = esper.current_world
        for name, world in self.worlds.items():
            esper.switch_world(name)
            for entity, twin in world.twins.items():
                if any(each.playback.head and each.playback.head.remainder for each in twin.model.playheads):
                    twin.save_and_load()
                    esper.add_component(entity, twin.anim)
        esper.switch_world(current)

    def _roll_back(self, dice):
        super()._roll_back(dice)
        self.drop_fractions()  # the snapshot may be from before a reload

    def fill_the_caches(self):
        for index in range(compile_controller.cache_info().maxsize):
            SpriteAnimator().bind(self.kinds[index % len(self.kinds)][1][0].replace(spare=Clip(3, fps=index + 1)))

    def tidy_up(self):
        """The test itself must not grow."""
        world = self.world
        for entity, _ in esper.get_component(Clips):
            if entity not in world.twins:
                esper.delete_entity(entity)
            elif not esper.has_component(entity, Transform):
                esper.add_component(entity, Transform())
                esper.add_component(entity, Sprite())
        for twin in world.twins.values():
            del twin.history[:-20]

    def _step(self, dt, thorough=True):
        self.steps += 1
        super()._step(dt, thorough)


def play_a_long_game():
    dice, sizes = random.Random(0), []
    game = LongGame(dice)
    try:
        game.fill_the_caches()
        for part in range(1, MEASUREMENTS + 1):
            while game.steps < STEPS * part / MEASUREMENTS:
                game.take_a_turn(dice)
            sizes.append(bytes_held())
        for name in against_model.WORLD_NAMES:
            game.change_scene(dice, name)
    finally:
        game.teardown()
    return sizes


def play_with_everything(folder):
    """Nothing here has a model: `test_troupe` checks what it shows."""
    styled.MAX_CACHED_LOOK_BYTES = made_pictures.MAX_MERGED_BYTES = 100_000  # so that they are soon full
    dice, sizes, troupe = random.Random(0), [], Troupe(Art(folder))
    for part in range(MEASUREMENTS + 1):
        for acts, dt in random_frames(dice, STEPS // 5 // MEASUREMENTS):
            troupe.give(acts)
            disturb(dice, troupe)
            if chance(dice, 0.02):
                troupe.art.reload(dice.choice(FILES), dice.randrange(2))
            troupe.step(dt)
        for cache in compile_controller, logic_for:  # each reload of a graph adds to them, up to their bounds
            cache.cache_clear()
        sizes += [bytes_held()] if part else []  # the first part fills the other caches
    return sizes


def check_that_memory_is_flat(play, *arguments):
    # In a process of its own, as what earlier tests left in the shared tables decides when those next grow.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        sizes = pool.submit(play, *arguments).result()
    print(f"{STEPS:,} steps; bytes held: {sizes}")
    half = MEASUREMENTS // 2
    # Tables grow by half when their use peaks, and a longer game meets a rarer peak.
    assert max(sizes[half:]) - max(sizes[:half]) < 300_000 + 5 * STEPS, sizes


def test_a_long_game_agrees_with_the_model_in_flat_memory():
    check_that_memory_is_flat(play_a_long_game)


def test_tweens_scripts_overlays_and_skeletons_play_in_flat_memory(tmp_path):
    check_that_memory_is_flat(play_with_everything, tmp_path)
