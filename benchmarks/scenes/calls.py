"""Every public call of the components and of `Batch`, as statements.

A statement runs once for each entity whose one-letter names it uses: `a` is its animator, `t` its transform, `s` its
sprite, `h` its hitboxes, `w` the layers that it wears, `e` its id and `v` a number. By hand, `a` is its `Animation`
and `b` holds all else. `values`, `flags`, `pairs` and `names` have an item for each entity.
"""

from typing import NamedTuple


class Call(NamedTuple):
    name: str
    by_hand: str
    handle: str = ""
    batch: str = ""
    before: str = ""  # a call on the batch that gives this one something to do


def _request(call: str, by_hand: str, before: str = "") -> Call:
    return Call(f"`{call}`", by_hand, f"a.{call}", f"batch.{call}", before)


def _getter(name: str, by_hand: str, batch: str = "", before: str = "") -> Call:
    return Call(f"`{name}`", by_hand, f"a.{name}", batch and f"batch.{batch}", before)


_START = "a.start(a.kind['shoot']); a.queue = ()"
_TO_MARKER = f"{_START}; a.frame = a.clip.marker"
_TO_BASE = "a.start(a.kind['idle']); a.queue = ()"
_TIME = "(sum(a.clip.lengths[: a.frame]) + a.elapsed)"
_PROGRESS = f"{_TIME} / sum(a.clip.lengths)"
_ON_MARKER = "a.clip.name == 'idle' and a.frame {} a.clip.marker"
_TRACK = f"p = {_PROGRESS}; (p * 24, p * -3)"
_BOX = "x, y, wide, high = BOXES[a.frame]; x = b.x + (-x - wide if b.flip_x else x); y += b.y; "
_FADING, _ACTING = "play_once('shoot', fade=9)", "play_once('shoot').queue('land')"

