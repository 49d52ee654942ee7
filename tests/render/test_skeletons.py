"""A `SkeletonAnimator` in a scene."""

import esper
import numpy as np
import pygame
import pytest

from ecs_anim import AnimationSystem, Attachment, Camera, Region, RenderSystem, SkeletonAnimator, Sprite, Transform
from ecs_anim.data.skeletons.description import (
    Bone,
    ClippingAttachment,
    MeshAttachment,
    Picture,
    Skin,
    Slot,
    Vertices,
)
from ecs_anim.render import skeletons
from ecs_anim.render.debug import PIVOT_COLOUR
from tests.memory import bytes_held
from tests.render.pixels import BLUE, GREEN, RED, assert_same, drawn, picture, solid, speckled
from tests.render.test_interpolation import drawn_between
from tests.sampling.skeletons.limbs import moving, skeleton

CORNERS = np.array([[0.0, 0], [1, 0], [1, 1], [0, 1]])


def card(image):
    """With its top left corner on its bone."""
    pictures = (Picture(Region.from_surface(image), CORNERS),)
    return MeshAttachment("card", Vertices(CORNERS * image.size), np.array([[0, 1, 2], [2, 3, 0]]), pictures)


def puppet(*attachments, animations=(), skins=(), **slot):
    """All on the bone "hand"."""
    slots = tuple(Slot(str(index), 1, "it", **slot) for index in range(len(attachments)))
    default = Skin("default", {(index, "it"): each for index, each in enumerate(attachments)})
    return skeleton([Bone("root"), Bone("hand", 0)], *animations, slots=slots, skins=(default, *skins))


def spawn(made, *components):
    return esper.create_entity(made.clips, SkeletonAnimator(next(iter(made.clips))), *components)


def test_it_is_drawn_as_it_moves_and_before_its_first_step(new_renderer):
    image, renderer = speckled(), new_renderer()
    spawn(puppet(card(image), animations=[moving("slide", 1, "x", {0: 0, 1: 20})]), Transform(5, 7))
    assert_same(drawn(renderer), picture((image, (5, 7))))
    AnimationSystem().process(0.5)
    assert_same(drawn(renderer), picture((image, (15, 7))))


@pytest.mark.parametrize(
    "options", [{}, {"camera": Camera(20, 25, zoom=2)}, {"resolution": (30, 30)}, {"viewport": (9, 4, 30, 30)}]
)
@pytest.mark.parametrize(
    "look",
    [{"flip_x": True, "tint": (255, 128, 0)}, {"alpha": 0.5, "flash": 0.5}, {"visible": False}, {"blend": "add"}],
)
def test_it_looks_as_a_sprite_of_its_picture_does(new_renderer, options, look):
    image, renderer = speckled(), new_renderer(**options)
    entity = esper.create_entity(Sprite(image, pivot=(0, 0), **look), Transform(18, 22, angle=90, scale=2))
    want = drawn(renderer)
    esper.delete_entity(entity, immediate=True)
    spawn(puppet(card(image)), Sprite(**look), Transform(18, 22, angle=90, scale=2))
    assert_same(drawn(renderer), want, 3)


def test_skeletons_of_several_kinds_sort_among_sprites(new_renderer):
    red, green, blue = (solid(colour) for colour in (RED, GREEN, BLUE))
    reds, greens = puppet(card(red)), puppet(card(blue), card(green))
    for made, at in (reds, 8), (greens, 2), (reds, 0), (greens, 6):
        spawn(made, Transform(at, at))
    esper.create_entity(Sprite(blue, pivot=(0, 0)), Transform(4, 4))
    spawn(greens, Transform(0, 12, z=-1))
    blits = [(image, (2 * index,) * 2) for index, image in enumerate((red, green, blue, green, red))]
    assert_same(drawn(new_renderer(y_sort=True)), picture((green, (0, 12)), *blits))


def test_what_is_attached_behind_a_bone_goes_under_it(new_renderer):
    red, green = solid(RED), solid(GREEN)
    parent = spawn(puppet(card(red), animations=[moving("up", 1, "y", {0: 9})]), Transform(10, 10))
    esper.create_entity(Sprite(green), Transform(), Attachment(parent, "hand", behind=True))
    AnimationSystem().process(0)
    assert_same(drawn(new_renderer(y_sort=True)), picture((green, (6, 15)), (red, (10, 19))))


def test_an_outline_does_not_draw_it_twice(new_renderer):
    spawn(puppet(card(solid(RED))), Sprite(alpha=0.5, outline=GREEN), Transform())
    assert_same(drawn(new_renderer()), picture((solid((*RED, 128)), (0, 0))), 2)


def test_one_on_the_screen_goes_over_the_world_and_ignores_the_camera(new_renderer):
    red, green = solid(RED), solid(GREEN)
    spawn(puppet(card(green)), Transform(4, 4, z=-5, screen=True))
    spawn(puppet(card(red)), Transform(100, 100))
    assert_same(drawn(new_renderer(camera=Camera(132, 132))), picture((red, (0, 0)), (green, (4, 4))))


def test_it_is_drawn_between_two_steps(new_renderer):
    renderer, system, place = new_renderer(interpolate=True), AnimationSystem(), Transform()
    spawn(puppet(card(solid(RED))), place)
    for place.x in 0, 20:
        system.process(0.1)
    assert_same(drawn_between(renderer, 0.5), picture((solid(RED), (10, 0))))


def test_the_debug_overlay_marks_its_origin(new_renderer):
    spawn(puppet(card(solid(RED))), Transform(20, 20))
    assert drawn(new_renderer(debug=True)).get_at((20, 20)) == PIVOT_COLOUR


def test_clipping(new_renderer):
    clip = ClippingAttachment("clip", Vertices(CORNERS * 3), end=1)
    spawn(puppet(clip, card(solid(RED)), card(solid(GREEN, (1, 8)))), Transform(10, 10, scale=2))
    spawn(puppet(card(solid(BLUE)), dark=(0, 1, 0)), Transform(50, 0))
    spawn(puppet(ClippingAttachment("other", Vertices(CORNERS * 2)), card(solid(RED))), Transform(40, 40))
    want = picture((solid(RED, (6, 6)), (10, 10)), (solid(GREEN, (2, 16)), (10, 10)), (solid(RED, (2, 2)), (40, 40)))
    want.fill((0, 255, 255), (50, 0, 8, 8))
    assert_same(drawn(new_renderer()), want)


def test_only_those_that_may_show_are_posed(monkeypatch):
    red, posed, meshes_of = solid(RED), [], skeletons.meshes_of
    monkeypatch.setattr(skeletons, "meshes_of", lambda store, rows: posed.append(len(rows)) or meshes_of(store, rows))
    made = puppet(card(red), animations=[moving("far", 1, "x", {0: 500})])
    for x in -500, *range(5000, 5400):
        last = spawn(made, Transform(x, 0))
    esper.component_for_entity(last, SkeletonAnimator).aim("hand", (30, 30))
    AnimationSystem().process(0)
    assert_same(drawn(RenderSystem(pygame.Surface((64, 64)))), picture((red, (0, 0)), (red, (30, 30))))
    assert posed == [2]


def test_software_keeps_no_texels_of_skeletons_that_are_gone():
    renderer, sizes = RenderSystem(pygame.Surface((8, 8))), []
    for _ in range(6):
        spawn(puppet(card(pygame.Surface((500, 500)))), Transform())
        drawn(renderer)
        esper.clear_database()
        sizes.append(bytes_held())
    assert sizes[-1] - sizes[1] < 500 * 500 * 4
