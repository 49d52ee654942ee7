"""What a script starts begins at the script's own moment, at any frame rate."""

import esper
import numpy as np
import pytest

from demo.robot import ROBOT
from ecs_anim import (
    AnimationGraph,
    AnimationSystem,
    Batch,
    Clip,
    Clips,
    Overlay,
    SkeletonAnimator,
    SpriteAnimator,
    State,
    Track,
    Transition,
    load_skeleton,
    wait,
)

MOMENT, END = 0.113, 0.3
in_any_steps = pytest.mark.parametrize("steps", [3, 7, 18, 300])
CLIPS = Clips(
    {
        "idle": Clip(20, fps=100),
        "run": Clip(4, fps=10, markers={"off": 0}),
        "dash": Clip(5, fps=10, tracks={"root_motion": [(0, (0, 0)), (0.5, (50, 0))]}),
    }
)
GRAPH = AnimationGraph(
    params={"vx": 0.0, "pace": 0.5},
    triggers={"go": 0, "soon": 0.2, "join": 0},
    states={"paced": State("run", speed_param="pace")},
    transitions=[
        Transition("*", "run", trigger="go", restart=True),
        Transition("*", "run", trigger="soon", restart=True),
        Transition("idle", "run", trigger="join", sync=True),
        Transition("idle", "run", when="vx > 0"),
        Transition("idle", "paced", when="false"),
    ],
    fade=0.5,
)
ARMS = AnimationGraph(
    triggers={"fire": 0, "soon": 0.2},
    transitions=[Transition("*", "run", trigger=name, restart=True) for name in ("fire", "soon")],
    fade=0.5,
)


def actor():
    anim = SpriteAnimator(overlays={"arms": Overlay("base", ARMS)})
    return anim, Batch([esper.create_entity(CLIPS, GRAPH, anim)])


def change_clips(anim, batch):
    """A change of clips applies the requests that are waiting."""
    esper.add_component(batch.entities.item(), CLIPS.replace(spare=Clip(1)))
    assert anim.bound


async def later(call):
    await wait(MOMENT)
    call()


def run(script, steps, each=lambda: None):
    """The events up to a moment after `END`, as those of a start come with the next step."""
    system, events = AnimationSystem(), []
    system.start(script)
    for dt in [END / steps] * steps + [0]:
        system.process(dt)
        events += [f"{event.kind} {event.name}" for event in system.events if event.kind != "loop"]
        each()
    return events


@in_any_steps
@pytest.mark.parametrize(
    ("call", "time", "done"),
    [
        (lambda anim, _: anim.play("run"), END - MOMENT, END - MOMENT),
        (lambda anim, _: anim.play_once("run").hold(0.1), END - MOMENT - 0.1, END - MOMENT - 0.1),
        (lambda anim, _: anim.hold(0.1).play("run"), END - MOMENT - 0.1, END - MOMENT - 0.1),
        (lambda anim, batch: change_clips(anim.play("run"), batch), END - MOMENT, END - MOMENT),
        (lambda anim, _: anim.play("paced"), (END - MOMENT) / 2, END - MOMENT),
        (lambda anim, _: anim.travel("paced"), (END - MOMENT) / 2, END - MOMENT),
        (lambda anim, _: anim.trigger("go"), END - MOMENT, END - MOMENT),
        (lambda anim, _: anim.trigger("go").hold(0.1), END - MOMENT - 0.1, END - MOMENT - 0.1),
        (lambda anim, _: anim.set("vx", 1), END - MOMENT, END - MOMENT),
        (lambda _, batch: batch.set("vx", 1), END - MOMENT, END - MOMENT),
        (lambda _, batch: batch.trigger("go"), END - MOMENT, END - MOMENT),
    ],
)
def test_a_clip_and_its_fade_count_from_the_scripts_moment(call, time, done, steps):
    anim, batch = actor()
    events = run(later(lambda: call(anim, batch)), steps)
    assert (anim.time, anim.weight) == pytest.approx((time, done / 0.5))
    assert (anim.fade.source, anim.fade.frame) == ("idle", int((MOMENT + done) * 100 + 1e-3) % 20)
    assert events == ["enter idle", "exit idle", f"enter {anim.current}", "marker off"]


