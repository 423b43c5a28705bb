"""A call that can be both run and shown, so that a lab's line of code is the one that ran."""

import dataclasses
import json
import operator
import sys
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any, Self
from weakref import WeakKeyDictionary

import gymnasium
import numpy as np

from blackjack_edu.games.base import AnyRules
from blackjack_edu.games.mdp import MDP

#: Objects that a lab was given, and for which the notebook has no name. A line says `unnamed[0]`.
unnamed: list[Any] = []
#: The call that made each policy that a lab has learned, for when it is given to another lab.
_origins: WeakKeyDictionary[Any, "Call"] = WeakKeyDictionary()
_NOT_RUN = object()

#: The names that a line needs from each module. With none, it needs the module itself.
Imports = dict[str, set[str]]


class Call:
    """`Call(bj.train, "sarsa", seed=1)` runs `bj.train("sarsa", seed=1)`, and `str` gives that.

    An argument may be another Call. A Call runs only once, and keeps its value.
    """

    def __init__(self, function: Callable[..., Any], /, *arguments: Any, **settings: Any) -> None:
        self.function, self.arguments, self.settings = function, arguments, settings
        self._work, self._value = function, _NOT_RUN

    def method(self, name: str, /, *arguments: Any, **settings: Any) -> "Call":
        """This call's value, then `.name(...)`."""
        return Call(_method, self, name, *arguments, **settings)

    def attribute(self, name: str) -> "Call":
        """This call's value, then `.name`."""
        return Call(getattr, self, name)

    def item(self, key: Any) -> "Call":
        """This call's value, then `[key]`."""
        return Call(operator.getitem, self, key)

    def by(self, work: Callable[..., Any]) -> Self:
        """Reach the same value by giving the arguments to `work`, which may report its progress.

        `Call(train, ...).by(training)` shows `bj.train(...)`, and can be watched and cancelled.
        """
        self._work = work
        return self

    def giving(self, value: Any) -> Self:
        """This call, whose value is already known, so that it needn't run again."""
        self._value = value
        return self

    def reports(self) -> Iterator[tuple[float, Any]]:
        """Run it. Yields (fraction done, value so far or None), and at last (1, the value)."""
        if self._value is _NOT_RUN:
            yield from self._run_parts()
            settings = {name: value_of(part) for name, part in self.settings.items()}
            outcome = self._work(*map(value_of, self.arguments), **settings)
            for fraction, value in outcome if isinstance(outcome, Iterator) else [(1, outcome)]:
                if fraction < 1:
                    yield fraction, value
            self._value, self._work = value, self.function
        yield 1, self._value

    def _run_parts(self) -> Iterator[tuple[float, Any]]:
        """The Call that is furthest behind goes next, so that a `dict` of them is soon drawn."""
        given = [*enumerate(self.arguments), *self.settings.items()]
        parts: dict[Any, Any] = {key: p.reports() for key, p in given if isinstance(p, Call)}
        done, so_far = dict.fromkeys(parts, 0.0), dict.fromkeys(parts)
        while parts and done[key := min(done, key=done.__getitem__)] < 1:
            done[key], so_far[key] = next(parts[key])
            if done[key] < 1:
                begun = all(done[key] and so_far[key] is not None for key in parts)
                whole = self.settings | so_far if self.function is dict and begun else None
                yield min(done.values()), whole

    def __str__(self) -> str:
        imports: Imports = {}
        line = _source(self, imports)
        statements = (
            f"from {module} import {', '.join(sorted(names))}" if names else f"import {module}"
            for module, names in imports.items()
        )
        return "; ".join([*statements, line])


def value_of(thing: Any) -> Any:
    """A Call's value, or else the thing itself."""
    return deque(thing.reports(), maxlen=1)[0][1] if isinstance(thing, Call) else thing


def standing_for(value: Any, given: Any) -> Call:
    """An argument that is shown as the user's own `given`, which has been turned into `value`."""
    return Call(_given, given).giving(value)


def remember_policy(line: Call) -> None:
    """Note that `line` made its value's policy. Only the recipe is kept, and none of the values."""

    def recipe(part: Any) -> Any:
        if not isinstance(part, Call):
            return part
        settings = {name: recipe(value) for name, value in part.settings.items()}
        return Call(part.function, *map(recipe, part.arguments), **settings)

    _origins.setdefault(value_of(line).policy, recipe(line).attribute("policy"))


