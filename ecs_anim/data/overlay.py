"""`Overlay`: the description of a further playhead, for part of a character."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from ecs_anim.core.checks import checked_alpha
from ecs_anim.core.errors import AnimationError, checked_name
from ecs_anim.data.graph import AnimationGraph
from ecs_anim.data.positions import listed
from ecs_anim.limits import MAX_PARAMS
from ecs_anim.playback.compile.rules import EMPTY, Rules


@dataclass(frozen=True)
class Overlay:
    """Plays other clips on part of a character. `mask` names `Layers`, or bones with all below them.

    An `additive` one adds its change from the rest pose. `strength`, from 0 to 1, is how much of it shows.
    """

    mask: Sequence[str]
    graph: AnimationGraph | None = None
    additive: bool = False
    strength: float = 1.0

    def __post_init__(self) -> None:
        given = (self.mask,) if isinstance(self.mask, str) else listed(self.mask, "an overlay's mask")
        mask = tuple(dict.fromkeys(checked_name(name, "each entry of a mask") for name in given))
        if not mask:
            raise AnimationError("an overlay's mask must name at least one layer or bone")
        if not isinstance(self.graph, AnimationGraph | None):
            raise AnimationError(f"an overlay's graph must be an AnimationGraph, not {self.graph!r}")
        vars(self).update(mask=mask, additive=bool(self.additive), strength=checked_alpha(self.strength, "strength"))


class ArmatureOverlay(Overlay):
    """The playhead of a nested armature. It comes and goes with the skeleton, not with the animator."""


@lru_cache(maxsize=128)
def with_empty(rules: Rules) -> Rules:
    """A graph's rules as an overlay follows them."""
    if EMPTY in rules.states or EMPTY in rules.nesting.children or EMPTY in rules.nesting.parent:
        raise AnimationError(f'"{EMPTY}" shows nothing, so it cannot be described in states, or have a parent')
    return replace(
        rules,
        transitions=tuple(
            rule._replace(restart=False, sync=False) if rule.target == EMPTY else rule for rule in rules.transitions
        ),
        named=tuple(name for name in rules.named if name != EMPTY),
        initial=None if rules.initial == EMPTY else rules.initial,
        has_empty=True,
    )


@lru_cache(maxsize=128)
def with_inputs_of(rules: Rules, *others: Rules) -> Rules:
    """An animator's rules, with the params and triggers of its overlays' graphs too. The first default counts."""
    params, triggers = dict(rules.params), dict(rules.triggers)
    for other in others:
        params |= {name: default for name, default in other.params.items() if name not in params}
        triggers |= {name: 0 for name in other.triggers if name not in triggers}  # the overlay does the buffering
    for name in sorted(params.keys() & triggers):
        raise AnimationError(f'"{name}" is a param in one of its graphs and a trigger in another')
    if (count := len(params) + len(triggers)) > MAX_PARAMS:
        raise AnimationError(f"its graphs can have at most {MAX_PARAMS} params and triggers in all, not {count:,}")
    if count == len(rules.params) + len(rules.triggers):
        return rules
    return replace(rules, params=params, triggers=triggers)
