"""Symbols from gfortran's module files, which are all that distributions ship for libraries.

What the two compilers represent differently, array descriptors for arguments apart, becomes a
symbol that is an error to use.
"""

import re
import zlib
from fractions import Fraction
from functools import partial
from typing import Any

from ftn.semantics import tree
from ftn.semantics.context import Context
from ftn.semantics.declarations.derived.definitions import lay_out
from ftn.semantics.declarations.objects.storage import append_to_common
from ftn.semantics.modules import files
from ftn.semantics.modules.encoding import Record
from ftn.semantics.modules.gfortran_text import Entry, File
from ftn.semantics.tree import ArrayForm, Category, Procedure, Symbol, Type, Variable
from ftn.support.diagnostics import CompileError
from ftn.support.source import Location

# The first table of a file has the specifics of each of these; `.eq.` and its like come second.
_OPERATORS = "+ - + - * / ** // .and. .or. .eqv. .neqv. == /= > >= < <= == /= > >= < <= .not. ="
_FLAGS = "allocatable pointer target optional value contiguous volatile asynchronous protected"
_NO_ARG_CHECK = 1 << 5
_MALFORMED = (
    AssertionError,
    EOFError,
    LookupError,
    OSError,
    TypeError,
    ValueError,
    zlib.error,
)


class _UnbridgeableError(Exception):
    """Its text completes "it ..."."""


