"""The sprite itself, with its onion skin, pivot, slices and bones."""

from functools import lru_cache

import pygame
from pygame import FRect, Rect, Surface, Vector2
from pygame_gui import UIManager

from ecs_anim import Clip, Clips, Layers, Sheet, SpriteAnimator
from ecs_anim.baking.previews import SkeletonFrame, SkeletonSheet
from ecs_anim.components.sprite_animator import shapes_showing
from ecs_anim.data.region import Page, Region
from ecs_anim.render.pixel_grid import span_of, to_pixel
from ecs_anim.tools.viewer import theme
from ecs_anim.tools.viewer.player import Player
from ecs_anim.tools.viewer.zooming import ZoomingPanel, tag

_FARTHEST = 1e6  # pixels; pygame takes a line's ends as 32-bit numbers
_GHOSTS = (-2, theme.BEFORE, 0.18), (2, theme.AFTER, 0.18), (-1, theme.BEFORE, 0.45), (1, theme.AFTER, 0.45)


class Stage(ZoomingPanel):
    def __init__(self, gui: UIManager, player: Player) -> None:
        super().__init__(gui, player)
        self.shows = {"onion": False, "pivot": True, "slices": True}

    def show_bones_of(self, sheet: Sheet) -> None:
        """Only a skeleton has the switch for them."""
        if isinstance(sheet, SkeletonSheet):
            self.shows.setdefault("bones", True)
        else:
            self.shows.pop("bones", None)

    def toggle_bones(self) -> None:
        if "bones" in self.shows:
            self.toggle("bones")

    def place(self, rect: Rect) -> None:
        super().place(rect)
        self._bounds: dict[str | None, FRect] = {}

    def subject(self) -> FRect:
        """The box round all that may show, from the pivot: under a graph, every clip, so that the view holds still."""
        player = self.player
        name = None if player.driven else player.clip_name
        if name not in self._bounds:
            clips = [*player.clips.values()] if name is None or player.overlays else [player.clip]
            if (layers := player.layers) is not None:
                clips += [clip for name in layers if (worn := layers[name]) for clip in worn.values()]
            canvases = {
                (-region.pivot[0], -region.pivot[1], *region.size)
                for clip in clips
                for run in clip.regions
                for region in run
                if region
            }
            first, *others = [*canvases] or [(0, 0, 0, 0)]
            self._bounds[name] = FRect(first).unionall(others)
        bounds = self._bounds[name]
        mirrored = FRect(-bounds.right, bounds.y, bounds.w, bounds.h)
        if player.clip.compass:
            return bounds.union(mirrored)
        return mirrored if player.flipped else bounds

    def draw(self, canvas: Surface) -> None:
        player, zoom = self.player, self.viewport.zoom
        super().draw(canvas)
        sign = -1 if player.anim.mirrored != player.flipped else 1

        def placed(point: complex) -> Vector2:
            return self.viewport.origin + Vector2(point.real * sign, point.imag) * zoom

        def outline(one: complex, other: complex) -> Rect:
            box = Rect(placed(one), placed(other) - placed(one))
            box.normalize()
            return box

        if region := player.anim.region:
            pygame.draw.rect(canvas, theme.FRAME_EDGE, self._frame_box(region, sign < 0).inflate(2, 2), 1)
        if self.shows["onion"]:
            self._draw_ghosts(canvas)
        self._draw_sprite(canvas, player.anim, player.flipped, layers=player.layers)
        if self.shows.get("bones") and isinstance(region, SkeletonFrame):
            for root, tip in region.bones.tolist():
                _draw_bone(canvas, placed(root), placed(tip))
        if self.shows["slices"]:
            boxes, points = shapes_showing(player.anim, player.layers)
            for name, corners in boxes.items():
                box = outline(corners[0], corners[2])
                pygame.draw.rect(canvas, theme.GOOD, box, 1)
                tag(canvas, name, theme.GOOD, bottomleft=box.topleft)
            for name, point in points.items():
                if name not in boxes or abs(point - sum(boxes[name]) / 4) > 1e-6:
                    pygame.draw.aacircle(canvas, theme.DEEP, placed(point), 5)
                    pygame.draw.aacircle(canvas, theme.MARKER, placed(point), 3)
                if name not in boxes:
                    tag(canvas, name, theme.MARKER, midleft=(placed(point).x + 7, placed(point).y))
        if self.shows["pivot"]:
            for colour, length, width in (theme.DEEP, 17, 3), (theme.PIVOT, 15, 1):
                for size in (length, width), (width, length):
                    pygame.draw.rect(canvas, colour, Rect((0, 0), size).move_to(center=self.viewport.origin))
        pixels = f"{region.size[0]} × {region.size[1]} px · " if region else ""
        tag(canvas, f"{pixels}{zoom:.0%}", theme.DIM, bottomright=(self.rect.right - 6, self.rect.bottom - 6))

    def _frame_box(self, region: Region, flipped: bool) -> Rect:
        """The pixels on which the untrimmed frame is drawn."""
        (width, height), (x, y), zoom = region.size, region.pivot, self.viewport.zoom
        across, down = span_of(width, width - x if flipped else x, zoom), span_of(height, y, zoom)
        corner = to_pixel(complex(*self.viewport.origin)) + to_pixel(complex(across.start, down.start))
        return Rect(corner.real, corner.imag, across.pixels, down.pixels)

    def _draw_ghosts(self, canvas: Surface) -> None:
        player, clip = self.player, self.player.clip
        run, mirrored = clip.pick(player.facing)
        for away, tint, alpha in _GHOSTS:
            frame = player.frame + away
            is_there = abs(away) < clip.frame_count and (player.anim.loop or 0 <= frame < clip.frame_count)
            if is_there and (region := clip.regions[run][frame % clip.frame_count]) and 0 not in region.piece_size:
                self._draw_sprite(canvas, _silhouette(region), mirrored != player.flipped, tint, alpha)

    def _draw_sprite(
        self,
        canvas: Surface,
        anim: SpriteAnimator,
        flip: bool,
        tint: str | None = None,
        alpha: float = 1,
        layers: Layers | None = None,
    ) -> None:
        at, zoom = tuple(self.viewport.origin - self.rect.topleft), self.viewport.zoom
        anim.draw(
            canvas.subsurface(self.rect),
            at,
            flip_x=flip,
            scale=zoom,
            smooth=zoom < 1,
            tint=tint,
            alpha=alpha,
            layers=layers,
        )


def _draw_bone(canvas: Surface, root: Vector2, tip: Vector2) -> None:
    if not (root.length() < _FARTHEST and tip.length() < _FARTHEST):
        return
    for colour, width in (theme.DEEP, 4), (theme.AFTER, 2):
        pygame.draw.line(canvas, colour, root, tip, width)
        pygame.draw.circle(canvas, colour, root, width / 2 + 2)


@lru_cache(32)
def _silhouette(region: Region) -> SpriteAnimator:
    """Shows the frame all in white, as a tint alone would leave dark art dark."""
    white = region.piece().copy()
    white.fill("white", special_flags=pygame.BLEND_RGB_MAX)
    ghost = Region(Page(white), (0, 0, *white.size), 0, region.size, region.offset, region.pivot)
    return SpriteAnimator().bind(Clips({"ghost": Clip([ghost])}))
