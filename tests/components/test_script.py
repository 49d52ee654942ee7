import asyncio
import gc
import traceback
import weakref

import esper
import pygame
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ecs_anim import (
    AnimationError,
    AnimationGraph,
    AnimationSystem,
    Batch,
    Clip,
    Clips,
    SpriteAnimator,
    Transform,
    Transition,
    limits,
    together,
    tween,
    wait,
)
from ecs_anim.components import cues
from tests.memory import bytes_held

pytestmark = pytest.mark.filterwarnings("error")
CLIPS = Clips(
    {
        "run": Clip(4, fps=10, markers={"step": [1, 3]}),
        "bow": Clip(5, fps=10, markers={"low": 2}),
        "nod": Clip(2, fps=10, markers={"low": 1}, repeat=5),
        "hop": Clip(2, fps=10, markers={"up": 0}, repeat=6, ping_pong=True),
    }
)


@pytest.fixture
def system():
    return AnimationSystem()


def actor(*more, **options):
    anim, place = SpriteAnimator("run", **options), Transform()
    return esper.create_entity(CLIPS, anim, place, *more), anim, place


def run(system, seconds, dt):
    for _ in range(round(seconds / dt)):
        system.process(dt)


async def then_clock(awaitable, clock):
    """`clock.x` is the seconds since the awaitable was over."""
    await awaitable
    tween(clock, 100, x=100)


async def times(count, awaitable):
    for _ in range(count):
        await awaitable


def new_clock():
    esper.create_entity(clock := Transform())
    return clock


@pytest.mark.parametrize("dt", [1 / 60, 0.25, 1])
def test_ten_waits_of_a_tenth_end_at_one_second(system, dt):
    async def count():
        for _ in range(10):
            await wait(0.1)

    counting = system.start(count())
    run(system, 1 - dt, dt)
    assert not counting.done
    system.process(dt)
    assert counting.done


def test_a_wait_of_0_is_one_step_for_ever(system):
    steps = []

    async def each_step():
        while True:
            await wait(0)
            steps.append(1)

    system.start(each_step())
    for _ in range(1100):
        system.process(0)
    assert len(steps) == 1100


def test_a_wait_follows_its_group(system):
    system.group("slow").speed = 0.5
    waiting = system.start(wait(1, group="slow"))
    system.process(1.9)
    assert not waiting.done
    system.process(0.1)
    assert waiting.done


@pytest.mark.parametrize("dt", [1 / 60, 0.1, 0.75, 3])
@pytest.mark.parametrize(
    ("begin", "moment"),
    [
        (lambda anim: anim.until("complete"), 0.4),
        (lambda anim: anim.until("step"), 0.1),
        (lambda anim: anim.play_once("bow").until("low"), 0.2),
        (lambda anim: anim.play_once("bow").queue("nod").until("complete"), 0.5),
        (lambda anim: anim.play_once("bow").until("step"), 0.5),
        (lambda anim: anim.play_once("nod").until("low"), 0.1),
        (lambda anim: anim.play_once("nod").until("complete"), 1),
        (lambda anim: anim.play_once("bow").hold(0.25).until("low"), 0.45),
        (lambda anim: anim.play_until("bow", "low").until("low"), 0.2),
        (lambda anim: anim.finish_lap().until("complete"), 0.4),
        (lambda anim: anim.play_once("hop").hold(0.25).until("up"), 0),
        *[(lambda anim, n=n: times(n + 1, anim.play_once("hop").until("up")), n * 0.2) for n in range(1, 6)],
        (lambda anim: times(6, anim.until("step")), 1.1),
        (lambda anim: anim.stop().until("complete"), 0),
    ],
)
def test_time_carries_on_from_the_events_own_moment(system, begin, moment, dt):
    _, anim, _ = actor()
    system.process(0)
    system.start(then_clock(begin(anim), clock := new_clock()))
    run(system, 3, dt)
    assert clock.x == pytest.approx(3 - moment)


