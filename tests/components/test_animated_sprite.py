import copy
import gc
import pickle
import weakref

import esper
import pygame
import pyscroll
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pygame.sprite import Group, LayeredUpdates, collide_mask, spritecollide

from ecs_anim import (
    AnimatedGroup,
    AnimatedSprite,
    AnimationError,
    AnimationGraph,
    Clip,
    Clips,
    Facing,
    Overlay,
    SpriteAnimator,
    Track,
    Transition,
    atlas,
)
from ecs_anim.assets.reloading import prepare_swap
from ecs_anim.ecs.world import World
from tests.assets.test_reloading import sheet
from tests.render.pixels import GREEN, RED


def picture(number, size=(4, 4)):
    """Only its top left pixel is set, and has the number as its red."""
    surface = pygame.Surface(size, pygame.SRCALPHA)
    surface.set_at((0, 0), (number, 0, 0))
    return surface


def shown(sprite):
    return sprite.image.get_at(sprite.image.get_bounding_rect().topleft).r


def run_of(first, count=4, **options):
    return Clip([picture(first + index) for index in range(count)], fps=10, **options)


CLIPS = Clips({"walk": run_of(0), "hit": run_of(10, 2, loop=False, markers={"blow": 1}), "idle": run_of(20)})


@pytest.fixture(params=["in a group", "alone"])
def group(request):
    return AnimatedGroup() if request.param == "in a group" else Group()


def test_it_starts_in_play_else_the_initial_state_else_the_first_clip(group):
    graph = AnimationGraph(initial="idle")
    options = {}, {"graph": graph}, {"graph": graph, "play": "hit"}, {"speed": -1}
    sprites = [AnimatedSprite(CLIPS, group, **each) for each in options]
    assert list(map(shown, sprites)) == [0, 20, 10, 3]
    group.update(0.1)
    assert list(map(shown, sprites)) == [1, 21, 11, 2]


def test_no_world_is_touched(group, monkeypatch):
    monkeypatch.setattr(World, "current", None)
    sprite = AnimatedSprite(Clips(dict(CLIPS)), group)
    assert repr(sprite.anim) == "<SpriteAnimator of a sprite: 'walk' frame 0 at 0.000 s>"
    sprite.anim.play_once("hit").on_complete(lambda event: event.entity.kill())
    group.update(1)
    assert (sprite.alive(), sprite.anim.current, sprite.anim.root_motion) == (False, "walk", (0, 0))
    assert type(copy.copy(sprite.anim.bind(CLIPS))) is SpriteAnimator
    assert esper.create_entity() == 1


def test_lists_of_surfaces_are_clips_and_share_their_masks():
    frames = [picture(1), picture(2)]
    first, second, bare = AnimatedSprite({"a": frames}), AnimatedSprite({"a": [*frames]}), AnimatedSprite(frames)
    assert first.mask is second.mask
    bare.update(1 / 8)
    assert (bare.image, bare.anim.state) == (frames[1], "default")


@pytest.mark.parametrize(
    ("clips", "options", "message"),
    [
        (CLIPS, {"play": "wlak"}, "walk"),
        (CLIPS, {"play": []}, "play"),
        (CLIPS, {"graph": {}}, "AnimationGraph"),
        (CLIPS, {"centre": (0, 0)}, "center"),
        (CLIPS, {"center": "x"}, "center"),
        ("hero.json", {}, "takes Clips"),
    ],
)
def test_bad_input_joins_no_group(group, clips, options, message):
    with pytest.raises(AnimationError, match=message):
        AnimatedSprite(clips, group, **options)
    assert not group


def test_a_wrong_name_raises_at_the_call(group):
    sprite = AnimatedSprite(CLIPS, group)
    with pytest.raises(AnimationError, match="walk"):
        sprite.anim.play("wlak")
    with pytest.raises(AnimationError, match="call update"):
        sprite.anim.step(0.1)
    group.update(0.1)
    assert shown(sprite) == 1


