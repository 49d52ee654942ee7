"""`SkeletonData`: what a 2D skeleton's file holds, as plain data, whatever its format.

Lengths are the skeleton's pixels with y down, angles are degrees clockwise, times are seconds, and colours and mixes
run from 0 to 1. A reader of a format with y up negates every y, angle, shear and bend. It hands the data over checked:
every index is in range and every number is finite. Bones, slots and constraints are named by index.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Generic, Literal, TypeVar

import numpy as np

from ecs_anim.core.columns import Bools, Floats, Ints
from ecs_anim.data.region import Region

NO_PARENT = -1
SETUP = "setup"  # the one animation of a skeleton whose file has none
GOES_ON = "play:"  # begins the name of an event that names a clip to play next
T = TypeVar("T")

Rgba = tuple[float, float, float, float]
Rgb = tuple[float, float, float]
Blend = Literal["normal", "add", "multiply", "screen"]
WHITE: Rgba = (1.0, 1.0, 1.0, 1.0)

# What a bone takes from its parent besides its place. The first five are Spine's. The rest are what DragonBones'
# flags give where that differs: "rotation" is no inheritScale, and "scale" no inheritRotation.
Inherit = Literal[
    "normal",
    "only_translation",
    "no_rotation_or_reflection",
    "no_scale",
    "no_scale_or_reflection",
    "rotation",
    "rotation_no_reflection",
    "scale",
]


@dataclass(frozen=True)
class Bone:
    """In the setup pose, relative to its parent, which may come later.

    Its x axis points along `rotation + shear_x`, and its y axis along `rotation + 90 + shear_y`.
    """

    name: str
    parent: int = NO_PARENT
    length: float = 0.0
    x: float = 0.0
    y: float = 0.0
    rotation: float = 0.0
    scale_x: float = 1.0
    scale_y: float = 1.0
    shear_x: float = 0.0
    shear_y: float = 0.0
    inherit: Inherit = "normal"
    inherit_translation: bool = True  # without it, `x` and `y` are from the skeleton's origin
    space: int = (
        NO_PARENT  # in a nested armature, the ancestor that stands for the skeleton in what it does not inherit
    )


@dataclass(frozen=True)
class Slot:
    """A place on a bone that shows one attachment at a time. Slots are listed from back to front."""

    name: str
    bone: int
    attachment: str | None = None  # the key, in a skin, of what the setup pose shows
    color: Rgba = WHITE
    dark: Rgb | None = None  # what black becomes, in a two-colour tint
    blend: Blend = "normal"


@dataclass(frozen=True, eq=False)
class Vertices:
    """Each is the weighted sum of its influences. A plain vertex has one, in the space of its slot's bone."""

    points: Floats  # (influences, 2), each in the space of its bone
    counts: Ints | None = None  # (vertices,): how many influences in a row each has; None if plain
    bones: Ints | None = None  # (influences,)
    weights: Floats | None = None  # (influences,)

    def influences(self, carrier: int) -> tuple[Ints, Ints, Floats]:
        """`counts`, `bones` and `weights`, for plain vertices too. `carrier` is their slot's bone."""
        total = len(self.points)
        return (
            np.ones(total, np.int64) if self.counts is None else self.counts,
            np.full(total, carrier) if self.bones is None else self.bones,
            np.ones(total) if self.weights is None else self.weights,
        )


@dataclass(frozen=True, eq=False)
class Picture:
    """What an attachment shows. A region is four vertices and two triangles."""

    region: Region  # a whole page of the atlas, with straight alpha
    uvs: Floats  # (vertices, 2): from 0 to 1 across that page, v down
    points: Floats | None = None  # in place of the attachment's, where the frames of a sequence are trimmed unalike


@dataclass(frozen=True, eq=False)
class MeshAttachment:
    name: str
    vertices: Vertices
    triangles: Ints  # (triangles, 3)
    pictures: tuple[Picture, ...]  # one; several in a sequence; none if the atlas has no picture for it
    color: Rgba = WHITE
    setup_picture: int = 0
    keyed_as: tuple[str, str] | None = None  # the skin and key whose deform and sequence keys a linked mesh follows


@dataclass(frozen=True, eq=False)
class PathAttachment:
    """Cubic Béziers. Each knot is three vertices: the handle before it, itself, and the handle after it."""

    name: str
    vertices: Vertices
    lengths: Floats  # (curves,): from the start to the end of each, in the setup pose
    closed: bool = False
    constant_speed: bool = True


@dataclass(frozen=True, eq=False)
class ClippingAttachment:
    name: str
    vertices: Vertices
    end: int | None = None  # the last slot, in draw order, that it clips; None for all that follow


@dataclass(frozen=True, eq=False)
class BoxAttachment:
    name: str
    vertices: Vertices  # a polygon


@dataclass(frozen=True)
class PointAttachment:
    name: str
    x: float = 0.0
    y: float = 0.0
    rotation: float = 0.0


@dataclass(frozen=True)
class ArmatureAttachment:
    """A nested armature. Its parts are the skeleton's own, and show only while its slot shows this."""

    name: str
    bone: int  # its origin, from which all its bones hang
    slots: range  # they follow the slot that shows it
    clips: tuple[str, ...]  # the animations that it plays in its own time, starting with the first