REQUESTS = (
    Call("`set`", "b.vx = v", "a.set('vx', v)", "batch.set('vx', values)"),
    _request("trigger('shoot')", "b.shoots = True"),
    Call("`speed =`", "a.rate = v", "a.speed = v", "batch.set_speed(values)"),
    Call("`facing =`", "b.facing = v % 1", "a.facing = v", "batch.set_facing(values)"),
    Call("`face`", "b.facing = atan2(-1.0, v) / tau % 1", "a.face(v, 1.0)", "batch.face(pairs)"),
    Call(
        "`play`, the same again",
        "a.clip.name == 'idle' or a.start(a.kind['idle'])",
        "a.play('idle')",
        "batch.play(names)",
    ),
    _request("play('shoot')", _START),
    _request("play('shoot', force=True)", f"{_START}; b.forced = True"),
    _request("travel('run')", "a.queue = ('run',)"),
    _request("play_once('shoot')", _START),
    _request("queue('land')", "a.queue += ('land',)", _ACTING),
    _request("clear_queue()", "a.queue = ()", _ACTING),
    _request("release()", _TO_BASE, _ACTING),
    _request("stop()", "a.start(a.clip); a.queue = (); b.paused = True"),
    _request("reset()", f"{_TO_BASE}; a.rate = 1.0; b.vx = b.vy = b.facing = 0.0; b.grounded = True"),
    _request("pause()", "b.paused = True"),
    _request("resume()", "b.paused = False", "pause()"),
    _request("hold(0.1)", "b.hold = 0.1"),
    _request("set_loop(False)", "b.loops = False"),
    _request("finish_lap('run')", "b.loops = False; a.queue = ('run',)"),
    _request("seek(0.3)", "a.seek(300)"),
    _request("seek(frame=2)", "a.frame = 2; a.elapsed = 0.0"),
    _request("pause_at('idle', 'step')", "b.stop = a.kind['idle'].marker"),
    _request("play_until('shoot', 'step')", f"{_START}; b.stop = a.clip.marker"),
    _request("resume_at('shoot', 'step')", _TO_MARKER),
    _request("play_after('shoot', 'step')", f"{_TO_MARKER} + 1"),
    Call("`randomize`", "a.seek(random() * 1000)", batch="batch.randomize(1)"),
)
GETTERS = (
    _getter("get('vx')", "b.vx", "get('vx')"),
    _getter("frame", "a.frame", "frames()"),
    _getter("state", "a.clip.name", "states()"),
    _getter("facing", "b.facing", "facings()"),
    *(_getter(name, "a.clip.name", f"{name}s()") for name in ("current", "clip")),
    _getter("is_in('run')", "a.clip.name == 'run'", "is_in('run')"),
    _getter("speed", "a.rate", "speeds()"),
    _getter("group", "b.group", "groups()"),
    _getter("loop", "a.clip.loops", "loops()"),
    _getter("marker", "'step' if a.frame == a.clip.marker else None", "markers()"),
    _getter("time", f"{_TIME} / 1000", "times()"),
    _getter("normalized_time", _PROGRESS, "normalized_times()"),
    _getter("progress", _PROGRESS, "progress()"),
    _getter("finished", "a.finished", "finished()"),
    _getter("paused", "b.paused", "paused()"),
    _getter("playing", "not (b.paused or a.finished)", "playing()"),
    _getter("hold_left", "b.hold", "holds_left()"),
    _getter("weight", "min(b.faded / 9, 1.0)", "weights()", _FADING),
    _getter("fade", "(a.clip.name, a.frame, 9, min(b.faded / 9, 1.0))", before=_FADING),
    _getter("is_at('idle', 'step')", _ON_MARKER.format("=="), "is_at('idle', 'step')"),
    _getter("has_reached('idle', 'step')", _ON_MARKER.format(">="), "has_reached('idle', 'step')"),
    _getter("params", "{'vx': b.vx, 'vy': b.vy, 'grounded': b.grounded}"),
    _getter("triggers", "frozenset(('shoot',) if b.shoots else ())"),
    *(_getter(name, "IMAGES[a.frame]") for name in ("region", "image")),
    _getter("mirrored", "0.25 < b.facing < 0.75"),
    _getter("track('reach')", _TRACK, "track('reach')"),
)
HITBOXES = (
    Call("`Hitboxes.box`", _BOX + "FRect(x, y, wide, high)", "h.box('hit')", "batch.boxes('hit')"),
    Call(
        "`Hitboxes.corners`",
        _BOX + "[Vector2(x, y), Vector2(x + wide, y), Vector2(x + wide, y + high), Vector2(x, y + high)]",
        "h.corners('hit')",
        "batch.corners('hit')",
    ),
    Call("`Hitboxes.point`", _BOX + "Vector2(x, y)", "h.point('hand')", "batch.points('hand')"),
)
OTHERS = (
    Call("`position`", "(b.x, b.y)", "t.position", "batch.positions()"),
    Call("`position =`", "b.x = b.y = v", "t.position = v, v", "batch.move_to(pairs)"),
    Call("`x +=`", "b.x += v", "t.x += v"),
    Call("`x +=`, `y +=`", "b.x += v; b.y += v", "t.x += v; t.y += v", "batch.move_by(pairs)"),
    Call("`teleport`", "b.x = v; b.y = v", "t.teleport(v, v)", "batch.teleport(pairs)"),
    *(
        Call(f"`{name} =`", f"b.{name} = v", f"t.{name} = v", f"batch.set_transform({name}=values)")
        for name in ("z", "scale", "angle")
    ),
    Call("`flip_x =`", "b.flip_x = v > 0.25", "s.flip_x = v > 0.25", "batch.set_sprite(flip_x=flags)"),
    Call("`alpha =`", "b.alpha = v / 2", "s.alpha = v / 2", "batch.set_sprite(alpha=values / 2)"),
    Call("`tint =`", "b.tint = (255, 0, 0)", "s.tint = (255, 0, 0)", "batch.set_sprite(tint=(255, 0, 0))"),
    Call("`Layers.set`", "b.hat = v > 0.25", "w.set('hat', visible=v > 0.25)", "batch.set_layer('hat', visible=flags)"),
    Call("`alive`", "entity_exists(e)", batch="batch.alive"),
    # Last, as time groups add to every later step of their world.
    Call("`group =`", "b.group = 'foes'", "a.group = 'foes'", "batch.set_group('foes')", "set_group(None)"),
)

# These have no hand-written equivalent worth the name.
ALONE = (
    *("a.bound", "a.key", "a.clip_info('run')", "a.root_motion", "a.explain()", "a.to_json()", "a.from_json(saved)"),
    *("a.on('loop', print)()", "a.on_marker('step', print)()", "a.on_complete(print)()", "a.draw(surface, (v, v))"),
    *("loner.step(0.017)", "loner.bind(*kind)", "soldier.overlay('upper')", "soldier.overlays"),
    "a.until('complete')",
    *(
        "batch.root_motion()",
        "batch.entities",
        "batch[flags]",
        "batch.slots(ids)",
        "batch.compact()",
        "batch.load_json(batch.to_json())",
        "batch[:0].add(ids)",
        "batch.data",
        "batch[:0].spawn(100, *kind).delete()",
        "batch.attach(surface).delete()",
        "batch.add_layers({'hat': None})",
    ),
)
ON_SKELETONS = ("a.bone('root')", "a.aim('root', (1, 2))", "batch.bones()", "batch.aim('root', (1, 2))")
ON_MODELS = (
    *("a.pose()", "a.joint(0)", "a.skin_matrices()", "a.morph_weights()", "a.vertices()"),
    *("batch.poses()", "batch.joints(0)", "batch.skin_matrices()", "batch.morph_weights()", "batch.vertices()"),
)