def test_rect_changes_about_the_pivot(group):
    frames = [atlas(picture(1, size), columns=1, pivot=(0.5, 1))[0] for size in ((4, 4), (7, 9))]
    exact, whole = (AnimatedSprite(frames, group, midbottom=(100, 200)) for _ in range(2))
    whole.rect = pygame.Rect(whole.rect)
    group.update(1 / 8)
    assert (exact.rect.size, exact.rect.midbottom) == ((7, 9), (100, 200))
    for _ in range(9):
        group.update(1 / 8)
    assert exact.rect == whole.rect == (98, 196, 4, 4)


def test_flips_show_at_once_in_image_rect_mask_and_boxes(group):
    frames = [atlas(picture(number, (8, 4)), columns=1, pivot=(0.25, 0))[0] for number in (1, 2)]
    sprite = AnimatedSprite(Clip(frames, boxes={"fist": {0: (3, 1, 2, 1)}}), group, topleft=(10, 10))
    assert sprite.box("fist") == (15, 11, 2, 1)
    sprite.flip_x = True
    assert (sprite.rect, sprite.box(), sprite.box("fist")) == ((6, 10, 8, 4), (6, 10, 8, 4), (7, 11, 2, 1))
    sprite.flip_y = True
    assert (sprite.box("fist"), sprite.mask.get_at((7, 3))) == ((7, 8, 2, 1), 1)
    group.update(1 / 8)
    assert (sprite.image.get_at((7, 3)).r, sprite.box("fist"), sprite.box("tail")) == (2, None, None)
    with pytest.raises(AnimationError, match="fist"):
        sprite.box("Fist")


def test_facing_picks_the_run_and_the_mirror_image(group):
    runs = {"right": [picture(1), picture(2)], "up": [picture(3), picture(4)]}
    sprite, plain = AnimatedSprite(Clip(runs, facing=Facing(mirror=True)), group), AnimatedSprite(CLIPS, group)
    for way, dt, number, x in [((0, -1), 0, 3, 0), ((-1, 0), 0, 1, 3), ((1, 0), 0, 1, 0), ((-1, 0), 1 / 8, 2, 3)]:
        sprite.anim.face(*way)
        plain.anim.face(*way)
        group.update(dt)
        assert (shown(sprite), sprite.image.get_bounding_rect().x) == (number, x)
    assert shown(plain) == 1


def test_pictures_are_converted_with_their_pixels_intact():
    surface = pygame.image.frombytes(bytes([9, 8, 7, 100, 1, 2, 3, 0]), (2, 1), "RGBA")
    image = AnimatedSprite([surface]).image
    assert image.get_masks() == picture(0).get_masks()
    assert pygame.image.tobytes(image, "RGBA") == pygame.image.tobytes(surface, "RGBA")


def test_collisions_follow_the_frame(group):
    first, second = AnimatedSprite(CLIPS, group), AnimatedSprite(CLIPS, x=3)
    assert spritecollide(second, group, False) == [first]
    assert spritecollide(second, group, False, collide_mask) == []
    first.flip_x = True
    assert spritecollide(second, group, True, collide_mask) == [first]
    assert not first.alive()


class NoTiles(pyscroll.PyscrollDataAdapter):
    tile_size, map_size, visible_tile_layers = (4, 4), (4, 4), (0,)

    def get_animations(self):
        return ()

    def _get_tile_image(self, x, y, layer):
        return None


@pytest.mark.parametrize("kind", ["group", "layered", "pyscroll"])
def test_groups_draw_it(kind):
    screen = pygame.display.set_mode((16, 16))
    screen.fill(0)
    scrolling = pyscroll.PyscrollGroup(pyscroll.BufferedRenderer(NoTiles(), (16, 16)))
    drawn, actors = {"group": Group(), "layered": LayeredUpdates(), "pyscroll": scrolling}[kind], AnimatedGroup()
    AnimatedSprite(CLIPS, actors, drawn, play="idle", topleft=(5, 6))
    actors.update(0.2)
    drawn.draw(screen)
    assert screen.get_at((5, 6)).r == 22


