"""Prints tables of ecs-anim's costs beside those of hand-written code and of other libraries."""

import argparse
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from benchmarks import chart, groups, page
from benchmarks.table import Panel
from benchmarks.timing import in_own_process


def crowd_size(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"needs a whole number, 1 or more, not {text!r}")
    return int(text)


def _options(arguments: Sequence[str] | None) -> argparse.Namespace:
    known = groups.names()
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    choice = f"any of {', '.join(known)} (default: all but {', '.join(groups.ON_REQUEST)})"
    parser.add_argument("groups", nargs="*", metavar="group", help=choice)
    either = parser.add_mutually_exclusive_group()
    either.add_argument(
        "-n", "--entities", type=crowd_size, nargs="+", metavar="N", help="crowd sizes (default: each group's own)"
    )
    either.add_argument("--write", action="store_true", help="put the tables and the chart into docs/performance.md")
    parser.add_argument("--chart", type=Path, metavar="PNG", help="draw cost against entity count into this file")
    parser.add_argument("--only", nargs="+", default=(), metavar="NAME", help="a part of `pairs` or `games`")
    options = parser.parse_args(arguments)
    if options.only and (options.write or len(options.groups) != 1):
        parser.error("--only needs one group, and does not go with --write")
    for name in options.groups:
        if name not in known:
            parser.error(f'no group "{name}"; choose from {", ".join(known)}')
    options.groups = options.groups or [name for name in known if name not in groups.ON_REQUEST]
    if options.write and not options.chart and set(groups.CHARTED) <= set(options.groups):
        options.chart = page.PAGE.with_suffix(".png")
    if options.chart and set(groups.CHARTED).isdisjoint(options.groups):
        parser.error(f"the chart needs the group {' or '.join(groups.CHARTED)}")
    if options.chart and not find_spec("matplotlib"):
        parser.error("the chart needs matplotlib: install the extra ecs-anim[bench]")
    return options


def main(arguments: Sequence[str] | None = None) -> None:
    options = _options(arguments)
    panels: dict[str, list[Panel]] = {}
    for name in options.groups:
        # A process for each, as the heap that one group leaves behind would slow the next.
        tables = in_own_process(groups.run, name, options.entities, options.only)
        print(f"# {name}", groups.method(name), *tables, sep="\n\n", end="\n\n", flush=True)
        panels[name] = [table.panel for table in tables if table.panel and table.panel.seconds]
        if options.write:
            page.write(name, tables)
    if options.chart:
        chart.draw([panel for name in groups.CHARTED for panel in panels.get(name, ())], options.chart)


if __name__ == "__main__":
    main()
