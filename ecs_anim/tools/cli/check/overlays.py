"""What is wrong with a graph file's overlays, alone and on the sheets and models that they would play."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, product

from ecs_anim.core.errors import is_slip, no_such
from ecs_anim.data.clips import Clips
from ecs_anim.data.continuous_clip import ContinuousClip
from ecs_anim.data.overlay import Overlay
from ecs_anim.ecs.overlays import first_of_each, played_clips
from ecs_anim.ecs.pools import BASE
from ecs_anim.loaders.graph_file import overlay_place
from ecs_anim.tools.cli.check.files import Location
from ecs_anim.tools.cli.check.lints import binding_problems, lints
from ecs_anim.tools.cli.check.partial_graph import PartialGraph, PartialOverlay
from ecs_anim.tools.cli.check.problems import NOTE, Problem, collecting

Sheets = Mapping[Location, Clips]
Wardrobe = Mapping[str, Sequence[tuple[Location, Clips | None]]]  # what each layer may hold; None if it did not load

_MOST_OUTFITS = 256  # ways of filling a mask's layers that are tried


def overlay_problems(
    parsed: PartialGraph, bodies: Sheets, others: Sheets, wardrobe: Wardrobe, played: Sequence[str]
) -> Iterator[Problem]:
    """`bodies` go with the file's graph. With none, it is enough that one of the `others` fits."""
    found = [
        [
            problem.at(overlay_place(name))
            for name, overlay in parsed.overlays.items()
            for problem in _on_body(overlay, body, clips, wardrobe)
        ]
        for body, clips in (bodies or others).items()
    ]
    for problems in found if bodies else sorted(found, key=lambda some: sum(one.kind != NOTE for one in some))[:1]:
        yield from problems
    for name, (_, graph) in parsed.overlays.items():
        if graph:
            yield from (problem.at(overlay_place(name)) for problem in lints(graph, (), played, in_overlay=True))


def _on_body(overlay: PartialOverlay, body: Location, clips: Clips, wardrobe: Wardrobe) -> list[Problem]:
    problems: list[Problem] = []
    outfits: list[Sequence[tuple[Location, Clips | None]]] = [[(body, clips)]]
    if isinstance(next(iter(clips.values())), ContinuousClip):
        for bone in overlay.mask:
            with collecting(problems, f"on {body.title}"):
                played_clips(Overlay(bone), clips, None)
    else:
        layers = {**wardrobe, BASE: outfits[0]}
        hint = "(--wear LAYER SHEET names one)"
        for name in (name for name in overlay.mask if name not in layers):
            if any(is_slip(name, layer) for layer in layers):
                problems.append(Problem(f"mask: {no_such('layer', name, layers)} {hint}"))
            else:
                problems.append(Problem(f'only the game knows what layer "{name}" holds {hint}', NOTE))
        outfits = [*islice(product(*[layers.get(name, ()) for name in overlay.mask]), _MOST_OUTFITS)]
    for outfit in outfits:
        worn = [each for _, each in outfit if each is not None]
        if overlay.graph and worn and len(worn) == len(outfit):
            place = f"on {' and '.join(sheet.title for sheet, _ in outfit)}"
            problems += [
                problem.at(place) for problem in binding_problems(overlay.graph, first_of_each(worn), in_overlay=True)
            ]
    return problems
