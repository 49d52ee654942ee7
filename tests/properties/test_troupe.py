"""Tweens, scripts, overlays and skeletons together, through deletions, reloads, restores and world switches."""

import os
import random

import pytest

from tests.properties.churn import disturb, go_astray, send_extras_away
from tests.properties.dice import chance
from tests.properties.troupe import CAST, FILES, Art, Troupe, random_frames

SEEDS = range(int(os.environ.get("ECS_ANIM_SOAK", "1000")) // 200)
POSED = [("skeleton", name) for name in ("parts", "lamp", "box")]


def differences(one, other, path=()):
    if isinstance(one, dict) and isinstance(other, dict) and one.keys() == other.keys():
        return [found for key in one for found in differences(one[key], other[key], (*path, key))]
    if isinstance(one, list) and isinstance(other, list) and len(one) == len(other):
        return differences(dict(enumerate(one)), dict(enumerate(other)), path)
    return [] if one == other else [(path, one, other)]


@pytest.mark.parametrize("seed", SEEDS)
def test_churn_leaves_no_mark_on_the_cast(tmp_path, seed):
    dice = random.Random(seed)
    calm, churned = Troupe(Art(tmp_path / "calm")), Troupe(Art(tmp_path / "churned"), list(CAST)[::-1])
    for acts, dt in random_frames(dice, 25, scripts=chance(dice, 0.7)):
        if chance(dice, 0.05):
            edit = dice.choice(FILES), dice.randrange(2)
            for troupe in calm, churned:
                troupe.enter().art.reload(*edit)
        calm.enter().give(acts)
        churned.enter()
        for act in acts:
            churned.act(*act)
            if chance(dice, 0.4):
                disturb(dice, churned)
        for path, one, other in differences(churned.step(dt), calm.enter().step(dt)):
            # The last bit of a pose depends on how many skeletons are posed together.
            assert (CAST.get(path[0]), *path[1:2]) in POSED, (path, one, other)
            assert one == pytest.approx(other, abs=1e-3), path
    send_extras_away(churned.enter())
    ends = [(troupe.enter().system.snapshot().checksum(), troupe.picture()) for troupe in (calm, churned)]
    assert ends[0] == ends[1]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_replay_is_the_same_bit_for_bit(tmp_path, seed):
    dice, troupe = random.Random(seed), Troupe(Art(tmp_path))

    def play(frames):
        record = [seen | {"sum": troupe.system.snapshot().checksum()} for one in frames for seen in troupe.play([one])]
        return dict(enumerate(record)) | {"picture": troupe.picture()}

    for _ in range(2):
        troupe.play(random_frames(dice, 3))
        troupe.give(random_frames(dice, 1)[0][0])
        for script in troupe.running:
            script.cancel()
        saved, frames = troupe.save(), random_frames(dice, 6)
        first_time = play(frames)
        go_astray(dice, troupe, saved.snapshot)
        troupe.roll_back(saved)
        assert troupe.system.snapshot().checksum() == saved.snapshot.checksum()
        assert not differences(play(frames), first_time)