def _given(thing: Any) -> Any:
    return thing


def _method(owner: Any, name: str, /, *arguments: Any, **settings: Any) -> Any:
    return getattr(owner, name)(*arguments, **settings)


def _listed(values: Any, settings: Any, imports: Imports) -> str:
    named = (f"{name}={_source(settings[name], imports)}" for name in settings)
    return ", ".join([*(_source(item, imports) for item in values), *named])


def _source(value: Any, imports: Imports) -> str:
    """Python for a value. The import statements that it needs are added to `imports`."""

    def listed(values: Any, settings: Any = ()) -> str:
        return _listed(values, settings, imports)

    if isinstance(value, Call):
        function, arguments = value.function, value.arguments
        if function is _given:
            return listed(arguments)
        if function is operator.getitem:
            return f"{listed(arguments[:1])}[{listed(arguments[1:])}]"
        if function is getattr or function is _method:
            owner, name, *rest = arguments
            called = f"({listed(rest, value.settings)})" if function is _method else ""
            return f"{_source(owner, imports)}.{name}{called}"
        return f"{_source(function, imports)}({listed(arguments, value.settings)})"
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False)
    if value is None or isinstance(value, bool | float | range):
        return repr(value)
    if isinstance(value, int):
        return f"{value:_}"
    if type(value) is list:
        return f"[{listed(value)}]"
    if type(value) is tuple:
        return f"({listed(value)}{',' if len(value) == 1 else ''})"
    if type(value) is dict:
        return "{" + ", ".join(f"{listed([k])}: {listed([v])}" for k, v in value.items()) + "}"
    if _repr_is_source(value):
        tail = repr(value).removeprefix(type(value).__name__)
        if tail.startswith("("):  # leave out what is at its default
            own = [(field, getattr(value, field.name)) for field in dataclasses.fields(value)]
            changed = {f.name: given for f, given in own if f.init and given != f.default}
            tail = f"({listed((), changed)})"
        return _name(type(value), imports) + tail
    return _name(value, imports)


def _repr_is_source(value: Any) -> bool:
    """Whether it is a record such as `Rules(decks=6)`, which its repr would make again."""
    if not dataclasses.is_dataclass(value) or isinstance(value, type):
        return False
    try:
        return bool(eval(repr(value), {type(value).__name__: type(value)}) == value)
    except Exception:
        return False


def _remade(value: Any, imports: Imports) -> str:
    """A call that makes an equal game, if there is a plain one: `Pig()`, `gymnasium.make(...)`."""
    if isinstance(value, AnyRules) and getattr(value, "source", None) is not None:
        return _source(value.source, imports)  # type: ignore[attr-defined]
    if isinstance(value, MDP) and not vars(value):
        return f"{_name(type(value), imports)}()"
    spec = value.spec if isinstance(value, gymnasium.Env) else None
    if spec is None or spec.additional_wrappers or spec.id not in gymnasium.registry:
        return ""
    usual = gymnasium.spec(spec.id)
    given = spec.kwargs | {"max_episode_steps": spec.max_episode_steps}
    known = usual.kwargs | {"max_episode_steps": usual.max_episode_steps}
    changed = {k: v for k, v in given.items() if repr(v) != repr(known.get(k))}
    imports.setdefault("gymnasium", set())
    return f"gymnasium.make({_listed([spec.id], changed, imports)})"


def _name(value: Any, imports: Imports) -> str:
    """What to call a function, a class or any other object in the notebook."""
    name, module = getattr(value, "__name__", ""), getattr(value, "__module__", None) or ""
    importable = module != "__main__" and getattr(sys.modules.get(module), name, None) is value
    if getattr(sys.modules["blackjack_edu"], name, None) is value:
        return f"bj.{name}"
    if importable and module == "builtins":
        return name
    for known, thing in list(vars(sys.modules["__main__"]).items()):
        if thing is value and not known.startswith("_"):
            return known
    if importable:
        imports.setdefault(module, set()).add(name)
        return name
    for policy, origin in _origins.items():
        if policy is value:
            return _source(origin, imports)
    if remade := _remade(value, imports):
        return remade
    if not any(thing is value for thing in unnamed):
        unnamed.append(value)
    imports.setdefault(__name__, set()).add("unnamed")
    return f"unnamed[{[thing is value for thing in unnamed].index(True)}]"
