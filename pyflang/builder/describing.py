"""From the typed trees to a library's interface, and to the exports that this refers to."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

from ftn.lower.offload.declared import ALLOCATED_ON_DEVICE
from ftn.semantics import names, tree
from ftn.semantics.tree import (
    Category,
    DerivedType,
    Procedure,
    Scope,
    ScopeKind,
    Symbol,
    Variable,
    exports,
)
from ftn.support.diagnostics import CompileError
from pyflang.binding import interface
from pyflang.builder import brevity, comments, spelling
from pyflang.builder.usage import Usage, interface_from, nodes_of

_ATTRIBUTES = """allocatable pointer optional value contiguous protected parameter result
    threadprivate"""
_CALLEE = "_callee"  # the last argument of an indirect call; no dummy can have that name
_BLANK_COMMON = "blank_common"


def _operator(name: str) -> str | None:
    """`+` for `operator(+)`, and `=` for `assignment(=)`."""
    kind, _, rest = name.partition("(")
    return rest.removesuffix(")") if kind in ("operator", "assignment") and rest else None


def _reached_modules(scopes: list[Scope]) -> list[Scope]:
    reached = list(scopes)
    for scope in reached:
        reached += {use.module for use in scope.uses}.difference(reached)
    return reached


def _offered_names(module: Scope) -> set[str]:
    """More than it exports."""
    found, seen = set(), [module]
    for scope in seen:
        found |= {
            *scope.names,
            *scope.pending,
            *(name for use in scope.uses for name in use.listed),
        }
        seen += {use.module for use in scope.uses if use.everything}.difference(seen)
    return {name for name in found if not names.is_directive_key(name)}


class Description:
    """A symbol of one file is another object in each file that uses it, so keys are link names."""

    def __init__(self, units: list[tree.Unit], table: str, has_gpu_code: bool) -> None:
        self.table = exports.ExportTable(table, [])
        self._subprograms = [each for unit in units for each in unit.procedures]
        self._bodies = {p.link_name: s for s in self._subprograms for p in (s, *s.entries)}
        self._definitions = {p.link_name: p for s in self._subprograms for p in (s, *s.entries)}
        self._usage = Usage(self._definitions, self._bodies)
        self._scopes = [scope for unit in units for scope in unit.static_scopes]
        self.modules = {s.name: s for s in self._scopes if s.kind is ScopeKind.MODULE}
        self._resolver = names.UseResolver()
        for scope in _reached_modules(list(self.modules.values())):
            self._resolver.add_module(scope)
        self._declared_types = {
            derived.link_name: derived
            for scope in self._scopes
            for symbol in scope.names.values()
            if isinstance(derived := getattr(symbol, "derived", symbol), DerivedType)
            and not derived.template
        }
        self._pending_types: dict[str, DerivedType] = {}
        self._records: dict[int, int] = {}
        self._procedures: dict[tuple[str, int | None, int | None], interface.Procedure] = {}
        self._signatures: dict[Procedure, interface.Signature | None] = {}
        self._constructors: dict[str, interface.Generic] = {}
        self._operators: dict[tuple[str, int], interface.Generic] = {}
        self._undefined: dict[str, Procedure] = {}
        self._members = self._global_members()
        self._types = self._describe_types()
        self._loans = None
        if has_gpu_code:
            borrow, give_back = map(exports.FunctionAddress, ("pyf_gpu_borrow", "pyf_gpu_return"))
            self._loans = self._export(borrow), self._export(give_back)

    def result(self) -> interface.Interface:
        program = next((each.name for each in self._subprograms if each.is_main), None)
        return interface.Interface(
            self.table.name,
            len(self.table.items),
            interface.Namespace("library", self._members),
            self._types,
            tuple(self._operators.values()),
            self._records,
            self._loans,
            tuple(self.modules),
            program,
        )

    def add_externals(self, link_names: set[str]) -> None:
        """Defines those of these procedures that the sources use but lack."""
        wanted = dict(self._undefined)
        for node in (node for each in self._subprograms for node in nodes_of(each)):
            if isinstance(node, tree.Call) and node.callee is None:
                procedure = node.procedure
                if not procedure.explicit:
                    procedure = interface_from(node, procedure.name)
                wanted.setdefault(procedure.link_name, procedure)
        for node in (node for each in self._subprograms for node in nodes_of(each)):
            if isinstance(node, tree.ProcedureRef):
                wanted.setdefault(node.procedure.link_name, node.procedure)
        for link_name, procedure in wanted.items():
            is_external = procedure.host is None and link_name not in self._definitions
            if is_external and link_name in link_names:
                signature = self._new_signature(procedure, is_external=True)
                self._members.setdefault(procedure.name, interface.External(signature))
        self._types = self._describe_types(self._types)

    def _export(self, item: exports.Export) -> int:
        self.table.items.append(item)
        return len(self.table.items) - 1

    # Names.

    def _global_members(self) -> dict[str, interface.Member]:
        members: dict[str, interface.Member] = {}
        scopes = [*self._scopes, *(each.inner for each in self._subprograms if each.inner)]
        for block in (block for scope in scopes for block in scope.commons.values()):
            if (name := block.name or _BLANK_COMMON) not in members:
                variables = {each.name: self._variable(each) for each in block.members}
                members[name] = interface.Namespace(name, dict(variables))
        for procedure in self._definitions.values():
            scope = self._bodies[procedure.link_name].inner
            if not procedure.generated and scope is not None and scope.parent is None:
                members[procedure.name] = self._procedure(procedure)
        for name, module in self.modules.items():
            members[name] = interface.Namespace(
                name, dict(self._module_members(module)), _doc(module)
            )
        return members

    def _module_members(self, module: Scope) -> Iterator[tuple[str, interface.Member]]:
        for name in sorted(_offered_names(module)):
            symbol = self._resolver.exported(module, name)
            if symbol is None or (symbol.scope and symbol.scope.name not in self.modules):
                continue  # such as all of omp_lib
            try:
                names.complete(symbol)
            except CompileError:
                continue  # Fortran could not use it either
            if (member := self._member(symbol)) is not None:
                yield name, member
                if (operator := _operator(name)) and operator.strip(".").isalpha():
                    yield f"{operator.strip('.')}_", member

    def _member(self, symbol: Symbol) -> interface.Member | None:
        match symbol:
            case _ if _is_left_out(symbol):
                return None
            case Variable() if not (symbol.cray_pointer or tree.is_dummy_procedure(symbol)):
                return self._variable(symbol)
            case Procedure() if symbol.explicit and not symbol.abstract:
                return self._procedure(symbol)
            case DerivedType():
                return interface.TypeName(self._type_key(symbol))
            case tree.Generic() if not symbol.name.startswith(("read(", "write(")):
                specifics = [
                    self._procedure(p)
                    for p in symbol.specifics
                    if isinstance(p, Procedure) and not _is_left_out(p)
                ]
                generic = self._generic(symbol.name, specifics, comments.about(symbol.loc, True))
                if symbol.derived is None or _is_left_out(symbol.derived):
                    return generic
                self._constructors[self._type_key(symbol.derived)] = generic
                return interface.TypeName(symbol.derived.link_name)
        return None

    def _generic(
        self, name: str, specifics: list[interface.Procedure], doc: str
    ) -> interface.Generic:
        if operator := _operator(name):
            for specific in specifics:
                # Operands keep their order, and the left side of an assignment is always passed.
                infix = specific._replace(passed=0)
                self._operators[operator, specific.entry] = interface.Generic(operator, (infix,))
        return interface.Generic(name, tuple(specifics), doc)

    # Data.

    def _variable(self, variable: Variable) -> interface.Entity:
        scope = variable.scope
        own = self.modules.get(scope.name) if scope and scope.kind is ScopeKind.MODULE else None
        declared = own.names.get(variable.name) if own else None
        variable = declared if isinstance(declared, Variable) else variable
        return self._entity(variable)._replace(
            place=self._export(exports.VariableAddress(variable))
        )

    def _entity(self, variable: Variable, owner: Procedure | None = None) -> interface.Entity:
        """`owner` is the procedure whose dummy it is."""
        attributes = {name for name in _ATTRIBUTES.split() if getattr(variable, name)}
        attributes |= {variable.array.form.value} if variable.array else set()
        if variable.marks.get("device") in ALLOCATED_ON_DEVICE:
            attributes.add("on-device")
        shape, bounds = tree.declared_shape(variable), None
        if variable.array is not None and shape and None not in shape:
            lower = [tree.constant_int(bound) or 0 for bound in variable.array.lower]
            bounds = tuple(zip(lower, (extent or 0 for extent in shape), strict=True))
        is_any_rank = variable.no_arg_check or tree.has_form(variable, tree.ArrayForm.ASSUMED_RANK)
        type = tree.Type(Category.ANY) if variable.no_arg_check else variable.type
        if type.interface is not None and owner is not None:
            type = replace(
                type, interface=self._usage.interface_of(variable, owner) or type.interface
            )
        has_own_line = variable.loc.line != (owner.loc.line if owner else 0)
        return interface.Entity(
            variable.name,
            spelling.declaration(variable),
            self._element(type),
            -1 if is_any_rank else variable.rank,
            frozenset(attributes),
            "in" if variable.value else variable.intent or "",
            bounds,
            tree.storage_size(variable) or 0 if type.interface is None else tree.POINTER_SIZE,
            variable.offset,
            variable.passed_object,
            self._usage.retention(variable, owner) if owner and not variable.result else None,
            comments.about(variable.loc) if has_own_line else "",
        )

    def _element(self, type: tree.Type) -> interface.Element:
        text, category = spelling.type_of(type), int(type.category)
        if type.interface is not None:
            return interface.Element(text, category, signature=self._signature(type.interface))
        if type.category is Category.ANY and not self._records:
            for intrinsic in (each for each in Category if each is not Category.UNSIGNED):
                for kind in tree.kinds_of(intrinsic):
                    record = exports.TypeRecord(tree.Type(intrinsic, kind))
                    self._records[intrinsic | kind << 8] = self._export(record)
        length: Literal["", "assumed", "deferred", "computed"] = ""
        if tree.has_run_time_length(type):
            length = "assumed" if type.length is tree.Length.ASSUMED else "computed"
            length = "deferred" if type.length is tree.Length.DEFERRED else length
        derived = self._type_key(type.derived) if type.derived else ""
        size = tree.type_size(type)
        return interface.Element(text, category, type.kind, size, length, derived, type.polymorphic)

    # Procedures.

    def _procedure(
        self, declared: Procedure, passed: int | None = None, slot: int | None = None
    ) -> interface.Procedure:
        key = declared.link_name or declared.name, passed, slot
        if declared.abstract or key not in self._procedures:
            names.complete(declared)
            procedure = self._definitions.get(declared.link_name, declared)
            binding = None if slot is None or passed is None else (slot, passed)
            entry = self._export(exports.EntryPoint(procedure, binding))
            address = None
            if binding is None:
                address = self._export(exports.FunctionAddress(procedure.link_name))
                self._undefined[procedure.link_name] = procedure
            described = self._characteristics(procedure, entry)
            limit = brevity.limit(procedure) if binding is None else -1
            self._procedures[key] = described._replace(
                address=address, passed=passed, brief_limit=limit
            )
        return self._procedures[key]

    def _characteristics(self, procedure: Procedure, entry: int) -> interface.Procedure:
        result = procedure.result
        if procedure.alternate_returns:
            result = Variable("alternate_return", procedure.loc, tree.INTEGER4, result=True)
        return interface.Procedure(
            procedure.name,
            entry,
            self._entity(replace(result, result=True), procedure) if result else None,
            tuple(self._entity(dummy, procedure) for dummy in procedure.dummies),
            is_elemental=procedure.elemental,
            is_bind_c=procedure.bind_c,
            doc=comments.about(procedure.loc, is_header=True),
        )

    def _signature(self, procedure: Procedure) -> interface.Signature | None:
        if procedure not in self._signatures:
            self._signatures[procedure] = None  # for a dummy that has this interface itself
            names.complete(procedure)
            if procedure.explicit:
                self._signatures[procedure] = self._new_signature(procedure)
        return self._signatures[procedure]

    def _new_signature(
        self, procedure: Procedure, is_external: bool = False
    ) -> interface.Signature:
        entry = self._export(exports.EntryPoint(procedure, is_indirect=True))
        indirect = self._characteristics(procedure, entry)
        callee = interface.Entity(_CALLEE, "", interface.Element("procedure", interface.PROCEDURE))
        indirect = indirect._replace(dummies=(*indirect.dummies, callee), is_elemental=False)
        return interface.Signature(
            indirect, self._export(exports.Trampoline(procedure, is_external))
        )

    # Types.

    def _type_key(self, derived: DerivedType) -> str:
        derived = self._declared_types.get(derived.link_name, derived)
        if derived.link_name not in self._pending_types:
            names.complete(derived)
            if derived.parent is not None:
                self._type_key(derived.parent)
            self._pending_types[derived.link_name] = derived
        return derived.link_name

    def _describe_types(
        self, known: dict[str, interface.DerivedType] | None = None
    ) -> dict[str, interface.DerivedType]:
        """Private types too, since objects of them may reach Python."""
        for derived in self._declared_types.values():
            self._type_key(derived)
        described = dict(known or {})
        while len(described) < len(self._pending_types):
            for key, derived in list(self._pending_types.items())[len(described) :]:
                described[key] = self._derived_type(derived)
        return described

    def _derived_type(self, derived: DerivedType) -> interface.DerivedType:
        module = derived.scope.name if derived.scope else ""
        is_c_pointer = module == "iso_c_binding"
        components = [
            each
            for each in derived.components
            if is_c_pointer or not (each.private or _is_left_out(each))
        ]
        bindings: dict[str, interface.Procedure | interface.Generic] = {
            name: self._binding(binding)
            for name, binding in derived.bindings.items()
            if not binding.private
            and not (binding.deferred and binding.passed_object is None)
            and not derived.origin
        }
        private = {name for each in tree.ancestry(derived) for name in each.private_generics}
        for name, specifics in derived.generics.items():
            if not (name in private or name.startswith(("read(", "write(")) or derived.origin):
                procedures = [self._binding(derived.bindings[each]) for each in specifics]
                bindings[name] = self._generic(name, procedures, "")
                if (operator := _operator(name)) and operator.strip(".").isalpha():
                    bindings[f"{operator.strip('.')}_"] = bindings[name]
        return interface.DerivedType(
            derived.name,
            module,
            self._export(exports.TypeRecord(tree.Type(Category.DERIVED, derived=derived))),
            None if derived.abstract else self._export(exports.Assignment(derived)),
            derived.size,
            derived.parent.link_name if derived.parent else "",
            tuple(map(self._entity, components)),
            bindings,
            self._constructors.get(derived.link_name),
            comments.about(derived.loc, is_header=True),
        )

    def _binding(self, binding: tree.Binding) -> interface.Procedure:
        procedure, passed = binding.procedure, binding.passed_object
        names.complete(procedure)
        dispatches = passed is not None and procedure.dummies[passed].type.polymorphic
        described = self._procedure(procedure, passed, binding.slot if dispatches else None)
        return described._replace(name=binding.name)


def _doc(module: Scope) -> str:
    return comments.about(module.loc, is_header=True) if module.loc else ""


def _is_left_out(symbol: Symbol) -> bool:
    """Python sees a parameterized type only where all its parameters are constant, and no
    unsigned data."""
    if isinstance(symbol, Procedure):
        return any(map(_is_left_out, filter(None, [*symbol.dummies, symbol.result])))
    if isinstance(symbol, Variable):
        return symbol.type.is_open or symbol.type.category is Category.UNSIGNED
    return isinstance(symbol, DerivedType) and symbol.template is not None
