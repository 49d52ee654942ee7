import esper
import pygame
import pytest

from ecs_anim import AnimationSystem, AssetError, Skeleton, SkeletonAnimator
from tests.assets.art import refused, reload
from tests.loaders.dragonbones.files import armature, place, slide, write
from tests.loaders.spine.files import written


def sliding(folder, pixels, name="go"):
    return write(folder, armature(animations=[{"name": name, "bone": slide(pixels)}]))


def test_both_formats_are_told_by_content_and_take_options(catalogue, tmp_path):
    sliding(tmp_path, 10), written(tmp_path)
    changed = {"type": "skeleton", "atlas": "hero_tex.json", "replace": {"go": {"loop": True}}}
    entries = {"spine": {"path": "hero-pro.json", "scale": 2}, "plain": "hero_ske.json", "binary": "hero.skel"}
    assets = catalogue({**entries, "changed": {"path": "hero_ske.json", **changed}}, workers=0)
    assert isinstance(assets["spine"], Skeleton)
    assert assets["spine"].data.bones[1].x == 20
    assert [assets[name].clips["go"].loop for name in ("plain", "changed")] == [False, True]
    with pytest.raises(AssetError, match="export it from Spine as JSON"):
        assets["binary"]


def test_a_reload_moves_what_is_playing_and_one_that_lacks_its_clip_waits(catalogue, tmp_path, caplog):
    assets = catalogue({"hero": sliding(tmp_path, 10).name}, workers=0)
    hero = assets["hero"]
    anims = [SkeletonAnimator("go").bind(clips) for clips in (hero.clips, hero.clips.replace(go={"loop": True}))]
    for anim in anims:
        anim.step(0.5)
        assert place(anim, "arm") == [15, 0]
    reload(assets, "hero", sliding(tmp_path, 40))
    assert assets["hero"] is hero
    assert [place(anim, "arm") for anim in anims] == [[30, 0]] * 2
    refused(assets, caplog, sliding(tmp_path, 0, "other"))
    assert place(anims[0], "arm") == [30, 0]


@pytest.mark.parametrize(("save", "image"), [(write, "hero_tex.png"), (written, "page.png")])
def test_a_saved_page_reloads_its_skeleton(catalogue, tmp_path, save, image):
    assets = catalogue({"hero": save(tmp_path).name}, workers=0)
    hero, page = assets["hero"], pygame.image.load(tmp_path / image)
    page.fill("blue")
    pygame.image.save(page, tmp_path / image)
    reload(assets, "hero", tmp_path / image)
    shown = next(iter(hero.data.skins[0].attachments.values()))
    assert shown.pictures[0].region.piece().get_at((0, 0)) == pygame.Color("blue")


def test_a_reload_may_bring_a_nested_armature_keep_its_time_and_take_it_away(catalogue, tmp_path):
    plain, armed = armature(), armature(displays=[{"name": "gun", "type": "armature"}])
    assets = catalogue({"hero": write(tmp_path, plain).name}, workers=0)
    anim = SkeletonAnimator("idle").bind(assets["hero"].clips)
    anim.step(0.3)
    for pixels, expected in (10, 22), (20, 28):
        reload(assets, "hero", write(tmp_path, armed, armature("gun", animations=[{"bone": slide(pixels)}])))
        anim.step(0.2)
        assert place(anim, "hand/arm") == [expected, 0]
    reload(assets, "hero", write(tmp_path, plain))
    anim.step(0.2)
    assert anim.overlays == {}


def test_snapshots_hold_a_nested_armature_that_a_reload_has_brought(catalogue, tmp_path):
    assets, system = catalogue({"hero": write(tmp_path).name}, workers=0), AnimationSystem()
    esper.create_entity(assets["hero"].clips, anim := SkeletonAnimator("idle"))
    before = system.snapshot()
    armed = armature(displays=[{"name": "gun", "type": "armature"}])
    reload(assets, "hero", write(tmp_path, armed, armature("gun", animations=[{"bone": slide(10)}])))
    system.process(0.2)
    after = system.snapshot()
    for snapshot, expected in (after, 23), (before, 29):  # the earlier one lacks it, so it carries on
        system.process(0.5)
        system.restore(snapshot)
        system.process(0.1)
        assert place(anim, "hand/arm") == [expected, 0]


def test_an_armature_keeps_its_time_and_callbacks_when_a_reload_puts_another_before_it(catalogue, tmp_path):
    def saved(*slots):
        shown = [{"name": name, "display": [{"name": "gun", "type": "armature"}]} for name in slots]
        hero = armature(slot=[{"name": name, "parent": "arm"} for name in slots], skin=[{"slot": shown}])
        spin = {"bone": slide(10), "frame": [{"duration": 5}, {"event": "click"}]}
        return write(tmp_path, hero, armature("gun", animations=[spin]))

    assets, heard = catalogue({"hero": saved("right").name}, workers=0), []
    anim = SkeletonAnimator("idle").bind(assets["hero"].clips)
    anim.overlay("right").on_marker("click", heard.append)
    anim.step(0.3)
    reload(assets, "hero", saved("left", "right"))
    anim.step(0.3)
    assert [place(anim, f"{side}/arm")[0] for side in ("left", "right")] == [23, 26]
    assert [event.overlay for event in heard] == ["right"]
