"""`bake`: the clips of a model or a 2D skeleton as a sprite sheet."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ecs_anim.baking.flattening import Flattener, bounds_of
from ecs_anim.baking.painter import Picture, paint
from ecs_anim.baking.previews import Posed, SkeletonFrame, SkeletonSheet, canvas_round, kept, typical_scale
from ecs_anim.baking.triangles import Triangles
from ecs_anim.core.checks import finite, positive, whole
from ecs_anim.core.columns import Floats
from ecs_anim.core.errors import AnimationError, checked_name
from ecs_anim.core.flicks import FLICKS
from ecs_anim.data.clip import Clip
from ecs_anim.data.clips import Clips
from ecs_anim.data.continuous_clip import ContinuousClip, animation_seconds
from ecs_anim.data.facing import Facing, as_facing
from ecs_anim.data.models.mixing import Mix
from ecs_anim.data.models.model import Model, ModelClip
from ecs_anim.data.positions import listed
from ecs_anim.data.region import Pair, Region
from ecs_anim.data.sheet import Frames, Sheet
from ecs_anim.data.skeletons.skeleton import Skeleton
from ecs_anim.data.track import ROOT_MOTION, Track
from ecs_anim.limits import MAX_BAKED_FPS, MAX_BAKED_SIDE, MAX_RUNS
from ecs_anim.loaders.common.cutting import check_frame_count, check_sheet_pixels
from ecs_anim.loaders.common.faults import error_context
from ecs_anim.loaders.common.packing import to_regions

_FORWARDS = {"+z": 0, "+x": 90, "-z": 180, "-x": 270}
_DEFAULT_SIZE, _DEFAULT_FPS = 64, 12
_SAMPLES = 3  # to a side of a pixel
_VERTICES_AT_ONCE = 2**18

Pose = tuple[int, float]  # an animation, and a second of it


class Framing(NamedTuple):
    scale: float  # pixels in one of the model's units
    size: Pair
    pivot: Pair  # where the model's origin is


def bake(
    model: Model | Skeleton,
    *,
    size: int | Pair | None = None,
    directions: int | Facing | Mapping[str, Any] = 8,
    fps: float = _DEFAULT_FPS,
    clips: Mapping[str, Clip | str] | Iterable[str] | None = None,
    scale: float | None = None,
    elevation: float = 30,
    forward: str | float = "+z",
    antialias: bool = True,
    textures: bool = True,
    skin: str | Iterable[str] | None = None,
) -> Sheet:
    """Draw each clip from each direction, all at one scale, with the pivot at the model's origin.

    The model fills frames of `size` pixels, unless `scale` gives the pixels in one of its units. The camera looks down
    by `elevation` degrees. `forward` is the axis that the model faces, or degrees from +z towards +x.
    A skeleton is drawn once, in `skin`, and by default in its own pixels.
    """
    if not isinstance(model, Model | Skeleton):
        raise AnimationError(f"bake takes a model from load_model or a skeleton from load_skeleton, not {model!r}")
    if size is not None and scale is not None:
        raise AnimationError("give bake size or scale, not both")
    if scale is not None:
        positive(scale, "scale")
    _check_fps(fps)
    if abs(finite(elevation, "elevation")) > 90:
        raise AnimationError(f"elevation must be from -90 to 90 degrees, not {elevation!r}")
    if isinstance(model, Skeleton):
        if directions not in (1, 8) or (elevation, forward, textures) != (30, "+z", True):
            raise AnimationError("a skeleton has one view: directions, elevation, forward and textures are for models")
        directions, scale = 1, 1 if size is None and scale is None else scale
    elif skin is not None:
        raise AnimationError("skin is for skeletons, and this is a model")
    canvas, chosen, facing = _canvas(size), _chosen(model, clips), _facing(directions)
    angles = [facing.angle(run) for run in range(facing.runs_all_round())] if facing else [0.0]
    cameras = _cameras(angles, _degrees(forward), elevation)
    with error_context(f"baking {model.rig.name}"):
        sampled_clips = _sampled_clips(chosen, fps, len(angles))
        poses = _distinct_poses(sampled_clips)
        if isinstance(model, Skeleton):
            flat = Flattener(model.rig, _skins(skin), poses)
            (low, high), pictures = bounds_of(flat.meshes()), flat.pictures
        else:
            mesh = Triangles(model, textures)
            drawn = np.unique(mesh.corners)
            low, high = _bounds((vertices[drawn] for vertices, _, _ in _posed(model, poses)), cameras)
            pictures = partial(_pictures, model, poses, mesh, cameras)
        frame = _fitted(low, high, canvas) if scale is None else _scaled(low, high, scale)
        check_sheet_pixels(len(poses) * len(angles) * frame.size[0] * frame.size[1])
        regions = _regions(pictures(frame.scale, antialias), frame)
    by_pose = {pose: regions[index * len(angles) : (index + 1) * len(angles)] for index, pose in enumerate(poses)}
    runs = {name: list(zip(*map(by_pose.__getitem__, each.poses), strict=True)) for name, each in sampled_clips.items()}
    named = [
        (f"{name}_{number}_{position}", region)
        for name in runs
        for number, run in enumerate(runs[name])
        for position, region in enumerate(run)
    ]
    frames = Frames((region for _, region in named), (name for name, _ in named))
    baked = Clips({name: each.sprite_clip(runs[name], facing) for name, each in sampled_clips.items()})
    return Sheet(frames, baked)


def preview(
    skeleton: Skeleton,
    *,
    size: Pair | None = None,
    fps: float = _DEFAULT_FPS,
    antialias: bool = True,
    skin: Iterable[str] | None = None,
) -> SkeletonSheet:
    """As `bake`, but a frame is painted only when it first shows, and each clip has a canvas of its own."""
    _check_fps(fps)
    with error_context(f"baking {skeleton.rig.name}"):
        sampled_clips = _sampled_clips(_chosen(skeleton, None), fps, 1)
        poses = _distinct_poses(sampled_clips)
        flat = Flattener(skeleton.rig, _skins(skin), poses)
        low, high = bounds_of(meshes := kept(flat.meshes()))
        posed = dict(zip(poses, map(partial(Posed, skeleton.rig), meshes, flat.bones()), strict=True))
        scale = _fitted(low, high, _canvas(size)).scale if size else typical_scale(meshes, max(high - low))
        runs = {}
        for name, each in sampled_clips.items():
            canvas = canvas_round((posed[pose].meshes for pose in each.poses), scale)
            runs[name] = [SkeletonFrame(posed[pose], scale, canvas, antialias) for pose in each.poses]
        frames = Frames(frame for run in runs.values() for frame in run)
        check_sheet_pixels(sum(frame.rect[2] * frame.rect[3] for frame in frames))
    clips = {name: each.sprite_clip([runs[name]], None) for name, each in sampled_clips.items()}
    return SkeletonSheet(frames, Clips(clips))


class _ClipSamples:
    """The moments at which a model's clip is drawn, and the sprite clip that they make.

    An intro, a loop section and an outro each get a whole number of frames, and keep their exact lengths.
    """

    def __init__(self, name: str, clip: ContinuousClip, fps: float) -> None:
        timeline = clip.timeline
        self._clip, self._section = clip, [timeline.starts[end] for end in timeline.section]
        self._cuts = sorted({0, *self._section, timeline.starts[-1]})
        self._starts = [0]  # flicks, and then the end
        for start, end in pairwise(self._cuts):
            check_frame_count(count := max(round((end - start) / FLICKS * fps), 1))
            self._starts += [start + (end - start) * frame // count for frame in range(1, count + 1)]
        moments = np.array(self._starts[:-1], np.float64)
        if self._section[1] < self._cuts[-1] or not (timeline.loop or timeline.laps > 1):
            # It will rest on its last frame, which must be the last pose.
            first = self._starts.index(self._cuts[-2])
            moments[first:] = np.linspace(self._cuts[-1], self._cuts[-2], len(moments) - first)[::-1]
        seconds = animation_seconds(moments / FLICKS, clip.pace, clip.turn)
        self.poses: list[Pose] = [(clip.animation, second) for second in seconds.round(9).tolist()]

    def sprite_clip(self, runs: Sequence[Sequence[Region]], facing: Facing | None) -> Clip:
        clip, (first, stop) = self._clip, map(self._starts.index, self._section)
        from_joint = isinstance(clip, ModelClip) and clip.root_motion and ROOT_MOTION  # in units that a sprite lacks
        markers = {name: [self._frame(clip.timeline.starts[at]) for at in some] for name, some in clip.timeline.markers}
        return Clip(
            runs if facing else runs[0],
            timing=np.diff(self._starts) / FLICKS,
            loop=clip.loop,
            repeat=clip.repeat,
            loop_section=(first, stop - 1) if len(self._cuts) > 2 else None,
            markers={name: at[0] if len(at) == 1 else at for name, at in markers.items() if at},
            tracks={name: self._in_seconds(track) for name, track in clip.tracks.items() if name != from_joint},
            facing=facing,
        )

    def _frame(self, moment: int) -> int:
        """The frame that starts nearest to `moment`, on the same side of the loop section's ends."""
        before = bisect_right(self._starts, moment) - 1
        start, end = self._starts[before : before + 2]
        last_of_its_part = end == self._cuts[bisect_left(self._cuts, end)]
        return before + (end - moment < moment - start and not last_of_its_part)

    def _in_seconds(self, track: Track) -> Track:
        """A track that is keyed by position, keyed by time instead, since the sprite clip's positions differ."""
        if track.unit != "positions":
            return track
        times = track.seconds(self._clip.timeline.starts).tolist()
        keys = [(time, key.value, key.ease) for time, key in zip(times, track.keys, strict=True)]
        return Track(keys, directed=track.directed)


