"""The step of tweens, as plain functions over legs.

A leg begins and ends at its own moment within a step, which is given as a *lag*: the flicks from then to the step's
end. So cutting the same time into other steps changes no value and no order.
"""

from typing import Any

import numpy as np

from ecs_anim.core.columns import FALSE, NEVER, TRUE, Floats, Ints, Rows, groups, part
from ecs_anim.core.errors import AnimationError
from ecs_anim.ecs.index import EntityIndex
from ecs_anim.ecs.pools import SPRITE, TRANSFORM
from ecs_anim.ecs.tween_table import Channel, Tweens
from ecs_anim.ecs.world import ANIMATOR, World

_FEW_GAPS = 256
_NONE = np.array(0)


def advance(tweens: Tweens, world: World, flicks: int) -> None:
    follow_entities(tweens, world)
    if world.store.has_groups or tweens.has_groups:
        _follow_groups(tweens, world)
    tweens.clocks.advance(flicks, world.store.group_pace)
    run_due(tweens, flicks)
    write(tweens)


def run_due(tweens: Tweens, flicks: int) -> None:
    """Begin and end the legs whose time has come, in rounds in which each target has only its earliest."""
    legs, tweens.is_fresh, tweens.ends_soon = tweens.legs, True, False
    while (due := (legs.edge[: tweens.top] <= _now(tweens, slice(tweens.top))).nonzero()[0]).size:
        ends = legs.running.take(due)
        targets = legs.entity.take(due)
        if len(tweens.objects) or not targets.item(targets.argmin()):
            subjects = legs.subject.take(due)
            targets = np.where(targets, targets, np.where(subjects, -2 * subjects, -2 * due - 1))
        if len(set(targets.tolist())) < len(due):
            ages = legs.serial[due]
            if "first_serial" in legs.columns:
                ages = np.where(legs.first_serial[due], legs.first_serial[due], ages)
            order = np.lexsort((legs.member[due], ages, ~ends, -_lags(tweens, due, flicks), targets))
            targets, is_first = targets[order], np.empty(len(due), np.bool_)
            is_first[order[0]], is_first[order[1:]] = True, targets[1:] != targets[:-1]
            due, ends = due[is_first], ends[is_first]
        if ending := np.count_nonzero(ends):
            end(tweens, due[ends], flicks)
        if ending < len(due):
            begin(tweens, due[~ends] if ending else due, flicks)


def _now(tweens: Tweens, rows: Any) -> Any:
    return tweens.clocks.now.take(tweens.legs.group[rows]) if tweens.has_groups else tweens.clocks.now[0]


def _lags(tweens: Tweens, rows: Rows, flicks: int) -> Floats:
    """Of their edges. In a paused group, what is due is due at the start."""
    if not tweens.has_groups and (pace := tweens.clocks.paces.item(0)):
        return (tweens.clocks.now.item(0) - tweens.legs.edge.take(rows)) / pace
    past, paces = (
        _now(tweens, rows) - tweens.legs.edge.take(rows),
        tweens.clocks.paces.take(tweens.legs.group.take(rows)),
    )
    lags: Floats = np.divide(past, paces, out=np.full(len(rows), float(flicks)), where=paces > 0)
    return lags


def _having(tweens: Tweens, rows: Rows) -> list[tuple[Channel, Rows]]:
    """Each channel that any of these legs has, with those that have it."""
    fields = tweens.legs.fields.take(rows)
    any_of = all_of = fields.item(0)
    if fields.item(fields.argmin()) != fields.item(fields.argmax()):
        any_of, all_of = int(np.bitwise_or.reduce(fields)), int(np.bitwise_and.reduce(fields))
    return [
        (channel, rows if all_of & field.bit else rows[fields & field.bit > 0])
        for field, channel in tweens.channels.items()
        if any_of & field.bit
    ]


