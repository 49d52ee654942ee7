"""Finds a skeleton's atlas, and says where on a page each point of an untrimmed picture lies."""

from functools import cached_property
from pathlib import Path

import numpy as np

from ecs_anim.core.columns import Floats
from ecs_anim.core.errors import AssetError, no_such
from ecs_anim.data.region import Page, Region
from ecs_anim.loaders import libgdx
from ecs_anim.loaders.common.faults import error_context
from ecs_anim.loaders.common.files import list_folder, without_txt
from ecs_anim.loaders.skeletons.layouts import CORNERS
from ecs_anim.loaders.skeletons.options import SkeletonOptions


class Atlas:
    """Read when a picture is first asked for, so that a skeleton of bones alone needs none."""

    def __init__(self, skeleton: Path, options: SkeletonOptions) -> None:
        self._skeleton, self._options = skeleton, options
        self._pages: dict[Page, Region] = {}

    @cached_property
    def _path(self) -> Path:
        return self._options.atlas or _beside(self._skeleton)

    @cached_property
    def _regions(self) -> dict[str, Region]:
        with error_context(self._path.name):
            return libgdx.regions_by_name(self._path, self._options.premultiplied)

    def region(self, name: str) -> Region:
        if name not in self._regions:
            raise AssetError(f"{self._path.name} has {no_such('region', name, self._regions)}")
        return self._regions[name]

    def page_of(self, region: Region) -> Region:
        return self._pages.setdefault(region.page, Region(region.page, (0, 0, *region.page.size)))


def kept_corners(region: Region) -> Floats:
    """Of what trimming left, as fractions of the untrimmed picture."""
    corners: Floats = (CORNERS * region.piece_size + region.offset) / np.maximum(region.size, 1)
    return corners


def on_page(region: Region, uvs: Floats) -> Floats:
    """From fractions of the untrimmed, upright picture to fractions of the page."""
    within = (uvs * region.size - region.offset) / np.maximum(region.piece_size, 1)
    top_left, top_right, _, bottom_left = np.array(region.uv())
    placed: Floats = top_left + within @ np.array([top_right - top_left, bottom_left - top_left])
    return placed


def _beside(skeleton: Path) -> Path:
    """The atlas whose name begins the skeleton's, as hero.atlas does hero-pro.json, or else the only one."""
    files = [skeleton.parent / name for name in sorted(list_folder(skeleton.parent).files)]
    stems = {file: without_txt(file).stem.casefold() for file in files if without_txt(file).suffix.lower() == ".atlas"}
    if alike := [file for file, stem in stems.items() if skeleton.name.casefold().startswith(stem)]:
        return max(alike, key=lambda file: len(stems[file]))
    if len(stems) == 1:
        return next(iter(stems))
    if stems:
        raise AssetError(f"any of {', '.join(file.name for file in stems)} may be its atlas; say which with atlas=")
    raise AssetError('there is no .atlas file beside it; tick "Pack" in Spine\'s export, or give one with atlas=')
