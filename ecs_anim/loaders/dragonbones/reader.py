"""From a DragonBones file to `SkeletonData`. Both have y down and angles clockwise."""

from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

from ecs_anim.core.errors import AssetError
from ecs_anim.data.skeletons.description import NO_PARENT, Blend, Bone, IkConstraint, Inherit, SkeletonData, Slot
from ecs_anim.limits import MAX_ARMATURE_NESTING
from ecs_anim.loaders.common.faults import error_context
from ecs_anim.loaders.common.files import read_text
from ecs_anim.loaders.common.naming import DEFAULT_CLIP, made_unique
from ecs_anim.loaders.common.typed_json import decode, decoder_for
from ecs_anim.loaders.dragonbones import records
from ecs_anim.loaders.dragonbones.animations import Setup, read_take, rgba
from ecs_anim.loaders.dragonbones.atlas import Atlas
from ecs_anim.loaders.dragonbones.displays import Displays
from ecs_anim.loaders.dragonbones.nesting import Armature, Grafter, Mount
from ecs_anim.loaders.skeletons.options import SkeletonOptions
from ecs_anim.loaders.skeletons.tallies import Budget, Names

VERSIONS = "4.5", "5.0", "5.5"
_DEFAULT_FRAME_RATE = 24
_OUTLINE, _FILE = decoder_for(records.Outline), decoder_for(records.File)


def read(path: Path, options: SkeletonOptions) -> SkeletonData:
    text = read_text(path)
    outline = decode(_OUTLINE, text)
    if not {str(outline.version), str(outline.compatible_version)} & set(VERSIONS):
        found = f"it is DragonBones {outline.version}" if outline.version else "it does not give its version"
        raise AssetError(f"{found}; export it as DragonBones JSON with a data version of {', '.join(VERSIONS)}")
    if options.premultiplied:
        raise AssetError("a DragonBones atlas has straight alpha; leave out premultiplied=")
    file = decode(_FILE, text)
    if file.is_global:
        raise AssetError("its transforms are global; export them relative to their parents")
    reader = _Reader(file, Atlas(path, file.name, options.atlas), options)
    return reader.armature(_main(file) if options.armature is None else options.armature).data


def _main(file: records.File) -> str:
    """The armature with the most bones, of those that no other shows. The first in a file is often a prop."""
    if not file.armature:
        raise AssetError("it has no armatures")
    displays = [one for each in file.armature for skin in each.skin for slot in skin.slot for one in slot.display]
    nested = {one.path or one.name for one in displays if one and one.type == "armature"}
    return max(file.armature, key=lambda one: (one.name not in nested, len(one.bone))).name


class _Reader:
    def __init__(self, file: records.File, atlas: Atlas, options: SkeletonOptions) -> None:
        self._file, self._atlas, self._options, self._budget = file, atlas, options, Budget()
        self._indices = Names("armature", [one.name for one in file.armature])
        self._done: dict[str, Armature] = {}

    def armature(self, name: str, within: tuple[str, ...] = ()) -> Armature:
        """With those that it shows grafted on. It is itself shown `within` these."""
        record = self._file.armature[self._indices[name]]
        if name in within:
            raise AssetError(f'armature "{name}" is nested in itself')
        if len(within) > MAX_ARMATURE_NESTING:
            raise AssetError(f"armatures are nested more than {MAX_ARMATURE_NESTING} deep")
        if name not in self._done:
            with error_context(f'armature "{name}"'):
                self._done[name] = self._read(record, (*within, name))
        return self._done[name]

    def _read(self, record: records.Armature, within: tuple[str, ...]) -> Armature:
        bones = Names("bone", [one.name for one in record.bone])
        slots = Names("slot", [one.name for one in record.slot])
        displays = Displays(record, slots, self._atlas, self._budget)
        data = SkeletonData(
            tuple(_bone(bone, bones) for bone in record.bone),
            tuple(self._slot(one, bones, displays.key(at, one.display_index)) for at, one in enumerate(record.slot)),
            displays.skins,
            tuple(_ik(ik, record, bones) for ik in record.ik),
        )
        iks = Names("IK constraint", [ik.name for ik in record.ik])
        rate = record.frame_rate or self._file.frame_rate or _DEFAULT_FRAME_RATE
        setup = Setup(record, bones, slots, iks, displays, rate)
        names = made_unique([one.name or DEFAULT_CLIP for one in record.animation])
        takes = {
            name: read_take(name, one, setup, self._options, self._budget)
            for name, one in zip(names, record.animation, strict=True)
        }
        default = _asked(record.default_actions)
        animations = tuple(one for take in takes.values() for one in (take.animation, take.variant) if one)
        armature = Armature(replace(data, animations=animations), (*takes,), default if default in takes else None)
        if not (mounts := self._mounts(record, data, displays, within)):
            return armature
        cues = {name: take.cues for name, take in takes.items()}
        return Grafter(armature, mounts, self._options, self._budget).armature(cues)

    def _slot(self, slot: records.Slot, bones: Names, attachment: str | None) -> Slot:
        with error_context(f'slot "{slot.name}"'):
            blend: Any = (slot.blend_mode or "normal").lower()
            if blend not in get_args(Blend):
                self._options.refuse("blend modes", f'the blend mode "{blend}"')
                blend = "normal"
            return Slot(slot.name, bones[slot.parent], attachment, rgba(slot.color, self._options), None, blend)

    def _mounts(
        self, record: records.Armature, data: SkeletonData, displays: Displays, within: tuple[str, ...]
    ) -> list[Mount]:
        """Each is named after its slot, with a number if the slot has several."""
        mounts = []
        names = made_unique([data.slots[slot].name for _, slot, _ in displays.nested])
        for name, ((skin, slot, key), display) in zip(names, displays.nested.items(), strict=True):
            child = self.armature(display.path or display.name, within)
            bone = _placed(name, data.slots[slot].bone, 0, display.transform)
            first = _asked(display.actions) or _asked(record.slot[slot].actions)
            mounts.append(Mount(skin, slot, key, bone, child, first))
        return mounts


def _asked(actions: list[records.Action]) -> str | None:
    return next((action.goto_and_play for action in actions if action.goto_and_play), None)


def _placed(name: str, parent: int, length: float, transform: records.Transform) -> Bone:
    x, y, rotation, scale_x, scale_y, shear = transform.fields()
    return Bone(name, parent, length, x, y, rotation, scale_x, scale_y, shear_y=shear)


def _bone(bone: records.Bone, bones: Names) -> Bone:
    with error_context(f'bone "{bone.name}"'):
        parent = bones[bone.parent] if bone.parent else NO_PARENT
    placed = _placed(bone.name, parent, bone.length, bone.transform)
    return replace(placed, inherit=_inherit(bone), inherit_translation=bone.inherit_translation)


def _inherit(bone: records.Bone) -> Inherit:
    """A reflection is part of the scale, so its flag counts only without that."""
    if bone.inherit_scale:
        return "normal" if bone.inherit_rotation else "scale"
    if not bone.inherit_rotation:
        return "only_translation"
    return "rotation" if bone.inherit_reflection else "rotation_no_reflection"


def _ik(ik: records.Ik, armature: records.Armature, bones: Names) -> IkConstraint:
    with error_context(f'IK constraint "{ik.name}"'):
        parent = armature.bone[bones[ik.bone]].parent
        turned = (bones[parent], bones[ik.bone]) if ik.chain and parent else (bones[ik.bone],)
        return IkConstraint(
            ik.name, turned, bones[ik.target], ik.weight, bend=1 if ik.bend_positive else -1, reaim=True
        )
