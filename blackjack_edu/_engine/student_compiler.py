"""Compiling a student's function, with the helpers that it calls, and with bounds checks."""

import builtins
import dis
import operator
import re
import sys
import types
import warnings
from collections.abc import Hashable, Iterator
from typing import Any

import numba
import numpy as np

from blackjack_edu._engine.compiling import OPTIONS, is_inlined

_LIBRARIES = {"numpy", "numba", *sys.stdlib_module_names}
# What Numba says, and what a student can do about it.
_ADVICE = {
    "yield in a closure": "write sum([x for x in ...]) or max([...]), with the square brackets",
    "Cannot capture": "write a for loop or use np.argmax, in place of a lambda such as key=lambda",
    ", bool))": "write int(...) round a True or False that you use as an index",
    "none))": "never give an action or a state the value None",
    "OptionalType": "never give an action or a state the value None",
    "'defaultdict'": "count in memory.visits, and keep any other table in a NumPy array",
    "'Counter'": "count in memory.visits, and keep any other table in a NumPy array",
    "attribute 'choice'": "write rng.choice in place of random.choice",
}


class NotCompiled(Exception):
    """Its message says what to change, and follows the words "To compile it,"."""


def values_read(value: Any, seen: set[int] | None = None) -> Iterator[Any]:
    """A function, and all that it reads from outside itself, through its helpers and modules."""
    seen = set() if seen is None else seen
    yield value
    if id(value) in seen:
        return
    parts: Any = ()
    if isinstance(value, tuple):
        parts = value
    elif isinstance(value, types.ModuleType) and _is_students(value.__name__):
        parts = [part for name, part in vars(value).items() if not name.startswith("__")]
    elif _is_helper(value):
        cells = [cell.cell_contents for cell in value.__closure__ or ()]
        defaults = [*(value.__defaults__ or ()), *(value.__kwdefaults__ or {}).values()]
        parts = [value.__code__, *_names_read(value).values(), *cells, *defaults]
    if not isinstance(value, tuple):
        seen.add(id(value))
    for part in parts:
        yield from values_read(part, seen)


def identity(function: Any) -> Hashable:
    """Changes whenever anything that compiling would freeze is edited."""

    def frozen(value: Any) -> Any:
        if isinstance(value, np.ndarray | np.generic):
            return value.shape, value.dtype, value.tobytes()
        if isinstance(value, tuple):
            return type(value), len(value)
        constant = isinstance(value, int | float | str | types.CodeType) or _is_helper(value)
        return (type(value), value) if constant else id(value)

    return tuple(map(frozen, values_read(function)))


def compile_function(function: Any, argument_types: tuple[Any, ...]) -> Any:
    """A compiled copy of `function`. It can change nothing but its arguments."""
    if not isinstance(function, types.FunctionType):
        raise NotCompiled("write it as a function, with def")
    if any(value is print for value in values_read(function)):
        raise NotCompiled("take out the print")
    for allocates in False, True:  # it is several times faster if it makes no lists or arrays
        copies: dict[Any, Any] = {}
        try:
            with warnings.catch_warnings(action="ignore"):
                _copy_for_numba(function, allocates, copies).compile(argument_types)
            break
        except Exception as error:
            if allocates:
                raise NotCompiled(_reason(error)) from None
    if any(map(_has_integer_power, copies.values())):
        raise NotCompiled("in a ** b, make a or b a float, as in 2.0 ** b")
    return copies[function]


def _reason(error: Exception) -> str:
    lines = (line.strip() for line in str(error).splitlines())
    said = (line for line in lines if line and not line.startswith(("Failed in", "- Resol")))
    first = re.sub(r" from '.*?'", "", next(said, "it gave no reason"))  # a module's path
    first = f"avoid what Numba can't compile: {first[:160].rstrip('.')}"
    return next((advice for words, advice in _ADVICE.items() if words in str(error)), first)


def _has_integer_power(kernel: Any) -> bool:
    """Compiled, `2 ** -1` is 0 and `2 ** 64` overflows. A small fixed power is the same."""
    return any(
        isinstance(call, numba.core.ir.Expr)
        and call.op in ("binop", "inplace_binop")
        and call.fn in (operator.pow, operator.ipow)
        and isinstance(signature.return_type, numba.types.Integer)
        and call.static_rhs not in (2, 3)
        for result in kernel.overloads.values()
        for call, signature in result.type_annotation.calltypes.items()
    )


def _is_students(module: Any) -> bool:
    return str(module).split(".")[0] not in {*_LIBRARIES, "blackjack_edu"}


def _is_helper(value: Any) -> bool:
    """Whether this is a plain function that Numba doesn't know."""
    if not isinstance(value, types.FunctionType) or is_inlined(value):
        return False
    return str(value.__module__).split(".")[0] not in _LIBRARIES


def _global_names(code: types.CodeType) -> Iterator[str]:
    yield from (op.argval for op in dis.get_instructions(code) if op.opname == "LOAD_GLOBAL")
    for inner in code.co_consts:
        if isinstance(inner, types.CodeType):
            yield from _global_names(inner)


def _names_read(function: Any) -> dict[str, Any]:
    known = vars(builtins) | function.__globals__
    return {name: known[name] for name in _global_names(function.__code__) if name in known}


def _reversed(items: Any) -> Any:
    return list(items)[::-1]


def _copy_for_numba(function: Any, allocates: bool, copies: dict[Any, Any]) -> Any:
    """A copy that calls such copies of its helpers. The student's own functions are unchanged."""

    def copied(value: Any) -> Any:
        value = _reversed if value is reversed else value  # Numba has no `reversed`
        return _copy_for_numba(value, allocates, copies) if _is_helper(value) else value

    if function not in copies:
        names = {name: copied(value) for name, value in _names_read(function).items()}
        names["__name__"] = function.__module__
        cells = tuple(types.CellType(copied(c.cell_contents)) for c in function.__closure__ or ())
        copy = types.FunctionType(function.__code__, names, None, function.__defaults__, cells)
        copies[function] = numba.njit(boundscheck=True, _nrt=allocates, **OPTIONS)(copy)
    return copies[function]