def test_own_updates_come_first_and_do_not_step_twice(group):
    class Fighter(AnimatedSprite):
        def update(self, dt, state, *, x):
            self.rect.x = x
            self.anim.play(state)
            super().update(dt)

    class Plain(pygame.sprite.Sprite):
        def update(self, dt, state, *, x):
            self.x = x

    fighter, plain = Fighter(CLIPS, group), Plain(group)
    group.update(0.1, "idle", x=5)
    assert (shown(fighter), fighter.rect.x, plain.x) == (21, 5, 5)


def test_an_update_may_kill_and_spawn():
    class Killer(AnimatedSprite):
        def update(self, dt):
            actors.empty()
            super().update(dt)
            AnimatedSprite(CLIPS, actors, play="idle")

    actors = AnimatedGroup(Killer(CLIPS), Killer(CLIPS))
    first = actors.sprites()[0]
    actors.update(0.1)
    assert (list(map(shown, actors)), shown(first)) == ([21], 0)


def test_callbacks_find_the_new_frame_and_their_requests_show_at_once(group):
    heard, graph = [], AnimationGraph(triggers=["go"], transitions=[Transition("walk", "hit", trigger="go")])
    sprite = AnimatedSprite(CLIPS, group, graph=graph)

    def blow(event):
        heard.append((event.entity, shown(sprite), AnimatedSprite(CLIPS, group)))
        sprite.anim.play("idle")

    sprite.anim.trigger("go").on_marker("blow", blow)
    group.update(0.1)
    ((entity, number, spawned),) = heard
    assert (entity, number, shown(sprite), shown(spawned)) == (sprite, 11, 20, 0)


def test_a_killed_sprite_hears_no_more(group):
    heard, sprite = [], AnimatedSprite(CLIPS, group, play="hit")
    sprite.anim.on_marker("blow", lambda event: event.entity.kill())
    sprite.anim.on_complete(heard.append)
    group.update(1)
    assert (heard, sprite.alive()) == ([], False)


def test_despawn_kills_after_the_callbacks(group):
    heard, other = [], Group()
    sprite = AnimatedSprite(CLIPS, group, other, despawn=True)
    sprite.anim.on_complete(lambda event: heard.append(event.entity.alive()))
    group.update(1)
    assert (heard, len(group), len(other), shown(sprite)) == ([True], 0, 0, 3)


@pytest.mark.parametrize("read_early", [False, True])
def test_events_keep_their_sprites(read_early):
    actors, first, second = AnimatedGroup(), AnimatedSprite(CLIPS), AnimatedSprite(CLIPS, play="hit")
    assert first.anim.frame == 0  # which binds it alone
    actors.add(second, first)
    actors.update(0)
    events = actors.events if read_early else None
    actors.empty()
    events = events if read_early else actors.events
    AnimatedSprite(CLIPS, actors)
    actors.update(0)
    assert list(events) == [(first, "enter", "walk", 1), (second, "enter", "hit", 1)]
    assert events.entities("enter", "hit").tolist() == [second]


def test_it_is_in_one_animated_group_and_a_copy_takes_none():
    first, second, plain = AnimatedGroup(), AnimatedGroup(), Group()
    sprite = AnimatedSprite(CLIPS, first, plain, second)
    assert (sprite.groups(), len(first)) == ([plain, second], 0)
    twin = second.copy()
    for each in first, second, plain, twin:
        each.update(0.1)
    assert (shown(sprite), twin.sprites()) == (1, [sprite])


_ACTS = ["join 0", "join 1", "kill", "step 0", "step 1", "step", "read", "idle", "walk", "new", "empty"]


