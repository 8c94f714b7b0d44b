"""Gathering type declarations and attribute statements, and which attributes go together."""

from functools import partial

from ftn.parser import tree as syntax
from ftn.semantics import tree
from ftn.semantics.declarations import link_names
from ftn.semantics.declarations.part import Declared, Part
from ftn.support.diagnostics import CompileError
from ftn.support.source import Location

# Those that are fields of a Variable.
FLAGS = frozenset(
    [
        "parameter",
        "allocatable",
        "pointer",
        "target",
        "optional",
        "value",
        "contiguous",
        "volatile",
        "asynchronous",
        "protected",
        "save",
        "no_arg_check",
    ]
)

# What each attribute excludes; a pair stands once.
_EXCLUDES = {
    "parameter": "allocatable pointer target optional value volatile asynchronous protected save "
    "intent external intrinsic bind common dummy result pointee contiguous",
    "allocatable": "pointer value external intrinsic common pointee contiguous bind",
    "pointer": "target value intrinsic pointee",
    "intrinsic": "external target save dimension dummy result common value volatile",
    "external": "dimension target value volatile asynchronous contiguous",
    "dummy": "save common bind pointee result protected",
    "result": "save common bind pointee",
    "common": "save pointee protected bind",
    "equivalence": "target bind",
    "value": "volatile",
    "codimension": "parameter pointer value external intrinsic result common pointee "
    "automatic bind",
    "automatic": "save parameter dummy common external intrinsic bind",
}
_CONFLICTS = {first: frozenset(others.split()) for first, others in _EXCLUDES.items()}
_SPELLINGS = {
    "dummy": "a dummy argument",
    "result": "a function result",
    "common": "in a common block",
    "equivalence": "in an EQUIVALENCE",
    "pointee": "a Cray pointee",
    "dimension": "an array",
    "codimension": "a coarray",
    "bind": "BIND(C)",
}


def check_conflicts(declared: Declared) -> None:
    present = set(declared.attributes)
    if declared.shape is not None:
        present.add("dimension")
    if declared.coshape is not None:
        present.add("codimension")
    if declared.variable is not None:
        present.add("dummy" if declared.variable.dummy else "result")
    if len(present) < 2:
        return
    for first in sorted(present & _CONFLICTS.keys()):
        for second in sorted(_CONFLICTS[first] & present):
            one, other = (_SPELLINGS.get(word, word.upper()) for word in (first, second))
            message = f"'{declared.name}' cannot be both {one} and {other}"
            raise CompileError(declared.loc, message)


def gather_declaration(stmt: syntax.Declaration, part: Part) -> None:
    if not stmt.entities:
        _gather_default(stmt.attributes[0], part)
    for entity in stmt.entities:
        part.attempt(partial(_gather_entity, stmt, entity, part))


def _gather_default(attribute: syntax.Attribute, part: Part) -> None:
    if attribute.name == "save":
        part.scope.save_all = True
    elif attribute.name in ("public", "private"):
        _check_in_module(attribute, part)
        part.scope.public_by_default = attribute.name == "public"
    else:
        raise CompileError(attribute.loc, f"{attribute.name.upper()} belongs in a derived type")


def _gather_entity(stmt: syntax.Declaration, entity: syntax.Entity, part: Part) -> None:
    if entity.name.startswith("/"):
        part.common_bindings += [(entity, attribute) for attribute in stmt.attributes]
        return
    if entity.name == "%fill":
        raise CompileError(entity.loc, "%FILL belongs in a STRUCTURE")
    attributes = take_access(stmt.attributes, entity.name, entity.loc, part)
    if stmt.type is None and stmt.attributes:
        if not attributes:
            part.when_built.append(partial(_check_exists, entity, part))
            return
        if attributes[0].name in ("volatile", "asynchronous"):
            part.when_built.append(partial(_mark_accessible, entity, attributes[0].name, part))
            return
    describe(redeclared(entity, attributes, part), stmt.type, attributes, entity)
    if entity.data is not None:
        part.data.append(([syntax.Name(entity.loc, entity.name)], entity.data))


def _check_exists(entity: syntax.Entity, part: Part) -> None:
    """PUBLIC or PRIVATE alone may declare a variable."""
    if "(" not in entity.name and not part.ctx.use_resolver.in_scope(part.scope, entity.name):
        part.ctx.declare_implicitly(entity.name, entity.loc)


def _mark_accessible(entity: syntax.Entity, flag: str, part: Part) -> None:
    """These two attributes may be given to a host's or a module's variable."""
    variable = part.ctx.resolve(entity.name, entity.loc)
    if not isinstance(variable, tree.Variable) or variable.parameter:
        raise CompileError(entity.loc, f"'{entity.name}' must be a variable to be {flag.upper()}")
    setattr(variable, flag, True)