@pytest.mark.parametrize("dt", [0.05, 2])
def test_until_watches_what_a_trigger_starts_and_ends_at_an_exit_time(system, dt):
    transitions = [Transition("run", "bow", trigger="go"), Transition("bow", "run", exit_time=0.7)]
    _, anim, _ = actor(AnimationGraph(transitions=transitions, triggers=["go"]))
    system.process(0.05)
    system.start(then_clock(anim.trigger("go").until("complete"), clock := new_clock()))
    run(system, 2, dt)
    assert clock.x == pytest.approx(2 - 0.35)


@pytest.mark.parametrize("woken_first", [False, True])
@pytest.mark.parametrize("how", ["replace", "delete", "delete now", "restore", "seek"])
def test_until_returns_when_its_clip_has_gone(system, how, woken_first):
    entity, anim, _ = actor()
    snapshot = system.snapshot()

    async def bow():
        if woken_first:
            await wait(0.05)
        await anim.play_once("bow").until("complete")

    bowing = system.start(bow())
    run(system, 0.2 if how == "restore" else 0.1, 0.1)
    assert (anim.current, bowing.done) == ("bow", False)
    {
        "replace": lambda: anim.play_once("bow"),
        "delete": lambda: esper.delete_entity(entity),
        "delete now": lambda: (esper.delete_entity(entity, immediate=True), actor()),
        "restore": lambda: system.restore(snapshot),
        "seek": lambda: anim.seek(9),
    }[how]()
    system.process(0.01)
    assert bowing.done


def test_until_on_an_entity_that_the_script_spawns_and_that_despawns(system):
    async def burst():
        await wait(0.05)
        esper.create_entity(CLIPS, anim := SpriteAnimator("bow", despawn=True))
        await anim.until("low")
        frames.append(anim.frame)
        await anim.until("complete")
        frames.append(anim.frame)
        await anim.until("low")

    frames, bursting = [], system.start(burst())
    run(system, 0.7, 0.05)
    assert (frames, bursting.done) == ([2, 4], True)


ACTS = st.sampled_from(["step", "complete"]) | st.tuples(st.sampled_from(["wait", "move", "both"]), st.integers(1, 40))


@settings(max_examples=40)
@given(
    st.lists(st.lists(ACTS, max_size=6), min_size=1, max_size=3),
    st.sets(st.integers(1, 299), max_size=25),
    st.sampled_from([1, 0.7, 3, -1]),
)
def test_other_frame_rates_give_the_same_order_and_values(plans, cuts, speed):
    def play(ends):
        esper.clear_database()
        system, order, places = AnimationSystem(), [], []

        async def follow(number, plan):
            entity, anim, place = actor(speed=speed)
            places.append(place)
            for act in plan:
                if isinstance(act, str):
                    await anim.until(act)
                elif act[0] == "wait":
                    await wait(act[1] / 100)
                elif act[0] == "move":
                    await tween(entity, act[1] / 100, "out_quad", x=act[1])
                else:
                    await together(tween(entity, act[1] / 100, x=-5), anim.until("step"))
                order.append(number)
            await tween(entity, 100, y=100)

        for number, plan in enumerate(plans):
            system.start(follow(number, plan))
        for start, end in zip([0, *ends], ends, strict=False):
            system.process((end - start) / 100)
        return order, [(place.x, place.y) for place in places]

    assert play([*sorted(cuts), 300]) == play([300])


def test_together_and_scripts_give_results(system):
    async def after(seconds, value):
        await wait(seconds)
        return value

    async def gather():
        other = system.start(after(2, "other"))
        results.extend([await together(after(1, "a"), wait(0.5), other), await other, await together()])

    results = []
    system.start(gather())
    system.process(2)
    assert results == [["a", None, "other"], "other", []]


async def failing(seconds=0.1):
    if seconds:
        await wait(seconds)
    raise KeyError("boom")


