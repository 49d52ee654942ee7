"""Lowers the flags of features that no row uses any more, so that a store stops paying for them."""

from collections.abc import Callable, Set

import numpy as np

from ecs_anim.core.columns import NEVER, Bools, Floats, Ints, Points
from ecs_anim.playback import blending, reading
from ecs_anim.playback.compile.tables import CELLS, DESPAWNS, NO_MARKER, ROUTES
from ecs_anim.playback.store import OVERLAY_TIES, OWES_MARKERS, Store


def _any(values: Bools | Ints | Floats | Points) -> bool:
    return bool(np.count_nonzero(values))


def _never(_: Store) -> bool:
    return False


def _fades_at_own_speed(store: Store) -> bool:
    """A row that has been given another graph may still fade from a driven state."""
    rows = blending.in_fades(store)
    return _any(reading.outgoing_speed(store, rows) != ROUTES.speed[CELLS.route[store.out_cell[rows]]])


# For each flag: whether a row still uses it though its clips and graph do not, and the columns that go with it.
# A flag comes after those that it depends on.
_FEATURES: dict[str, tuple[Callable[[Store], bool], tuple[str, ...]]] = {
    "has_actions": (lambda store: _any(store.action), ()),
    "has_despawners": (lambda store: _any(store.mode_offset & DESPAWNS), ()),
    "has_opening_markers": (lambda store: _any(store.stage & OWES_MARKERS), ()),
    "has_holds": (lambda store: _any(store.thaw_at < NEVER), ("thaw_at", "hold_is_new")),
    "has_groups": (
        lambda store: _any(store.group) or store.group_pace[0] != 1 or bool(store.new_groups),
        ("group", "group_lease"),
    ),
    "has_earlier_laps": (lambda store: _any(store.earlier_laps) or _any(store.awaited), ("earlier_laps", "awaited")),
    "has_limits": (
        lambda store: store.has_earlier_laps or _any(store.at_marker) or _any(store.stop != NO_MARKER),
        ("stop", "limit"),
    ),
    "has_fades": (lambda store: _any(store.fade_length), ("fade_done", "out_still")),
    "has_driven_states": (_fades_at_own_speed, ("out_speed",)),
    "has_state_speeds": (lambda store: store.has_groups or store.has_driven_states, ()),
    "has_mixes": (_never, ("mix_routes", "mix_time", "mix_speed", "mix_weight", "lean")),
    "has_blend_spaces": (_never, ("blend_x", "blend_y")),
    "has_exit_times": (_never, ("exit_at",)),
    "has_journeys": (lambda store: _any(store.goal), ("goal",)),
    "has_circling": (lambda store: _any(store.circling), ("circling",)),
    "has_overlays": (lambda store: _any(store.slot_number), (*OVERLAY_TIES, "strength")),
    "has_buffers": (_never, ("buffering",)),
    "notes_spans": (lambda store: _any(store.motion), ("motion",)),
    **dict.fromkeys(
        ("has_transitions", "has_large_graphs", "has_pairs", "has_sync", "has_defaults", "has_tracks"), (_never, ())
    ),
    **dict.fromkeys(("has_uneven_laps", "has_double_markers", "has_shares", "has_cycles"), (_never, ())),
}
# These go once the first has only its default.
_UNFLAGGED = ("reached",), ("first_speed",), ("key", "key_name"), ("costume_key", "costume")


def retire_unused(store: Store, needed: Set[str]) -> None:
    """`needed` are the flags of the clips and graphs in use. Rows that have left must have been cleared."""
    for flag, (in_use, columns) in _FEATURES.items():
        if flag not in needed and getattr(store, flag) and not in_use(store):
            setattr(store, flag, False)
            store.drop(*columns)
    for columns in _UNFLAGGED:
        if (name := columns[0]) in store.columns and not _any(getattr(store, name) != store.declared[name].default):
            store.drop(*columns)
