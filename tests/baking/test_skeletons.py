import gc

import numpy as np
import pygame
import pytest

from ecs_anim import AnimationError, bake
from ecs_anim.baking.baker import preview
from ecs_anim.data.skeletons.description import Animation, ClippingAttachment, Skin, Switches, Vertices
from tests.render.pixels import GREEN, RED, solid, speckled
from tests.render.test_skeletons import CORNERS, card, puppet
from tests.sampling.skeletons.limbs import moving


def rgba(surface):
    return pygame.image.tobytes(surface, "RGBA")


def test_frames_follow_the_clip_in_the_skeletons_own_pixels():
    image = speckled()
    clip = bake(puppet(card(image), animations=[moving("slide", 1, "x", {0: 0, 1: 20})]), fps=4, antialias=False).clips[
        "slide"
    ]
    assert (clip.duration, clip.loop, len(clip.runs)) == (1, True, 1)
    assert [frame.corner for frame in clip.frames] == [0, 5, 10, 15]
    assert {rgba(frame.piece().copy().premul_alpha()) for frame in clip.frames} == {rgba(image.premul_alpha())}


def test_a_small_bake_averages_every_texel_and_keeps_colours_straight():
    stripes = solid(RED, (16, 16))
    pygame.surfarray.pixels_alpha(stripes)[::4] = 0
    piece = bake(puppet(card(stripes)), scale=0.25).frames[0].piece()
    assert rgba(piece) == rgba(solid((*RED, 191), (4, 4)))


def test_skins_clipping_and_size():
    clip = ClippingAttachment("clip", Vertices(CORNERS * (8, 4)))
    made = puppet(clip, card(solid(RED)), skins=[Skin("spring", {(1, "it"): card(solid(GREEN))})])
    frame = bake(made, size=33, skin="spring").frames[0]
    assert (frame.size, frame.surface().get_bounding_rect(128).size) == ((33, 33), (32, 16))
    assert frame.surface().get_at((9, 9)) == GREEN


def test_added_light_shows_and_an_empty_frame_is_empty():
    blink = Animation("blink", 1, attachments={0: Switches(np.array([0.5]), (None,))})
    lit, dark = bake(puppet(card(solid((0, 102, 0))), blend="add", animations=[blink]), fps=2).frames
    assert lit.piece().get_at((3, 3)) == (0, 255, 0, 102)
    assert not dark.surface().get_bounding_rect()


@pytest.mark.parametrize(
    ("options", "words"),
    [({"skin": "gold"}, 'no skin "gold"'), ({"directions": 4}, "one view"), ({"scale": 1000}, "the limit is")],
)
def test_what_cannot_be_baked(options, words):
    with pytest.raises(AnimationError, match=words):
        bake(puppet(card(solid(RED))), **options)


def test_nothing_to_bake():
    with pytest.raises(AnimationError, match="show nothing"):
        bake(puppet())


def test_a_preview_fits_the_usual_pose_and_gives_each_clip_its_own_canvas():
    animations = [moving("stand", 1, "x", {0: 0}), moving("fly", 1, "x", {0: 0, 0.25: 8})]
    stand, fly = preview(puppet(card(solid(RED)), animations=animations), fps=4).clips.values()
    assert (stand.frames[0].size, fly.frames[0].size) == ((480, 480), (960, 480))
    assert fly.frames[1].surface().get_bounding_rect() == (480, 0, 480, 480)
    assert fly.frames[1].bones[1, 0] == pytest.approx(480)
    small = fly.frames[1].thumbnail(0.05)
    assert (small.size, small.get_bounding_rect(), small.get_at((30, 9))) == ((48, 24), (24, 0, 24, 24), RED)


def test_a_preview_has_the_frames_of_a_bake_and_may_have_empty_ones():
    blink = Animation("blink", 1, attachments={0: Switches(np.array([0.5]), (None,))})
    made, options = puppet(card(speckled()), animations=[blink]), {"size": (33, 33), "fps": 2}
    (lit, dark), (baked, _) = preview(made, **options).frames, bake(made, **options).frames
    del made
    gc.collect()  # the frames alone keep the skeleton's pictures
    assert rgba(lit.piece().subsurface(lit.piece().get_bounding_rect())) == rgba(baked.piece())
    assert not dark.surface().get_bounding_rect()
    assert not dark.thumbnail(0.5).get_bounding_rect()


def test_a_preview_keeps_only_so_many_vertices(monkeypatch):
    monkeypatch.setattr("ecs_anim.baking.previews.MAX_SKELETON_NUMBERS", 100)
    with pytest.raises(AnimationError, match="lower the fps"):
        preview(puppet(card(solid(RED)), animations=[moving("stand", 1, "x", {0: 0})]))
