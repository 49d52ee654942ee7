import json
import shutil
from functools import partial
from pathlib import Path

import pygame
import pytest

from ecs_anim.tools.cli.sources import SourceOptions, open_to_view
from ecs_anim.tools.viewer.app import Viewer
from ecs_anim.tools.viewer.files import Files

ART = Path(__file__).parents[3] / "demo" / "art"
READ = partial(open_to_view, options=SourceOptions())
MOVES = {
    "params": {"vx": 0.0, "grounded": True},
    "triggers": ["attack"],
    "transitions": [
        {"source": "*", "target": "attack", "trigger": "attack"},
        {"source": "attack", "target": "idle", "finished": True},
        {"source": ["idle", "run"], "target": "jump", "when": "not grounded"},
        {"source": "idle", "target": "run", "when": "abs(vx) > 3", "fade": 0.1},
        {"source": "run", "target": "idle", "when": "vx == 0"},
    ],
}


class User:
    """Works a viewer through pygame's event queue. No time passes but in `wait`."""

    def __init__(self, viewer):
        self.viewer, self.pointer = viewer, (0, 0)

    @property
    def anim(self):
        return self.viewer.player.anim

    def wait(self, seconds=0):
        self.viewer.tick(seconds)

    def post(self, kind, **fields):
        pygame.event.post(pygame.Event(kind, fields))

    def press(self, *names):
        for name in names:
            key, letter = pygame.key.key_code(name), name if len(name) == 1 else ""
            self.post(pygame.KEYDOWN, key=key, unicode=letter, mod=0)
            if letter:
                self.post(pygame.TEXTINPUT, text=letter)
            self.post(pygame.KEYUP, key=key, unicode=letter, mod=0)
        self.wait()
        self.wait()  # in which the widgets' own events arrive

    def drag(self, start, *path):
        self.pointer = tuple(map(int, start))
        self.post(pygame.MOUSEBUTTONDOWN, pos=self.pointer, button=1)
        self.wait()
        for point in path:
            self.pointer = tuple(map(int, point))
            self.post(pygame.MOUSEMOTION, pos=self.pointer, rel=(0, 0), buttons=(1, 0, 0))
            self.wait()
        self.post(pygame.MOUSEBUTTONUP, pos=self.pointer, button=1)
        self.wait()

    def click(self, target):
        self.drag(getattr(target, "rect", target).center)

    def type(self, box, words):
        self.click(box)
        box.set_text(words)
        self.press("return")

    def scroll(self, at, notches):
        self.pointer = at
        self.post(pygame.MOUSEWHEEL, x=0, y=int(notches), precise_x=0.0, precise_y=notches)
        self.wait()

    def drop(self, *paths):
        self.post(pygame.DROPBEGIN)
        for path in paths:
            self.post(pygame.DROPFILE, file=str(path))
            self.wait()
        self.post(pygame.DROPCOMPLETE)
        self.wait()

    def pixels(self, colour, rect):
        """A mask of where the window has this colour, within `rect`."""
        return pygame.mask.from_threshold(self.viewer.window.get_surface().subsurface(rect), colour, (1, 1, 1))


@pytest.fixture
def folder(tmp_path):
    for name in "hero.json", "hero.png", "dust.json", "dust.png", "snow.json", "snow.png":
        shutil.copy(ART / name, tmp_path)
    (tmp_path / "moves.json").write_text(json.dumps(MOVES))
    return tmp_path


@pytest.fixture
def view(folder, monkeypatch):
    """Opens a file, or a `Sheet` in its place, with the graph of a file name or a dict."""
    users = []

    def open_viewer(sheet=None, graph=None, file="hero.json"):
        if isinstance(graph, dict):
            (folder / "given.json").write_text(json.dumps(graph))
            graph = "given.json"
        files = Files(READ if sheet is None else lambda _path: sheet, folder / file, graph and folder / graph)
        users.append(user := User(Viewer(files, READ, (1000, 640))))
        monkeypatch.setattr(pygame.mouse, "get_pos", lambda: user.pointer)  # posted events do not move SDL's pointer
        pygame.event.clear()
        user.wait()
        return user

    yield open_viewer
    for user in users:
        user.viewer.close()
    pygame.display.quit()
