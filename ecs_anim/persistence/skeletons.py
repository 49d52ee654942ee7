"""The saved state of what a game has set on skeletons: skins, shown attachments and aims."""

import numpy as np

from ecs_anim.core.columns import NO_ROWS, Rows
from ecs_anim.data.skeletons.skins import Costume
from ecs_anim.ecs.bindings import BoundStore
from ecs_anim.persistence.saved_columns import Columns
from ecs_anim.sampling import aiming, costumes


def columns_for(store: BoundStore, rows: Rows) -> Columns:
    """There is a record only for a row that has any of them."""
    if store.columns.keys().isdisjoint(("costume_key", "aim_bones")):
        return {"owner": NO_ROWS}
    aims = aiming.by_name(store, rows)
    owners = np.union1d(store.peek("costume_key", rows).nonzero()[0], np.array([*aims], np.intp))
    worn = [costumes.costume_of(store, row) for row in rows[owners].tolist()]
    return {
        "owner": owners,
        "skins": np.fromiter([costume.skins for costume in worn], object),
        "shown": np.fromiter([costume.shown for costume in worn], object),
        "aims": np.fromiter([aims.get(owner, ()) for owner in owners.tolist()], object),
    }


def load(store: BoundStore, rows: Rows, saved: Columns) -> None:
    """As in a reload, a name that the skeleton no longer has does nothing."""
    for index, row in enumerate(rows[saved["owner"]].tolist()):
        costumes.dress(store, row, Costume(saved["skins"][index], saved["shown"][index]))
        for bone, x, y in saved["aims"][index]:
            aiming.aim(store, np.array([row]), bone, complex(x, y))