class Reader:
    def __init__(self, key: str, path: str, content: bytes, loc: Location, ctx: Context) -> None:
        self._ctx, self._loc = ctx, loc
        self._symbols: dict[int, Symbol] = {}
        self._scope = tree.Scope(tree.ScopeKind.MODULE, key)
        self.module = files.Module(key, path, files.digest_of(content), self._scope, self._record)
        self._unreadable = CompileError(
            loc,
            f"'{path}' is damaged or older than gfortran 8; recompile '{key}' with pyflang",
        )
        try:
            self._file = File(content)
            self._add_names()
        except _MALFORMED as error:
            raise self._unreadable from error

    def _add_names(self) -> None:
        file = self._file
        generics: dict[str, list[int]] = {}
        for operator, numbers in zip(_OPERATORS.split(), file.operators, strict=False):
            name = "assignment(=)" if operator == "=" else f"operator({operator})"
            generics.setdefault(name, []).extend(numbers)
        for name, _, *numbers in file.defined_operators:
            generics.setdefault(f"operator(.{name}.)", []).extend(numbers)
        for name, _, *numbers in file.generics:
            generics.setdefault(name, []).extend(numbers)
        # A type is found through the generic of its name; the rest of these are the compiler's.
        for name, number in file.names.items():
            if name[0].islower():
                self._scope.pending[name] = partial(self._load, name, number)
        for name, numbers in generics.items():
            if numbers:
                self._scope.pending[name] = partial(self._load_generic, name, numbers)

    def _load(self, name: str, number: int) -> None:
        if self._file.entry(number).attributes[0] != "MODULE":
            self._scope.names[name] = self._symbol(number)

    def _load_generic(self, name: str, numbers: list[int]) -> None:
        symbols = [self._symbol(number) for number in numbers]
        specifics: list[Procedure | Variable] = [s for s in symbols if isinstance(s, Procedure)]
        derived = next((s for s in symbols if isinstance(s, tree.DerivedType)), None)
        generic = tree.Generic(name, self._loc, specifics, derived, scope=self._scope)
        self._scope.names[name] = generic if specifics else symbols[0]

    def _record(self, number: int) -> Record:
        return self._symbol(number) if number else self._scope

    def _symbol(self, number: int) -> Symbol:
        if number not in self._symbols:
            try:
                self._translate(number, self._file.entry(number))
            except _MALFORMED as error:
                raise self._unreadable from error
        return self._symbols[number]

    def _translate(self, number: int, entry: Entry) -> None:
        library, flavor = self._ctx.library, entry.attributes[0]
        key = (entry.module, f"{flavor} {entry.name}")
        known = library.foreign_symbols.get(key) or self._intrinsic(entry)
        if known is not None:
            self._symbols[number] = known
            return
        symbol: Symbol
        if flavor == "DERIVED":
            symbol = tree.DerivedType(entry.name, self._loc)
        elif flavor == "PROCEDURE" and "PROC_POINTER" not in entry.attributes:
            symbol = Procedure(entry.name, self._loc)
        else:
            symbol = Variable(entry.name, self._loc, tree.VOID)
        symbol.scope = self._scope
        self._symbols[number] = symbol
        if entry.module:
            library.foreign_symbols[key] = symbol
        library.addresses.setdefault(self._scope, (self.module, 0))
        library.addresses[symbol] = self.module, number
        try:
            if isinstance(symbol, tree.DerivedType):
                self._define_type(symbol, entry)
            elif isinstance(symbol, Procedure):
                self._define_procedure(symbol, entry)
            else:
                assert isinstance(symbol, Variable)
                self._define_module_variable(symbol, entry, number)
        except _UnbridgeableError as reason:
            symbol.unusable = (
                f"'{entry.name}' cannot be used from gfortran's '{self.module.path}': it {reason}; "
                f"recompile module '{entry.module}' with pyflang"
            )

    def _intrinsic(self, entry: Entry) -> Symbol | None:
        name = entry.module.removeprefix("__")
        if name not in ("iso_c_binding", "iso_fortran_env"):
            return None
        module = self._ctx.library.find(name, self._loc, is_intrinsic=True)
        return self._ctx.use_resolver.exported(module.scope, entry.name)

    def _define_type(self, derived: tree.DerivedType, entry: Entry) -> None:
        derived.link_name = f"__{entry.module}_TYPE_{entry.name}"
        derived.sequence = "SEQUENCE" in entry.attributes
        derived.bind_c = "IS_BIND_C" in entry.attributes
        derived.abstract = "ABSTRACT" in entry.attributes
        for part in entry.components or ():
            component = self._variable(part)
            component.private, component.scope = part.private, self._scope
            if (component.allocatable or component.pointer) and tree.has_descriptor(component):
                raise _UnbridgeableError(f"keeps the component '{part.name}' in a descriptor")
            if part.value and not (component.pointer or component.allocatable):
                component.init = self._constant(part.value, component)
            derived.components.append(component)
        lay_out(derived)
        if entry.attributes[6]:  # how deep in a hierarchy of extensions it stands
            derived.parent = derived.components[0].type.derived
        if entry.finalizers:
            raise _UnbridgeableError("has a finalizer")

    def _define_procedure(self, procedure: Procedure, entry: Entry) -> None:
        attributes = entry.attributes
        procedure.bind_c = "IS_BIND_C" in attributes
        procedure.abstract = "ABSTRACT" in attributes
        is_external = "EXTERNAL" in attributes and "MODULE_PROCEDURE" not in attributes
        plain = f"{entry.name}_" if is_external else f"__{entry.module}_MOD_{entry.name}"
        procedure.link_name = entry.label or plain
        if entry.type[2]:  # procedure(interface)
            entry = self._file.entry(entry.type[2])
            attributes = entry.attributes
        procedure.explicit = attributes[3] != "UNKNOWN"
        procedure.elemental, procedure.pure = (
            "ELEMENTAL" in attributes,
            "PURE" in attributes,
        )
        procedure.inner = tree.Scope(tree.ScopeKind.INTERFACE, entry.name, procedure=procedure)
        faults: list[str] = []
        for number in entry.dummies or ():
            if number:
                procedure.dummies.append(self._dummy(self._file.entry(number), procedure, faults))
            else:
                procedure.alternate_returns += 1
        if "FUNCTION" in attributes or (not procedure.explicit and entry.type[0] != "UNKNOWN"):
            procedure.result = Variable(entry.name, self._loc, tree.VOID, result=True)
            result = self._file.entry(entry.result) if entry.result else entry
            self._describe(procedure.result, result)
            faults += _result_faults(procedure.result, procedure)
        if faults:
            raise _UnbridgeableError(faults[0])
        if not (procedure.bind_c or procedure.abstract):
            variables = [*procedure.dummies, *([procedure.result] if procedure.result else [])]
            procedure.gfortran_abi = any(map(_travels_differently, variables))

    def _dummy(self, entry: Entry, procedure: Procedure, faults: list[str]) -> Variable:
        """One that cannot be bridged still stands, so that a generic chooses as gfortran would."""
        try:
            dummy = self._variable(entry)
        except _UnbridgeableError as reason:
            faults.append(f"has the argument '{entry.name}', which {reason}")
            dummy = Variable(entry.name, self._loc, Type(Category.ANY, polymorphic=True))
        dummy.dummy, dummy.scope = True, procedure.inner
        if procedure.bind_c:
            return dummy
        if _is_indirect_string(dummy):
            faults.append(f"has the pointer or allocatable string '{entry.name}' as an argument")
        elif dummy.value and (dummy.optional or tree.constant_length(dummy.type) not in (None, 1)):
            faults.append(f"has the optional or string argument '{entry.name}' with VALUE")
        elif dummy.allocatable and dummy.intent == "out" and not dummy.rank:
            faults.append(f"has the allocatable INTENT(OUT) scalar '{entry.name}'")
        elif dummy.array and dummy.array.form in (ArrayForm.ASSUMED_SHAPE, ArrayForm.ASSUMED_RANK):
            if dummy.allocatable or dummy.pointer:
                faults.append(f"has the assumed-rank pointer or allocatable '{entry.name}'")
            dummy.contiguous = True  # it counts strides in elements, and ours need not be whole
        return dummy

    def _define_module_variable(self, variable: Variable, entry: Entry, number: int) -> None:
        if entry.attributes[0] not in ("VARIABLE", "PARAMETER", "PROCEDURE"):
            raise _UnbridgeableError(f"is a {entry.attributes[0].lower()}")
        self._describe(variable, entry)
        if entry.attributes[0] == "PARAMETER":
            variable.parameter, variable.init = (
                True,
                self._constant(entry.value, variable),
            )
            return
        variable.threadprivate = "THREADPRIVATE" in entry.attributes
        if (variable.allocatable or variable.pointer) and tree.has_descriptor(variable):
            raise _UnbridgeableError("is kept in a descriptor")
        if "IN_COMMON" in entry.attributes:
            self._place_in_common(variable, number)
        elif "IN_EQUIVALENCE" in entry.attributes or "CRAY_POINTEE" in entry.attributes:
            raise _UnbridgeableError("shares its storage with another variable")
        else:
            variable.link_name = entry.label or f"__{entry.module}_MOD_{entry.name}"

    def _place_in_common(self, variable: Variable, wanted: int) -> None:
        for name, number, _, _, label in self._file.commons:
            link_name = label or (name if name == "__BLNK__" else f"{name}_")
            block = tree.CommonBlock(name, self._loc, link_name=link_name)
            while number:
                entry = self._file.entry(number)
                append_to_common(block, variable if number == wanted else self._variable(entry))
                number = entry.next_in_common
            if variable.storage is not None:
                return
        raise _UnbridgeableError("shares its storage with a common block")

    def _variable(self, entry: Entry) -> Variable:
        variable = Variable(entry.name, self._loc, tree.VOID)
        self._describe(variable, entry)
        return variable

    def _describe(self, variable: Variable, entry: Entry) -> None:
        if variable.result and "PROC_POINTER" in entry.attributes:
            raise _UnbridgeableError("returns a procedure pointer")
        if variable.result or entry.attributes[0] != "PROCEDURE":
            self._describe_data(variable, entry)
            return
        interface = Procedure(entry.name, self._loc)
        self._define_procedure(interface, entry)
        if interface.gfortran_abi:
            raise _UnbridgeableError("is a procedure that gfortran would call in its own way")
        variable.type = Type(Category.PROCEDURE, interface=interface)
        variable.optional = "OPTIONAL" in entry.attributes
        variable.pointer = "PROC_POINTER" in entry.attributes

    def _describe_data(self, variable: Variable, entry: Entry) -> None:
        attributes = entry.attributes
        for flag in _FLAGS.split():
            setattr(variable, flag, flag.upper() in attributes)
        if attributes[1] != "UNKNOWN-INTENT":
            variable.intent = attributes[1].lower()
        variable.no_arg_check = bool(attributes[5] & _NO_ARG_CHECK)
        variable.array = self._array_spec(entry.array) if entry.array else None
        variable.type = self._type(entry.type)

    def _type(self, fields: list[Any]) -> Type:
        word, kind = fields[:2]
        if word == "ASSUMED":
            return Type(Category.ANY)
        if word == "DERIVED":
            derived = self._symbol(kind)
            if not isinstance(derived, tree.DerivedType) or derived.unusable:
                raise _UnbridgeableError(f"has the type '{derived.name}', which cannot be used")
            return Type(Category.DERIVED, derived=derived)
        if word not in ("INTEGER", "LOGICAL", "REAL", "COMPLEX", "CHARACTER"):
            raise _UnbridgeableError("is polymorphic" if word == "CLASS" else f"is {word.lower()}")
        if word != "CHARACTER":
            return Type(Category[word], kind)
        length = self._integer(fields[6][0]) if fields[6] else None
        return Type(Category.CHARACTER, kind, length or tree.Length.ASSUMED)

    def _array_spec(self, fields: list[Any]) -> tree.ArraySpec:
        """To a caller, bounds that are not constant are as good as an assumed size."""
        rank, corank, word, *bounds = fields
        if corank:
            raise _UnbridgeableError("is a coarray")
        form = ArrayForm[word]
        upper: list[tree.Expr | None] = [self._integer(bound) for bound in bounds[1::2]]
        lower: list[tree.Expr | None] = [self._integer(bound) for bound in bounds[::2]]
        if form is ArrayForm.DEFERRED or (form is ArrayForm.EXPLICIT and all(upper + lower)):
            return tree.ArraySpec(form, lower, upper)
        one = tree.integer_constant(1)
        form = ArrayForm.ASSUMED_SIZE if form is ArrayForm.EXPLICIT else form
        return tree.ArraySpec(form, [one] * max(rank, 0), [None] * max(rank, 0))

    def _integer(self, fields: list[Any]) -> tree.Constant | None:
        return tree.integer_constant(int(fields[3])) if fields[:1] == ["CONSTANT"] else None

    def _constant(self, fields: list[Any], variable: Variable) -> tree.Constant:
        """The value of a named constant or a component."""
        type, shape = variable.type, tree.declared_shape(variable)
        if fields[0] == "ARRAY":
            values = [self._scalar(item, type) for item, _ in fields[3]]
        else:
            values = [self._scalar(fields, type)] * (tree.element_count(shape) or 0)
        return tree.Constant(self._loc, type, shape, values if shape else values[0])

    def _scalar(self, fields: list[Any], type: Type) -> Any:
        if type.derived is not None:
            items = [item for item, _ in fields[3]] if fields[0] == "STRUCTURE" else []
            components = type.derived.components
            if not items and len(components) == 1:  # c_null_ptr and c_null_funptr
                items = [["CONSTANT", None, 0, "0"]]
            values: list[tree.Expr | None] = [
                self._constant(item, component) if item and item[0] != "NULL" else None
                for item, component in zip(items, components, strict=True)
            ]
            return tree.StructureConstructor(self._loc, type, (), values)
        if fields[0] != "CONSTANT":
            raise _UnbridgeableError("has a value that gfortran left unevaluated")
        if type.category is Category.CHARACTER:
            text = re.sub(r"\\\\|\\U(\w{8})", _unescape, fields[4])
            return text.ljust(tree.constant_length(type) or 0)
        if type.category is Category.COMPLEX:
            return _real(fields[3], type.kind), _real(fields[4], type.kind)
        if type.category is Category.REAL:
            return _real(fields[3], type.kind)
        return bool(fields[3]) if type.category is Category.LOGICAL else int(fields[3])


