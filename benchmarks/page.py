"""Rewrites the tables of the performance page. It has those for which a comment gives the group and the number."""

import os
import platform
import re
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from benchmarks.table import Table

PAGE = Path(__file__).parents[1] / "docs" / "performance.md"
_LIBRARIES = ("numpy", "esper", "pygame-ce")


def with_tables(text: str, group: str, tables: Sequence[Table]) -> str:
    for number, table in enumerate(tables, 1):
        mark = f"<!-- {group} {number} -->\n"
        before, found, after = text.partition(mark)
        if not found:
            continue
        rest = re.sub(r"\A\n\*.*\*\n\n(\|.*\n)+", "", after)  # a table with no title is written by hand
        text = f"{before}{mark}\n*{table.title}*\n\n{table.markdown()}\n{rest}"
    return text


def machine() -> Table:
    header = ["machine", "cores", "Python", *_LIBRARIES]
    system = f"{platform.system()} on {platform.machine()}"
    return Table(
        "Machine", header, [[system, str(os.cpu_count()), platform.python_version(), *map(version, _LIBRARIES)]]
    )


def write(group: str, tables: Sequence[Table]) -> None:
    text = with_tables(PAGE.read_text(encoding="utf-8"), group, tables)
    PAGE.write_text(with_tables(text, "machine", [machine()]), encoding="utf-8")
