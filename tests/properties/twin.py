"""An animator beside its model. Both get every call, and must give the same answers."""

import json
import re
from copy import copy, deepcopy
from pprint import pformat

from ecs_anim import SpriteAnimator
from tests.model.overlays import ModelBody
from tests.model.units import flicks
from tests.properties.agreement import events_agree, getter_differences
from tests.properties.engine_side import call_handle, read_getters


class Twin:
    def __init__(self, kind, options, key=None, overlays=None):
        """`overlays` are the engine's, for the graphs that `options` gives the model."""
        self.kind, self.options = kind, options
        self.anim = SpriteAnimator(**options | {"overlays": overlays}, key=key)
        self.model = ModelBody(*kind, **options)
        self.history = []  # calls, and the seconds of steps
        self.has_stepped = self.has_requests = False

    def call(self, call, overlay=None):
        call_handle(self.anim.overlay(overlay) if overlay else self.anim, call)
        self.call_model(call, overlay)

    def call_model(self, call, overlay=None):
        self.history.append((overlay, call) if overlay else call)
        self.model.overlays.get(overlay, self.model).call(call.verb, *call.arguments, **call.options)
        self.has_requests |= call.verb not in ("speed", "set", "trigger", "group", "strength")

    def remembered(self):
        """With the same animator, and a model that later calls do not change."""
        other = copy(self)
        other.model, other.history = deepcopy(self.model), [*self.history, "snapshot or restore"]
        return other

    def save_and_load(self):
        """Returns the saved state, from which it has a new animator."""
        saved = json.loads(json.dumps(self.anim.to_json(), allow_nan=False))
        self.anim = SpriteAnimator.from_json(saved, overlays=self.anim.overlays)
        for each in self.model.playheads:
            each.playback.drop_remainder()
        self.history.append("save and load")
        return saved

    def check_explanation(self):
        if self.has_stepped and not self.has_requests and not self.model.playback.circling:
            chain = self.model.playback.next_transitions()[0]
            explained = re.findall(
                r"-> (\w+)(?: \(in \w+\))?: is taken next", self.anim.explain().partition("<Overlay")[0]
            )
            assert explained == [first.target for first in chain[:1]], self._story(self.anim.explain())

    def check_step(self, dt, events, getters=True):
        """Step the model, after the engine took the same step and sent `events`."""
        self.history.append(dt)
        self.has_stepped, self.has_requests = True, False
        wanted = self.model.step(dt)
        assert events_agree(events, wanted), self._story(f"events are {events}, not {wanted}")
        if getters:
            self.check_getters()

    def check_overlay_events(self, overlay, events):
        wanted = self.model.overlays[overlay].playback.events
        assert events_agree(events, wanted), self._story(f"events of {overlay} are {events}, not {wanted}")

    def check_getters(self):
        if self.has_stepped and not self.has_requests:
            anims = [self.anim, *map(self.anim.overlay, self.model.overlays)]
            for anim, model in zip(anims, self.model.playheads, strict=True):
                got = read_getters(anim, model)
                differences = getter_differences(got, model.getters())
                for getter in self._fade_getters_within_tolerance(got, model):
                    differences.pop(getter, None)
                assert not differences, self._story(f"{anim} (engine, model): {differences}")

    def _fade_getters_within_tolerance(self, got, model):
        """A fade sends no events, so its end and its outgoing frame need only be as exact as its weight."""
        fade = model.playback.fade
        if fade and got["fade_source"] is None and fade.length - fade.elapsed < 1:
            return ["fade_source", "fade_frame", "fade_duration"]
        if fade and fade.head and got["fade_frame"] in map(fade.head.frame_after, (-flicks(1e-6), flicks(1e-6))):
            return ["fade_frame"]
        return []

    def _story(self, ending):
        return f"{ending}\nafter\n{pformat([self.kind, self.options, *self.history], width=120, sort_dicts=False)}"
