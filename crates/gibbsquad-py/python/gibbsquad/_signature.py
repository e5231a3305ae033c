"""What a simulator consists of, in a form that is the same in another process until it is changed."""

import dis
import hashlib
import importlib.util
import inspect
import pickle
import sys
import sysconfig
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path, PurePath
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any, TypeAlias

import numpy as np

from . import _native

Signature: TypeAlias = dict[str, str]

ROOT = "the function"

# What lies beyond so many steps or objects is known only by its type.
DEEPEST = 12
MOST_OBJECTS = 100_000

# The entries of a container up to this size are parts of their own, as a simulator may write its parameters into some.
FEW = 200

LONGEST_COMMAND = 1000

LIBRARIES = [Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib", "platlib")]


def of(simulate: object) -> Signature:
    """A digest of the simulator's code, and of each value and function of the user's that the code refers to."""
    parts = _Parts()
    parts.add(ROOT, simulate, 0)
    return parts.digests


def settled(before: Signature, simulate: object) -> Signature:
    """Without what the simulator changes by running, such as a cache or a count of its calls."""
    now = of(simulate)
    changed = {name for name, digest in before.items() if now.get(name) != digest}
    # A list that has grown is a log, with all its entries.
    logs = tuple(f"{name}#" for name in changed)
    return {name: digest for name, digest in before.items() if name not in changed and not name.startswith(logs)}


class _Parts:
    def __init__(self) -> None:
        self.digests: Signature = {}
        self._seen: dict[int, object] = {}
        self._left = MOST_OBJECTS

    def add(self, name: str, value: object, depth: int) -> None:
        self.digests[name] = hashlib.sha256(self._describe(name, value, depth).encode()).hexdigest()[:32]

    def _add_scripts(self, text: str) -> None:
        """The scripts that a path or a command names."""
        for word in {text, *text.split()} if len(text) < LONGEST_COMMAND and text.isprintable() else ():
            if _native.is_script(word):
                with suppress(OSError):
                    self.digests[word] = hashlib.sha256(Path(word).read_bytes()).hexdigest()[:32]

    def _describe(self, name: str, value: Any, depth: int) -> str:
        """Plain data is described in place. What code refers to by name becomes a part of its own."""
        if isinstance(value, str | PurePath):
            self._add_scripts(str(value))
        if isinstance(value, int | float | complex | str | bytes | np.generic | None):
            return ascii(value)
        self._left -= 1
        if depth > DEEPEST or self._left < 0:
            return type(value).__qualname__
        if isinstance(value, dict) and len(value) <= FEW and all(isinstance(key, str | int) for key in list(value)):
            for key, entry in list(value.items()):
                self.add(f"{name}[{key!r}]", entry, depth + 1)
            return ascii(list(value))
        if (isinstance(value, list) and len(value) <= FEW) or (isinstance(value, np.ndarray) and value.size <= FEW):
            for at, entry in enumerate(list(value) if isinstance(value, list) else value.ravel().tolist()):
                self.add(f"{name}#{at}", entry, depth + 1)
            return str(len(value) if isinstance(value, list) else value.shape)
        if isinstance(value, np.ndarray) and not value.dtype.hasobject:
            return f"{value.dtype} {value.shape} {hashlib.sha256(value.tobytes()).hexdigest()}"
        if isinstance(value, CodeType):
            constants = self._describe(name, value.co_consts, depth + 1)
            return f"{value.co_code.hex()} {constants} {value.co_names} {value.co_freevars}"
        if isinstance(value, list | tuple | set | frozenset | dict):
            items = list(value.items() if isinstance(value, dict) else value)
            texts = [self._describe(f"{name}[{at}]", item, depth + 1) for at, item in enumerate(items)]
            return str(sorted(texts) if isinstance(value, set | frozenset) else texts)
        members = _members(value)
        if members is None:
            return _opaque(value)
        if id(value) not in self._seen:
            self._seen[id(value)] = value
            for key, member in members.items():
                # A part has the name that the user's code gives it, as far as that is free.
                self.add(key if name == ROOT and key not in self.digests else f"{name}.{key}", member, depth + 1)
        code = self._describe(name, value.__code__, depth) if isinstance(value, FunctionType) else ""
        return f"{type(value).__qualname__} {code}"


def _members(value: Any) -> Mapping[str, object] | None:
    """What a function, class or object of the user's is made of. None for a library's."""
    if isinstance(value, partial):
        return {"function": value.func, "arguments": value.args, **value.keywords}
    if isinstance(value, MethodType):
        return {"method": value.__func__, "self": value.__self__}
    if isinstance(value, property):
        return {"getter": value.fget}
    if isinstance(value, FunctionType):
        return dict(_references(value))
    if (wrapped := inspect.getattr_static(value, "__wrapped__", None)) is not None:
        return {"wrapped": value.__wrapped__ if isinstance(value, staticmethod | classmethod) else wrapped}
    if isinstance(value, type) and _is_users(value.__module__):
        inherited = {
            key: part for kind in value.__mro__[::-1] if _is_users(kind.__module__) for key, part in vars(kind).items()
        }
        return {
            key: part for key, part in inherited.items() if not key.startswith("__") or isinstance(part, FunctionType)
        }
    if not isinstance(value, type | ModuleType) and _is_users(type(value).__module__):
        slots = {key: getattr(value, key, None) for key in getattr(type(value), "__slots__", ())}
        return {"class": type(value), **slots, **getattr(value, "__dict__", {})}
    return None


def _references(function: FunctionType) -> Iterator[tuple[str, object]]:
    """A library's function is followed only into what it closes over, as a decorator's wrapper does."""
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        try:
            yield name, cell.cell_contents
        except ValueError:
            yield name, None
    if not _is_users(function.__globals__.get("__name__", "")):
        return
    yield "defaults", (function.__defaults__, function.__kwdefaults__)
    codes = list(_codes(function.__code__))
    names = sorted({name for code in codes for name in code.co_names})
    yield from _named(function.__globals__, names, "", set())
    imports = {step.argval for code in codes for step in dis.get_instructions(code) if step.opname == "IMPORT_NAME"}
    for module in sorted(imports):
        with suppress(ImportError, ValueError, OSError):
            spec = importlib.util.find_spec(module)
            if spec and spec.has_location and spec.origin and _is_users_file(spec.origin):
                yield f"import {module}", Path(spec.origin).read_bytes()


def _named(scope: Mapping[str, Any], names: list[str], prefix: str, seen: set[str]) -> Iterator[tuple[str, object]]:
    """What has one of these names in a module, or in a module of the user's that is reached through them."""
    for name in filter(scope.__contains__, names):
        value = scope[name]
        if not (isinstance(value, ModuleType) and _is_users(value.__name__)):
            yield prefix + name, value
        elif value.__name__ not in seen:
            seen.add(value.__name__)
            yield from _named(vars(value), names, f"{prefix}{name}.", seen)


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)


def _is_users(module: str | None) -> bool:
    """Whether a module is the script, a notebook, or anything else that was not installed."""
    if module == "__main__" or module not in sys.modules:
        return True
    file = getattr(sys.modules[module], "__file__", None)
    # A folder without __init__.py has only a path.
    places = [file] if file else list(getattr(sys.modules[module], "__path__", []))
    return any(map(_is_users_file, places))


def _is_users_file(file: str) -> bool:
    return "site-packages" not in Path(file).parts and not any(map(Path(file).is_relative_to, LIBRARIES))


def _opaque(value: object) -> str:
    if isinstance(value, ModuleType):
        return f"{value.__name__} {vars(value).get('__version__', '')}"
    try:
        return hashlib.sha256(pickle.dumps(value)).hexdigest()
    except Exception:
        return type(value).__qualname__
