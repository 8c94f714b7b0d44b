"""Type-bound procedures, generic bindings and finalizers."""

from collections.abc import Iterator
from copy import copy
from functools import partial

from ftn.parser import tree as syntax
from ftn.semantics import generic_checks, tree
from ftn.semantics.declarations.part import Part
from ftn.semantics.declarations.procedures import checks
from ftn.semantics.declarations.procedures.finding import find_procedure
from ftn.semantics.tree import Binding, DerivedType, Procedure
from ftn.support.diagnostics import CompileError, did_you_mean
from ftn.support.source import Location


def bare_attributes(items: list[syntax.Stmt]) -> set[str]:
    """The PRIVATE and SEQUENCE statements among them."""
    statements = [item for item in items if isinstance(item, syntax.Declaration)]
    return {a.name for stmt in statements if not stmt.entities for a in stmt.attributes}


def all_components(derived: DerivedType | None) -> Iterator[tree.Variable]:
    for each in tree.ancestry(derived):
        yield from each.components


def define_bindings(derived: DerivedType, items: list[syntax.Stmt], part: Part) -> None:
    if items and (derived.sequence or derived.bind_c):
        raise CompileError(items[0].loc, "a SEQUENCE or BIND(C) type cannot have bindings")
    if derived.parent is not None:
        derived.bindings = dict(derived.parent.bindings)
        derived.generics = {name: list(own) for name, own in derived.parent.generics.items()}
    private = "private" in bare_attributes(items)
    steps = [
        partial(_add_binding, derived, item, entity, private, part)
        for item in items
        if isinstance(item, syntax.ProcedureDeclaration)
        for entity in item.entities
    ]
    part.attempt_all(steps)
    for component in all_components(derived):
        binding = derived.bindings.get(component.name)
        if binding is not None and not (component.private or binding.private):
            message = f"'{component.name}' is both a component and a binding of '{derived.name}'"
            raise CompileError(derived.loc, message)
    for item in items:
        if isinstance(item, syntax.Generic):
            _add_generic(derived, item, private, part)
        elif isinstance(item, syntax.Final):
            for name in item.names:
                derived.finalizers.append(_bound_procedure(name, part))
                part.when_complete.append(partial(_check_finalizer, derived, name.loc, name.name))
    missing = [f"'{binding.name}'" for binding in derived.bindings.values() if binding.deferred]
    if missing and not derived.abstract:
        message = f"'{derived.name}' is not ABSTRACT, so it must override the deferred binding"
        part.ctx.diagnostics.error(derived.loc, f"{message} {', '.join(missing)}")


def _bound_procedure(name: syntax.Name, part: Part) -> Procedure:
    procedure = part.procedures.get(name.name) or find_procedure(name, part.ctx)
    if (
        not isinstance(procedure, Procedure)
        or procedure.abstract
        or not procedure.explicit
        or procedure.generated
    ):
        message = f"'{name.name}' must be a module procedure or have an explicit interface"
        raise CompileError(name.loc, message)
    return procedure


def _add_binding(
    derived: DerivedType,
    stmt: syntax.ProcedureDeclaration,
    entity: syntax.Entity,
    private: bool,
    part: Part,
) -> None:
    name, loc = entity.name, entity.loc
    given = {attribute.name: attribute for attribute in stmt.attributes}
    deferred = "deferred" in given
    if deferred != isinstance(stmt.interface, syntax.Name):
        raise CompileError(loc, "DEFERRED and an interface in parentheses go together")
    if deferred and not derived.abstract:
        raise CompileError(loc, f"'{derived.name}' must be ABSTRACT to have a deferred binding")
    if isinstance(stmt.interface, syntax.Name):
        procedure = tree.interface_of(find_procedure(stmt.interface, part.ctx))
    else:
        target = entity.init if isinstance(entity.init, syntax.Name) else syntax.Name(loc, name)
        procedure = _bound_procedure(target, part)

    overridden = _overridden(derived, name, loc, part)
    binding = Binding(
        name,
        procedure,
        overridden.slot if overridden else len(derived.bindings),
        passed_object(derived, procedure, given, entity, part),
        deferred,
        overridable="non_overridable" not in given,
        private="private" in given or (private and "public" not in given),
    )
    derived.bindings[name] = binding
    if overridden is not None:
        part.when_complete.append(partial(_check_override, binding, overridden, loc, part))


def _overridden(derived: DerivedType, name: str, loc: Location, part: Part) -> Binding | None:
    old = derived.bindings.get(name)
    if old is None:
        return None
    owner = derived.parent
    if owner is None or owner.bindings.get(name) is not old:
        raise CompileError(loc, f"'{derived.name}' already has a binding '{name}'")
    while owner.parent is not None and name in owner.parent.bindings:
        owner = owner.parent
    if old.private and not old.deferred and _module_of(owner.scope) is not _module_of(part.scope):
        # It cannot be seen from here, so it keeps its slot, under a name that no one can write.
        hidden = f"{name}@{owner.name}"
        derived.bindings[hidden] = derived.bindings.pop(name)
        for specifics in derived.generics.values():
            specifics[:] = [hidden if specific == name else specific for specific in specifics]
        return None
    if not old.overridable:
        raise CompileError(loc, f"the binding '{name}' is NON_OVERRIDABLE")
    return old


def _module_of(scope: tree.Scope | None) -> tree.Scope | None:
    while scope is not None and scope.parent is not None:
        scope = scope.parent
    return scope


