"""Drawing between two fixed steps. Each step's end is recorded, and a draw sees the transforms part of the way."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from ecs_anim.core.columns import Bools, Floats, Ints, Points, Pool, any_among
from ecs_anim.core.esper_hooks import Role
from ecs_anim.core.living import Living
from ecs_anim.ecs.index import EntityIndex
from ecs_anim.ecs.pools import ATTACHMENT, ATTACHMENTS, TRANSFORM, TRANSFORMS
from ecs_anim.ecs.world import World
from ecs_anim.render.camera import Camera, Shot
from ecs_anim.sampling.attachments import follow


class Viewer:
    """Stands for one renderer with one camera, and goes when they part."""

    def __init__(self, camera: Camera | None) -> None:
        self.camera = camera


INTERPOLATING: Living[Viewer] = Living()  # with none, no step is recorded


class Places(NamedTuple):
    """An item for each entity of a world at one moment, in the order of their ids."""

    entities: Ints
    trail: Ints  # it slides only while this stays the same
    position: Points
    scale: Points | Floats
    angle: Floats

    def lined_up(self, entities: Ints) -> "Places":
        """An item for each of these entities. One that was not there gets an item with another id."""
        if not np.array_equal(self.entities, entities[: len(self.entities)]):
            found = self.entities[:-1].searchsorted(entities)
            return Places._make([column.take(found) for column in self])
        if not (new := len(entities) - len(self.entities)):
            return self
        return Places._make([np.append(column, np.zeros(new, column.dtype)) for column in self])  # after a spawn

    def leads_to(self, later: "Places") -> Bools:
        """Which are neither new nor teleported. Both must be lined up."""
        unbroken: Bools = (self.trail == later.trail) & (self.entities == later.entities)
        return unbroken


class Ends:
    """Where one kind of component was at the ends of the last two steps."""

    def __init__(self, pool: Pool, role: Role, columns: tuple[str, str, str, str], in_use: str) -> None:
        """`columns` are those of `Places`. Scales and angles count only where the flag `in_use` is set."""
        self._pool, self._role, self._columns, self._in_use = pool, role, columns, in_use
        self.both: tuple[Places, Places] | None = None  # lined up

    def _read(self, index: EntityIndex) -> Places:
        rows = index.rows(self._role)
        return Places(index.entities.copy(), *[getattr(self._pool, name).take(rows) for name in self._columns])

    def record(self, index: EntityIndex, time_passed: bool) -> None:
        now = self._read(index)
        self.both = now if self.both is None else self.both[time_passed].lined_up(now.entities), now

    @contextmanager
    def gone_back(self, index: EntityIndex, back: float) -> Iterator[None]:
        """Going back from the later end leaves what stands still exactly where it is."""
        rows, now = index.rows(self._role).copy(), self._read(index)
        earlier, later = self.both or (now, now)
        if not np.array_equal(later.entities, now.entities):
            earlier, later = earlier.lined_up(now.entities), later.lined_up(now.entities)
        recorded, share = later.leads_to(now), earlier.leads_to(later) * back
        shown: list[Points | Floats] = [later.position - (later.position - earlier.position) * share]
        if any_among(getattr(self._pool, self._in_use), rows):
            shown += [_scales(earlier.scale, later.scale, share), _angles(earlier.angle, later.angle, share)]
        try:
            for name, values, present in zip(self._columns[1:], shown, now[2:], strict=False):
                getattr(self._pool, name)[rows] = np.where(recorded, values, present)
            yield
        finally:
            warped = any_among(getattr(self._pool, self._in_use), rows)  # a new attachment may have set it meanwhile
            for name, present in zip(self._columns[1:], now[2:] if warped else now[2:3], strict=False):
                getattr(self._pool, name)[rows] = present


def _scales(earlier: Points | Floats, later: Points | Floats, back: Floats) -> Points | Floats:
    """A flip happens at once, so that nothing shrinks through zero."""
    start, end = np.abs(earlier.view(np.float64)), later.view(np.float64)
    sizes = np.abs(end) - (np.abs(end) - start) * back.repeat(len(end) // len(back))
    scales: Points | Floats = np.copysign(sizes, end).view(later.dtype)
    return scales


def _angles(earlier: Floats, later: Floats, back: Floats) -> Floats:
    """The short way round."""
    turn = later - earlier
    angles: Floats = later - (turn - 360 * np.rint(turn / 360)) * back
    return angles


class History:
    """The ends of a world's last two steps. It holds no entity's component and no camera."""

    def __init__(self, _world: World) -> None:
        self._transforms = Ends(TRANSFORMS, TRANSFORM, ("trail", "position", "scale", "angle"), "warped")
        self._attachments = Ends(ATTACHMENTS, ATTACHMENT, ("parent", "offset", "own_scale", "own_angle"), "posed")
        self._shots: dict[int, tuple[Shot, Shot]] = {}  # by a camera's trail
        self._step = 0

    def forget(self) -> None:
        self._transforms.both, self._attachments.both, self._shots = None, None, {}

    def record(self, world: World, time_passed: bool) -> None:
        """Call at the end of a step. If no time has passed, only the later end changes."""
        if world.table.steps != self._step + 1:
            self.forget()
        self._step, index = world.table.steps, world.index()
        TRANSFORMS.mark_trails(index.rows(TRANSFORM))
        self._transforms.record(index, time_passed)
        if ATTACHMENTS.lent:
            self._attachments.record(index, time_passed)
        else:
            self._attachments.both = None
        shots = {camera.mark_trail(): camera.shot() for viewer in INTERPOLATING.members() if (camera := viewer.camera)}
        self._shots = {trail: (self._shots.get(trail, (now, now))[time_passed], now) for trail, now in shots.items()}

    @contextmanager
    def showing(self, world: World, camera: Camera | None, between: float) -> Iterator[Shot | None]:
        """Meanwhile, the transforms are part of the way, so that no draw source needs to know. Gives the camera."""
        if (ends := self._transforms.both) is None or world.table.steps != self._step:
            yield None if camera is None else camera.shot()
            return
        index, back = world.index(), 1 - between
        with self._transforms.gone_back(index, back):
            if ATTACHMENTS.lent:
                with self._attachments.gone_back(index, back):
                    follow(world)  # so that they stay on their points as a parent turns, flips or teleports
            yield None if camera is None else camera.kept_on_entity(world, self._shot(camera, index, ends, back))

    def _shot(self, camera: Camera, index: EntityIndex, ends: tuple[Places, Places], back: float) -> Shot:
        first, last = self._shots.get(camera.trail) or (camera.shot(),) * 2
        (earlier, later), position = ends, []
        for part in np.real, np.imag:
            start, end = part(first.position), part(last.position)
            position.append(end - (end - start) * back)
            # A camera that the game has kept on an entity goes that entity's way.
            if start != end and (alike := (part(later.position) == end) & (part(earlier.position) == start)).any():
                row = index.rows(TRANSFORM).item(index.entry_of(later.entities[alike].item(-1)))
                position[-1] = part(TRANSFORMS.position.item(row)) if row else position[-1]
        zoom, shake = last.zoom - (last.zoom - first.zoom) * back, last.shake - (last.shake - first.shake) * back
        return Shot(complex(*position), zoom, shake)