def begin(tweens: Tweens, rows: Rows, flicks: int) -> None:
    """At their edges, each on a target of its own. They take their fields over from whichever legs had them."""
    legs, losers = tweens.legs, list[tuple[Rows, int]]()
    any_unread = "unread" in legs.columns and np.count_nonzero(legs.unread.take(rows))
    for channel, some in _having(tweens, rows):
        field = channel.field
        targets, owners = getattr(legs, field.end).take(some), channel.fit_owners()
        olds = owners.take(targets)
        if any_unread and (at := (legs.unread.take(some) & field.bit).nonzero()[0]).size:
            _read_starts(tweens, channel, some[at], targets[at], olds[at], flicks)
        channel.row[olds] = _NONE
        if losers and olds.tobytes() == losers[-1][0].tobytes():  # as most lose all their fields at once
            losers[-1] = olds, losers[-1][1] | field.bit
        else:
            losers.append((olds, field.bit))
        owners[targets], channel.row[some] = some, targets
        channel.users += len(some)
        field.claim(targets)
    began, lengths = legs.edge.take(rows), legs.length.take(rows)
    legs.running[rows], legs.began[rows], legs.span[rows] = TRUE, began, np.maximum(lengths, 1)
    for olds, bits in losers:
        _take_over(tweens, olds, bits, rows, flicks)
    legs.edge[rows] = began + (lengths * legs.runs.take(rows) if tweens.has_repeats else lengths)


def _take_over(tweens: Tweens, olds: Rows, bits: int, takers: Rows, flicks: int) -> None:
    legs = tweens.legs
    if not (olds := olds[olds.nonzero()]).size:
        return
    legs.fields[olds] = left = legs.fields.take(olds) & ~bits
    if not (lost := olds[left == 0] if np.count_nonzero(left) else olds).size:
        return
    lags: Any = 0.0
    if tweens.watchers:  # each is done at the moment of the leg that has its target now
        keys, wanted = (legs.entity[rows] - legs.subject[rows] for rows in (takers, lost))
        by_key = keys.argsort()
        lags = _lags(tweens, takers[by_key.take(keys[by_key].searchsorted(wanted), mode="clip")], flicks)
    _drop_chains(tweens, lost, lags)


def _read_starts(tweens: Tweens, channel: Channel, rows: Rows, targets: Rows, olds: Rows, flicks: int) -> None:
    """As the values are at the legs' edges: where the leg that has them is then, or else as they stand."""
    legs, field = tweens.legs, channel.field
    if (held := olds.nonzero()[0]).size:
        old = olds[held]
        times = np.maximum(tweens.clocks.before(_lags(tweens, rows[held], flicks), legs.group[old]), legs.began[old])
        field.write(targets[held], _values(channel, old, shares(tweens, old, np.minimum(times, legs.edge[old]))))
    channel.start[rows] = starts = field.read(targets, channel.goal[rows])
    relative = legs.relative[rows]
    channel.goal[rows[relative]] += starts[relative]
    channel.change[rows] = channel.goal[rows] - starts


def end(tweens: Tweens, rows: Rows, flicks: int) -> None:
    """At their edges, exactly on their goals; or on their starts, after a yoyo's even number of runs."""
    legs = tweens.legs
    for channel, some in _having(tweens, rows):
        targets, values = channel.row.take(some), channel.goal[some]
        if (
            tweens.has_repeats
            and (back := (legs.yoyo[some] & (np.minimum(legs.runs[some], 2.0**52 + 1) % 2 == 0)).nonzero()[0]).size
        ):
            values[back] = channel.start[some[back]]
        channel.field.write(targets, values)
        channel.owners[targets] = channel.row[some] = _NONE
    last = rows
    if tweens.has_chains:
        nexts = legs.next.take(rows)
        nexts *= legs.fields.take(nexts) > 0
        edges = legs.edge.take(rows)
        if tweens.has_groups and (moves := (legs.group.take(nexts) != legs.group.take(rows)).nonzero()[0]).size:
            # Each group has a clock of its own.
            edges[moves] = tweens.clocks.before(_lags(tweens, rows[moves], flicks), legs.group[nexts[moves]])
        legs.edge[nexts] = edges + legs.delay.take(nexts)
        legs.edge[0], last = NEVER, rows[nexts == 0]
    if tweens.has_despawns and (fatal := rows[legs.despawn.take(rows)]).size:
        causes = zip(legs.serial[fatal].tolist(), _lags(tweens, fatal, flicks).tolist(), strict=True)
        tweens.despawned = dict(zip(legs.entity[fatal].tolist(), causes, strict=True)) | tweens.despawned
    if tweens.watchers:
        _tell(tweens, last, _lags(tweens, last, flicks), completed=True)
    _close(tweens, rows)


