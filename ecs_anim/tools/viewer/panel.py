"""What the parts of the window share: a rectangle, widgets, scrolling, and zooming."""

from collections.abc import Callable

import pygame
from pygame import Event, Rect, Surface, Vector2
from pygame_gui import UIManager
from pygame_gui.elements import UIButton, UIVerticalScrollBar

from ecs_anim.baking.previews import SkeletonFrame
from ecs_anim.data.region import Region
from ecs_anim.tools.viewer import text, theme
from ecs_anim.tools.viewer.player import Player


class Panel:
    """One rectangle of the window. It gets the mouse's events over it, and those of a drag that began in it."""

    def __init__(self, gui: UIManager, player: Player) -> None:
        self.gui, self.player = gui, player
        self.rect = Rect()
        self.buttons: dict[str, UIButton] = {}

    def place(self, rect: Rect) -> None:
        """The window's size or files have changed, and all widgets are gone."""
        self.rect, self.buttons = rect, {}

    def update(self) -> None: ...
    def draw(self, canvas: Surface) -> None: ...
    def draw_over_widgets(self, canvas: Surface) -> None: ...
    def press(self, at: Vector2) -> None: ...
    def drag(self, at: Vector2, by: Vector2) -> None: ...
    def click(self, at: Vector2) -> None: ...
    def wheel(self, at: Vector2, notches: float) -> None: ...
    def handle(self, event: Event) -> None: ...

    def add_button(self, name: str, rect: Rect, act: Callable[[], object], label: str = "") -> None:
        """`label` is never from a file: pygame_gui would translate it."""

        def command() -> None:  # pygame_gui counts a command's parameters, defaults included
            act()

        self.buttons[name] = UIButton(rect, label, self.gui, command=command)

    def light(self, name: str, lit: bool) -> None:
        button = self.buttons[name]
        if (
            lit
            and not button.held
            and button.drawable_shape
            and button.drawable_shape.active_state.state_id != "selected"
        ):
            button.select()
        elif not lit and button.is_selected:
            button.unselect()

    def heading(self, canvas: Surface, words: str) -> Rect:
        """Draw the panel's heading, with a line above it."""
        pygame.draw.line(canvas, theme.LINE, self.rect.topleft, self.rect.topright)
        at = self.rect.x + theme.PAD, self.rect.y + HEADING_HEIGHT / 2 + 1
        return text.write(canvas, words, theme.DIM, 12, text.BOLD, self.rect.w - 2 * theme.PAD, midleft=at)


HEADING_HEIGHT = 32


class Scroller:
    """Says which rows of a long list are in view, so that only those cost anything."""

    def __init__(self, gui: UIManager, rect: Rect, row_height: int, count: int, first: int = 0) -> None:
        self.rect, self._row_height, self._count = rect, row_height, count
        self._room = max(rect.h // row_height, 1)
        self._bar: UIVerticalScrollBar | None = None
        if count > self._room:
            # The handle keeps a size that can be grabbed, however long the list.
            self._handle = max(self._room / count, min(24 / rect.h, 0.5))
            self._bar = UIVerticalScrollBar(Rect(rect.right - 10, rect.y, 8, rect.h), self._handle, gui)
        self.scroll_to(first)

    def scroll_to(self, first: float) -> None:
        self._first = min(max(first, 0), max(self._count - self._room, 0))
        if self._bar:
            self._bar.set_scroll_from_start_percentage(self._first / (self._count - self._room) * (1 - self._handle))

    def scroll_by(self, rows: float) -> None:
        self.scroll_to(self._first + rows)

    def reveal(self, row: int) -> None:
        self.scroll_to(min(max(self.first, row - self._room + 1), row))

    def update(self) -> None:
        if self._bar and self._bar.grabbed_slider:
            share = min(self._bar.start_percentage / (1 - self._handle), 1)
            self._first = share * (self._count - self._room)

    def kill(self) -> None:
        if self._bar:
            self._bar.kill()

    @property
    def first(self) -> int:
        return round(self._first)

    def rows(self) -> dict[int, Rect]:
        left, top, width = self.rect.x + theme.PAD, self.rect.y, self.rect.w - 2 * theme.PAD
        shown = range(self.first, min(self.first + self._room, self._count))
        return {row: Rect(left, top + (row - self.first) * self._row_height, width, self._row_height) for row in shown}


class Viewport:
    """A point is on screen at `origin + point * zoom`. It keeps fitting its subject until the user moves it."""

    def __init__(self, zooms: tuple[float, ...]) -> None:
        self.origin, self.zoom, self.fitting = Vector2(), 1.0, True
        self._zooms, self._notches = zooms, 0.0

    def fit(self) -> None:
        self.fitting = True

    def centre(self, point: Vector2, on: Rect, zoom: float) -> None:
        self.origin, self.zoom = round(Vector2(on.center) - point * zoom), zoom

    def pan(self, by: Vector2) -> None:
        self.origin, self.fitting = self.origin + by, False

    def zoom_about(self, at: Vector2, notches: float) -> None:
        """A touchpad sends parts of a notch, which add up."""
        self._notches += notches
        if not (steps := int(self._notches)):
            return
        self._notches -= steps
        beyond = [zoom for zoom in self._zooms if (zoom - self.zoom) * steps > 0][:: 1 if steps > 0 else -1]
        if beyond:
            zoom = beyond[: abs(steps)][-1]
            self.origin = round(at - (at - self.origin) * (zoom / self.zoom))
            self.zoom, self.fitting = zoom, False


def thumbnail(region: Region | None, room: tuple[int, int], mirrored: bool = False) -> Surface:
    """Enlarged by a whole number, or shrunk smoothly."""
    if region is None or 0 in region.size:
        return Surface((0, 0))
    scale = min(room[0] / region.size[0], room[1] / region.size[1])
    if scale >= 1:
        return pygame.transform.scale_by(region.surface(mirrored), int(scale))
    if isinstance(region, SkeletonFrame):
        return pygame.transform.flip(region.thumbnail(scale), mirrored, False)
    return pygame.transform.smoothscale(region.surface(mirrored), [max(round(side * scale), 1) for side in region.size])
