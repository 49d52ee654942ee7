"""The saved state of overlays. Each is saved as an animator is, with its strength.

One animator's also has what each overlay is, graph and all, as `from_json` must make them again.
"""

import json
from collections.abc import Mapping
from dataclasses import fields
from math import isinf
from typing import Annotated, Any, Literal, NamedTuple
from weakref import WeakValueDictionary

import msgspec
import numpy as np

from ecs_anim.core.columns import Rows
from ecs_anim.core.errors import AnimationError
from ecs_anim.core.flicks import FLICKS
from ecs_anim.data.graph import AnimationGraph, State, Transition
from ecs_anim.data.overlay import ArmatureOverlay, Overlay
from ecs_anim.ecs.animators import AnimatorTable
from ecs_anim.ecs.overlays import PLACES, bring_inputs
from ecs_anim.persistence import packing, saved_columns, writing
from ecs_anim.persistence.saved_columns import Columns

Share = Annotated[float, msgspec.Meta(ge=0, le=1)]


class _SavedGraph(msgspec.Struct, forbid_unknown_fields=True):
    params: dict[str, float | bool | Literal["inf", "-inf"]]
    triggers: dict[str, float]
    states: dict[str, dict[str, Any]]
    transitions: list[dict[str, Any]]
    initial: str | None
    fade: float


class _SavedOverlay(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    name: str
    mask: list[str]
    graph: _SavedGraph | None
    additive: bool
    first_strength: Share
    strength: Share
    playhead: dict[str, Any]
    armature: bool = False  # it is a skeleton's, not the animator's own


class Loadable(NamedTuple):
    overlay: Overlay
    strength: float
    playhead: Columns


_graphs: WeakValueDictionary[str, AnimationGraph] = WeakValueDictionary()  # so that a loaded crowd shares each


def describe(table: AnimatorTable, rows: Rows) -> list[dict[str, Any]]:
    """One animator's overlays, in order."""
    store, described = table.store, []
    bring_inputs(store, rows, store.body[rows])
    for row, slot in zip(rows.tolist(), store.slot[rows], strict=True):
        overlay: Overlay = slot.overlay
        graph = None if overlay.graph is None else _saved_graph(overlay.graph)
        strengths = overlay.strength, store.strength.item(row)
        saved = _SavedOverlay(
            slot.name, [*overlay.mask], graph, overlay.additive, *strengths, writing.describe(table, row)
        )
        saved.armature = isinstance(overlay, ArmatureOverlay)
        described.append(json.loads(json.dumps(msgspec.to_builtins(saved, enc_hook=_plain))))  # tuples become lists
    return described


def _plain(value: Any) -> Any:
    """A game may have described a graph with numpy's numbers."""
    return np.asarray(value).tolist()


def _saved_graph(graph: AnimationGraph) -> _SavedGraph:
    params: dict[str, Any] = {name: str(value) if isinf(value) else value for name, value in graph.params.items()}
    triggers = {name: flicks / FLICKS for name, flicks in graph.rules.triggers.items()}
    states = {name: _changed_fields(state) for name, state in graph.states.items()}
    return _SavedGraph(params, triggers, states, [*map(_changed_fields, graph.transitions)], graph.initial, graph.fade)


def _changed_fields(described: State | Transition) -> dict[str, Any]:
    values = {field.name: (getattr(described, field.name), field.default) for field in fields(described)}
    return {name: value for name, (value, default) in values.items() if value != default}


def read(data: Any, given: Mapping[str, Overlay] | None) -> dict[str, Loadable]:
    """The overlays in one animator's saved state. Those that are `given` stand in for what was saved of them."""
    listed = data.get("overlays", []) if isinstance(data, dict) else []
    found = {}
    for saved in packing.converted(listed, Annotated[list[_SavedOverlay], msgspec.Meta(max_length=PLACES)], "overlays"):
        try:
            if saved.name in found:
                raise AnimationError("it is listed twice")
            if given is not None and saved.name in given:
                overlay = given[saved.name]
            elif saved.armature:
                overlay = ArmatureOverlay(saved.mask)
            elif given is None:
                overlay = Overlay(saved.mask, saved.graph and _graph(saved.graph), saved.additive, saved.first_strength)
            else:
                continue
            found[saved.name] = Loadable(overlay, saved.strength, saved_columns.read(saved.playhead))
        except AnimationError as error:
            raise AnimationError(
                f'saved state: overlay "{saved.name}": {str(error).removeprefix("saved state: ")}'
            ) from None
    return found


def _graph(saved: _SavedGraph) -> AnimationGraph:
    try:
        if (graph := _graphs.get(key := json.dumps(msgspec.to_builtins(saved)))) is None:
            graph = _graphs[key] = AnimationGraph(
                params={
                    name: float(value) if isinstance(value, str) else value for name, value in saved.params.items()
                },
                triggers=saved.triggers,
                states={name: State(**state) for name, state in saved.states.items()},
                transitions=[Transition(**transition) for transition in saved.transitions],
                initial=saved.initial,
                fade=saved.fade,
            )
    except (TypeError, RecursionError) as error:  # an unknown or missing key, or a value that is not plain
        raise AnimationError(f"`graph`: {error}") from None
    return graph