SlotAttachment = (
    MeshAttachment | PathAttachment | ClippingAttachment | BoxAttachment | PointAttachment | ArmatureAttachment
)


@dataclass(frozen=True, eq=False)
class Skin:
    name: str  # what another skin lacks comes from the one named "default"
    attachments: Mapping[tuple[int, str], SlotAttachment]  # by slot and key
    constraints: tuple[int, ...] = ()  # that work only while a skin that lists them is worn


@dataclass(frozen=True)
class IkConstraint:
    """Turns one bone, or a parent and its child, so that the tip reaches for the target."""

    name: str
    bones: tuple[int, ...]
    target: int
    mix: float = 1.0
    softness: float = 0.0  # the distance short of full reach at which two bones start to slow
    bend: float = 1.0  # 1 if the child turns clockwise from its parent, or -1
    compress: bool = False
    stretch: bool = False
    uniform: bool = False  # compressing and stretching scale both axes
    reaim: bool = False  # at a partial mix, the child turns for the target from where its parent has left it


@dataclass(frozen=True)
class TransformConstraint:
    """Moves bones towards the target's transform plus these offsets."""

    name: str
    bones: tuple[int, ...]
    target: int
    x: float = 0.0
    y: float = 0.0
    rotation: float = 0.0
    scale_x: float = 0.0
    scale_y: float = 0.0
    shear_y: float = 0.0
    mix_rotate: float = 1.0
    mix_x: float = 1.0
    mix_y: float = 1.0
    mix_scale_x: float = 1.0
    mix_scale_y: float = 1.0
    mix_shear_y: float = 1.0
    local: bool = False  # works on local transforms, not those in the world
    relative: bool = False  # adds the target's transform


@dataclass(frozen=True)
class PathConstraint:
    """Lays bones along the path that a slot shows."""

    name: str
    bones: tuple[int, ...]
    slot: int
    position_mode: Literal["fixed", "percent"] = "percent"  # a percentage is from 0 to 1
    spacing_mode: Literal["length", "fixed", "percent", "proportional"] = "length"
    rotate_mode: Literal["tangent", "chain", "chain_scale"] = "tangent"
    rotation: float = 0.0
    position: float = 0.0
    spacing: float = 0.0
    mix_rotate: float = 1.0
    mix_x: float = 1.0
    mix_y: float = 1.0


Constraint = IkConstraint | TransformConstraint | PathConstraint


@dataclass(frozen=True, eq=False)
class Keys:
    """Straight pieces, into which a reader flattens curves. The setup pose shows before them, and the last holds."""

    times: Floats  # (keys,): at least one, never falling
    values: Floats  # (keys,) for a bone or a constraint, and otherwise (keys, numbers)
    stepped: Bools  # (keys,): holds until the next key


@dataclass(frozen=True, eq=False)
class Switches(Generic[T]):
    """Values that each hold until the next. The setup pose shows before them."""

    times: Floats  # (keys,): at least one, never falling
    values: tuple[T, ...]


@dataclass(frozen=True)
class SequenceKey:
    mode: Literal["hold", "once", "loop", "pingpong", "once_reverse", "loop_reverse", "pingpong_reverse"] = "hold"
    index: int = 0  # the picture that it starts on
    delay: float = 0.0  # seconds a picture


@dataclass(frozen=True)
class Event:
    name: str
    time: float


@dataclass(frozen=True, eq=False)
class Animation:
    name: str
    duration: float  # perhaps 0
    loop: bool = True
    # By bone and field, "x" to "shear_y". Scales multiply the setup pose's and the rest add to it. Angles are played
    # as they stand: from 0 to 350 is nearly a whole turn.
    bones: Mapping[tuple[int, str], Keys] = field(default_factory=dict)
    inherits: Mapping[int, Switches[Inherit]] = field(default_factory=dict)
    # By constraint and field: a mix, "softness", "bend", "compress", "stretch", "position" or "spacing". Each replaces
    # the setup pose's, and a flag is 0 or 1.
    constraints: Mapping[tuple[int, str], Keys] = field(default_factory=dict)
    attachments: Mapping[int, Switches[str | None]] = field(default_factory=dict)  # by slot
    # By slot and channel: 0 to 3 are RGBA, and 4 to 6 the dark colour. Values are (keys,), and replace the slot's.
    colors: Mapping[tuple[int, int], Keys] = field(default_factory=dict)
    # By skin, slot and key. Values are (keys, 2 * influences), and add to the attachment's `points`.
    deforms: Mapping[tuple[str, int, str], Keys] = field(default_factory=dict)
    sequences: Mapping[tuple[str, int, str], Switches[SequenceKey]] = field(default_factory=dict)
    draw_order: Switches[tuple[int, ...]] | None = None  # all the slots, from back to front
    events: tuple[Event, ...] = ()
    repeat: int | None = None  # the laps after which a loop ends


@dataclass(frozen=True, eq=False)
class SkeletonData:
    bones: tuple[Bone, ...]
    slots: tuple[Slot, ...] = ()
    skins: tuple[Skin, ...] = ()
    constraints: tuple[Constraint, ...] = ()  # in the order in which they are solved
    # One whose keys depend on whether it loops comes again later, with the same name and the other `loop`.
    animations: tuple[Animation, ...] = ()