def test_an_exception_has_its_traceback_and_costs_other_scripts_nothing(system):
    broken, other = system.start(failing()), system.start(wait(0.2))
    with pytest.raises(KeyError) as raised:
        system.process(1)
    assert traceback.extract_tb(raised.tb)[-1].name == "failing"
    assert (broken.done, other.done) == (True, True)
    with pytest.raises(KeyError):
        system.start(failing(0))
    system.process(1)


@pytest.mark.parametrize("seconds", [0, 0.1])
def test_an_exception_in_together_cancels_the_rest_and_can_be_caught(system, seconds):
    entity, _, place = actor()

    async def catch():
        with pytest.raises(KeyError):
            await together(failing(seconds), tween(entity, 1, x=10), failing(5))

    catching = system.start(catch())
    run(system, 1, 0.1)
    assert catching.done
    assert place.x == pytest.approx(seconds * 10)


def test_cancel_runs_finally_blocks_and_stops_what_is_awaited(system):
    (entity, anim, place), closed = actor(), []

    async def guarded(name, awaitable):
        try:
            await awaitable
        finally:
            closed.append(name)

    outer = system.start(guarded("outer", together(guarded("inner", tween(entity, 1, x=8)), anim.until("complete"))))
    system.process(0.25)
    outer.cancel()
    system.process(1)
    assert (outer.done, closed, place.x) == (True, ["inner", "outer"], 2)


def test_a_cancelled_script_cannot_await(system):
    async def stubborn():
        try:
            await wait(1)
        finally:
            await wait(1)

    with pytest.raises(AnimationError, match="cancelled cannot await"):
        system.start(stubborn()).cancel()


@pytest.mark.parametrize("nested", [False, True])
@pytest.mark.parametrize(("call", "seen"), [("cancel", ["called"]), ("skip", ["called", "waited", "end"])])
def test_a_script_cancels_or_skips_itself_at_its_next_await(system, call, seen, nested):
    async def inner():
        await wait(0.1)
        getattr(own, call)()
        log.append("called")
        await wait(5)
        log.append("waited")

    async def outer():
        await (together(inner()) if nested else inner())
        await wait(5)
        log.append("end")

    log, own = [], system.start(outer())
    system.process(0.1)
    assert (own.done, log) == (True, seen)


def test_skip_jumps_tweens_and_clips_and_sends_no_markers(system):
    (entity, anim, place), frames = actor(), []

    async def scene():
        tween(entity, 9, y=4)
        await tween(entity, 1, x=10).then(1, x=5, relative=True)
        await together(tween(entity, 1, angle=1, repeat=None), wait(3), wait(0))
        for name in "step", "step", "complete":
            await anim.until(name)
            frames.append(anim.frame)
        await anim.play_once("bow").until("low")

    system.start(scene()).skip()
    assert (place.x, place.y, frames, anim.current, anim.frame) == (15, 4, [1, 3, 0], "bow", 2)
    system.process(0.05)
    assert place.angle == 0
    assert not system.events.entities("marker").size


def test_a_callback_that_raises_does_not_stop_a_skip(system):
    entity, _, place = actor()

    async def scene():
        await tween(entity, 1, x=1).on_complete(lambda: 1 / 0)
        await tween(entity, 1, x=2)

    with pytest.raises(ZeroDivisionError):
        system.start(scene()).skip()
    assert place.x == 2


def test_endless_scripts_stop_at_a_limit(system):
    async def endless(make):
        while True:
            await make()

    skipped = system.start(endless(lambda: wait(0)))
    with pytest.raises(AnimationError, match=f"no end after {limits.MAX_SKIPPED_AWAITS:,} awaits"):
        skipped.skip()
    entity = actor()[0]
    instant = system.start(endless(lambda: tween(entity, 0, x=1)))
    with pytest.raises(AnimationError, match="no time passing"):
        system.process(0.1)
    assert (skipped.done, instant.done) == (True, True)