def _close(tweens: Tweens, rows: Rows) -> None:
    legs = tweens.legs
    legs.fields[rows], legs.running[rows], legs.edge[rows], legs.span[rows] = _NONE, FALSE, NEVER, NEVER
    tweens.any_closed = True


def _tell(tweens: Tweens, rows: Rows, lags: Any, completed: bool) -> None:
    if not (at := tweens.legs.watched.take(rows).nonzero()[0]).size:
        return
    serials, lags = tweens.legs.serial.take(rows[at]), np.broadcast_to(part(lags, at), at.shape)
    order = np.lexsort((lags, serials))
    serials, firsts = np.unique(serials[order], return_index=True)
    latest = order[firsts]
    entities = tweens.legs.entity.take(rows[at[latest]])
    for serial, lag, entity in zip(serials.tolist(), lags[latest].tolist(), entities.tolist(), strict=True):
        if (watcher := tweens.watchers.get(serial)) is not None:
            watcher.lag = min(watcher.lag, lag) if watcher in tweens.ended else lag
            watcher.completed |= completed
            watcher.entity = entity * watcher.is_single
            tweens.ended[watcher] = None


def _drop_chains(tweens: Tweens, rows: Rows, lags: Any) -> None:
    """Of legs that write nothing any more."""
    if tweens.watchers:
        _tell(tweens, rows, lags, completed=False)
    _close(tweens, rows)
    while (
        tweens.has_chains and (rows := (nexts := tweens.legs.next.take(rows))[tweens.legs.fields.take(nexts) > 0]).size
    ):
        _close(tweens, rows)


def cancel(tweens: Tweens, rows: Rows, lag: float = 0) -> None:
    """These legs and all after them stop where they are."""
    if rows.size:
        for channel, some in _having(tweens, rows):
            channel.owners[channel.row.take(some)] = channel.row[some] = _NONE
        _drop_chains(tweens, rows, lag)


def finish(tweens: Tweens, rows: Rows) -> None:
    """Jump to the goals of these legs, whose earlier legs are over. The ones after them are then due."""
    legs = tweens.legs
    while rows.size:
        firsts = np.unique(legs.entity[rows], return_index=True)[1]
        some, rows = rows[firsts], np.delete(rows, firsts)
        if (waiting := some[~legs.running[some]]).size:
            legs.edge[waiting] = _now(tweens, waiting)
            begin(tweens, waiting, 0)
        legs.edge[some] = _now(tweens, some)
        end(tweens, some, 0)
        rows = rows[legs.fields[rows] > 0]


def shares(tweens: Tweens, rows: Any, now: Any) -> Floats:
    """How far along their way legs are, which is finite but means nothing for those that are not running."""
    legs = tweens.legs
    times = now - legs.began[rows]
    if tweens.has_repeats and (at := ((legs.runs[rows] != 1) & legs.running[rows]).nonzero()[0]).size:
        runs, within = np.divmod(times[at], lengths := np.maximum(legs.length[rows][at], 1))
        times[at] = np.where(legs.yoyo[rows][at] & (np.floor(runs / 2) * 2 != runs), lengths - within, within)
    times /= legs.span[rows]
    eased: Floats = legs.cube[rows] * times
    eased += legs.square[rows]
    eased *= times
    eased += legs.linear[rows]
    eased *= times
    curved = [ease for ease in tweens.eases if ease.cubic is None]
    if len(curved) > 2:
        listed = [None, *tweens.eases]
        alike = [(listed[number], at) for number, at in groups(legs.ease[rows] * legs.running[rows])]
    else:
        alike = [(ease, ((legs.ease[rows] == tweens.eases[ease]) & legs.running[rows]).nonzero()[0]) for ease in curved]
    for ease, at in alike:
        if ease is not None and ease.cubic is None and at.size:
            try:
                eased[at] = np.asarray_chkfinite(ease.shape(np.minimum(times[at], 1)))
            except Exception as error:  # a game's own function
                tweens.errors.append(AnimationError(f"the ease {ease.name} failed: {error}"))
                eased[at] = times[at]
                cancel(tweens, np.arange(tweens.top)[rows][at])
    return eased


