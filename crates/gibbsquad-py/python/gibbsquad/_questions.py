"""Definitions, conditions and decisions, as the native module takes them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from numpy.typing import ArrayLike

from ._arrays import floats
from ._functions import NativeRule, Rule, to_native

Events: TypeAlias = Rule | Sequence[Rule] | Mapping[str, Rule]
Definitions: TypeAlias = str | Sequence[str] | Mapping[str, Rule]
Constants: TypeAlias = Mapping[str, ArrayLike] | None
Groups: TypeAlias = Mapping[str, str | Sequence[str]] | None
Pairs: TypeAlias = tuple[Rule, Rule] | Sequence[tuple[Rule, Rule]]


class Questions(NamedTuple):
    """All that takes expressions."""

    probabilities: list[tuple[str | None, NativeRule]]
    definitions: list[tuple[str | None, NativeRule]]
    """Without a name, the text has its own."""
    constants: list[tuple[str, list[float]]]
    given: NativeRule | None
    best: NativeRule | None
    groups: list[tuple[str, list[str]]]
    undefined: list[str]
    scatters: list[tuple[NativeRule, NativeRule]]

    @classmethod
    def of(
        cls,
        probabilities: Events,
        define: Definitions,
        constants: Constants,
        given: Rule | None,
        best: Rule | None,
        groups: Groups,
        undefined: str | Sequence[str],
        scatter: Pairs,
    ) -> Questions:
        for name, value, example in [
            ("set", constants, '{"wtp": 30000}'),
            ("groups", groups, '{"eff": ["hr", "wane"]}'),
        ]:
            if not isinstance(value, Mapping | None):
                raise TypeError(f"{name} must be a dict, such as {example}, not {value!r}")
        pairs: list[Any] = [scatter] if any(map(_is_rule, scatter)) else list(scatter)
        if any(_is_rule(pair) or len(pair) != 2 for pair in pairs):
            raise ValueError(f"scatter must be a pair, such as ('effect', 'cost'), or several, not {scatter!r}")
        return cls(
            _named(probabilities),
            _named(define),
            [(name, floats(name, values).ravel().tolist()) for name, values in (constants or {}).items()],
            None if given is None else to_native(given),
            None if best is None else to_native(", ".join(best) if isinstance(best, list | tuple) else best),
            [(name, _listed(members)) for name, members in (groups or {}).items()],
            _listed(undefined),
            [(to_native(across), to_native(up)) for across, up in pairs],
        )


def _is_rule(value: object) -> bool:
    return isinstance(value, str) or callable(value)


def _listed(values: Any) -> list[Any]:
    return [values] if _is_rule(values) else list(values)


def _named(rules: Any) -> list[tuple[str | None, NativeRule]]:
    if isinstance(rules, Mapping):
        return [(name, to_native(rule, name)) for name, rule in rules.items()]
    natives = [to_native(rule) for rule in _listed(rules)]
    return [(None if isinstance(native, str) else native[0], native) for native in natives]