@pytest.mark.parametrize("seconds", [0, 1])
@pytest.mark.parametrize("in_loop", [False, True])
def test_scripts_run_in_or_out_of_asyncio_and_cannot_await_it(system, in_loop, seconds):
    async def sleeper():
        await wait(0.1)
        await asyncio.sleep(seconds)

    def game():
        system.start(sleeper())
        with pytest.raises(AnimationError, match="can await only"):
            system.process(0.1)

    async def main():
        game()

    asyncio.run(main()) if in_loop else game()


def test_an_asyncio_task_cannot_await_ours(system):
    async def task(awaitable):
        await awaitable

    for awaitable in wait(1), wait(0), actor()[1].until("step"), together(), system.start(wait(1)):
        with pytest.raises(AnimationError, match="only a script can await"):
            asyncio.run(task(awaitable))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda system: system.start(failing), r"start\(intro\(\)\)"),
        (lambda _: together(failing(), [wait(1)]), "one by one"),
        (lambda _: wait(-1), "seconds"),
        (lambda _: actor()[1].until("stpe"), "stpe"),
        (lambda _: SpriteAnimator("run").bind(CLIPS).until("step"), "on an entity"),
    ],
)
def test_bad_input(system, call, message):
    with pytest.raises(AnimationError, match=message):
        call(system)


def test_a_script_wakes_in_its_own_world_and_goes_with_it(system):
    worlds, anim = [], actor()[1]

    async def scene(awaitable):
        try:
            await awaitable
            worlds.append(esper.current_world)
            esper.switch_world("next")
            await together()
        finally:
            worlds.append("closed")

    for awaitable in wait(0.1), wait(0.2):
        system.start(scene(awaitable))
    last = weakref.ref(system.start(scene(together(wait(9), anim.play_once("nod").until("complete")))))
    system.process(0.5)
    assert (worlds, esper.current_world) == (["test", "closed"] * 2, "next")
    esper.delete_world("test")
    assert worlds[4:] == ["closed"]
    gc.collect()
    assert last() is None


def test_a_script_may_clear_its_own_world(system):
    async def restart():
        await wait(0.1)
        esper.clear_database()
        await wait(0.1)
        raise AssertionError

    scripts = [system.start(restart()), system.start(failing(0.2))]
    run(system, 1, 0.5)
    assert [one.done for one in scripts] == [True, True]


def test_a_restore_keeps_a_script_waiting_only_for_a_tween_that_it_covers(system):
    entity = actor()[0]
    old = system.start(tween(entity, 1, x=1))
    snapshot = system.snapshot()
    new = system.start(tween(entity, 1, y=1))
    system.process(0.5)
    system.restore(snapshot)
    system.process(0.9)
    assert (old.done, new.done) == (False, True)
    system.process(0.1)
    assert old.done


def test_a_step_does_not_look_at_waiting_scripts(system, monkeypatch):
    waiting = system.start(actor()[1].play_once("bow").until("complete"))
    system.process(0.25)
    monkeypatch.setattr(cues.Until, "look", None)
    run(system, 0.2, 0.05)
    assert not waiting.done


def test_memory_is_flat(system):
    anim = actor()[1]

    async def brief():
        await together(wait(0.1), wait(0), anim.until("step"))

    def churn():
        for _ in range(10):
            for one in [system.start(brief()) for _ in range(50)][::2]:
                one.cancel()
            run(system, 0.4, 0.2)
        return bytes_held()

    before = churn()
    assert churn() - before < 10_000