@given(st.lists(st.tuples(st.sampled_from(_ACTS), st.integers(0, 2)), max_size=40))
def test_wherever_it_goes_it_plays_as_a_lone_animator_does(acts):
    def new():
        return AnimatedSprite(CLIPS), SpriteAnimator("walk").bind(CLIPS)

    groups, pairs = {"0": AnimatedGroup(), "1": AnimatedGroup()}, [new() for _ in range(3)]
    for act, index in [*acts, ("step 0", 0), ("step 1", 0)]:
        (sprite, twin), stepped = pairs[index], []
        match act.split():
            case ["join", name]:
                groups[name].add(sprite)
            case ["step", name]:
                groups[name].update(0.07)
                stepped = [pair for pair in pairs if pair[0] in groups[name]]
            case ["step"]:
                sprite.update(0.07)
                stepped = [] if sprite.alive() else [pairs[index]]
            case ["kill"]:
                sprite.kill()
            case ["empty"]:
                groups["0"].empty()
            case ["new"]:
                sprite.kill()
                pairs[index] = new()
            case ["read"]:
                assert sprite.anim.bound
            case [name]:
                sprite.anim.play(name)
                twin.play(name)
        for sprite, twin in stepped:
            twin.step(0.07)
            assert (sprite.image, sprite.anim.time) == (twin.image, twin.time)


def test_time_groups():
    actors = AnimatedGroup()
    hero, foe = AnimatedSprite(CLIPS, actors), AnimatedSprite(CLIPS, actors)
    hero.anim.group, actors.time_group().speed = "player", 0.5
    actors.update(0.2)
    assert (shown(hero), shown(foe)) == (2, 1)


def test_a_reload_reaches_image_and_flips(group):
    hero = sheet(RED, run=4)
    paused, flipped = AnimatedSprite(hero.clips, group), AnimatedSprite(hero.clips, group)
    group.update(0.3)
    paused.anim.pause()
    group.update(0)
    prepare_swap(hero, sheet(GREEN, idle=1, run=2))()
    flipped.flip_x = True
    late = AnimatedSprite(hero.clips, play="run")
    group.update(0)
    assert [sprite.image.get_at((0, 0))[:3] for sprite in (paused, flipped, late)] == [GREEN] * 3


def test_saved_state_and_skins(group):
    source, sprite = AnimatedSprite(CLIPS, play="idle"), AnimatedSprite(CLIPS, group)
    source.update(0.2)
    sprite.anim = SpriteAnimator.from_json(source.anim.to_json())
    assert shown(sprite) == 22
    with pytest.raises(AnimationError, match="other"):
        sprite.anim = SpriteAnimator("other")
    sprite.anim.bind(CLIPS.replace(idle=run_of(30)))
    assert shown(sprite) == 32
    group.update(0.1)
    assert (shown(sprite), shown(source)) == (33, 22)


def test_killed_sprites_and_their_clips_are_let_go():
    actors, clips = AnimatedGroup(), Clips({"run": run_of(0)})
    sprite = AnimatedSprite(clips, actors)
    actors.update(0.1)
    sprite.kill()
    references = weakref.ref(sprite), weakref.ref(clips)
    del sprite, clips
    actors.update(0.1)
    assert references[0]() is None
    for _ in range(1000):
        actors.remove(actors.sprites())
        AnimatedSprite(CLIPS, actors)
        actors.update(0.1)
    gc.collect()
    assert references[1]() is None
    assert actors._own_stage.table.store.capacity < 200


class Counter(AnimatedSprite):
    def __init__(self, *groups):
        super().__init__(CLIPS, *groups, topleft=(5, 6))
        self.laps, self.loot = 0, ["coin"]
        self.anim.on("loop", self.count)

    def count(self, event):
        self.laps += event.count


def test_a_copy_plays_on_by_itself_in_no_group(group):
    sprite = Counter(group)
    group.update(0.2)
    sprite.flip_x = True
    twin = copy.copy(sprite)
    assert (twin.groups(), twin.image, twin.flip_x, twin.loot is sprite.loot) == ([], sprite.image, True, True)
    twin.rect.x = 50
    twin.update(0.3)
    twin.kill()
    assert (shown(twin), twin.laps) == (1, 1)
    assert (shown(sprite), sprite.laps, sprite.rect.x, sprite.groups()) == (2, 0, 5, [group])


