"""Symbols from gfortran's module files, which are all that distributions ship for libraries.

What the two compilers represent differently, array descriptors for arguments apart, becomes a
symbol that is an error to use.
"""

import zlib
from functools import partial
from typing import Any

from ftn.semantics import tree
from ftn.semantics.context import Context
from ftn.semantics.declarations.derived.definitions import lay_out
from ftn.semantics.declarations.objects.storage import append_to_common
from ftn.semantics.modules import files
from ftn.semantics.modules.encoding import Record
from ftn.semantics.modules.gfortran import bridging, values
from ftn.semantics.modules.gfortran.bridging import UnbridgeableError
from ftn.semantics.modules.gfortran.text import Entry, File
from ftn.semantics.tree import Category, Procedure, Symbol, Type, Variable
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


class Reader:
    def __init__(
        self,
        key: str,
        path: str,
        content: bytes,
        loc: Location,
        ctx: Context,
        known: dict[tuple[str, str], Symbol],
        addresses: files.Addresses,
    ) -> None:
        """`known` has the symbols of the files read so far, by module and name."""
        self._known = known
        self._addresses = addresses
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
        flavor = entry.attributes[0]
        key = (entry.module, f"{flavor} {entry.name}")
        known = self._known.get(key) or self._intrinsic(entry)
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
            self._known[key] = symbol
        self._addresses.setdefault(self._scope, (self.module, 0))
        self._addresses[symbol] = self.module, number
        try:
            if isinstance(symbol, tree.DerivedType):
                self._define_type(symbol, entry)
            elif isinstance(symbol, Procedure):
                self._define_procedure(symbol, entry)
            else:
                assert isinstance(symbol, Variable)
                self._define_module_variable(symbol, entry, number)
        except UnbridgeableError as reason:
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
                raise UnbridgeableError(f"keeps the component '{part.name}' in a descriptor")
            if part.value and not (component.pointer or component.allocatable):
                component.init = values.constant(part.value, component, self._loc)
            derived.components.append(component)
        lay_out(derived)
        if entry.attributes[6]:  # how deep in a hierarchy of extensions it stands
            derived.parent = derived.components[0].type.derived
        if entry.finalizers:
            raise UnbridgeableError("has a finalizer")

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
        procedure.elemental, procedure.pure = "ELEMENTAL" in attributes, "PURE" in attributes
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
            faults += bridging.result_faults(procedure.result, procedure)
        if faults:
            raise UnbridgeableError(faults[0])
        if not (procedure.bind_c or procedure.abstract):
            variables = [*procedure.dummies, *([procedure.result] if procedure.result else [])]
            procedure.gfortran_abi = any(map(bridging.travels_differently, variables))

    def _dummy(self, entry: Entry, procedure: Procedure, faults: list[str]) -> Variable:
        """One that cannot be bridged still stands, so that a generic chooses as gfortran would."""
        try:
            dummy = self._variable(entry)
        except UnbridgeableError as reason:
            faults.append(f"has the argument '{entry.name}', which {reason}")
            dummy = Variable(entry.name, self._loc, Type(Category.ANY, polymorphic=True))
        dummy.dummy, dummy.scope = True, procedure.inner
        if not procedure.bind_c:
            faults += bridging.dummy_faults(dummy)
        return dummy

    def _define_module_variable(self, variable: Variable, entry: Entry, number: int) -> None:
        if entry.attributes[0] not in ("VARIABLE", "PARAMETER", "PROCEDURE"):
            raise UnbridgeableError(f"is a {entry.attributes[0].lower()}")
        self._describe(variable, entry)
        if entry.attributes[0] == "PARAMETER":
            variable.parameter = True
            variable.init = values.constant(entry.value, variable, self._loc)
            return
        variable.threadprivate = "THREADPRIVATE" in entry.attributes
        if (variable.allocatable or variable.pointer) and tree.has_descriptor(variable):
            raise UnbridgeableError("is kept in a descriptor")
        if "IN_COMMON" in entry.attributes:
            self._place_in_common(variable, number)
        elif number in self._file.equivalenced or "CRAY_POINTEE" in entry.attributes:
            raise UnbridgeableError("shares its storage with another variable")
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
        raise UnbridgeableError("shares its storage with a common block")

    def _variable(self, entry: Entry) -> Variable:
        variable = Variable(entry.name, self._loc, tree.VOID)
        self._describe(variable, entry)
        return variable

    def _describe(self, variable: Variable, entry: Entry) -> None:
        if variable.result and "PROC_POINTER" in entry.attributes:
            raise UnbridgeableError("returns a procedure pointer")
        if variable.result or entry.attributes[0] != "PROCEDURE":
            self._describe_data(variable, entry)
            return
        interface = Procedure(entry.name, self._loc)
        self._define_procedure(interface, entry)
        if interface.gfortran_abi:
            raise UnbridgeableError("is a procedure that gfortran would call in its own way")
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
        variable.array = values.array_spec(entry.array) if entry.array else None
        variable.type = self._type(entry.type)

    def _type(self, fields: list[Any]) -> Type:
        word, kind = fields[:2]
        if word == "ASSUMED":
            return Type(Category.ANY)
        if word == "DERIVED":
            derived = self._symbol(kind)
            if not isinstance(derived, tree.DerivedType) or derived.unusable:
                raise UnbridgeableError(f"has the type '{derived.name}', which cannot be used")
            return Type(Category.DERIVED, derived=derived)
        if word not in ("INTEGER", "LOGICAL", "REAL", "COMPLEX", "CHARACTER"):
            raise UnbridgeableError("is polymorphic" if word == "CLASS" else f"is {word.lower()}")
        if word != "CHARACTER":
            return Type(Category[word], kind)
        length = values.integer(fields[6][0]) if fields[6] else None
        return Type(Category.CHARACTER, kind, length or tree.Length.ASSUMED)
