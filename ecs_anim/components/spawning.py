"""Makes many entities at once. All that is given is checked before the first is made."""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np

from ecs_anim.components.attachment import Attachment
from ecs_anim.components.model_animator import ModelAnimator
from ecs_anim.components.overlay_playhead import attach_overlays
from ecs_anim.components.playhead import Playhead
from ecs_anim.components.skeleton_animator import SkeletonAnimator
from ecs_anim.components.sprite import Sprite
from ecs_anim.components.sprite_animator import SpriteAnimator
from ecs_anim.components.transform import Transform
from ecs_anim.core import checks
from ecs_anim.core.columns import Floats, Ints, Rows
from ecs_anim.core.errors import AnimationError
from ecs_anim.data.clip import Clip
from ecs_anim.data.clips import Clips, as_clips
from ecs_anim.data.graph import AnimationGraph
from ecs_anim.data.skeletons.skeleton import SkeletonClip
from ecs_anim.ecs.animators import USUAL_OPTIONS, Breed, Handle, Options
from ecs_anim.ecs.overlays import armatures_of, slots_of
from ecs_anim.ecs.pools import ATTACHMENT, ATTACHMENTS, SPRITE, TRANSFORM, TRANSFORMS, copies, many
from ecs_anim.ecs.world import ANIMATOR, World

_DESPAWNING = Options(despawn=True)


def spawn(
    world: World,
    count: int,
    clips: Any,
    graph: AnimationGraph | None,
    position: Any,
    play: Any,
    despawn: bool,
    overlays: Any,
) -> tuple[Ints, Ints]:
    """Returns the entities, and their entries in the index."""
    if graph is not None and not isinstance(graph, AnimationGraph):
        raise AnimationError(f"spawn takes an AnimationGraph or None as its graph, not {graph!r}")
    if not isinstance(despawn, bool | np.bool_):
        raise AnimationError(f"despawn must be True or False, for all, not {despawn!r}")
    is_one = type(position) is tuple and len(position) == 2 and type(position[0]) in (int, float)  # quicker to check
    places = complex(*checks.pair(position, "position")) if is_one else checks.pairs(position, count, "position")
    breeds, which = _breeds(count, clips, play)
    animator = _animator_type(breeds)
    options = _DESPAWNING if despawn else USUAL_OPTIONS
    if slots := slots_of(overlays):
        options = options._replace(overlays=slots)
    world.index()
    handles, rows = world.table.admit_new(animator, count, breeds, which, graph, options)
    transforms, transform_rows = many(Transform, count)
    TRANSFORMS.position[transform_rows] = places
    shared: dict[type, Any] = {} if graph is None else {type(graph): graph}
    own: dict[type, Sequence[Any]] = {animator: handles, Transform: transforms}
    if which is None:
        shared[type(breeds[0][0])] = breeds[0][0]
    else:
        kinds = {type(one) for one, _ in breeds}
        own[kinds.pop() if len(kinds) == 1 else Clips] = [breeds[number][0] for number in which]
    entities, entries = world.populate(shared, own, {ANIMATOR: rows, TRANSFORM: transform_rows})
    if slots:
        for handle in handles:
            attach_overlays(cast(Playhead, handle))
    if slots or (animator is SkeletonAnimator and any(armatures_of(one) for one, _ in breeds)):
        world.touched.update(entities.tolist())  # settling gives them rows, by when the game may have added layers
    return entities, entries


def attach(
    world: World, parents: Ints, parent_rows: Rows, z: Floats, sprite: Sprite, attachment: Attachment
) -> tuple[Ints, Ints]:
    """Make a child of each parent, with copies of these components. `parent_rows` are those of their transforms."""
    count = len(parents)
    transforms, transform_rows = many(Transform, count)
    (sprites, sprite_rows), (attachments, attachment_rows) = copies(sprite, count), copies(attachment, count)
    TRANSFORMS.position[transform_rows], TRANSFORMS.z[transform_rows] = TRANSFORMS.position[parent_rows], z
    TRANSFORMS.screen[transform_rows] = TRANSFORMS.screen[parent_rows]
    ATTACHMENTS.parent[attachment_rows] = parents
    return world.populate(
        {},
        {Sprite: sprites, Transform: transforms, Attachment: attachments},
        {SPRITE: sprite_rows, TRANSFORM: transform_rows, ATTACHMENT: attachment_rows},
    )


def _breeds(count: int, clips: Any, play: Any) -> tuple[list[Breed], list[int] | None]:
    """The distinct pairs of clips and first state, and each entity's index among them; None if one is for all."""
    names, name_of_each = ([None], None) if play is None else checks.names(play, count, "play")
    for name in names:
        if name is not None and not isinstance(name, str):
            raise AnimationError(f"play must be the name of a state or clip, not {name!r}")
    if not isinstance(clips, list | tuple | np.ndarray):
        checked = as_clips(clips, "spawn")
        return [(checked, name) for name in names], None if name_of_each is None else name_of_each.tolist()
    if len(clips) != count:
        raise AnimationError(f"spawn takes one Clips or {count:,}, one for each entity, not {len(clips):,}")
    by_id = {id(one): one for one in clips}
    keys = list(zip(map(id, clips), [0] * count if name_of_each is None else name_of_each.tolist(), strict=True))
    numbers = {key: number for number, key in enumerate(dict.fromkeys(keys))}
    return [(as_clips(by_id[key], "spawn"), names[name]) for key, name in numbers], [*map(numbers.__getitem__, keys)]


def _animator_type(breeds: list[Breed]) -> type[Handle]:
    firsts = [clips[next(iter(clips))] for clips, _ in breeds]
    kinds = {
        SpriteAnimator
        if isinstance(one, Clip)
        else SkeletonAnimator
        if isinstance(one, SkeletonClip)
        else ModelAnimator
        for one in firsts
    }
    if len(kinds) > 1:
        raise AnimationError("spawn takes the Clips of sprites or those of models or skeletons, not two in one call")
    return kinds.pop() if kinds else SpriteAnimator
