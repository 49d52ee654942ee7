"""A step on inputs that are hard for the engine, or that make the game loop over its entities.

The 60 fps clips have 16 to 48 frames, and the stall comes in every step; a loop that does not stop at each frame, and
so loses markers, would not pay for it. By hand, the large graph is a table look-up and the fade is a cut. Each queue
starts with ten actions.
"""

from collections.abc import Iterator, Sequence

from benchmarks.scenes import by_hand, engine, stressed
from benchmarks.scenes.graphs import LARGE_CLIPS, PLATFORMER_CLIPS
from benchmarks.scenes.scene import Scene
from benchmarks.table import Table, by_size

SIZES = (1, 100, 10_000)
_FLIPBOOK = by_hand.Flipbook, engine.Flipbook
_PLATFORMER = by_hand.Platformer, engine.Platformer, PLATFORMER_CLIPS
_ACTIONS = ["idle", "swing", "recover"]
SCENES = (
    Scene("60 fps clips", *_FLIPBOOK, kinds=4, options={"frame_ms": 17}),
    Scene("a 250 ms stall", *_FLIPBOOK, kinds=4, options={"step_ms": 250}),
    Scene("both of those", *_FLIPBOOK, kinds=4, options={"frame_ms": 17, "step_ms": 250}),
    Scene("every param written, every velocity new", *_PLATFORMER, options={"drifting": True}),
    Scene("50 states, 200 transitions", by_hand.LargeGraph, engine.LargeGraph, LARGE_CLIPS),
    Scene("1,000 different graphs", stressed.GraphsByHand, stressed.Graphs, PLATFORMER_CLIPS, kinds=1_000),
    Scene("a `Clips` each, up to 10,000", *_FLIPBOOK, kinds=10_000),
    Scene("everyone in a queue", stressed.QueuedByHand, stressed.Queued, _ACTIONS, 30, {"varied": True}),
    Scene("everyone in a fade", stressed.CuttingByHand, stressed.Fading, ["idle", "run"], 30, {"varied": True}),
    Scene("every event iterated", stressed.EventsByHand, stressed.Events, kinds=4),
    Scene("a callback on each", stressed.CallbacksByHand, stressed.Callbacks, kinds=4),
    Scene("`frame` read on each", stressed.ReadingByHand, stressed.Reading, kinds=4),
    Scene("`transform.x += v` on each", stressed.NudgingByHand, stressed.Nudging, kinds=4),
    Scene("10% churn", by_hand.Churn, engine.Churn, kinds=4, options={"acting": 0.1}),
    Scene("a moving `Batch`, 1% churn", stressed.MovingByHand, stressed.Moving, kinds=4, options={"acting": 0.01}),
)


def run(sizes: Sequence[int]) -> Iterator[Table]:
    rows = [[scene.name, *(str(scene.measure(size)) for size in sizes)] for scene in SCENES]
    yield Table(
        "Under stress: times as fast as the hand-written loop (the engine's time)", by_size("scene", sizes), rows
    )
