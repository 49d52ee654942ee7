"""Makes docs/reference.md from signatures and docstrings. `python -m tests.reference` writes it."""

import inspect
import re
from functools import cached_property
from pathlib import Path

import ecs_anim

PAGE = Path(__file__).parent.parent / "docs" / "reference.md"
INTRODUCTION = """# Reference

Every name that `ecs_anim` exports, under a link to the page that explains it. Requests return their animator or batch, so they chain. `python -m tests.reference` writes this page from the docstrings.
"""  # noqa: E501
TOPICS = {
    "[Sheets](sheets.md)": "load_sheet Sheet Region Slice",
    "[Grids and loose frames](grids.md)": "animate atlas",
    "[Playback](playback.md)": "Clip Clips AnimationController SpriteAnimator Fade TimeGroup",
    "[Facing](facing.md)": "Facing",
    "[Graphs](graphs.md)": "AnimationGraph State Transition",
    "[Events](events.md)": "AnimationEvent Events",
    "[Living in esper](esper.md)": "AnimationSystem AnimationError AssetError",
    "[In a pygame.sprite game](pygame-sprite.md)": "AnimatedSprite AnimatedGroup",
    "[Crowds](crowds.md)": "Batch",
    "[Tweens](tweens.md)": "tween Tween",
    "[Scripts](scripts.md)": "Script wait together",
    "[Tracks](tracks.md)": "Track",
    "[Rollback and save games](rollback.md)": "Snapshot Restored",
    "[Drawing](drawing.md)": "RenderSystem Transform Sprite Camera open_gpu_window",
    "[Hitboxes and attachments](hitboxes.md)": "Hitboxes overlaps Attachment",
    "[Layers](layers.md)": "Layers",
    "[Overlays](overlays.md)": "Overlay",
    "[Assets](assets.md)": "Assets AssetSystem load_graph load_overlays",
    "[Tile maps](tilemaps.md)": "load_tilemap Tilemap",
    "[Fonts, pixels and palettes](fonts-and-pixels.md)": (
        "load_font BitmapFont load_pixels decode_png encode_png is_png Pixels load_palette"
    ),
    "[Models](models.md)": "load_model Model ModelAnimator",
    "[Skeletons](skeletons.md)": "load_skeleton Skeleton SkeletonAnimator",
    "[Baking](baking.md)": "bake",
}
# What the package's own modules call across files, and no game needs.
INTERNAL = {
    "AnimatedGroup": "add_internal remove_internal",
    "Camera": "kept_on_entity mark_trail projection shot show_as show_in step",
    "Clip": "compass recoloured regions remade with_origin with_pictures",
    "Clips": "become derived make_reloadable",
    "Events": "in_order objects",
    "Facing": "angle runs_all_round",
    "Region": "become corner piece_size",
    "State": "rule",
    "Track": "curve width",
    "Transition": "label",
}
MADE_BY_THE_PACKAGE = {
    "BitmapFont",
    "Events",
    "Model",
    "Region",
    "Script",
    "Sheet",
    "Skeleton",
    "Snapshot",
    "Tilemap",
    "TimeGroup",
    "Tween",
}
_GETTERS = property, cached_property


def public_base(value):
    public = [getattr(ecs_anim, name) for name in ecs_anim.__all__]
    return next((base for base in getattr(value, "__mro__", ())[1:] if base in public), None)


def members(name):
    """The methods and properties of a public class, less those that a public base has."""
    value = getattr(ecs_anim, name)
    owners = [owner for owner in getattr(value, "__mro__", ()) if owner.__module__.startswith("ecs_anim")]
    left_out = {*INTERNAL.get(name, "").split(), *dir(public_base(value))}
    return {
        member: getattr(value, member)
        for member in sorted({member for owner in owners for member in vars(owner)} - left_out)
        if member[0] != "_" and (inspect.isroutine(found := getattr(value, member)) or isinstance(found, _GETTERS))
    }


def signature(name, value):
    if isinstance(value, _GETTERS) or name in MADE_BY_THE_PACKAGE or name.endswith("Error"):
        return name
    parameters = [
        parameter.replace(annotation=parameter.empty)
        for parameter in inspect.signature(value).parameters.values()
        if parameter.name not in ("self", "unknown") and parameter.name[0] != "_"
    ]
    return name + re.sub(r"<[^>]*>|mappingproxy\({}\)", "...", str(inspect.Signature(parameters)))


def summary(value):
    """The first paragraph of its docstring; not the one that a dataclass makes up."""
    text = " ".join((inspect.getdoc(value) or "").split("\n\n")[0].split())
    return "" if inspect.isclass(value) and text.startswith(f"{value.__name__}(") else text


def entries(name):
    value = getattr(ecs_anim, name)
    yield f"\n### {name}\n\n`{signature(name, value)}`\n\n{summary(value)}"
    if public_base(value) and not name.endswith("Error"):
        base = public_base(value).__name__
        yield f"\nIt also has all of [`{base}`](#{base.lower()})."
    if rows := [f"| `{signature(*member)}` | {summary(member[1])} |" for member in members(name).items()]:
        yield "\n".join(["\n| Member | Meaning |\n|---|---|", *rows])


def page():
    parts = [INTRODUCTION.rstrip()]
    for topic, names in TOPICS.items():
        parts += [f"\n## {topic}", *(entry for name in names.split() for entry in entries(name))]
    return "\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