def _check_fps(fps: float) -> None:
    if not 0 < finite(fps, "fps") <= MAX_BAKED_FPS:
        raise AnimationError(f"fps must be above 0 and at most {MAX_BAKED_FPS}, not {fps!r}")


def _canvas(size: Any) -> Pair:
    sides = listed(size, "size") if isinstance(size, Iterable) else (_DEFAULT_SIZE if size is None else size,) * 2
    if len(sides) != 2:
        raise AnimationError(f"size must be a number of pixels, or a width and a height, not {size!r}")
    width, height = (whole(side, "size", 2, MAX_BAKED_SIDE) for side in sides)
    return width, height


def _chosen(
    model: Model | Skeleton, clips: Mapping[str, Clip | str] | Iterable[str] | None
) -> dict[str, ContinuousClip]:
    if clips is None:
        clips = model.clips
    elif not isinstance(clips, Mapping):
        clips = {name: name for name in ([clips] if isinstance(clips, str) else _names(clips))}
    if not clips:
        raise AnimationError("clips is empty; leave it out to bake them all")
    chosen = {}
    for name, given in clips.items():
        clip = model.clips[given] if isinstance(given, str) else given
        if not isinstance(clip, ContinuousClip) or clip.source[0] is not model.rig:
            raise AnimationError(f'clip "{name}" is not one of {model.rig.name}')
        chosen[name] = clip
    return chosen


