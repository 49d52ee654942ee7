import esper
import numpy as np
import pygame
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ecs_anim import AnimationSystem, Batch, Clip, Clips, Facing, Layers, Sprite, SpriteAnimator, Transform
from ecs_anim.render import made_pictures, outfits
from ecs_anim.render.ordering import in_order
from tests.render.pixels import (
    BLUE,
    RED,
    assert_same,
    drawn,
    drawn_merged_and_singly,
    picture,
    solid,
    speckled,
    trimmed,
)


@pytest.fixture
def merged(monkeypatch):
    """A cache of its own, in place of the shared one."""
    fresh = outfits.Outfits()
    monkeypatch.setattr("ecs_anim.render.sprites.OUTFITS", fresh)
    return fresh


def pictures_in(cache):
    return sum(block is not None for block in cache.block)


def sheet(random, frames, ways):
    def run():
        sizes = random.integers(3, 9, (frames, 2)).tolist()
        return [trimmed(speckled(size, random.integers(99)), (12, 10), (2, 1), (6, 7)) for size in sizes]

    runs = run() if ways == 1 else {way: run() for way in ("right", "up", "down")[:ways]}
    return Clips({"a": Clip(runs, fps=10, facing=Facing(mirror=True) if ways > 1 or random.random() < 0.5 else None)})


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(0, 2**32))
def test_merged_layers_have_the_pixels_of_single_ones(new_renderer, monkeypatch, seed):
    esper.clear_database()
    random, renderer, system = np.random.default_rng(seed), new_renderer(), AnimationSystem()
    body, *worn = (sheet(random, int(random.choice([3, 3, 2])), int(random.choice([1, 3]))) for _ in range(3))
    order = {"right": ["base", "hat", "cape"], "up": ["cape", "base", "hat"]} if seed % 2 else None
    wardrobe = [Layers({"hat": worn[0], "cape": worn[1] if index % 2 else None}, order=order) for index in range(6)]
    crowd = Batch(esper.create_entity(body, SpriteAnimator("a"), Transform(), layers) for layers in wardrobe)
    crowd.move_to(random.uniform(10, 54, (6, 2))).set_transform(scale=random.choice([1, 2, 1.3, -0.8], 6))
    caches = outfits.Outfits(), outfits.Outfits()
    for frame in range(12):
        crowd.set_facing(random.random(6))
        wardrobe[frame % 6].set("hat", visible=frame % 4 > 0)
        system.process(0.037)
        assert_same(*drawn_merged_and_singly(renderer, caches, monkeypatch))
    assert pictures_in(caches[0]) > 0 == pictures_in(caches[1])


def still(*surfaces):
    return Clips({name: Clip([surface]) for name, surface in zip("ab", surfaces, strict=False)})


def faded(surface, alpha=128):
    surface.set_alpha(alpha)
    return surface


@pytest.mark.parametrize("flip", [False, True])
def test_a_translucent_entity_hides_its_lower_layers(new_renderer, flip):
    layers = Layers({"coat": still(solid(BLUE, (5, 12)))})
    esper.create_entity(
        still(solid(RED)), SpriteAnimator("a"), Transform(20, 20), layers, sprite := Sprite(flip_x=flip)
    )
    renderer = new_renderer()
    whole = drawn(renderer, (0, 0, 0))
    whole.set_colorkey((0, 0, 0))
    sprite.alpha = 128 / 255
    assert_same(drawn(renderer), picture((faded(whole), (0, 0))), 2)


def test_a_translucent_entity_hides_its_lower_layers_in_a_crossfade(new_renderer):
    anim, layers = SpriteAnimator("a"), Layers({"coat": still(solid(BLUE), solid((0, 255, 255)))})
    esper.create_entity(still(solid(RED), solid(RED)), anim, Transform(20, 20), layers, Sprite(alpha=0.5))
    AnimationSystem().process(0.1)
    anim.play("b", fade=1)
    AnimationSystem().process(0.5)
    assert_same(drawn(new_renderer()), picture((faded(solid((0, 128, 255))), (16, 16))), 2)


def test_a_layers_own_colours_show_in_a_translucent_entity(new_renderer):
    layers = Layers({"coat": still(solid("white"))}).set("coat", tint=BLUE, alpha=0.5)
    esper.create_entity(still(solid(RED)), SpriteAnimator("a"), Transform(20, 20), layers, Sprite(alpha=0.5))
    assert_same(drawn(new_renderer()), picture((faded(solid((127, 0, 128))), (16, 16))), 2)


