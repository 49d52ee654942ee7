"""The form of saved state. Times are flicks."""

from typing import Annotated, Any, Literal

import msgspec

from ecs_anim.core.errors import AnimationError
from ecs_anim.core.flicks import FLICKS
from ecs_anim.limits import MAX_AIMS, MAX_FADE_SOURCES, MAX_SAVED_QUEUE, MAX_SECONDS, MAX_SPEED
from ecs_anim.playback.blend_spaces import FURTHEST

VERSION = 2
ACTIONS: tuple[Any, ...] = (None, "once", "forced", "terminal")
EXACT_LAPS = 2**53  # as many as a float counts one by one
LONGEST_TIME = 2**62  # far past what is counted exactly
Flicks = Annotated[int, msgspec.Meta(ge=0, le=LONGEST_TIME)]
Duration = Annotated[int, msgspec.Meta(ge=0, le=MAX_SECONDS * FLICKS)]
_PAIR = msgspec.Meta(min_length=2, max_length=2)
Count = Annotated[int, msgspec.Meta(ge=0, le=LONGEST_TIME)]
Distance = Annotated[float, msgspec.Meta(ge=-1e300, le=1e300)]
BlendParam = Annotated[float, msgspec.Meta(ge=-FURTHEST, le=FURTHEST)]
Speed = Annotated[float, msgspec.Meta(ge=-MAX_SPEED, le=MAX_SPEED)]


class Showing(msgspec.Struct, forbid_unknown_fields=True):
    state: str
    clip: str
    stopped: bool
    loops: bool
    backwards: bool
    finished: bool
    time: Flicks
    on_edge: bool  # it has turned round on a boundary, and shows the position that ends at `time`
    # Since version 2. They stand in for `time`, which is wrong once the clip has been retimed.
    lap: Count | None = None
    progress: Annotated[float, msgspec.Meta(ge=0, le=1)] = 0.0


class SavedPart(msgspec.Struct, forbid_unknown_fields=True):
    source: Showing
    speed: Annotated[float, msgspec.Meta(ge=0, le=MAX_SPEED)]
    weight: Annotated[float, msgspec.Meta(gt=0, le=2)]  # against those of the other parts


class SavedFade(msgspec.Struct, forbid_unknown_fields=True):
    source: Showing
    speed: Annotated[float, msgspec.Meta(ge=0, le=MAX_SPEED)]
    length: Duration
    done: Duration
    mix: Annotated[list[SavedPart], msgspec.Meta(max_length=MAX_FADE_SOURCES)] = []  # all that a model fades from
    still: bool = False  # its source adds no root motion


class SavedSkeleton(msgspec.Struct, forbid_unknown_fields=True):
    skins: list[str]
    shown: list[tuple[str, str | None]]  # slots, with their attachments
    aims: Annotated[list[tuple[str, Distance, Distance]], msgspec.Meta(max_length=MAX_AIMS)]  # bones, with x and y


class Saved(msgspec.Struct, forbid_unknown_fields=True):
    version: int
    key: int | str | None
    group: str | None
    first_state: str | None
    first_speed: Speed
    despawn: bool
    state: str | None
    state_finished: bool
    action: Literal["once", "forced", "terminal"] | None
    awaited: bool  # `finish_lap` goes on to the state
    showing: Showing
    seen: bool  # whether that has been on screen. If not, `fade` has what was, even with no length
    jumped_from: Showing | None  # what is on screen, after a seek
    earlier_laps: Annotated[int, msgspec.Meta(ge=-EXACT_LAPS, le=EXACT_LAPS)]
    queue: Annotated[list[str], msgspec.Meta(max_length=MAX_SAVED_QUEUE)]
    last_completed: str | None
    paused: bool
    at_marker_stop: bool
    stop_at: str | None
    hold: Duration
    owes_exit: str | None  # a state that a request has replaced
    owes_enter: bool
    owes_markers: bool
    owes_despawn: bool
    speed: Speed
    backwards: bool
    facing: Annotated[float, msgspec.Meta(ge=0, lt=1)]
    params: dict[str, float | bool | Literal["inf", "-inf"]]  # JSON has no infinity
    triggers: list[str]  # raised for the next step
    buffered: dict[str, Duration]
    fade: SavedFade | None
    lean: Annotated[float, msgspec.Meta(ge=-0.5, le=0.5)] = 0.0  # of a model's blend state, towards its next clip
    # Since version 2.
    state_loops: bool | None = None  # as the clips and the graph had it. If `showing` differs, a request said so
    markers: dict[str, Annotated[list[Count], _PAIR]] = {}  # for each in this lap: positions reached, and in all
    on_marker: bool = False  # it must stay on the marker that it reached last
    hold_is_new: bool = False
    blend_x: BlendParam = 0.0  # as a model's blend state on two params last read them
    blend_y: BlendParam = 0.0
    goal: str | None = None  # the state that it is travelling to
    circling: str | None = None  # the state that going round a cycle of transitions again would end in
    root_motion: Annotated[list[Distance], _PAIR] = msgspec.field(default_factory=lambda: [0.0, 0.0])
    skeleton: SavedSkeleton | None = None


def check_version(data: Any, newest: int, writer: str) -> None:
    version = data.get("version") if isinstance(data, dict) else None
    if not isinstance(version, int) or isinstance(version, bool) or version < 1:
        raise AnimationError(f'saved state must be the dict that {writer} gives, with its "version"')
    if version > newest:
        raise AnimationError(f"the saved state is of version {version}; this release reads up to version {newest}")


def checked(data: Any) -> Saved:
    check_version(data, VERSION, "to_json")
    try:
        saved = msgspec.convert({key: value for key, value in data.items() if key != "overlays"}, Saved)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise AnimationError(f"saved state: {str(error).replace('`$.', '`')}") from None
    for name, value in saved.params.items():
        if value != value:
            raise AnimationError(f'saved state: param "{name}" is NaN')
    return saved