def test_a_sound_plays_on_its_marker_but_not_in_a_replay(system):
    class Counted(pygame.mixer.Sound):
        def play(self):
            plays.append(1)

    pygame.mixer.init()
    plays, anim = [], actor()[1]
    anim.on_marker("step", Counted(buffer=bytes(400)))
    system.on("marker", Counted(buffer=bytes(400)))
    snapshot = system.snapshot()
    for _ in range(2):
        system.restore(snapshot)
        tween(new_clock(), 0.1, x=1).on_complete(Counted(buffer=bytes(400)))
        system.process(0.2)
        assert len(plays) == 3
    system.process(0.2)
    assert len(plays) == 5
    pygame.mixer.quit()


@pytest.mark.parametrize("dt", [1 / 60, 0.03, 0.075])
@pytest.mark.parametrize("speed", [1, 0.8, -1])
def test_the_clips_that_a_script_starts_get_the_time_left_over(system, dt, speed):
    (_, anim, _), (_, partner, _), clock, markers = actor(speed=speed), actor(speed=speed), new_clock(), []
    anim.on_marker("low", markers.append)
    anim.on_marker("up", markers.append)

    async def scene():
        await wait(0.013)
        for name in "bow", "hop", "bow":
            partner.play_once(name)
            await anim.play_once(name).until("complete")

    system.start(then_clock(scene(), clock))
    run(system, 4.5, dt)
    assert clock.x == pytest.approx(4.5 - 0.013 - (0.5 + 1.3 + 0.5) / abs(speed))
    assert [event.name for event in markers] == ["low", *["up"] * 6, "low"]
    assert partner.time == anim.time


def test_the_time_left_over_passes_no_marker_and_loses_no_root_motion(system):
    clips = Clips({"dash": Clip(5, fps=10, tracks={"root_motion": [(0, (0, 0)), (0.5, (50, 0))]}), **CLIPS})
    hopper, dasher, walker = SpriteAnimator("hop"), SpriteAnimator("run"), SpriteAnimator("run")
    for anim in dasher, walker:
        esper.create_entity(clips, anim)

    async def scene():
        await wait(0.05)
        esper.create_entity(clips, hopper)
        dasher.play_once("dash")
        walker.play_once("bow").pause()

    system.start(scene())
    system.process(0.5)
    assert (hopper.frame, hopper.time, walker.time) == (0, pytest.approx(0.1), 0)
    assert (dasher.time, *dasher.root_motion) == pytest.approx((0.1, 10, 0))
    system.process(0.01)
    assert [event.name for event in system.events if event.kind == "marker"] == ["up"]


@pytest.mark.parametrize("stepped", [False, True])
def test_skip_watches_what_a_trigger_starts(system, stepped):
    transitions = [Transition("run", "hop", trigger="go"), Transition("hop", "bow", trigger="go")]
    _, anim, _ = actor(AnimationGraph(transitions=transitions, triggers=["go"]))
    if stepped:
        system.process(0.05)
    system.start(anim.trigger("go").until("complete")).skip()
    assert (anim.current, anim.time) == ("hop", pytest.approx(1.3))
    system.process(0.01)
    assert (anim.current, system.events.entities("marker").size) == ("hop", 0)


def test_until_does_not_look_back_over_a_seek_in_the_same_step(system):
    _, anim, _ = actor()

    async def rewind():
        await wait(0.02)
        anim.seek(0)
        await wait(0.02)
        await anim.until("step")

    rewinding = system.start(rewind())
    system.process(0.11)
    assert not rewinding.done
    system.process(0.1)
    assert rewinding.done


def test_each_clip_counts_from_its_own_scripts_moment(system):
    entities, anims, _ = zip(*[actor() for _ in range(4)], strict=True)

    async def bow(seconds, actors):
        await wait(seconds)
        actors.play_once("bow")

    system.start(together(bow(0.01, Batch(entities[:2])), bow(0.02, anims[2]), bow(0.03, anims[3])))
    tween(new_clock(), 0.04, x=1).on_complete(lambda: anims[3].play_once("nod"))
    system.process(0.05)
    assert [anim.time for anim in anims] == pytest.approx([0.04, 0.04, 0.03, 0])
