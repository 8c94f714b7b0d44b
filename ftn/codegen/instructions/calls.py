"""Both sides of a call: the caller's, and the callee's entry and return."""

from ftn.codegen import vector_versions
from ftn.codegen.instructions.abi import argument_passing, array_of, result_passing
from ftn.codegen.instructions.floating_point import poll_traps
from ftn.codegen.instructions.memory import (
    ALLOCATOR_ATTRIBUTES,
    load_complex,
    release_call,
    store_complex,
)
from ftn.codegen.instructions.vector_math import SCALAR_FUNCTIONS, variants_attribute
from ftn.codegen.spelling import TYPES
from ftn.codegen.writer import FunctionWriter
from ftn.ir.core import Address, Value
from ftn.ir.dialects import fir, func
from ftn.ir.types import F32X2, PTR
from ftn.targets.interface import Way

_RESULT_ADDRESS = "%result"
_DECLARED_AS = {"pyf_allocate": ALLOCATOR_ATTRIBUTES, "pyf_try_allocate": ALLOCATOR_ATTRIBUTES}
# These differ only for signalling NaNs, but LLVM vectorizes any reduction by the second. With the
# first, it aborts on a loop that has reductions of two types.
_VECTORIZABLE = {
    f"llvm.{name}num.{type}": f"llvm.{name}imumnum.{type}"
    for name in ("max", "min")
    for type in ("f32", "f64")
}


def _send(w: FunctionWriter, value: Value, way: Way) -> str:
    if way is Way.DIRECT:
        return w.names[value]
    if way is Way.VECTOR:
        vector = Value(F32X2)
        w.parts[vector] = w.members(value)
        return w.names[vector]
    if way is Way.ARRAY:
        array, member = "poison", TYPES[value.type.members[0]]
        for n, name in enumerate(w.members(value)):
            array = w.define(f"insertvalue {array_of(value.type)} {array}, {member} {name}, {n}")
        return array
    address = w.stack_slot(value.type.size, 16)
    store_complex(w, value, address)
    return address


def _receive(w: FunctionWriter, value: Value, way: Way, name: str) -> None:
    if way is Way.DIRECT:
        w.names[value] = name
    elif way is Way.VECTOR:
        vector = Value(F32X2)
        w.names[vector] = name
        w.parts[value] = w.members(vector)
    elif way is Way.ARRAY:
        array, count = f"{array_of(value.type)} {name}", len(value.type.members)
        w.parts[value] = [w.define(f"extractvalue {array}, {n}") for n in range(count)]
    else:
        w.parts[value] = load_complex(w, value.type, name)


def _call_attributes(w: FunctionWriter, op: fir.Call, name: str) -> str:
    if op.noreturn:
        return " noreturn cold"
    if op.constrained:
        return " nobuiltin"
    if op.reads:
        return " memory(argmem: read) willreturn nosync"
    is_maths = name in SCALAR_FUNCTIONS and all(v.type.is_float for v in op.arguments)
    text = " memory(none) willreturn nosync" if is_maths or op.pure else ""
    return text + variants_attribute(w.module, name) if is_maths else text


def emit_call(w: FunctionWriter, op: fir.Call) -> None:
    callee, *arguments = op.operands
    target = w.module.target
    name = callee.symbol if isinstance(callee, Address) else ""
    is_release = name == "free" and target.is_host and not op.results
    if is_release and len(arguments) == 1 and arguments[0].type is PTR:
        w.lines.append(release_call(w, w.names[arguments[0]]))
        return
    if op.simd and vector_versions.can_call(w, op):
        w.names[op.result] = vector_versions.call(w, op)
        return
    if name in _VECTORIZABLE:
        name = _VECTORIZABLE[name]
        callee = Address(name)
    result_type = op.results[0].type if op.results else None
    if name.startswith("llvm."):
        way, returned = Way.DIRECT, TYPES[result_type] if result_type else "void"
        parameters = [TYPES[argument.type] for argument in arguments]
        values = [w.names[argument] for argument in arguments]
    else:
        way, returned = result_passing(result_type, target)
        passings = argument_passing([argument.type for argument in arguments], op, target)
        parameters = [passing.text for passing in passings]
        values = [_send(w, v, passing.way) for v, passing in zip(arguments, passings, strict=True)]
    if way is Way.MEMORY:
        parameters.insert(0, returned)
        values.insert(0, w.stack_slot(op.result.type.size, 16))
        returned = "void"
    if op.fresh:
        returned = f"noalias {returned}"

    head, signature = returned, ", ".join(parameters)
    if op.variadic is not None:
        signature = ", ".join([*(TYPES[v.type] for v in arguments[: op.variadic]), "..."])
        head = f"{returned} ({signature})"
    if name:
        w.module.declare(name, returned, signature, _DECLARED_AS.get(name, "nounwind"))
    if op.dereferenceable:
        head = f"align {op.align} dereferenceable({op.dereferenceable}) {head}"
    flags = w.float_flags(op) if result_type is not None and result_type.is_float else ""
    passed = ", ".join([f"{text} {value}" for text, value in zip(parameters, values, strict=True)])
    text = f"call {flags}{head} {w.names[callee]}({passed}){_call_attributes(w, op, name)}"
    text += " strictfp" * w.module.is_strict
    if op.constrained:
        poll_traps(w, "before")
    if returned == "void":
        w.lines.append(text)
    if op.results:
        _receive(w, op.results[0], way, values[0] if way is Way.MEMORY else w.define(text))
    if op.constrained:
        poll_traps(w, "after")
    if op.noreturn:
        w.terminate("unreachable")


def receive_arguments(w: FunctionWriter) -> tuple[str, str]:
    """Give the function's result type and parameter list."""
    function, target = w.function, w.module.target
    arguments = function.body.args
    way, returned = result_passing(function.result_type, target)
    parameters = [f"{returned} {_RESULT_ADDRESS}"] if way is Way.MEMORY else []
    passings = argument_passing([argument.type for argument in arguments], function, target)
    readable = function.dereferenceable
    for number, (argument, passing) in enumerate(zip(arguments, passings, strict=True)):
        facts = f" dereferenceable({readable[number]})" if readable.get(number) else ""
        parameters.append(f"{passing.text}{facts} %arg{number}")
        _receive(w, argument, passing.way, f"%arg{number}")
    return "void" if way is Way.MEMORY else returned, ", ".join(parameters)


def return_from(w: FunctionWriter, value: Value | None) -> None:
    """Without a value, a function that has a result returns zero."""
    type = w.function.result_type
    way = result_passing(type, w.module.target).way
    if type is None or way is Way.MEMORY:
        if value is not None:
            store_complex(w, value, _RESULT_ADDRESS)
        w.terminate("ret void")
    else:
        name = "zeroinitializer" if value is None else _send(w, value, way)
        w.terminate(f"ret {TYPES[F32X2 if way is Way.VECTOR else type]} {name}")


def emit_return(w: FunctionWriter, op: func.Return) -> None:
    return_from(w, op.values[0] if op.values else None)
