"""Imports run one way, through the layers that docs/architecture.md lists."""

import ast
import re
import subprocess
import sys
from functools import cache
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PACKAGE = ROOT / "ecs_anim"
PAGE = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")

LAYERS = re.findall(r"^\| `(\w+)(?:/|\.py)` \|", PAGE.partition("## Layers")[2].partition("\n## ")[0], re.MULTILINE)
HOOKS = "ecs_anim.core.esper_hooks"
FILES = {
    ".".join(file.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): file
    for file in PACKAGE.rglob("*.py")
    if file != PACKAGE / "__init__.py"
}


def within(module, *packages):
    return any(f"{module}.".startswith(f"{package}.") for package in packages)


def ours(*names):
    return [f"ecs_anim.{name}" for name in names]


def layer_of(module):
    return [*module.split("."), "public"][1]


@cache
def syntax_of(module):
    return list(ast.walk(ast.parse(FILES[module].read_text(encoding="utf-8"))))


def imported_by(module):
    """Imports inside functions and for type checking count too."""
    for node in syntax_of(module):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            package = ".".join(FILES[module].parent.relative_to(ROOT).parts)
            source = resolve_name("." * node.level + (node.module or ""), package)
            for alias in node.names:
                is_module = f"{source}.{alias.name}" in FILES
                yield f"{source}.{alias.name}" if is_module else "ecs_anim.public" if source == "ecs_anim" else source


def imports(*layers):
    found = [(module, other) for module in FILES if layer_of(module) in layers for other in imported_by(module)]
    assert found
    return found


def test_the_page_places_every_folder_and_module_and_no_other():
    assert sorted(LAYERS) == sorted({layer_of(module) for module in FILES})
    assert len(list(PACKAGE.glob("*.py"))) <= 4


def test_the_paths_on_the_page_exist():
    paths = re.findall(r"`([\w/]+\.py|\w+/[\w/]+)`", PAGE)
    assert paths
    assert [path for path in paths if not (PACKAGE / path).exists() and not (ROOT / path).exists()] == []


def test_a_layer_imports_no_later_one():
    pairs = [pair for pair in imports(*LAYERS) if within(pair[1], "ecs_anim")]
    assert [pair for pair in pairs if LAYERS.index(layer_of(pair[1])) > LAYERS.index(layer_of(pair[0]))] == []


@pytest.mark.parametrize("depth", [3, 4, None], ids=["folders", "inner folders", "modules"])
def test_nothing_imports_itself_by_way_of_another(depth):
    def unit(module):
        return ".".join(module.split(".")[:depth])

    sorter = TopologicalSorter()
    for module, other in imports(*LAYERS):
        if other in FILES and unit(module) != unit(other):
            sorter.add(unit(module), unit(other))
    sorted_units = set(sorter.static_order())
    assert sorted_units >= {unit(module) for module, file in FILES.items() if file.name != "__init__.py"}


def test_no_import_hides_in_a_string():
    """The command finds its subcommands by name. Only `__main__` imports it, so no cycle can pass through it."""
    by_string = {"import_module", "resolve_name", "__import__"}
    users = {
        module
        for module in FILES
        for node in syntax_of(module)
        if isinstance(node, ast.Name | ast.Attribute) and ast.unparse(node).rpartition(".")[2] in by_string
    }
    assert users == {"ecs_anim.tools.cli.main"}
    assert [module for module, other in imports(*LAYERS) if other in users] == ["ecs_anim.__main__"]


def test_the_step_knows_nothing_of_esper_pygame_or_files():
    allowed = {"ecs_anim", "numpy", "pygame", *sys.stdlib_module_names} - {
        "io",
        "json",
        "os",
        "pathlib",
        "pickle",
        "shutil",
    }
    outside = {pair for pair in imports("core", "playback") if pair[0] != HOOKS and not within(pair[1], *allowed)}
    assert outside == {("ecs_anim.core.libraries", "esper")}  # for its version
    assert [pair for pair in imports("playback") if within(pair[1], "pygame", HOOKS, *ours("core.colour"))] == []
    nodes = [node for module in FILES if layer_of(module) in ("core", "playback") for node in syntax_of(module)]
    assert "open" not in {node.id for node in nodes if isinstance(node, ast.Name)}


def test_a_loader_only_turns_a_file_into_data():
    playing = ["esper", *ours("playback", "ecs", "sampling", "render", "components", "persistence")]
    assert [pair for pair in imports("loaders") if within(pair[1], *playing)] == []
    worldly = ["esper", *ours("ecs.world", "persistence")]  # baking plays and paints, but has no world
    assert [pair for pair in imports("baking") if within(pair[1], *worldly)] == []


def test_one_module_touches_espers_private_names():
    touching = {
        module
        for module in FILES
        for node in syntax_of(module)
        if isinstance(node, ast.Attribute) and node.attr.startswith("_") and getattr(node.value, "id", "") == "esper"
    }
    assert touching == {"ecs_anim.core.esper_hooks"}


def test_no_module_imports_a_private_name():
    names = [
        (module, alias.name)
        for module in FILES
        for node in syntax_of(module)
        if isinstance(node, ast.ImportFrom)
        for alias in node.names
    ]
    assert [pair for pair in names if re.match("_[^_]", pair[1])] == []


def own_private_names(module):
    """Those that it defines: as a function, a class attribute, a slot, or an attribute of `self`."""
    for node in syntax_of(module):
        if isinstance(node, ast.FunctionDef):
            yield node.name
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id
        elif isinstance(node, ast.Constant):
            yield node.value
        elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store) and ast.unparse(node.value) == "self":
            yield node.attr


def test_no_module_reaches_for_anothers_private_attributes():
    documented = {"_replace", "_asdict", "_fields", "_make", "_pixels_address"}  # of named tuples, and of pygame
    reached = [
        f"{module}: {ast.unparse(node)}"
        for module in FILES.keys() - {HOOKS}
        for own in [documented.union(own_private_names(module))]
        for node in syntax_of(module)
        if isinstance(node, ast.Attribute) and re.match("_[^_]", node.attr) and node.attr not in own
        if ast.unparse(node.value) not in ("self", "cls", "super()")
    ]
    assert reached == []


def test_importing_every_public_name_opens_no_window_and_loads_no_other_library():
    code = """
import sys, esper, numpy, pygame
before = set(sys.modules)
from ecs_anim import *
print(pygame.display.get_init(), pygame.mixer.get_init(), *set(sys.modules) - before)
"""
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    display, mixer, *loaded = printed.splitlines()[-1].split()
    assert (display, mixer) == ("False", "None")
    assert "ecs_anim.systems.render" in loaded
    assert [name for name in loaded if not within(name, "ecs_anim", "numpy", *sys.stdlib_module_names)] == []
    assert [name for name in loaded if within(name, "tomllib", *ours("tools", "render.gpu.renderer"))] == []
