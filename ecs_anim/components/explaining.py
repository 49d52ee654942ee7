"""Says why an animator does or does not take each transition out of its state."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ecs_anim.data.graph import Transition
from ecs_anim.ecs.bindings import BoundStore
from ecs_anim.playback import blend_states, freezing, reading
from ecs_anim.playback.compile.controller import routes_of
from ecs_anim.playback.compile.rules import EMPTY, Above, All, Condition, Greater, Not, Operand, Rule
from ecs_anim.playback.compile.tables import COVERED, FINISHED, PAUSED, ROUTES, STATE, STATES, WAITING


class Finding(NamedTuple):
    """One condition of a transition, as it stands for an animator."""

    holds: bool
    condition: str
    reason: str


def explain(store: BoundStore, row: int) -> list[str]:
    graph, base = store.binding_of(row).graph if row else None, int(store.base[row])
    if graph is None:
        return ["It has no graph." if row else "It needs an entity with Clips, or bind()."]
    rules, is_empty = store.binding_of(row).compiled.logic.rules, not STATES.is_state[base]
    lines, state = [], EMPTY if is_empty else STATES.name[base]
    leaving = [rule.leaves_empty() if is_empty else rule.leaves(state) for rule in rules.transitions]
    decided = bool(base & (PAUSED if is_empty else WAITING)) or bool(freezing.waiting(store, np.array([row]))[0])
    if decided:
        lines.append("Transitions wait while it is paused, stopped or frozen.")
    elif decided := store.has_earlier_laps and bool(store.awaited[row]):
        lines.append(f'Transitions wait until "{state}" starts, which finish_lap goes on to.')
    if store.pending.select(np.array([row])):
        lines.append("It has requests that the next step applies first.")
    lines += _blend(store, row, state)
    nesting, confined, way = graph.rules.nesting, None, way_ahead(store, row)
    circling = store.has_circling and not base & COVERED and store.circling[row]
    if parents := nesting.parents_of(state):
        lines.append(f'"{state}" is ' + ", ".join(f'in "{parent}"' for parent in parents) + ".")
    if way:
        stops = " -> ".join([state, *(graph.rules.transitions[number].target for number in way)])
        lines.append(f"It is travelling, and other transitions wait: {stops}")
    for number, (transition, rule) in enumerate(zip(graph.transitions, rules.transitions, strict=True)):
        if not leaving[number] or (way and number != way[0]):
            continue
        found = list(findings(store, row, transition, rule, travelling=bool(way)))
        if not all(finding.holds for finding in found):
            verdict = "waits" if way else "fails"
        elif decided:
            verdict = "holds, but is not reached"
        elif confined and rule.target not in nesting.leaves[confined]:
            verdict = f'holds, but would leave "{confined}"'
        elif rule.moves(state) and circling and rule.trigger is None and (rule.sync or not rule.waits):
            verdict, decided = (
                f'holds, but is not taken while it leads round a cycle to "{STATES.name[circling]}"',
                True,
            )
        elif rule.moves(state):
            verdict, decided = "is taken next", True
        elif rule.inside and rule.only_when:
            confined = min(transition.target, confined or transition.target, key=parents.index)
            verdict = f'holds, and keeps it in "{transition.target}"'
        elif rule.inside:
            verdict = "holds, but leads to a parent of this state without restart"
        elif rule.only_when:
            verdict, decided = "holds, and keeps it in this state", True
        else:
            verdict = "holds, but leads to this state without restart"
        target = f"{rule.target} (in {transition.target})" if rule.inside else rule.target
        lines.append(f"{state} -> {target}: {verdict}")
        lines += (f"  {'yes' if holds else 'no '}  {condition}  ({reason})" for holds, condition, reason in found)
    if not any(leaving):
        lines.append(f'No transition leads out of "{state}".')
    return lines


def _blend(store: BoundStore, row: int, state: str) -> Iterator[str]:
    logic = store.binding_of(row).compiled.logic
    if (rule := logic.rules.states.get(state)) and rule.blend_params:
        routes = routes_of(store.mode_offset[[row]] + (store.base[[row]] & STATE))
        nearest = ROUTES.clip[blend_states.nearest(store, np.array([row]), routes)[0]]
        values = ", ".join(f"{name} = {store.values[row, logic.params[name]]}" for name in rule.blend_params)
        yield f'"{state}" blends, and its nearest clip is "{nearest}"  ({values})'


def way_ahead(store: BoundStore, row: int) -> list[int]:
    """The transitions that a journey has still to take, by their index in the graph."""
    if not store.has_journeys or not store.goal[row]:
        return []
    steps = store.binding_of(row).compiled.logic.next_steps(STATES.name[store.goal[row]])
    way, state = [], STATES.name[store.base[row]]
    while state in steps:
        number, rule = steps[state]
        way.append(number)
        state = rule.target
    return way


def findings(
    store: BoundStore, row: int, transition: Transition, rule: Rule, travelling: bool = False
) -> Iterator[Finding]:
    base, compiled, values = int(store.base[row]), store.binding_of(row).compiled, store.values[row].tolist()
    logic, covered = compiled.logic, bool(base & COVERED)
    params = {name: values[at] if name in logic.numbers else values[at] != 0 for name, at in logic.params.items()}
    if transition.when is not None and not travelling:
        listed = ", ".join(f"{name} = {params[name]}" for name in dict.fromkeys(_names(rule.when)))
        yield Finding(_holds(rule.when, params), transition.when, listed)
    if rule.trigger is not None and not travelling:
        raised = values[logic.triggers[rule.trigger]] > 0
        waits = raised and covered and logic.rules.triggers[rule.trigger] > 0
        how = "buffered until the action is over" if waits else "raised" if raised else "not raised"
        yield Finding(raised and not waits, f"trigger {rule.trigger}", how)
    if rule.finished and covered:
        loops = compiled.states[STATES.name[base]].loops
        yield Finding(not loops, "finished", f"under an action, and it {'loops' if loops else 'does not loop'}")
    elif rule.finished:
        yield Finding(bool(base & FINISHED), "finished", f"progress = {float(reading.progress(store, row)):.3g}")
    if rule.exit_time is not None and travelling and base & FINISHED:
        yield Finding(True, f"exit_time {rule.exit_time:g}", "finished, so the journey waits no longer")
    elif rule.each_lap:  # between steps its moment is always over or still to come
        place = "under an action" if covered else f"progress = {float(reading.progress(store, row)):.3g}"
        yield Finding(False, f"exit_time {rule.exit_time:g} in each lap", f"only at that moment; {place}")
    elif rule.exit_time is not None:
        laps = float(reading.normalized_time(store, row))
        time = "under an action" if covered else f"normalized_time = {laps:.3g}"
        yield Finding(covered or laps >= rule.exit_time, f"exit_time {rule.exit_time:g}", time)


def _holds(condition: Condition, params: dict[str, float | bool]) -> bool:
    def value(side: Operand) -> float:
        return side.sign * (abs(params[side.param]) if side.absolute else params[side.param])

    match condition:
        case Above(param, threshold):
            return params[param] > threshold
        case Greater(left, right):
            return value(left) > value(right)
        case Not(inner):
            return not _holds(inner, params)
        case All(parts):
            return all(_holds(part, params) for part in parts)


def _names(condition: Condition) -> list[str]:
    match condition:
        case Above(param, _):
            return [param]
        case Greater(left, right):
            return [left.param, right.param]
        case Not(inner):
            return _names(inner)
        case All(parts):
            return [name for part in parts for name in _names(part)]
