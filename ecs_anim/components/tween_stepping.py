"""The end of a step for tweens: callbacks in the order of their moments, and then despawns."""

from collections.abc import Iterator
from contextlib import contextmanager
from heapq import heappop, heappush

import esper
import numpy as np

from ecs_anim.components.head_starts import HeadStarts
from ecs_anim.components.stepping import apply_pending
from ecs_anim.core.errors import AnimationError
from ecs_anim.ecs.tween_table import Tweens, Watcher
from ecs_anim.ecs.world import Outcome, World
from ecs_anim.limits import MAX_INSTANT_TWEENS
from ecs_anim.playback import starting
from ecs_anim.sampling import tweening


def finish_tweens(tweens: Tweens, world: World, flicks: int) -> None:
    """What a callback starts has the rest of the step, from that callback's moment."""
    if tweens.ended or not tweens.is_fresh:
        _call_watchers(tweens, world, flicks)
    if tweens.despawned or tweens.objects.failures or tweens.objects.put_off:
        follow_up(tweens, world)
    if tweens.any_closed and tweens.lag is None:  # and not in a step that a callback has started
        tweening.tidy(tweens)


def _call_watchers(tweens: Tweens, world: World, flicks: int) -> None:
    queue: list[tuple[float, int, Watcher]] = []
    outer, switched_to, unwritten = (tweens.lag, tweens.depth), None, False
    head_starts: HeadStarts | None = None  # from the first script that wakes
    world.outcomes.append(outcome := Outcome([]))
    try:
        while outcome.spared is None:  # a restore from a callback ends the step
            if not tweens.is_fresh and (tweens.ends_soon or not (queue or tweens.ended)):
                tweening.follow_entities(tweens, world)
                tweening.run_due(tweens, flicks)
                unwritten = True
            for watcher in tweens.ended:
                if tweens.is_done(watcher.serials):
                    watcher.entity *= _lives(world, watcher.entity)  # one that events deleted may have gone later
                    heappush(queue, (-min(watcher.lag, flicks), watcher.serials[0], watcher))
            tweens.ended.clear()
            if not queue:
                if tweens.is_fresh:
                    break
                continue
            lag, _, watcher = heappop(queue)
            is_instant = watcher.made_at == tweens.clocks.elapsed + lag
            tweens.lag, tweens.depth = -lag, (watcher.depth + 1) * is_instant
            if not world.active and not world.closed:
                switched_to = esper.current_world
                esper.switch_world(world.name)
            if watcher.entity and _went_first(tweens, world, watcher):
                watcher.completed = False
            if watcher.waiters and not world.closed:
                head_starts = head_starts or HeadStarts(world)
                head_starts.move_to(-lag)
                call_watcher(tweens, watcher)
                if not world.closed:
                    head_starts.move_to(None)
            elif not world.closed:
                call_watcher(tweens, watcher)
    finally:
        if head_starts is not None:
            head_starts.stop_noting()
        world.outcomes.pop()
        tweens.ended |= {watcher: None for _, _, watcher in queue}
        tweens.lag, tweens.depth = outer
        if switched_to is not None and esper.current_world == world.name:
            esper.switch_world(switched_to)
    if (head_starts or world.store.pending.rounds) and outcome.spared is None and not world.closed:
        world.table.settle()
        if head_starts is None:
            apply_pending(world.store)
        else:
            head_starts.apply()
        starting.show(world.store)
    if unwritten and not world.closed:
        tweening.follow_entities(tweens, world)
        tweening.write(tweens)


def _lives(world: World, entity: int) -> bool:
    return entity in world.entities and entity not in world.dying


def _went_first(tweens: Tweens, world: World, watcher: Watcher) -> bool:
    """Whether an earlier tween of this step has deleted its entity, so that in shorter steps it would not complete."""
    cause = tweens.despawned.get(watcher.entity)
    return not _lives(world, watcher.entity) or (cause is not None and cause[1] > watcher.lag)


def call_watcher(tweens: Tweens, watcher: Watcher) -> None:
    """Once. One callback that raises costs the others nothing."""
    tweens.ended.pop(watcher, None)
    if tweens.watchers.get(watcher.serials[0]) is not watcher:
        return
    for serial in watcher.serials:
        tweens.watchers.pop(serial, None)
    if tweens.depth > MAX_INSTANT_TWEENS:
        tweens.errors.append(
            AnimationError(f"over {MAX_INSTANT_TWEENS:,} tweens have started each other with no time between them")
        )
        return
    for callback in (*(watcher.callbacks if watcher.completed else ()), *watcher.waiters):
        try:
            callback()
        except Exception as error:
            tweens.errors.append(error)


def follow_up(tweens: Tweens, world: World, only: list[int] | None = None) -> None:
    """Despawn, for all legs or `only` those serials, and cancel the tweens of objects whose own code has raised."""
    if tweens.despawned:
        due = [entity for entity, (serial, _) in tweens.despawned.items() if only is None or serial in only]
        for entity in due:
            del tweens.despawned[entity]
        world.despawn([entity for entity in due if entity in world.entities])
    if failures := tweens.objects.failures:
        legs, tweens.objects.failures = tweens.legs, []
        failed = np.isin(legs.subject, [row for row, _ in failures]) & (legs.fields > 0)
        tweening.cancel(tweens, failed.nonzero()[0])
        tweens.errors += [error for _, error in failures]
    while tweens.objects.put_off:
        try:
            tweens.objects.put_off.pop(0)()
        except Exception as error:
            tweens.errors.append(error)


def raise_errors(tweens: Tweens) -> None:
    """Within a step's callbacks, they wait for its end."""
    if tweens.errors and tweens.lag is None:
        first, *others = tweens.errors
        tweens.errors = []
        for other in others[:3]:
            first.add_note(f"Another tween in this step raised {other!r}")
        raise first


@contextmanager
def inside(world: World) -> Iterator[None]:
    """For a script or a callback. A switch that it makes itself is kept."""
    outer = None if world.active or world.closed else esper.current_world
    if outer is not None:
        esper.switch_world(world.name)
    try:
        yield
    finally:
        if outer is not None and esper.current_world == world.name:
            esper.switch_world(outer)