def _names(clips: Iterable[str]) -> list[str]:
    return [checked_name(name, "each of a list of clips") for name in listed(clips, "clips")]


def _skins(skin: str | Iterable[str] | None) -> tuple[str, ...]:
    names = () if skin is None else [skin] if isinstance(skin, str) else listed(skin, "skin")
    return tuple(checked_name(name, "a skin") for name in names)


def _facing(directions: int | Facing | Mapping[str, Any]) -> Facing | None:
    if isinstance(directions, Facing | Mapping):
        return as_facing(directions)
    count = whole(directions, "directions", 1, MAX_RUNS)
    return Facing(step=1 / count) if count > 1 else None


def _degrees(forward: str | float) -> float:
    if not isinstance(forward, str):
        return finite(forward, "forward") % 360
    if forward.lower() not in _FORWARDS:
        raise AnimationError(f"forward must be {', '.join(_FORWARDS)} or a number of degrees, not {forward!r}")
    return _FORWARDS[forward.lower()]


def _sampled_clips(clips: Mapping[str, ContinuousClip], fps: float, directions: int) -> dict[str, _ClipSamples]:
    sampled_clips, frames = {}, 0
    for name, clip in clips.items():
        sampled_clips[name] = _ClipSamples(name, clip, fps)
        check_frame_count(frames := frames + directions * len(sampled_clips[name].poses))
    return sampled_clips


