"""`ecs-anim check`: loads every file, pairs each graph with its sheets, and prints all the problems."""

import logging
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import click

from ecs_anim.core.errors import AnimationError
from ecs_anim.tools.cli.check.files import Findings, Location, files_to_check
from ecs_anim.tools.cli.check.lints import binding_problems, lints, wanted_clips
from ecs_anim.tools.cli.check.overlays import overlay_problems
from ecs_anim.tools.cli.check.problems import LINTS, NOTE, Problem, collecting
from ecs_anim.tools.cli.outputs import progress
from ecs_anim.tools.cli.sources import PATH, SourceOptions, source_options
from ecs_anim.tools.wording import counted, one_line


@click.command()
@click.argument("files", type=PATH, nargs=-1, required=True)
@click.option("--pair", "pairs", nargs=2, multiple=True, metavar="GRAPH SHEET", help="By path or asset name.")
@click.option("--wear", nargs=2, multiple=True, metavar="LAYER SHEET", help="What a layer that an overlay masks holds.")
@click.option("--played", multiple=True, metavar="STATE", help="A state that the game plays itself.")
@click.option("--own-type", "own_types", multiple=True, metavar="NAME", help="An asset type that the game registers.")
@click.option("--ignore", type=click.Choice(LINTS), multiple=True, help="A kind of problem to leave out.")
@source_options
def command(
    files: tuple[Path, ...],
    pairs: tuple[tuple[str, str], ...],
    wear: tuple[tuple[str, str], ...],
    played: tuple[str, ...],
    own_types: tuple[str, ...],
    ignore: tuple[str, ...],
    options: SourceOptions,
) -> None:
    """Find every problem in sheets, graphs, catalogues, maps, models and skeletons. The status is 1 if there is any."""
    os.environ.setdefault("SDL_AUDIODRIVER", "dummy")  # sounds load with no device
    findings, paths = Findings(own_types), dict.fromkeys(path for given in files for path in files_to_check(given))
    with _catalogue_kept_quiet():
        for path in progress(paths, "Checking", "file"):
            findings.add_file(path, options)
    findings.leave_to_catalogues(paths.keys() - files)
    paired = _sheets_by_graph(findings, ())
    with collecting(findings.problems):
        paired = _sheets_by_graph(findings, pairs)
    worn: dict[str, list[Location]] = {}
    for layer, word in wear:
        with collecting(findings.problems):
            worn.setdefault(layer, []).extend(_called(word, findings.sheets, "sheet", "--wear"))
    found = dict.fromkeys((*findings.problems, *_graph_problems(findings, paired, played, worn)))
    lines = [problem for problem in found if problem.kind not in ignore]
    problems = [problem for problem in lines if problem.kind != NOTE]
    here = os.path.join(Path.cwd(), "")  # noqa: PTH118  with its separator
    for path in findings.own_data:
        click.echo(one_line(f"{path}: it is no sheet, graph or catalogue, so only its syntax is checked"))
    for text, kind in lines:
        click.echo(one_line(f"{text.replace(f': {here}', ': ')} [{kind}]"))
    if problems:
        raise click.ClickException(f"{counted(len(problems), 'problem')} in {counted(len(paths), 'file')} checked")
    click.echo(f"No problems in {counted(len(paths), 'file')}.")


@contextmanager
def _catalogue_kept_quiet() -> Iterator[None]:
    """Without this, the catalogue would also log each failure that is printed as a problem."""
    logger = logging.getLogger("ecs_anim.assets")
    before, logger.disabled = logger.disabled, True
    try:
        yield
    finally:
        logger.disabled = before


def _graph_problems(
    findings: Findings, paired: dict[Location, list[Location]], played: tuple[str, ...], worn: dict[str, list[Location]]
) -> Iterator[Problem]:
    """A file that is named in several places is reported once, with all its sheets."""
    places: dict[Path | None, list[Location]] = {}
    for location in findings.graphs:
        places.setdefault(location.path and location.path.resolve(), []).append(location)
    for locations in places.values():
        if (parsed := findings.graphs[locations[0]]) is None:
            continue
        place = locations[0] if locations[0].catalogue is None else f"{locations[0]}: {locations[0].path}"
        sheets = {
            sheet: clips
            for location in locations
            for sheet in paired[location]
            if (clips := findings.sheets[sheet]) is not None
        }
        yield from (problem.at(place) for problem in parsed.problems)
        places_of = {location.catalogue for location in locations}
        near = {sheet: clips for sheet, clips in findings.sheets.items() if sheet.catalogue in places_of}
        layers = {sheet.short_name: [sheet] for sheet in near} | worn
        masked = {sheet for each in parsed.overlays.values() for name in each.mask for sheet in layers.get(name, ())}
        sheets = {sheet: clips for sheet, clips in sheets.items() if sheet not in masked}
        for sheet, clips in sheets.items():
            yield from (problem.at(f"{place}: on {sheet.title}") for problem in binding_problems(parsed, clips))
        yield from (problem.at(place) for problem in lints(parsed, sheets.values(), played))
        wardrobe = {name: [(sheet, findings.sheets[sheet]) for sheet in held] for name, held in layers.items()}
        others = {sheet: clips for sheet, clips in near.items() if clips is not None and sheet not in masked}
        yield from (problem.at(place) for problem in overlay_problems(parsed, sheets, others, wardrobe, played))


def _sheets_by_graph(findings: Findings, pairs: Sequence[tuple[str, str]]) -> dict[Location, list[Location]]:
    """A graph in `pairs` has the sheets that they give it. Any other has those that fit it, from the same place."""
    given: dict[Location, list[Location]] = {}
    for graph_word, sheet_word in pairs:
        for graph in _called(graph_word, findings.graphs, "graph"):
            given.setdefault(graph, []).extend(_called(sheet_word, findings.sheets, "sheet or model"))
    wanted = {location: wanted_clips(parsed) for location, parsed in findings.graphs.items() if parsed}
    shares = {
        graph: {
            sheet: len(names & clips.keys()) / (len(names) or 1)
            for sheet, clips in findings.sheets.items()
            if clips is not None and sheet.catalogue == graph.catalogue
        }
        for graph, names in wanted.items()
    }
    best: dict[Location, float] = {}
    for sheet, share in (item for by_sheet in shares.values() for item in by_sheet.items()):
        best[sheet] = max(share, best.get(sheet, 0))
    broken = {sheet.catalogue for sheet, clips in findings.sheets.items() if clips is None}
    guessed = {}
    for graph, by_sheet in shares.items():
        # A sheet that suits another graph better is that one's.
        guessed[graph] = [sheet for sheet, share in by_sheet.items() if 1 / 2 < share == best[sheet]]
        if by_sheet and not guessed[graph]:
            nearest = max(by_sheet, key=by_sheet.__getitem__)
            is_related = by_sheet[nearest] > 0 or (graph.catalogue is None and len(by_sheet) == len(wanted) == 1)
            # Its own sheet may be one that did not load.
            if by_sheet[nearest] > 1 / 2 or (is_related and graph.catalogue not in broken):
                guessed[graph] = [nearest]
    # With no clips of its own, as in a file of overlays, a graph is like every sheet and like none.
    return {graph: sheets if wanted[graph] else [] for graph, sheets in guessed.items()} | given


def _called(word: str, locations: Mapping[Location, object], kind: str, option: str = "--pair") -> list[Location]:
    if found := [location for location in locations if location.answers_to(word)]:
        return found
    raise AnimationError(f'{option}: "{word}" is the path or the asset name of no {kind} that was checked')