def test_only_so_many_outfits_are_merged_for_speed(new_renderer, merged, monkeypatch):
    monkeypatch.setattr(outfits, "MAX_MERGED_OUTFITS", 3)
    renderer, body = new_renderer(), still(solid(RED))
    for index in range(7):
        hat = still(solid((0, index * 30, 0)))
        esper.create_entity(body, SpriteAnimator("a"), Transform(4 + 8 * index, 4), Layers({"hat": hat}))
        shown = drawn(renderer)
    assert [shown.get_at((8 * index, 0)).g for index in range(7)] == list(range(0, 210, 30))
    assert pictures_in(merged) == 3


@pytest.mark.parametrize(("different", "pictures", "red"), [(3, 3, 0), (4, 0, 64)])
def test_only_so_many_outfits_fade_as_one_picture(new_renderer, merged, monkeypatch, different, pictures, red):
    monkeypatch.setattr(outfits, "MAX_TRANSLUCENT_OUTFITS", 3)
    body, coats = still(solid(RED)), [still(solid(BLUE)) for _ in range(different)]
    for index in range(7):
        layers = Layers({"coat": coats[index % different]}).set("coat", tint=(0, 0, 254))  # so not merged for speed
        esper.create_entity(body, SpriteAnimator("a"), Transform(4 + 8 * index, 4), layers, Sprite(alpha=0.5))
    assert drawn(new_renderer(), (0, 0, 0)).get_at((0, 0))[:3] == pytest.approx((red, 0, 127), abs=2)
    assert pictures_in(merged) == pictures


def test_merged_pictures_stay_within_their_bound_and_go_when_unused(new_renderer, merged, monkeypatch):
    monkeypatch.setattr(made_pictures, "MAX_MERGED_BYTES", 10_000)
    renderer, layers = new_renderer(), Layers({"hat": still(solid("white"))})
    hero = esper.create_entity(still(solid(RED)), SpriteAnimator("a"), Transform(9, 9), layers, Sprite(alpha=0.999))
    for shade in range(100):
        layers.set("hat", tint=(shade, 0, 0))
        assert drawn(renderer).get_at((9, 9)).r == pytest.approx(shade, abs=1)
        assert 0 < pictures_in(merged) < 10
    esper.delete_entity(hero, immediate=True)
    renderer.surface = pygame.Surface((1, 1))
    for _ in range(1200):
        renderer.process(0)
    assert pictures_in(merged) == 0


@given(st.integers(0, 2**32), st.sampled_from([1, 0.125, 500]), st.sampled_from([1, 0.5, 10**6]))
def test_a_crowd_is_sorted_as_a_few_are(seed, y_unit, z_unit):
    random = np.random.default_rng(seed)
    y, z = random.integers(-200, 200, 900) * float(y_unit), random.integers(-3, 3, 900) * float(z_unit)
    assert in_order(z, y).tolist() == sorted(range(900), key=lambda index: (z[index], y[index]))
    assert in_order(None, y).tolist() == sorted(range(900), key=y.__getitem__)


def test_a_full_cache_keeps_the_worlds_pictures_while_the_screens_are_made(new_renderer, merged, monkeypatch):
    monkeypatch.setattr(made_pictures, "MAX_MERGED_BYTES", 0)
    for x, colour in (4, RED), (20, BLUE):
        place, layers = Transform(x, 4, screen=x > 9), Layers({"hat": still(solid(colour))})
        esper.create_entity(still(solid("white")), SpriteAnimator("a"), place, layers, Sprite(alpha=0.999))
    assert_same(drawn(new_renderer()), picture((solid(RED), (0, 0)), (solid(BLUE), (16, 0))), 1)


@pytest.mark.parametrize("depths", [(-1, 0, 1), (-40, 40), (0, 44), (-30_000, 30_000), (0.5, 1), (0, 1e9)])
@pytest.mark.parametrize("lines", [(-50.5, 700), (0, 0.9), (-32_000, 32_000), (20_000, 20_700)])
def test_sorting_holds_whatever_the_ranges_of_z_and_y(depths, lines):
    rng = np.random.default_rng(0)
    z, y = rng.choice(np.array(depths, float), 900), np.r_[np.repeat(lines, 50), rng.uniform(*lines, 800)].round(2)
    assert in_order(z, y).tolist() == np.lexsort((y, z)).tolist()
