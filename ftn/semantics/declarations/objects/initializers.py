"""Initial values, default initialization and the values of named constants."""

from dataclasses import replace

from ftn.parser import tree as syntax
from ftn.semantics import tree
from ftn.semantics.compatibility import is_same_type
from ftn.semantics.context import Context
from ftn.semantics.declarations.procedures.finding import find_procedure
from ftn.semantics.expressions.conversion import convert
from ftn.semantics.expressions.operands import analyze_expression, constant_expression
from ftn.semantics.expressions.pointers import check_pointer_target
from ftn.semantics.fold.constants import MAX_ELEMENTS
from ftn.semantics.tree import ArrayForm, Category, Constant, Expr, Type, Variable
from ftn.support.diagnostics import CompileError


def initialize(variable: Variable, node: syntax.Expr, points: bool, ctx: Context) -> None:
    name = variable.name
    if variable.dummy or variable.result or variable.allocatable:
        what = "allocatable" if variable.allocatable else "a dummy argument or function result"
        raise CompileError(node.loc, f"'{name}' is {what}, so it cannot be initialized")
    if points != variable.pointer:
        message = "is a pointer: initialize it with '=>'" if variable.pointer else "is no pointer"
        raise CompileError(node.loc, f"'{name}' {message}")
    if points:
        variable.init = initial_target(variable, node, ctx)
        return
    value = constant_expression(node, ctx)
    if variable.parameter:
        _take_length_and_shape(variable, value)
    elif not value.shape and _depends_on_type_parameters(variable):
        variable.init = fit(value, variable.type, ctx)  # an extension: it fills any size
        return
    shape = tree.declared_shape(variable)
    count = tree.element_count(shape)
    is_character = variable.type.category is Category.CHARACTER
    if (
        count is None
        or variable.type.is_open
        or (is_character and tree.constant_length(variable.type) is None)
    ):
        raise CompileError(variable.loc, f"'{name}' must have a constant size to be initialized")
    if value.shape and value.shape != shape:
        message = f"'{name}' {_describe_shape(shape)}, but its value {_describe_shape(value.shape)}"
        raise CompileError(node.loc, message)
    length = tree.constant_length(variable.type) or 0
    if max(length, count if variable.parameter else 0) > MAX_ELEMENTS:
        message = f"a constant has at most {MAX_ELEMENTS} elements or characters"
        raise CompileError(variable.loc, f"'{name}' is too large: {message}")
    value = fit(value, variable.type, ctx)
    if variable.parameter and shape and not value.shape:
        value = Constant(value.loc, value.type, shape, [value.value] * count)
    variable.init = value


def _depends_on_type_parameters(component: Variable) -> bool:
    named = tree.variables_in(tree.specification_expressions(component))
    return not component.type.is_open and any(each.type_parameter for each in named)


def _describe_shape(shape: tree.Shape) -> str:
    return f"has the shape ({', '.join(map(str, shape))})" if shape else "is a scalar"


def _take_length_and_shape(constant: Variable, value: Constant) -> None:
    if tree.Length.ASSUMED in constant.type.lengths and is_same_type(constant.type, value.type):
        constant.type = value.type
    if constant.type.length is tree.Length.ASSUMED:
        length = len(value.value) if isinstance(value.value, str) else None
        length = length or tree.constant_length(value.type) or 0
        constant.type = replace(constant.type, length=tree.integer_constant(length))
    array = constant.array
    if array is None or array.form is not ArrayForm.ASSUMED_SIZE or any(array.upper):
        return
    if value.rank != constant.rank:
        message = f"'{constant.name}' has rank {constant.rank}, but its value has rank {value.rank}"
        raise CompileError(value.loc, message)
    array.form = ArrayForm.EXPLICIT
    for dimension, extent in enumerate(value.shape):
        lower = tree.constant_int(array.lower[dimension])
        if lower is not None and extent is not None:
            array.upper[dimension] = tree.integer_constant(lower + extent - 1)


def fit(value: Constant, type: Type, ctx: Context) -> Constant:
    """A constant as assignment to something of that type and length would leave it."""
    if type.category is not Category.CHARACTER and isinstance(value.value, str):
        value = replace(value, hollerith=True)  # old codes keep text in numbers
    converted = convert(value, type, ctx)
    assert isinstance(converted, Constant)
    return converted


def initial_target(pointer: Variable, node: syntax.Expr, ctx: Context) -> Expr:
    if pointer.type.interface is not None and isinstance(node, syntax.Name):
        return _initial_procedure(node, ctx)
    target = analyze_expression(node, ctx)
    if isinstance(target, tree.Null):
        return check_pointer_target(pointer, target, ctx)
    base = tree.base_variable(target)
    parts = tree.path_of(target)
    if base is None or not base.target or any(p.pointer or p.allocatable for p in parts):
        message = "a pointer's initial target must be NULL() or a saved variable with TARGET"
        raise CompileError(node.loc, message)
    if not tree.is_static(base):
        raise CompileError(node.loc, f"the initial target '{base.name}' needs the SAVE attribute")
    for part in tree.walk(target):
        if isinstance(part, tree.Call) or (
            isinstance(part, tree.VariableRef) and part.variable is not base
        ):
            raise CompileError(part.loc, "the subscripts of an initial target must be constant")
    return check_pointer_target(pointer, target, ctx)


def _initial_procedure(node: syntax.Name, ctx: Context) -> Expr:
    target = find_procedure(node, ctx)
    if not isinstance(target, tree.Procedure) or target.abstract or target.host:
        message = "a procedure pointer's initial target must be a module or external procedure"
        raise CompileError(node.loc, message)
    return tree.ProcedureRef(node.loc, Type(Category.PROCEDURE, interface=target), (), target)