def redeclared(entity: syntax.Entity, attributes: list[syntax.Attribute], part: Part) -> Declared:
    """What is known of it so far. nvfortran lets dimensions and attributes be stated again."""
    declared = part.entity(entity.name, entity.loc)
    if not part.ctx.options.nvfortran_dialect:
        return declared
    warn = partial(part.ctx.diagnostics.warning, "legacy", entity.loc)
    if entity.shape is not None and syntax.is_same_text(entity.shape, declared.shape):
        warn(f"'{entity.name}' already has these dimensions")
        declared.shape = None
    for each in attributes:
        if syntax.is_same_text(each, declared.attributes.get(each.name)):
            warn(f"'{entity.name}' is already {each.name.upper()}")
            del declared.attributes[each.name]
    return declared


def describe(
    declared: Declared,
    type: syntax.TypeSpec | None,
    attributes: list[syntax.Attribute],
    entity: syntax.Entity,
) -> None:
    """Add what one statement says."""
    name, loc = entity.name, entity.loc
    if type is not None:
        if declared.type is not None:
            note = (declared.loc, "it is declared here")
            raise CompileError(loc, f"'{name}' already has a type", [note])
        declared.type, declared.length, declared.loc = type, entity.length, loc
    shape, coshape = entity.shape, entity.coshape
    for attribute in attributes:
        if attribute.name == "dimension":
            shape = shape or attribute.shape
        elif attribute.name == "codimension":
            coshape = coshape or attribute.shape
        elif attribute.name in declared.attributes and attribute.name != "save":
            spelling = _SPELLINGS.get(attribute.name, attribute.name.upper())
            raise CompileError(loc, f"'{name}' is already {spelling}")
        else:
            declared.attributes[attribute.name] = attribute
    if shape is not None:
        if declared.shape is not None:
            raise CompileError(loc, f"'{name}' already has dimensions")
        declared.shape = shape
    if coshape is not None:
        if declared.coshape is not None:
            raise CompileError(loc, f"'{name}' already has codimensions")
        declared.coshape = coshape
    if entity.init is not None:
        if declared.init is not None:
            raise CompileError(loc, f"'{name}' already has a value")
        declared.init, declared.points = entity.init, entity.points


def describe_procedure(
    declared: Declared,
    stmt: syntax.ProcedureDeclaration,
    attributes: list[syntax.Attribute],
    entity: syntax.Entity,
) -> None:
    external = syntax.Attribute(stmt.loc, "external")
    type = stmt.interface if isinstance(stmt.interface, syntax.TypeSpec) else None
    describe(declared, type, [*attributes, external], entity)
    if isinstance(stmt.interface, syntax.Name):
        declared.interface = stmt.interface


def gather_procedure_declaration(stmt: syntax.ProcedureDeclaration, part: Part) -> None:
    for entity in stmt.entities:
        attributes = take_access(stmt.attributes, entity.name, entity.loc, part)
        describe_procedure(part.entity(entity.name, entity.loc), stmt, attributes, entity)


def gather_compiler_attributes(stmt: syntax.CompilerAttributes, part: Part) -> None:
    """The others are calling conventions of other systems, or hints."""
    if "no_arg_check" in stmt.attributes:
        for name in stmt.names:
            attribute = syntax.Attribute(stmt.loc, "no_arg_check")
            part.entity(name.name, name.loc).attributes[attribute.name] = attribute


def gather_cray_pointer(stmt: syntax.CrayPointer, part: Part) -> None:
    for pointer, pointee in stmt.pairs:
        marker = syntax.Attribute(pointer.loc, "cray_pointer")
        part.entity(pointer.name, pointer.loc).attributes[marker.name] = marker
        attribute = syntax.Attribute(pointer.loc, "pointee", word=pointer.name)
        describe(part.entity(pointee.name, pointee.loc), None, [attribute], pointee)


def take_access(
    attributes: list[syntax.Attribute], name: str, loc: Location, part: Part
) -> list[syntax.Attribute]:
    """Record PUBLIC or PRIVATE, which belong to the name, and give the other attributes."""
    others = []
    for attribute in attributes:
        if attribute.name not in ("public", "private"):
            others.append(attribute)
            continue
        _check_in_module(attribute, part)
        public = attribute.name == "public"
        if part.scope.access.setdefault(name, public) != public:
            raise CompileError(loc, f"'{name}' cannot be both PUBLIC and PRIVATE")
    return others


def _check_in_module(attribute: syntax.Attribute, part: Part) -> None:
    if not link_names.is_module(part.scope):
        message = f"{attribute.name.upper()} is allowed only in a module's specification part"
        part.ctx.diagnostics.error(attribute.loc, message)
