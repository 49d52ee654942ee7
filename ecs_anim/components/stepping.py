"""One step of a table of animators, and the delivery of its events. All that steps animators calls these."""

from collections.abc import Iterable

from ecs_anim.ecs import overlays
from ecs_anim.ecs.animators import AnimatorTable, listeners_of
from ecs_anim.ecs.bindings import BoundStore
from ecs_anim.ecs.events import Events, PlaySound, Subscription
from ecs_anim.playback import log, phases, requests, starting
from ecs_anim.playback.compile.tables import EVENTS
from ecs_anim.sampling.armatures import play_armatures
from ecs_anim.sampling.root_motion import note_motion


def step(table: AnimatorTable, flicks: int) -> Events:
    """Requests, then transitions and crossfades, then the playhead. Call `starting.show` once events are delivered."""
    store = table.store
    if store.has_overlays:
        overlays.apply_requests(store, store.bindings.has_overlay_graphs)
    phases.step(store, flicks)
    if store.notes_spans:
        note_motion(store)
    if store.has_overlays and store.has_mixes:
        play_armatures(store, flicks)
    return table.end_step()


def apply_pending(store: BoundStore) -> None:
    """The requests of callbacks and scripts, so that this frame draws them."""
    if store.has_overlays:
        overlays.apply_requests(store, store.bindings.has_overlay_graphs)
    else:
        requests.apply_pending(store)


class Audience:
    """The listeners for all entities' events, besides each animator's own. This base class has none."""

    kinds = 0  # a bit for each kind of event that they want

    @property
    def undone(self) -> bool:
        """Whether a callback has restored a snapshot."""
        return False

    def subscriptions(self, kind: str) -> Iterable[Subscription]:
        return ()

    def enter(self, entity: int) -> bool:
        """Make ready for a callback. False if the entity has been deleted, or its event undone."""
        return True

    def leave(self) -> None:
        """Call after the last callback."""


def deliver(table: AnimatorTable, events: Events, audience: Audience) -> None:
    """Run callbacks, and then apply their requests. One that raises costs the others nothing."""
    store, everyone = table.store, audience.kinds
    if table.has_listeners:
        listens = store.listens
        sent = log.sent(events.log, log.ALL_KINDS, None if everyone else lambda rows: listens[rows] != 0)
        wanted = ((listens[sent.rows] | everyone) >> EVENTS.kind[sent.events] & 1).nonzero()[0]
        sent = log.Sent(*[column[wanted] for column in sent])
    else:
        sent = log.sent(events.log, everyone)
    if not sent.rows.size:
        return
    starting.flag_announced_unseen(store)
    sent = events.in_order(sent)
    # Taken first, as a callback may give the row to another animator.
    handles = [table.handles[row] for row in sent.rows.tolist()]
    errors: list[Exception] = []
    replaying = table.replaying
    try:
        for event, handle in zip(events.objects(sent), handles, strict=True):
            entity, kind, name, _ = event
            own = listeners.by_kind.get(kind, ()) if (listeners := listeners_of(handle)) else ()
            for subscription in (*own, *audience.subscriptions(kind)) if everyone else own:
                callback = None if replaying and type(subscription.callback) is PlaySound else subscription.callback
                if callback is not None and subscription.name in (None, name) and audience.enter(entity):
                    try:
                        callback(event)
                    except Exception as error:
                        errors.append(error)
    finally:
        audience.leave()
        if table.unsettled:
            table.settle()
        if not audience.undone:
            apply_pending(store)
    if errors:
        for other in errors[1:4]:
            errors[0].add_note(f"Another callback in this step raised {other!r}")
        raise errors[0]