def _is_indirect_string(variable: Variable) -> bool:
    """Those but arrays of constant length keep their length where ours do not."""
    if variable.type.category is not Category.CHARACTER:
        return False
    is_plain_array = variable.array and tree.constant_length(variable.type) is not None
    return (variable.allocatable or variable.pointer) and not is_plain_array


def _result_faults(result: Variable, procedure: Procedure) -> list[str]:
    if result.allocatable or result.pointer:
        is_bridged = result.array and not _is_indirect_string(result)
        return [] if is_bridged else ["returns a pointer or allocatable scalar or string"]
    if result.array or (tree.storage_size(result) is None and procedure.explicit):
        return ["returns an explicit-shape array or a string of run-time length"]
    return []


def _travels_differently(variable: Variable) -> bool:
    if variable.array is None:
        derived = variable.type.derived
        return derived is not None and not derived.bind_c and (variable.value or variable.result)
    return variable.array.form not in (ArrayForm.EXPLICIT, ArrayForm.ASSUMED_SIZE)


def _unescape(match: re.Match[str]) -> str:
    return chr(int(match[1], 16)) if match[1] else "\\"


def _real(text: str, kind: int) -> tree.Real:
    """`-0.37e1@9` is a hexadecimal fraction and a power of 16."""
    if "@Inf@" in text or "@NaN@" in text:
        return float(text.replace("@", ""))
    digits, _, exponent = text.rpartition(".")[2].partition("@")
    value = int(digits, 16) * Fraction(16) ** (int(exponent) - len(digits))
    magnitude = value if value and kind > 8 else float(value)
    return -magnitude if text.startswith("-") else magnitude
