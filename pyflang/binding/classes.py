"""Makes a Python class for each derived type."""

from collections.abc import Callable, Sequence
from functools import cache, cached_property
from typing import Any

from . import interface, procedures, storage
from .derived import Derived, Object, Types
from .procedures import Overloads, Procedure, python_name
from .variables import ElementFor, Variable

ProcedureFor = Callable[[interface.Procedure], Procedure]

_ARITHMETIC = {"+": "add", "-": "sub", "*": "mul", "/": "truediv", "**": "pow", "//": "floordiv"}
_ARITHMETIC |= {".and.": "and", ".or.": "or", ".neqv.": "xor"}
_UNARY = {"+": "pos", "-": "neg", ".not.": "invert"}
_COMPARISONS = {"==": "eq", "/=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}
_MIRRORS = {"==": "==", "/=": "/=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
_LONGEST_SHOWN = 12  # elements of an array, in a `repr`


class _Binding:
    """Becomes a method when it is first asked for, as a large library has thousands."""

    def __init__(
        self, name: str, spec: interface.Procedure | interface.Generic, make: ProcedureFor
    ) -> None:
        self._name, self._spec, self._make = name, spec, make

    @cached_property
    def _method(self) -> Any:
        spec = self._spec
        specifics = spec.specifics if isinstance(spec, interface.Generic) else (spec,)
        if isinstance(spec, interface.Generic):
            function = procedures.generic(spec, [self._make(each) for each in specifics], "")
        else:
            function = self._make(spec).function
        if all(each.passed is None for each in specifics):
            return staticmethod(function)

        def method(*given: Any, **named: Any) -> Any:
            return function(*given, **named)

        method.__name__ = method.__qualname__ = self._name
        method.__doc__, method.__wrapped__ = function.__doc__, function  # type: ignore[attr-defined]
        return method

    def __set_name__(self, owner: type, name: str) -> None:
        self._place = owner, name

    def __get__(self, instance: object, cls: type | None = None) -> Any:
        setattr(*self._place, self._method)
        return self._method.__get__(instance, cls)


def _construct(cls: type[Object], given: Sequence[Any], named: dict[str, Any]) -> Any:
    """The structure constructor. Components that are left out have their defaults, or zero."""
    if len(given) > len(cls._components):
        raise TypeError(f"{cls.__name__} has {len(cls._components)} public components")
    values = dict(zip(cls._components, given, strict=False))
    for name, value in named.items():
        component = getattr(cls, name.lower(), None)
        if not isinstance(component, Variable) or component.spec.name in values:
            raise TypeError(f"{cls.__name__}() was given an unknown or repeated component '{name}'")
        values[component.spec.name] = value
    instance = storage.recast(cls._allocated(), cls)
    for name, value in values.items():
        setattr(instance, name, value)
    return instance


class _Instance(Object):
    """What all the classes share."""

    __slots__ = ()
    _constructors: Callable[[], Overloads]

    def __new__(cls, /, *given: Any, **named: Any) -> Any:
        if cls.__init__ is not object.__init__:  # a subclass in Python, with arguments of its own
            return _construct(cls, (), {})
        if chosen := cls._constructors().choose(given, named):
            # Nothing could receive an optional status, so the constructor must not count on one.
            unwanted = {
                p.spec.name: None for p in chosen.parameters if p.is_output and p.is_optional
            }
            made = chosen.function(*given, **(unwanted | named))
            made = made[0] if isinstance(made, tuple) else made
            is_own = isinstance(made, Object) and issubclass(cls, type(made))
            return storage.recast(made, cls) if is_own and cls is not type(made) else made
        return _construct(cls, given, named)

    def __getattr__(self, name: str) -> Any:
        if name == name.lower():
            raise AttributeError(f"the type {type(self).__name__} has no '{name}'")
        return getattr(self, name.lower())

    def __setattr__(self, name: str, value: Any) -> None:
        object.__setattr__(self, name if hasattr(type(self), name) else name.lower(), value)

    def _defined_assignment(self, value: object) -> Callable[..., object] | None:
        chosen = _operator("=", (self, value))
        return chosen.function if chosen else None

    def __repr__(self) -> str:
        if self._is_released:
            return f"<deallocated {type(self).__name__}>"
        shown = (f"{name}={_show(self, each)}" for name, each in self._components.items())
        return f"{type(self).__name__}({', '.join(shown)})"


def _show(instance: Object, component: Variable) -> str:
    """It follows no pointer, which may be undefined, and no recursion."""
    is_nested = component.is_mutable and component.spec.element.category >= interface.DERIVED
    if component.is_pointer:
        return "<pointer>"
    value = component.__get__(instance)
    if getattr(value, "ndim", 0) and not isinstance(value, Object):
        is_short = value.size <= _LONGEST_SHOWN and not is_nested
        return repr(value.tolist()) if is_short else f"<array of shape {value.shape}>"
    return f"<{type(value).__name__}>" if is_nested and value is not None else repr(value)


@cache
def _overloads(name: str, *classes: type) -> Overloads:
    return Overloads(
        specific
        for cls in classes
        for ancestor in cls.__mro__
        for specific in vars(ancestor).get("_operators", {}).get(name, ())
        if len(specific.spec.dummies) == len(classes)
    )


def _operator(name: str, operands: tuple[object, ...]) -> Procedure | None:
    return _overloads(name, *map(type, operands)).choose(operands, {})


def _special_method(*attempts: tuple[str, bool]) -> Callable[..., Any]:
    """Each attempt is an operator, and whether the operands change places."""

    def method(*given: object) -> Any:
        for name, is_reflected in attempts:
            operands = given[::-1] if is_reflected else given
            if chosen := _operator(name, operands):
                return chosen.function(*operands)
        return NotImplemented

    return method


def special_methods(name: str, operands: int) -> dict[str, Callable[..., Any]]:
    """Those through which Python reaches a Fortran operator."""
    methods = {}
    if operands == 1 and name in _UNARY:
        methods[_UNARY[name]] = _special_method((name, False))
    elif name in _ARITHMETIC:
        methods[_ARITHMETIC[name]] = _special_method((name, False))
        methods[f"r{_ARITHMETIC[name]}"] = _special_method((name, True))
    elif name in _COMPARISONS:
        for each in (name, _MIRRORS[name]):
            methods[_COMPARISONS[each]] = _special_method((each, False), (_MIRRORS[each], True))
    return {f"__{key}__": method for key, method in methods.items()}


def add_operator(cls: type[Object], name: str, specific: Procedure) -> None:
    cls._operators.setdefault(name, []).append(specific)
    _overloads.cache_clear()
    for key, method in special_methods(name, len(specific.spec.dummies)).items():
        setattr(cls, key, method)
    cls.__array_ufunc__ = None  # type: ignore[attr-defined]  # so `array * object` comes here


def make_class(
    key: str,
    spec: interface.DerivedType,
    types: Types,
    addresses: Sequence[int],
    element_for: ElementFor,
    procedure_for: ProcedureFor,
) -> type[Object]:
    parent = types.by_key[spec.parent] if spec.parent else _Instance
    own = {each.name: Variable(each, element_for, each.place) for each in spec.components}
    members: dict[str, Any] = dict(own)
    if spec.parent:
        del own[parent._spec.name]  # the parent component is no argument of the constructor
    members |= {name: _Binding(name, each, procedure_for) for name, each in spec.bindings.items()}
    members |= {python_name(name, members): member for name, member in members.items()}
    doc, specifics = spec.doc, spec.constructor.specifics if spec.constructor else ()
    if spec.constructor:
        doc = f"{doc}\n\n{procedures.generic_documentation(spec.constructor)}".strip()
    members |= {
        "__slots__": (),
        "__doc__": doc,
        "__module__": spec.module,
        "_spec": spec,
        "_record": addresses[spec.record],
        "_assignment": 0 if spec.assignment is None else addresses[spec.assignment],
        "_components": parent._components | own,
        "_operators": {},
        "_constructors": staticmethod(cache(lambda: Overloads(map(procedure_for, specifics)))),
    }
    cls: type[Object] = type(python_name(spec.name), (parent,), members)
    types.by_key[key] = types.by_record[cls._record] = cls
    element = interface.Element(f"type({spec.name})", interface.DERIVED, 0, spec.size, derived=key)
    cls._element = Derived(element, types)
    return cls
