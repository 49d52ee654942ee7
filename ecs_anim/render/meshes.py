"""Puts meshes on the screen. Each entity's has a quad in the draw list, which gives its turn, place and colours."""

from dataclasses import replace
from typing import Any

import numpy as np

from ecs_anim.core.colour import NORMAL, channels
from ecs_anim.core.columns import Ints, Points, as_intp, spread
from ecs_anim.sampling.meshes import Meshes
from ecs_anim.sampling.quads import Quads

_NUDGE = (1 + 1j) / 256  # pixels; so that an edge through the middles of pixels falls the same way on every back end
_FURTHEST = 1e7  # pixels


def placed(meshes: Meshes, quads: Quads, which: Ints) -> Meshes:
    """In the screen's pixels and colours. `which` has the quad of each owner, and the new owners are those."""
    owners = which.take(meshes.owner)
    own = quads.take(owners)
    vertices = _moved(meshes.vertices, own, meshes.vertex_counts)
    meshes = replace(meshes, vertices=vertices, owner=owners)
    if meshes.clip is not None and meshes.clip_vertices is not None and meshes.clip_counts is not None:
        parts = np.zeros(len(meshes.clip_counts) + 1, np.int64)  # one that each polygon clips; the last is for none
        parts[meshes.clip] = np.arange(len(meshes))
        meshes.clip_vertices = _moved(meshes.clip_vertices, own.take(parts[:-1]), meshes.clip_counts)
    if own.blend is not None:
        meshes.blend = own.blend if meshes.blend is None else np.where(meshes.blend == NORMAL, own.blend, meshes.blend)
    _colour(meshes, own)
    return meshes


def merged(kinds: list[Meshes]) -> Meshes:
    """The parts of all, in the order of their owners."""
    if len(kinds) == 1:
        return kinds[0]
    order = np.concatenate([each.owner for each in kinds]).argsort(kind="stable")

    def joined(name: str) -> Any:
        return np.concatenate([values for each in kinds if (values := getattr(each, name)) is not None])

    def of_parts(name: str, default: Any = 0) -> Any:
        columns = [getattr(each, name) for each in kinds]
        if all(values is None for values in columns):
            return None
        for index, each in enumerate(kinds):
            if columns[index] is None:
                columns[index] = np.full((len(each), *np.shape(default)), default)
        return np.concatenate(columns).take(order, 0)

    vertex_counts, triangle_counts = of_parts("vertex_counts"), of_parts("triangle_counts")
    vertex_ends, triangle_ends = (joined(name).cumsum().take(order) for name in ("vertex_counts", "triangle_counts"))
    vertices = spread(vertex_ends - vertex_counts, vertex_ends)[1]
    parts, triangles = spread(triangle_ends - triangle_counts, triangle_ends)
    moves = vertex_counts.cumsum() - np.concatenate([each.vertex_counts.cumsum() for each in kinds]).take(order)
    corners = joined("triangles").take(triangles, 0) + moves.take(parts)[:, None]
    meshes = Meshes(
        *(joined("vertices").take(vertices), joined("uvs").take(vertices), corners, vertex_counts, triangle_counts),
        *(of_parts("owner"), of_parts("picture"), of_parts("light"), of_parts("dark", (0.0, 0, 0))),
        *(of_parts("blend", NORMAL), of_parts("clip", -1)),
    )
    if meshes.clip is not None:
        polygons = np.array([0 if each.clip_counts is None else len(each.clip_counts) for each in kinds])
        firsts = (polygons.cumsum() - polygons).repeat([len(each) for each in kinds]).take(order)
        meshes.clip = np.where(meshes.clip < 0, -1, meshes.clip + firsts)
        meshes.clip_vertices, meshes.clip_counts = joined("clip_vertices"), joined("clip_counts")
    return meshes


def _moved(points: Points, quads: Quads, counts: Ints) -> Points:
    """Each quad places so many of the points. What is not a number, or is absurdly far, comes within bounds."""
    points = points.astype(np.complex64)
    with np.errstate(over="ignore", invalid="ignore"):
        if quads.scale is not None or quads.flip is not None or quads.angle is not None:
            at_origin = replace(quads, position=np.zeros_like(quads.position))
            x, y = (at_origin.placed(np.full(len(quads), axis)).astype(np.complex64) for axis in (1 + 0j, 1j))
            points = x.repeat(as_intp(counts)) * points.real + y.repeat(as_intp(counts)) * points.imag
        points += (quads.position - _NUDGE).astype(np.complex64).repeat(as_intp(counts))
    parts = points.view(np.float32)
    if not -_FURTHEST <= parts.min(initial=0) <= parts.max(initial=0) <= _FURTHEST:
        np.nan_to_num(parts, copy=False).clip(-_FURTHEST, _FURTHEST, parts)
    return points


def _colour(meshes: Meshes, quads: Quads) -> None:
    """Tint and flash move what white and black texels become, and so everything between."""
    meshes.light = light = meshes.light.clip(0, 1)
    dark = None if meshes.dark is None else meshes.dark.clip(0, 1)
    if quads.alpha is not None:
        light[:, 3] *= quads.alpha
    if quads.tint is not None:
        light[:, :3] *= (tint := channels(quads.tint) / 255)
        dark = None if dark is None else dark * tint
    if quads.flash is not None:
        left, glow = 1 - quads.flash[:, None], channels(quads.full("flash_color")) / 255 * quads.flash[:, None]
        light[:, :3] = light[:, :3] * left + glow
        dark = glow if dark is None else dark * left + glow
    meshes.dark = dark