def _values(channel: Channel, rows: Any, eased: Floats) -> Any:
    values = channel.change[rows] * (eased if channel.field.width is None else eased[:, None])
    values += channel.start[rows]
    return values


def write(tweens: Tweens) -> None:
    """Give all running legs' fields their values as of now."""
    rows = slice(tweens.top)
    eased = shares(tweens, rows, _now(tweens, rows))
    for field, channel in [*tweens.channels.items()]:  # an object's setter may start a tween
        targets = channel.row[rows]
        if tweens.top > 4 * (channel.users + _FEW_GAPS):
            if (some := targets.nonzero()[0]).size:
                field.write(targets[some], _values(channel, some, eased[some]))
        else:
            field.write(targets, _values(channel, rows, eased))


def tidy(tweens: Tweens) -> None:
    """Call when a step in which any leg was closed is over, as rows move."""
    legs, top = tweens.legs, tweens.top
    tweens.any_closed, left = False, np.count_nonzero(legs.fields[:top])
    if len(tweens.objects):
        tweens.objects.keep_only(legs.subject[:top][legs.fields[:top] > 0])
    if not left or top - left > _FEW_GAPS + left // 3:
        tweens.keep_only(np.append(0, legs.fields[:top].nonzero()[0]))


def _entries(tweens: Tweens, world: World) -> tuple[EntityIndex, Ints]:
    index, entries = world.index(), tweens.legs.entry[: tweens.top]
    index.find_again(tweens.legs.entity[: tweens.top], entries)
    return index, entries


def follow_entities(tweens: Tweens, world: World) -> None:
    """A leg goes over to a component that has replaced its own, and loses the fields of one that has gone."""
    if not world.touched and tweens.version == world.version:
        return
    legs, top, (index, entries) = tweens.legs, tweens.top, _entries(tweens, world)
    tweens.version = world.version
    gone: Ints | None = None
    for end_name, role in ("transform", TRANSFORM), ("sprite", SPRITE):
        known, present = getattr(legs, end_name), index.rows(role).take(entries)
        if (changed := (known[:top] != present).nonzero()[0]).size:
            known[changed] = present[changed]
            if (changed := changed[legs.fields[changed] > 0]).size:
                _move_over(tweens, changed, end_name)
                gone = changed if gone is None else np.append(gone, changed)
    if gone is not None:
        _drop_chains(tweens, gone[legs.fields[gone] == 0], np.inf)


def _move_over(tweens: Tweens, rows: Rows, end_name: str) -> None:
    legs, having = tweens.legs, _having(tweens, rows)
    for channel, some in having:
        if channel.field.end == end_name:
            owners, targets = channel.fit_owners(), getattr(legs, end_name)[some]
            owners[channel.row[some]] = _NONE
            legs.fields[some[targets == 0]] &= ~channel.field.bit
            channel.row[some] = targets = targets * legs.running[some]
            owners[targets], owners[0] = some, 0
            channel.field.claim(targets)


def _follow_groups(tweens: Tweens, world: World) -> None:
    """Legs with no group of their own keep their times as they go with their animators from one to another."""
    legs, top, store = tweens.legs, tweens.top, world.store
    index, entries = _entries(tweens, world)
    wanted = store.group.take(index.rows(ANIMATOR).take(entries)) if store.has_groups else np.zeros(top, np.int64)
    if (rows := ((wanted != legs.group[:top]) & ~legs.own_group[:top]).nonzero()[0]).size:
        tweens.clocks.cover(int(wanted[rows].max()) + 1)
        shift = tweens.clocks.now[wanted[rows]] - tweens.clocks.now[legs.group[rows]]
        legs.edge[rows] += shift
        legs.began[rows] += shift
        legs.group[rows], tweens.has_groups = wanted[rows], True
