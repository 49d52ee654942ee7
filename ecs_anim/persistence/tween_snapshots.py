"""The tweens of entities in a snapshot."""

from copy import copy
from typing import Any, NamedTuple

import numpy as np

from ecs_anim.core.columns import Ints, Rows, looked_up
from ecs_anim.core.eases import Ease
from ecs_anim.ecs.keys import key_number
from ecs_anim.ecs.time_groups import GROUP_NAMES, GroupLease
from ecs_anim.ecs.tween_fields import Field
from ecs_anim.ecs.tween_table import Channel, Clocks, Legs, Tweens, Watcher
from ecs_anim.ecs.world import World
from ecs_anim.sampling import tweening


class KeptTweens(NamedTuple):
    """Row 0 stands for none, as in the live tables."""

    legs: Legs
    channels: dict[Field, Channel]
    clocks: Clocks
    eases: list[Ease]
    leases: set[GroupLease]
    watchers: list[tuple[Watcher, list[Any], bool]]  # with its callbacks, and whether a member had completed


def keep_tweens(world: World) -> KeptTweens | None:
    if (tweens := world.kept_if_any(Tweens)) is None or tweens.top == 1:
        return None
    tweening.follow_entities(tweens, world)
    live = tweens.legs
    rows = np.append(0, (live.fields[: tweens.top] * live.entity[: tweens.top] > 0).nonzero()[0])
    if len(rows) == 1:
        return None
    places, legs, channels = np.arange(len(rows)), Legs(len(rows)), {}
    legs.copy_rows(places, live, rows)
    legs.next[:] = rows.searchsorted(legs.next) * (live.fields[legs.next] > 0)
    for field, channel in tweens.channels.items():
        if np.count_nonzero(legs.fields & field.bit):
            channels[field] = Channel(field, len(rows))
            channels[field].copy_rows(places, channel, rows)
    watched = {tweens.watchers.get(serial) for serial in np.unique(legs.serial[legs.watched]).tolist()}
    watchers = [(watcher, watcher.callbacks, watcher.completed) for watcher in watched if watcher and watcher.callbacks]
    return KeptTweens(legs, channels, copy(tweens.clocks), [*tweens.eases], set(tweens.leases), watchers)


def restore_tweens(
    world: World, kept: KeptTweens | None, last_entity: int, extra: Ints, ids: tuple[Ints, Ints]
) -> None:
    """Entities after `last_entity`, and `extra` ones, keep their tweens. `ids` has old ids, and their new ones."""
    tweens = world.kept(Tweens) if kept else world.kept_if_any(Tweens)
    if tweens is None or (kept is None and tweens.top == 1):
        return
    legs, entities = tweens.legs, tweens.legs.entity[: tweens.top]
    staying = (entities == 0) | ((entities > last_entity) & ~np.isin(entities, ids[1])) | np.isin(entities, extra)
    undone = (~staying).nonzero()[0]
    tweening.cancel(tweens, undone[legs.fields[undone] > 0], np.inf)
    for serial in np.unique(legs.serial[undone[legs.watched[undone]]]).tolist():
        if (watcher := tweens.watchers.get(serial)) is not None:
            watcher.completed = False
    tweens.despawned = {entity: cause for entity, cause in tweens.despawned.items() if entity > last_entity}
    if kept is not None:
        _take_clocks(tweens, kept.clocks)
        _put_back(tweens, kept, extra, ids)
        tweening.follow_entities(tweens, world)


def _take_clocks(tweens: Tweens, then: Clocks) -> None:
    """The legs that stay go on from where they are."""
    legs, top, now, clocks = tweens.legs, tweens.top, tweens.clocks, copy(then)
    clocks.cover(len(now.now))
    shift = (clocks.now[: len(now.now)] - now.now).take(legs.group[:top])
    legs.edge[:top] += shift
    legs.began[:top] += shift
    tweens.clocks = clocks


def _put_back(tweens: Tweens, kept: KeptTweens, extra: Ints, ids: tuple[Ints, Ints]) -> None:
    legs, places = tweens.legs, np.arange(1, kept.legs.capacity)
    rows = places + (tweens.add_rows(len(places)) - 1)
    legs.copy_rows(rows, kept.legs, places)
    legs.next[rows] += (rows[0] - 1) * (legs.next[rows] > 0)
    legs.ease[rows] = np.array([0, *map(tweens.ease_number, kept.eases)]).take(legs.ease[rows])
    if ids[0].size:
        legs.entity[rows] = looked_up(legs.entity[rows], *ids)
    legs.fields[rows] *= ~np.isin(legs.entity[rows], extra)
    for field, channel in kept.channels.items():
        tweens.channel(field).copy_rows(rows, channel, places)
        tweens.channel(field).row[rows] = 0
    legs.transform[rows] = legs.sprite[rows] = -1  # so that each is looked up, as a component that has been replaced
    tweens.leases |= kept.leases
    tweens.version = -1
    tweens.has_groups = tweens.has_repeats = tweens.has_chains = tweens.has_despawns = True
    if tweens.watchers:  # callbacks that were added since will be added again, and an end since is undone
        for serial in tweens.watchers.keys() & legs.serial[rows[legs.fields[rows] > 0]].tolist():
            tweens.watchers[serial].callbacks, tweens.watchers[serial].lag = [], np.inf
    for watcher, callbacks, completed in kept.watchers:
        watcher.callbacks, watcher.completed = callbacks, completed
        if watcher.serials[0] not in tweens.watchers:
            watcher.waiters = []
        tweens.watchers |= dict.fromkeys(watcher.serials, watcher)
    alive = legs.fields[: tweens.top].nonzero()[0]
    tweens.keep_only(np.append(0, alive[legs.serial[alive].argsort(kind="stable")]))
    if tweens.watchers:
        legs.watched[: tweens.top] = np.isin(legs.serial[: tweens.top], [*tweens.watchers])


def digested(kept: KeptTweens, entities: Ints, keys: Ints) -> list[Any]:
    """Columns that depend on no row, clock or order of spawning. `entities` are those that have other `keys`."""
    legs = kept.legs
    named = looked_up(legs.entity, entities, keys) if entities.size else legs.entity
    rows: Rows = named[1:].argsort(kind="stable") + 1
    now, fields = kept.clocks.now[legs.group[rows]], legs.fields[rows]
    eases = np.array([0, *[key_number(ease.name) % 2**32 for ease in kept.eases]])
    groups = np.array([key_number(name or "") % 2**32 for name in GROUP_NAMES])
    unread, waiting = legs.unread[rows] * ~legs.running[rows], np.isinf(legs.edge[rows]) & ~legs.running[rows]
    columns = [
        *(named[rows] >> 32, named[rows] % 2**32, fields, unread, legs.edge[rows] - now, legs.delay[rows] * waiting),
        *((now - legs.began[rows]) * legs.running[rows], legs.relative[rows] * (unread > 0)),
        *(eases[legs.ease[rows]], groups[legs.group[rows]] * legs.own_group[rows]),
        *[column[rows] for column in (legs.length, legs.runs, legs.yoyo, legs.despawn)],
    ]
    for field, channel in sorted(kept.channels.items(), key=lambda item: item[0].bit):
        having = rows[fields & field.bit > 0]
        columns += [values[having].reshape(-1).view(np.float64) for values in (channel.start, channel.goal)]
    return columns
