"""Meshes that are made by hand, on both back ends."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pygame
import pytest

from ecs_anim.core.colour import ADD, MULTIPLY, NORMAL, SCREEN
from ecs_anim.render.backend import backend_for
from ecs_anim.render.layout import Layout
from ecs_anim.render.meshes import placed
from ecs_anim.render.software import texels as software
from ecs_anim.render.software.meshes import painted
from ecs_anim.sampling.meshes import Meshes
from ecs_anim.sampling.pictures import still
from ecs_anim.sampling.quads import Quads
from tests.render.pixels import BACKGROUND, BLUE, GREEN, RED, assert_same, picture, rgb, solid, speckled, trimmed

SQUARE = np.array([0, 1, 1 + 1j, 1j])


def cards(stills, owners=None, **columns):
    """Each picture on two triangles, at its own size, with its top left corner on the pivot."""
    sizes = [each.image.size for each in stills]
    uvs = np.concatenate([SQUARE.real * width + SQUARE.imag * height * 1j for width, height in sizes])
    count = len(stills)
    columns = {"vertices": uvs, "light": np.ones((count, 4))} | {name: np.array(each) for name, each in columns.items()}
    return Meshes(
        uvs=uvs,
        triangles=np.concatenate([np.array([[0, 1, 2], [2, 3, 0]]) + 4 * index for index in range(count)]),
        vertex_counts=np.full(count, 4),
        triangle_counts=np.full(count, 2),
        owner=np.array(owners or [0] * count),
        picture=np.array([each.first for each in stills]),
        **columns,
    )


def quads_at(*positions, pictures=None, **columns):
    pictures = np.array(pictures or [0] * len(positions))
    columns = {name: np.array(each) for name, each in columns.items()}
    return Quads(pictures, np.array(positions, complex), np.arange(len(positions)), **columns)


def draw(target, quads, meshes, smooth=False, layout=None):
    backend = backend_for(target)
    backend.clear(pygame.Color(BACKGROUND))
    backend.draw(quads, smooth, layout, meshes and placed(meshes, quads, (quads.picture == 0).nonzero()[0]))
    return backend.screenshot()


@pytest.fixture
def target(new_renderer):
    return new_renderer().surface


@pytest.mark.parametrize("smooth", [False, True])
def test_a_card_is_its_picture(target, smooth):
    image = speckled((11, 7), soft=True)
    kept = still(trimmed(image, (15, 12), (3, 1)))
    assert_same(draw(target, quads_at(-5 + 9j), cards([kept]), smooth), picture((image, (-2, 10))), 4 if smooth else 2)


@pytest.mark.parametrize(
    "style",
    [
        {"flip": [1]},
        {"flip": [2], "angle": [90.0], "scale": [2 + 3j]},
        {"tint": [0x80FF20], "alpha": [0.6]},
        {"tint": [0x80FF20], "flash": [0.25], "flash_color": [0xFF00FF]},
        *({"blend": [blend], "alpha": [0.8]} for blend in (ADD, MULTIPLY, SCREEN)),
    ],
)
def test_a_mesh_takes_its_style_as_a_sprite_does(target, style):
    kept = still(speckled(soft=True), (0, 0))
    sprite = draw(target, quads_at(30 + 30j, pictures=[kept.first], **style), None)
    assert_same(draw(target, quads_at(30 + 30j, **style), cards([kept])), sprite, 4)


def test_two_colours(target):
    kept = still(solid((255, 0, 51)))
    got = draw(target, quads_at(0), cards([kept], light=[[0.2, 1, 1, 1]], dark=[[1, 0.4, 0.5]]))
    assert_same(got, picture((solid((51, 102, 153)), (0, 0))), 1)


@pytest.mark.parametrize("way", [1, -1])
def test_a_concave_polygon_clips_only_its_parts_and_moves_with_them(target, way):
    red, green = still(solid(RED)), still(solid(GREEN, (2, 8)))
    corner = [0, 6, 6 + 2j, 4 + 2j, 4 + 6j, 6j][::way]
    meshes = cards(
        [red, red, green], [0, 1, 1], clip=[-1, 1, -1], clip_vertices=[0, 1, 1j, *corner], clip_counts=[3, 6]
    )
    blits = (solid(RED), (0, 0)), (solid(RED, (6, 2)), (20, 9)), (solid(RED, (4, 6)), (20, 9)), (green.image, (20, 9))
    assert_same(draw(target, quads_at(0, 20 + 9j), meshes), picture(*blits))


def test_meshes_go_among_quads_in_order(target):
    red, green, blue = (still(solid(colour), (0, 0)) for colour in (RED, GREEN, BLUE))
    quads = quads_at(0, 2, 4, 6, 8, 10, pictures=[red.first, 0, 0, red.first, 0, red.first])
    order = red, green, blue, red, green, red
    want = picture(*[(each.image, (2 * index, 0)) for index, each in enumerate(order)])
    assert_same(draw(target, quads, cards([green, blue, green], [0, 1, 2])), want)


def test_what_is_clear_in_a_fold_hides_nothing(target):
    image = solid(RED)
    image.fill(0, (4, 0, 4, 8))
    kept = still(image)
    meshes = cards([kept])
    meshes.uvs = np.array([0, 8j, 4, 4 + 8j, 8, 8 + 8j])
    meshes.vertices, meshes.triangles = meshes.uvs[[0, 1, 2, 3, 0, 1]], np.arange(4)[:, None] + [0, 1, 2]
    meshes.vertex_counts, meshes.triangle_counts = np.array([6]), np.array([4])
    assert_same(draw(target, quads_at(0), meshes), picture((image, (0, 0))))


def as_one_part(meshes):
    counts = {"vertex_counts": np.array([len(meshes.vertices)]), "triangle_counts": np.array([len(meshes.triangles)])}
    firsts = {name: getattr(meshes, name)[:1] for name in ("owner", "picture", "light", "dark", "blend")}
    return replace(meshes, **counts, **firsts)


@pytest.mark.parametrize("smooth", [False, True])
@pytest.mark.parametrize("blend", [NORMAL, ADD, MULTIPLY, SCREEN])
def test_a_mesh_over_itself_looks_as_separate_parts_do(target, blend, smooth):
    kept = still(speckled((12, 12), soft=True))
    looks = {"light": [[1, 0.5, 1, 0.7]] * 4, "dark": [[0.2, 0, 0]] * 4, "blend": [blend] * 4}
    apart = cards([kept] * 4, **looks)
    apart.vertices = apart.uvs * np.repeat([1, 1j, -1, 1], 4) + np.repeat([0, 14 + 3j, 16 + 13j, 5 + 1j], 4)
    quads = quads_at(9 + 9j, angle=[10.0], scale=[2 + 2j])
    assert_same(draw(target, quads, as_one_part(apart), smooth), draw(target, quads, apart, smooth), 0)


def test_the_folds_of_several_parts_keep_their_order(target):
    red, blue = still(solid((*RED, 128))), still(solid((*BLUE, 128)))
    meshes = cards([red, red, blue], [0, 1, 2])
    meshes.triangles, meshes.triangle_counts = meshes.triangles.repeat(2, 0), np.full(3, 4)
    blits = [(kept.image, (at, at)) for kept, at in ((red, 0), (red, 3), (blue, 5)) for _ in range(2)]
    assert_same(draw(target, quads_at(0, 3 + 3j, 5 + 5j), meshes), picture(*blits), 3)


@pytest.mark.parametrize("smooth", [False, True])
def test_a_translucent_mesh_has_no_seams_and_comes_in_one_piece(smooth):
    kept, grid = still(solid((*RED, 128))), (np.arange(9) + np.arange(9)[:, None] * 1j).ravel()
    cells = np.arange(81).reshape(9, 9)[:-1, :-1].reshape(-1, 1, 1)
    inner = (grid.real % 8 > 0) & (grid.imag % 8 > 0)
    meshes = cards([kept], vertices=grid * 5 + inner * np.random.default_rng(0).uniform(-1, 1, 162).view(complex))
    meshes.uvs, meshes.triangles = grid, (cells + np.array([[0, 1, 10], [10, 9, 0]])).reshape(-1, 3)
    meshes.vertex_counts, meshes.triangle_counts = np.array([81]), np.array([128])
    (piece,) = painted(meshes, pygame.Rect(0, 0, 64, 64), smooth)
    assert piece.image.size == (40, 40)
    assert len(np.unique(pygame.surfarray.array2d(piece.image))) == 1


@pytest.mark.parametrize("smooth", [False, True])
def test_beyond_its_picture_a_mesh_repeats_the_edge(target, smooth):
    image = solid(RED)
    image.fill(GREEN, (4, 0, 4, 8))
    kept = still(image)
    meshes = cards([kept], vertices=SQUARE * 24)
    meshes.uvs = SQUARE * 24 - 8 - 8j
    want = picture((solid(RED, (12, 24)), (0, 0)), (solid(GREEN, (12, 24)), (12, 0)))
    assert_same(draw(target, quads_at(0), meshes, smooth), want, 1)


def test_flat_art_is_filtered_as_any_other(monkeypatch):
    image = solid((*RED, 200), (24, 24))
    pygame.draw.aacircle(image, GREEN, (12, 12), 5)
    image.fill(0, (0, 0, 3, 24))
    kept, quads = still(image), quads_at(20 + 3j, angle=[-25.0], scale=[1.7 + 1.7j])
    got = draw(pygame.Surface((64, 64)), quads, cards([kept]), smooth=True)
    texture = software._TEXELS.of(kept.first)
    assert texture.uneven is not None
    monkeypatch.setattr(texture, "uneven", None)
    assert_same(got, draw(pygame.Surface((64, 64)), quads, cards([kept]), smooth=True), 2)


def test_parts_that_are_mostly_gap_are_painted_a_few_at_a_time():
    specks = np.array([0, 2, 2j, 999 + 999j, 997 + 999j, 999 + 997j])
    kept = still(solid(RED))
    meshes = cards([kept] * 40)
    meshes.vertices, meshes.uvs = np.tile(specks, 40), np.full(240, 4 + 4j)
    meshes.triangles, meshes.vertex_counts = np.arange(240).reshape(-1, 3), np.full(40, 6)
    tracemalloc.start()
    pieces = sum(1 for _ in painted(meshes, pygame.Rect(0, 0, 1000, 1000), smooth=False))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert pieces == 40
    assert peak < 2**25


@pytest.mark.parametrize("bad", [np.nan, np.inf, 1e30, 0])
def test_wild_vertices_do_no_harm(target, bad):
    red, green = still(solid(RED)), still(solid(GREEN))
    got = draw(target, quads_at(0), cards([red, green], vertices=[0, bad, complex(bad, bad), 0, *SQUARE * 8]))
    assert_same(got.subsurface(0, 0, 8, 8), green.image)


@pytest.mark.parametrize("smooth", [False, True])
@pytest.mark.parametrize("layout", [None, Layout((7, 5, 100, 90), (100, 90)), Layout((-9, 4, 130, 110), (40, 35), 3)])
def test_the_back_ends_agree(gpu_window, monkeypatch, smooth, layout):
    monkeypatch.setattr("ecs_anim.render.software.meshes._AT_ONCE", 3000)
    window, random = gpu_window((120, 120)), np.random.default_rng(1)
    stills = [still(trimmed(speckled((6, 5), seed, soft=True), (8, 7), (seed % 3, 1))) for seed in range(6)]
    for _ in range(8):
        meshes = cards(
            stills,
            [0, 0, 0, 1, 1, 1],
            light=random.uniform(0.4, 1, (6, 4)),
            dark=random.uniform(0, 0.5, (6, 3)),
            blend=random.integers(0, 4, 6),
            clip=[-1, 0, 0, -1, 1, -1],
            clip_vertices=random.uniform(-5, 20, 20).view(complex),
            clip_counts=[4, 6],
        )
        meshes.vertices = meshes.uvs * 2 + random.uniform(-3, 3, 48).view(complex)
        quads = quads_at(20 + 20j, 30 + 25j, angle=random.uniform(0, 360, 2), scale=[2 + 3j, 3 + 2j], flip=[0, 1])
        soft, hard = (rgb(draw(each, quads, meshes, smooth, layout)) for each in (pygame.Surface((120, 120)), window))
        drawn = np.count_nonzero(((soft != BACKGROUND) & (soft > 0)).any(axis=2))
        assert drawn > 300
        assert np.count_nonzero(np.abs(soft - hard).max(axis=2) > 6) < drawn / 50


def test_a_crowd_is_one_call_on_the_gpu(gpu_window, monkeypatch):
    window, kept, calls = gpu_window((64, 64)), still(solid(RED)), []
    monkeypatch.setattr("moderngl.VertexArray.render", lambda *_, **__: calls.append(1))
    quads = quads_at(*range(502), pictures=[kept.first, *[0] * 500, kept.first])
    draw(window, quads, cards([kept] * 500, [*range(500)], blend=np.arange(500) % 4))
    assert len(calls) == 3  # the sprite under them, the crowd, and the sprite over them


def test_software_keeps_only_so_many_texels(monkeypatch):
    monkeypatch.setattr(software, "MAX_CACHED_TEXEL_BYTES", 1200)
    monkeypatch.setattr(software, "_TEXELS", cache := software._TexelCache())
    stills = [still(solid(colour)) for colour in (RED, BLUE, RED, GREEN)]
    assert_same(draw(pygame.Surface((8, 8)), quads_at(0), cards(stills)), solid(GREEN))
    assert len(cache._kept) == 2