def passed_object(
    derived: DerivedType,
    procedure: Procedure,
    given: dict[str, syntax.Attribute],
    entity: syntax.Entity,
    part: Part,
) -> int | None:
    if "nopass" in given:
        return None
    wanted = given["pass"].word if "pass" in given else None
    for index, dummy in enumerate(procedure.dummies):
        if wanted in (None, dummy.name):
            part.when_complete.append(
                partial(_check_passed_object, derived.origin or derived, dummy, entity)
            )
            return index
    if wanted is not None:
        raise CompileError(entity.loc, f"'{procedure.name}' has no dummy argument '{wanted}'")
    raise CompileError(entity.loc, f"'{entity.name}' needs NOPASS, or a dummy for the object")


def _check_passed_object(derived: DerivedType, dummy: tree.Variable, entity: syntax.Entity) -> None:
    if dummy.erroneous or dummy.type is tree.VOID:
        return
    extensible = not (derived.sequence or derived.bind_c)
    wanted = tree.Type(tree.Category.DERIVED, derived=derived, polymorphic=extensible)
    subject = f"the passed object '{dummy.name}' of '{entity.name}'"
    if _definition_of(dummy.type) is not derived or dummy.type.polymorphic != extensible:
        message = f"{subject} must be {wanted}, not {dummy.type}"
        raise CompileError(entity.loc, message, [(dummy.loc, "it is declared here")])
    if dummy.array or dummy.pointer or dummy.allocatable:
        raise CompileError(entity.loc, f"{subject} cannot be an array, a pointer or allocatable")
    _check_lengths_assumed(dummy, subject, entity.loc)


def _definition_of(type: tree.Type) -> DerivedType | None:
    return type.derived and (type.derived.origin or type.derived)


def _check_lengths_assumed(dummy: tree.Variable, subject: str, loc: Location) -> None:
    if any(length is not tree.Length.ASSUMED for length in tree.opened(dummy.type).lengths):
        raise CompileError(loc, f"{subject} must have '*' for each length parameter")


def _check_override(new: Binding, old: Binding, loc: Location, part: Part) -> None:
    if new.procedure.erroneous or old.procedure.erroneous:
        return
    if (fault := next(_override_faults(new, old, old.procedure), None)) is None:
        return
    message = f"'{new.name}' does not match the binding it overrides: {fault}"
    model = _narrowed(old.procedure, new.procedure)
    if not part.ctx.options.nvfortran_dialect or any(_override_faults(new, old, model)):
        raise CompileError(loc, message)
    part.ctx.diagnostics.warning("legacy", loc, message)


def _narrowed(model: Procedure, mine: Procedure) -> Procedure:
    """nvfortran lets an override rename its arguments, say INOUT for IN, and take
    `type(child), pointer` for `class(parent), pointer`. That works for a scalar that is
    INTENT(IN): the callee reads only the address that the descriptor starts with."""
    model = copy(model)
    model.dummies = list(map(copy, model.dummies))
    for wide, narrow in zip(model.dummies, mine.dummies, strict=False):
        wide.name = narrow.name
        if (wide.intent, narrow.intent) == ("in", "inout"):
            wide.intent = narrow.intent
        is_read = wide.pointer and wide.intent == "in" and not wide.array
        parent = wide.type.derived if wide.type.polymorphic else None
        if is_read and parent and tree.extends(narrow.type.derived, parent):
            wide.type = narrow.type
    return model


def _override_faults(new: Binding, old: Binding, model: Procedure) -> Iterator[str]:
    if new.deferred and not old.deferred:
        yield "it cannot be DEFERRED"
    if new.private and not old.private:
        yield "it cannot be PRIVATE"
    if new.passed_object != old.passed_object:
        yield "the passed object differs"
    yield from checks.differences(new.procedure, model, new.passed_object)


def _add_generic(derived: DerivedType, stmt: syntax.Generic, private: bool, part: Part) -> None:
    name = stmt.name.name
    if name in derived.bindings:
        raise CompileError(stmt.name.loc, f"'{name}' is already a specific binding")
    given = {attribute.name for attribute in stmt.attributes}
    if "private" in given or (private and "public" not in given):
        derived.private_generics.add(name)
    specifics = derived.generics.setdefault(name, [])
    for specific in stmt.specifics:
        if specific.name not in derived.bindings:
            hint = did_you_mean(specific.name, derived.bindings)
            message = f"'{derived.name}' has no specific binding '{specific.name}'{hint}"
            raise CompileError(specific.loc, message)
        if specific.name not in specifics:
            others = [derived.bindings[other] for other in specifics]
            binding = derived.bindings[specific.name]
            check = partial(generic_checks.check_binding, name, binding, others, specific.loc)
            part.when_complete.append(check)
            specifics.append(specific.name)


def _check_finalizer(derived: DerivedType, loc: Location, name: str) -> None:
    final = next((f for f in derived.finalizers if f.name == name), None)
    if final is None or final.erroneous:
        return
    if final.result is not None or len(final.dummies) != 1:
        raise CompileError(loc, f"the finalizer '{name}' must be a subroutine of one argument")
    dummy = final.dummies[0]
    if _definition_of(dummy.type) is not derived or dummy.type.polymorphic:
        raise CompileError(loc, f"the argument of '{name}' must be type({derived.name})")
    if dummy.pointer or dummy.allocatable or dummy.optional or dummy.value or dummy.intent == "out":
        message = "cannot be a pointer, allocatable, optional, VALUE or INTENT(OUT)"
        raise CompileError(loc, f"the argument of the finalizer '{name}' {message}")
    _check_lengths_assumed(dummy, f"the argument of '{name}'", loc)
    for other in derived.finalizers[: derived.finalizers.index(final)]:
        if [(d.rank, d.type.derived) for d in other.dummies] == [(dummy.rank, dummy.type.derived)]:
            raise CompileError(loc, f"'{name}' and '{other.name}' finalize the same rank")