@pytest.mark.parametrize("steps", [5, 18, 300])
def test_sync_takes_the_phase_of_the_scripts_moment(steps):
    anim, _ = actor()
    assert run(later(lambda: anim.trigger("join")), steps) == ["enter idle", "exit idle", "enter run", "marker off"]
    assert anim.time == pytest.approx(2 * MOMENT + END - MOMENT)


@in_any_steps
@pytest.mark.parametrize(("trigger", "starts"), [("fire", 1), ("soon", 2)])
def test_a_trigger_reaches_an_overlay_once(trigger, starts, steps):
    anim, _ = actor()
    assert run(later(lambda: anim.trigger(trigger)), steps).count("enter run") == starts
    arms = anim.overlay("arms")
    assert (arms.time, arms.weight) == pytest.approx((END - MOMENT, (END - MOMENT) / 0.5))


@pytest.mark.parametrize("skipped", [False, True])
def test_until_watches_what_a_trigger_starts_on_an_overlay(skipped):
    (anim, _), system = actor(), AnimationSystem()

    async def fire():
        await wait(0.05)
        await anim.trigger("fire").overlay("arms").until("complete")

    firing = system.start(fire())
    for _ in range(4):
        firing.skip() if skipped else system.process(0.1)
    assert (firing.done, anim.overlay("arms").current) == (skipped, "run")
    system.process(0.05)
    assert (firing.done, anim.overlay("arms").progress) == (True, pytest.approx(0.125 * skipped))
    assert not system.events.entities("exit").size


def test_a_trigger_that_nothing_takes_at_once_waits_for_the_next_step():
    graph = AnimationGraph(
        params={"ready": False}, triggers=["go"], transitions=[Transition("idle", "run", trigger="go", when="ready")]
    )
    esper.create_entity(CLIPS, graph, anim := SpriteAnimator())
    system = AnimationSystem()
    system.start(later(lambda: anim.trigger("go")))
    system.process(0.2)
    anim.set("ready", True)
    system.process(0)
    assert anim.current == "run"


@in_any_steps
@pytest.mark.parametrize(("fade", "distance"), [(0, 100 * (END - MOMENT)), (0.5, 100 * (END - MOMENT) ** 2)])
def test_root_motion_counts_from_the_scripts_moment(fade, distance, steps):
    (anim, _), moves = actor(), []
    run(later(lambda: anim.play("dash", fade=fade)), steps, lambda: moves.append(anim.root_motion[0]))
    assert sum(moves) == pytest.approx(distance)


@in_any_steps
@pytest.mark.parametrize("fade", [0, 0.01, 0.5])
@pytest.mark.parametrize("turn", [1, -1])
def test_root_motion_of_the_clip_that_is_replaced_ends_at_the_scripts_moment(fade, turn, steps):
    stride = Clip(5, fps=10, tracks={"root_motion": Track({0: (0, 0), 0.5: (50, 0)}, directed=True)})
    anim, moves = SpriteAnimator("walk"), []
    esper.create_entity(Clips({"walk": stride, "march": stride}), anim)
    run(later(lambda: anim.face(turn, 0).play("march", fade=fade)), steps, lambda: moves.append(anim.root_motion[0]))
    assert sum(moves) == pytest.approx(100 * (MOMENT + turn * (END - MOMENT)))


def test_fades_that_cut_each_other_short_give_one_pose():
    def pose(steps):
        esper.clear_database()
        esper.create_entity(clips, anim := SkeletonAnimator("idle"))

        async def dither():
            for name in "walk", "idle":
                await wait(MOMENT)
                anim.play(name, fade=0.25)

        run(dither(), steps)
        return anim.bone("near foot")

    clips = load_skeleton(ROBOT).clips
    for steps in 3, 7, 18:
        assert np.allclose(pose(steps), pose(300), atol=1e-4)