def _distinct_poses(sampled_clips: Mapping[str, _ClipSamples]) -> list[Pose]:
    return list(dict.fromkeys(pose for each in sampled_clips.values() for pose in each.poses))


def _posed(model: Model, poses: Sequence[Pose]) -> Iterator[tuple[Floats, Floats, Floats]]:
    """The vertices, normals and world matrices of each pose. They are made a few at a time, and not kept."""
    at_once = _VERTICES_AT_ONCE // (len(model.nodes) + sum(len(piece.positions) for piece in model.primitives)) + 1
    for start in range(0, len(poses), at_once):
        mix = Mix.of(*map(np.array, zip(*poses[start : start + at_once], strict=True)))
        with np.errstate(over="ignore", invalid="ignore"):
            sampled = model.rig.vertices(mix), model.rig.vertices(mix, normals=True), model.rig.poses(mix)
        if not all(np.isfinite(values).all() for values in sampled):
            raise AnimationError("its transforms take it past the range of a 32-bit float")
        yield from zip(*sampled, strict=True)


def _pictures(
    model: Model, poses: Sequence[Pose], mesh: Triangles, cameras: Floats, scale: float, antialias: bool
) -> Iterator[Picture]:
    cameras, samples = cameras * scale, _SAMPLES if antialias else 1
    for vertices, normals, matrices in _posed(model, poses):
        mirrored = mesh.mirrored(matrices)
        for camera in cameras:
            corners, facings = ((camera @ values.T)[:, mesh.corners] for values in (vertices, normals))
            yield paint(mesh, corners, facings, mirrored, samples)


def _regions(pictures: Iterable[Picture], frame: Framing) -> list[Region]:
    pixels, corners = zip(*pictures, strict=True)
    regions = to_regions(pixels, [(x + frame.pivot[0], y + frame.pivot[1]) for x, y in corners], frame.size, None)
    for region in regions:
        region.pivot = float(frame.pivot[0]), float(frame.pivot[1])
    return regions


def _cameras(angles: Sequence[float], forward: float, elevation: float) -> Floats:
    """A 3x3 matrix for each angle in turns, which gives x to the right, y up and z towards the viewer."""
    yaws, tilt = 2 * np.pi * np.array(angles) + np.radians(90 - forward), np.radians(elevation)
    turned = np.array([[[np.cos(yaw), 0, np.sin(yaw)], [0, 1, 0], [-np.sin(yaw), 0, np.cos(yaw)]] for yaw in yaws])
    tilted: Floats = np.array([[1, 0, 0], [0, np.cos(tilt), -np.sin(tilt)], [0, np.sin(tilt), np.cos(tilt)]]) @ turned
    return tilted.round(15)  # so that a quarter turn is exact


def _bounds(poses: Iterable[Floats], cameras: Floats) -> tuple[Floats, Floats]:
    """The top left and bottom right of all these vertices on screen, where y runs down."""
    low, high = np.full(2, np.inf), np.full(2, -np.inf)
    for vertices in poses:
        for camera in cameras:
            seen = (camera[:2] * [[1], [-1]]) @ vertices.T
            low, high = np.minimum(low, seen.min(axis=1)), np.maximum(high, seen.max(axis=1))
    if not (high > low).all():
        raise AnimationError("it has no width or no height from this camera")
    return low, high


def _fitted(low: Floats, high: Floats, size: Pair) -> Framing:
    """As large as fits, in the middle. One pixel is kept back, so that the pivot can be a whole number."""
    scale = float(((np.array(size) - 1.001) / (high - low)).min())
    x, y = np.rint((size - (low + high) * scale) / 2)
    return Framing(scale, size, (int(x), int(y)))


def _scaled(low: Floats, high: Floats, scale: float) -> Framing:
    if not (side := float((high - low).max()) * scale + 2) <= MAX_BAKED_SIDE:
        raise AnimationError(f"at scale {scale:g} its frames have a side of {side:.4g}; the limit is {MAX_BAKED_SIDE}")
    (left, top), (right, bottom) = np.floor(low * scale - 1e-6), np.ceil(high * scale + 1e-6)
    return Framing(scale, (int(right - left), int(bottom - top)), (-int(left), -int(top)))
