"""At any rate and with or without a graph, cutting the same flicks into other steps changes no frame and no count."""

from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from ecs_anim import SpriteAnimator
from tests.model.animator import ModelAnimator
from tests.model.units import FLICKS_PER_SECOND, flicks
from tests.properties.agreement import event_totals
from tests.properties.dice import DICE, chance
from tests.properties.engine_side import build_components, call_handle, plain_events
from tests.properties.random_calls import random_call, random_dt
from tests.properties.random_kinds import SPEEDS, random_animator_options, random_kind


def playhead_of(anim):
    return anim.state, anim.current, anim.frame, anim.time, anim.finished, anim.paused, anim.triggers


def random_cuts(dice, total):
    """Steps that add up to `total` flicks: even or ragged, some of them empty."""
    count = dice.randint(1, 12)
    if chance(dice, 0.5):
        cuts = [total * index // (count + 1) for index in range(1, count + 1)]
    else:
        cuts = sorted(dice.choice([0, total, dice.randint(0, total), dice.randint(0, total)]) for _ in range(count))
    return [(end - start) / FLICKS_PER_SECOND for start, end in pairwise([0, *cuts, total])]


def cut_short_chains(guide, dt):
    """Steps the model. A chain that ends at a trigger goes on in the next step, whenever that is."""
    cut_short, chain = [], guide.graph.chain

    def watched(state, params, triggers, standing):
        taken, was_cut = chain(state, params, triggers, standing)
        rest = chain(taken[-1].target, params, guide.triggers - {taken[-1].trigger}, standing)[0] if was_cut else []
        if rest and (taken[-1].trigger or rest[-1].trigger):
            cut_short.append(taken)
        return taken, was_cut

    guide.graph.chain = watched
    guide.step(dt)
    del guide.graph.chain
    return cut_short


@settings(max_examples=300)
@given(dice=DICE, speed=st.sampled_from(SPEEDS) | st.floats(-4, 4) | st.floats(-1000, 1000))
def test_one_step_equals_many(dice, speed):
    kind = random_kind(dice, transitions=chance(dice, 0.8))
    options = random_animator_options(dice, kind) | {"speed": speed}
    whole, cut = SpriteAnimator(**options), SpriteAnimator(**options)
    guide = ModelAnimator(*kind, **options)
    for anim in (whole, cut):
        anim.bind(*build_components(kind))

    for _ in range(6):
        for _ in range(dice.randint(0, 3)):
            call = random_call(dice, guide)
            guide.call(call.verb, *call.arguments, **call.options)
            call_handle(whole, call)
            call_handle(cut, call)
        total = flicks(random_dt(dice, [guide], None if chance(dice, 0.7) else dice.uniform(0, 3)))
        if cut_short_chains(guide, total / FLICKS_PER_SECOND) or (guide.playback.wants_deleting and kind.graph):
            return
        whole_events = plain_events(whole.step(total / FLICKS_PER_SECOND))
        cut_events = [event for dt in random_cuts(dice, total) for event in plain_events(cut.step(dt))]

        assert playhead_of(cut) == playhead_of(whole)
        assert event_totals(cut_events) == event_totals(whole_events)