@pytest.mark.parametrize("through_group", [False, True])
def test_a_deep_copy_has_groups_of_its_own(group, through_group):
    sprite, other = Counter(group), Counter(group)
    group.update(0.2)
    other.anim.play("idle")
    twin = copy.deepcopy(group).sprites()[0] if through_group else copy.deepcopy(sprite)
    (twins,) = twin.groups()
    assert (twin.image is sprite.image, twin.loot is sprite.loot, type(twins)) == (True, False, type(group))
    twins.update(0.3)
    assert [(shown(each), each.laps) for each in twins] == [(1, 1), (23, 0)]
    assert [(shown(each), each.laps) for each in group] == [(2, 0), (2, 0)]


def test_a_deep_copy_of_a_group_keeps_its_time_groups():
    actors = AnimatedGroup(hero := AnimatedSprite(CLIPS), AnimatedSprite(CLIPS))
    hero.anim.group, actors.time_group().speed, actors.time_group("player").speed = "player", 0.5, 1.5
    twins = copy.deepcopy(actors)
    twins.update(0.2)
    assert (list(map(shown, twins)), twins.time_group().speed) == ([3, 1], 0.5)


def test_pickling_says_what_to_use():
    with pytest.raises(AnimationError, match="to_json"):
        pickle.dumps(AnimatedSprite(CLIPS))


def test_a_refused_reload_names_the_class_of_the_sprite(group):
    class Fox(AnimatedSprite):
        pass

    hero = sheet(RED, run=4)
    Fox(hero.clips, group)
    group.update(0.1)
    with pytest.raises(AnimationError, match='"run", which a sprite of class Fox is playing'):
        prepare_swap(hero, sheet(GREEN, idle=1))()


def test_errors_name_no_entity(group):
    with pytest.raises(AnimationError, match=r"^(?!entity).*no track"):
        AnimatedSprite(CLIPS, group).anim.track("lift")


@pytest.mark.parametrize(("options", "first"), [({}, 0), ({"play": "b"}, 4), ({"play": "b", "speed": -1}, 7)])
def test_clips_with_the_same_timing_start_on_their_own_pictures(options, first):
    sprites = [AnimatedSprite({"a": run_of(base), "b": run_of(base + 4)}, **options) for base in (0, 30, 60)]
    assert list(map(shown, sprites)) == [first, first + 30, first + 60]


def test_frame_image_outlasts_an_assigned_image(group):
    for sprite in AnimatedSprite(CLIPS, group), AnimatedSprite(CLIPS):  # the second finds the frame already known
        sprite.flip_x = True
        frame, sprite.image = sprite.image, picture(99)
        group.add(sprite)
        group.update(0.01)
        assert (shown(sprite), sprite.frame_image) == (99, frame)


@pytest.mark.parametrize("copier", [copy.copy, copy.deepcopy])
def test_a_copy_has_overlays_of_its_own(copier):
    sprite = AnimatedSprite(CLIPS, overlays={"arms": Overlay(mask=["base"])})
    sprite.anim.overlay("arms").play("idle")
    sprite.update(0.1)
    twin = copier(sprite)
    twin.update(0.1)
    assert [each.anim.overlay("arms").frame for each in (sprite, twin)] == [1, 2]


def test_root_motion_follows_the_sprites_flips():
    lunge = Clip(
        [pygame.Surface((2, 2))], timing=[1], tracks={"root_motion": Track({0: (0, 0), 1: (8, 4)}, unit="progress")}
    )
    sprite = AnimatedSprite({"lunge": lunge})
    sprite.update(0.25)
    assert sprite.anim.root_motion == pytest.approx((2, 1))
    sprite.flip_x = True
    assert sprite.anim.root_motion == pytest.approx((-2, 1))
    sprite.flip_y = True
    assert sprite.anim.root_motion == pytest.approx((-2, -1))
