"""The pictures of meshes as arrays, and their colours at many places at once."""

from collections import OrderedDict
from functools import cached_property

import numpy as np
import pygame

from ecs_anim.core.columns import Bools, Ints, Points
from ecs_anim.data.region import Region
from ecs_anim.limits import MAX_CACHED_TEXEL_BYTES
from ecs_anim.render.pixel_grid import TIE
from ecs_anim.sampling.pictures import PICTURES

Texels = Ints  # 0xAARRGGBB, premultiplied
_FRACTION = 16  # bits of a texel, in the fixed point that places on pictures have
_EVEN_CHANNELS = 0x00FF00FF
_UNSEEN = 2  # of 255, in a channel


class _Texture:
    """A picture untrimmed, with its edge repeated once all round, and its rows end to end."""

    def __init__(self, region: Region) -> None:
        canvas = pygame.Surface((max(region.size[0], 1), max(region.size[1], 1)), pygame.SRCALPHA, 32)
        canvas.blit(region.piece(), region.offset)
        padded = np.pad(pygame.surfarray.array2d(canvas.premul_alpha()).T, 1, "edge")
        self.size, self.pitch = canvas.size, canvas.width + 2
        self.texels: Texels = padded.astype(np.uint32, order="C").ravel()
        self.bytes = self.texels.nbytes + self.texels.size  # with `uneven`

    @cached_property
    def uneven(self) -> Bools | None:
        """Whether filtering from each texel, to the right and down, could make a difference that shows.

        None if that is so of most, as in painted art, where picking them out takes longer than it saves.
        """
        least = most = self.texels.view(np.uint8)
        for step in 4, 4 * self.pitch:
            least, most = np.minimum(least[:-step], least[step:]), np.maximum(most[:-step], most[step:])
        uneven: Bools = (most - least > _UNSEEN).view(np.uint32) > 0
        return uneven if 2 * np.count_nonzero(uneven) < np.count_nonzero(self.texels) else None


class _TexelCache:
    """Those unused for longest go first."""

    def __init__(self) -> None:
        self._kept: OrderedDict[int, _Texture] = OrderedDict()
        self._bytes = 0
        self._checked_at = PICTURES.releases, PICTURES.generation

    def of(self, picture: int) -> _Texture:
        if (texture := self._kept.get(serial := PICTURES.serial.item(picture))) is not None:
            self._kept.move_to_end(serial)
            return texture
        self._drop_gone()
        texture = self._kept[serial] = _Texture(PICTURES.region[picture])
        self._bytes += texture.bytes
        while self._bytes > MAX_CACHED_TEXEL_BYTES:
            self._bytes -= self._kept.popitem(last=False)[1].bytes
        return texture

    def _drop_gone(self) -> None:
        """Free those of pictures that have been let go or reloaded."""
        if self._checked_at != (now := (PICTURES.releases, PICTURES.generation)):
            self._checked_at = now
            for serial in np.setdiff1d([*self._kept], PICTURES.serial).tolist():
                self._bytes -= self._kept.pop(serial).bytes


_TEXELS = _TexelCache()


def packed(uvs: Points) -> Ints:
    """In fixed point, with u and v in one number, so that one addition moves both. Sums may overflow and flow back."""
    fixed: Ints = np.rint(uvs.view(np.float64) * 2**_FRACTION).clip(-(2**62), 2**62).astype(np.int64)
    return fixed[..., ::2] + (fixed[..., 1::2] << 32)


class Sampler:
    """For one picture. `corners` are places on it, within which all that will be asked for lie."""

    def __init__(self, picture: int, corners: Points, smooth: bool) -> None:
        self._texture, self._smooth = _TEXELS.of(picture), smooth
        (width, height), u, v = self._texture.size, corners.real, corners.imag
        self._strays = min(u.min(), v.min(), width - u.max(), height - v.max()) < -0.25

    @staticmethod
    def origin(smooth: bool) -> complex:
        """What to add to a place before it is packed: a texel for the edge, but filtering counts from their middles."""
        return (0.5 if smooth else 1 + TIE) * (1 + 1j)

    def colours(self, places: Ints) -> Texels:
        texture, uv = self._texture, places.astype("<i8", copy=False).view("<i4").reshape(-1, 2).T.copy()
        whole = uv >> _FRACTION
        if self._strays:
            whole.clip(0, np.array(texture.size)[:, None], whole)
        u, v = whole
        v *= texture.pitch
        v += u
        at = v.astype(np.intp)
        if self._smooth and texture.uneven is None:
            return self._filtered(at, uv)
        colours: Texels = texture.texels.take(at, mode="clip")
        if self._smooth and texture.uneven is not None:
            some = texture.uneven.take(at, mode="clip").nonzero()[0]
            colours[some] = self._filtered(at.take(some), uv.take(some, 1))
        return colours

    def _filtered(self, at: Ints, uv: Ints) -> Texels:
        """From each texel towards those right of it and below it, by shares in 256ths."""
        uv >>= _FRACTION - 8
        uv &= 255
        across, down = uv.view(np.uint32)
        weights = np.empty((4, len(at)), np.uint32)
        own, right, below, diagonal = weights
        np.multiply(across, down, diagonal)
        diagonal >>= 8
        np.subtract(across, diagonal, right)
        np.subtract(down, diagonal, below)
        np.subtract(256, across, own)
        own -= below

        # Two channels lie 16 bits apart in each number, so that one multiplication weighs both.
        channels = np.empty((2, 4, len(at)), np.uint32)
        (even, odd), pitch = channels, self._texture.pitch
        for texels, step in zip(even, (0, 1, pitch, pitch + 1), strict=True):
            self._texture.texels[step:].take(at, None, texels, "clip")  # with "raise", numpy would make a copy
        np.right_shift(even.view(np.uint16), 8, odd.view(np.uint16))
        even &= _EVEN_CHANNELS
        channels *= weights
        sums = channels[:, 0]
        for corner in 1, 2, 3:
            sums += channels[:, corner]
        colours: Texels = (sums[0].view(np.uint16) >> 8).view(np.uint32)
        colours |= sums[1] & _EVEN_CHANNELS << 8
        return colours
