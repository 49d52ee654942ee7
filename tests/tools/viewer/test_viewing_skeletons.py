import pytest

from ecs_anim.baking import previews
from ecs_anim.tools.viewer import theme
from tests.loaders.dragonbones.files import armature, rich, write


def test_bones_show_where_they_are_and_only_a_skeleton_has_the_switch(view, folder):
    user = view(file=write(folder, armature(displays=[{"name": "red", "transform": {"scX": 3}}])).name)
    stage = user.viewer.stage
    arm = max(user.pixels(theme.AFTER, stage.rect).get_bounding_rects(), key=lambda box: box.w).move(stage.rect.topleft)
    x, y = stage.viewport.origin
    unit = user.anim.region.piece_size[0] / 24 * stage.viewport.zoom
    assert (arm.centerx, arm.centery) == pytest.approx((x + 12.5 * unit, y), abs=4)
    user.press("k")
    assert not user.pixels(theme.AFTER, stage.rect).count()
    user.click(user.viewer.header.buttons["bones"])
    assert user.pixels(theme.AFTER, stage.rect).count()
    user.drop(folder / "hero.json")
    assert "bones" not in user.viewer.header.buttons


def test_only_the_frames_that_show_are_painted_in_full(view, folder, monkeypatch):
    widths, flattened = [], previews.flattened

    def noting(*arguments):
        widths.append((picture := flattened(*arguments)).pixels.shape[1])
        return picture

    monkeypatch.setattr(previews, "flattened", noting)
    user = view(file=write(folder, *rich()).name)
    assert len(user.viewer.files.sheet.frames) >= 12
    for shown in 1, 2:
        user.wait()
        assert sum(width > 120 for width in widths) == shown
        user.press("right")
