"""Storage, addresses, loads and stores, and atomic operations."""

from ftn.codegen.data import text_constant
from ftn.codegen.instructions.aliasing import access_groups
from ftn.codegen.spelling import TYPES
from ftn.codegen.writer import FunctionWriter
from ftn.ir.core import Op, Value, constant_of
from ftn.ir.dialects import fir
from ftn.ir.types import PTR, Type

# A temporary of run-time size uses this much stack, or the scratch stack when it needs more.
_SMALL_BUFFER_BYTES = 512

ALLOCATOR_ATTRIBUTES = (
    'nounwind allockind("alloc,uninitialized") allocsize(0) "alloc-family"="malloc" '
    "memory(argmem: read, inaccessiblemem: readwrite)"
)
_RELEASE_ATTRIBUTES = (
    'nounwind willreturn allockind("free") "alloc-family"="malloc" '
    "memory(argmem: readwrite, inaccessiblemem: readwrite)"
)


def emit_alloca(w: FunctionWriter, op: fir.Alloca) -> None:
    align = max(op.align, 1)
    w.names[op.results[0]] = w.stack_slot(op.size, align)


def _off_stack(w: FunctionWriter, op: fir.AllocMem) -> str:
    name = "pyf_push_scratch" if w.module.target.is_host else "pyf_allocate"
    allocate = w.module.declare(name, "noalias ptr", "i64, ptr", ALLOCATOR_ATTRIBUTES)
    where = text_constant(w.module, str(op.loc))
    return w.define(f"call nonnull align 16 ptr {allocate}({w.typed(op.size)}, ptr {where})")


def release_call(w: FunctionWriter, address: str, on_host: str = "pyf_release") -> str:
    if w.module.target.is_host:
        parameter = "ptr allocptr captures(none)"
        callee = w.module.declare(on_host, "void", parameter, _RELEASE_ATTRIBUTES)
    else:
        callee = w.module.declare("pyf_release", "void", "ptr")
    return f"call void {callee}(ptr {address})"


def emit_allocmem(w: FunctionWriter, op: fir.AllocMem) -> None:
    """Records in `stack_buffers` the buffer that the storage may be: None if it never is."""
    size = constant_of(op.size)
    needed = _SMALL_BUFFER_BYTES if size is None else size
    if not 0 <= needed <= min(w.stack_left, w.module.target.largest_stack_temporary):
        w.stack_buffers[op.result] = None
        w.names[op.result] = _off_stack(w, op)
        return
    w.stack_left -= needed
    w.names[op.result] = w.stack_buffers[op.result] = buffer = w.stack_slot(needed or 1, 16)
    if size is None:
        before, large, after = w.ensure_block(), w.fresh("large"), w.fresh("allocated")
        fits = w.define(f"icmp ule {w.typed(op.size)}, {needed}")
        w.terminate(f"br i1 {fits}, label %{after}, label %{large}")
        w.start(large)
        heap = _off_stack(w, op)
        w.start(after)
        w.names[op.result] = w.define(f"phi ptr [{buffer}, %{before}], [{heap}, %{large}]")


def emit_freemem(w: FunctionWriter, op: fir.FreeMem) -> None:
    address, buffer = w.names[op.storage], w.stack_buffers[op.storage]
    if address == buffer:
        return
    release = release_call(w, address, "pyf_pop_scratch")
    if buffer is None:
        w.lines.append(release)
        return
    large, after = w.fresh("large"), w.fresh("freed")
    on_stack = w.define(f"icmp eq ptr {address}, {buffer}")
    w.terminate(f"br i1 {on_stack}, label %{after}, label %{large}")
    w.start(large)
    w.lines.append(release)
    w.start(after)


def emit_coordinate(w: FunctionWriter, op: fir.CoordinateOf) -> None:
    base, offset = op.operands
    names = w.names
    unit = f"[{op.scale} x i8]" if op.scale != 1 else "i8"
    bounded = "" if op.wraps else "inbounds "
    text = f"getelementptr {bounded}{unit}, ptr {names[base]}, i64 {names[offset]}"
    names[op.results[0]] = w.define(text)


def _access(w: FunctionWriter, op: fir.Access, type: Type, address: Value) -> tuple[str, str]:
    """What goes before the type, and after the address, of a load or a store."""
    if op.ordering:
        return "atomic ", f" {op.ordering}, align {type.size}"
    # Storage association can leave a 16-byte value aligned to less.
    align = 1 if op.unaligned else min(type.size, 8)
    suffix = f", align {align}{w.alias_tags.get(op.alias, '')}"
    if isinstance(op, fir.Load) and op.invariant:
        suffix += f", !invariant.load {w.module.node('!{}')}"
    if w.independent_loops:
        suffix += access_groups(w, op, address)
    return "volatile " if op.volatile else "", suffix


def _member_addresses(w: FunctionWriter, type: Type, address: str) -> list[str]:
    return [address, w.define(f"getelementptr inbounds i8, ptr {address}, i64 {type.size // 2}")]


def load_complex(
    w: FunctionWriter, type: Type, at: str, how: str = "", tail: str = ""
) -> list[str]:
    part = TYPES[type.members[0]]
    return [w.define(f"load {how}{part}, ptr {a}{tail}") for a in _member_addresses(w, type, at)]


def store_complex(w: FunctionWriter, value: Value, at: str, how: str = "", tail: str = "") -> None:
    part = TYPES[value.type.members[0]]
    for member, address in zip(w.members(value), _member_addresses(w, value.type, at), strict=True):
        w.lines.append(f"store {how}{part} {member}, ptr {address}{tail}")


def emit_load(w: FunctionWriter, op: fir.Load) -> None:
    address, result = op.address, op.results[0]
    type = result.type
    if type.members:
        how, tail = _access(w, op, type.members[0], address)
        if type.is_complex:
            w.parts[result] = load_complex(w, type, w.names[address], how, tail)
            return
    else:
        how, tail = _access(w, op, type, address)
    if op.invariant and type is PTR and (space := w.module.target.global_space):
        # An address that was there before the kernel began is not one of shared memory or a stack.
        held = w.define(f"load ptr addrspace({space}), ptr {w.names[address]}{tail}")
        w.names[result] = w.define(f"addrspacecast ptr addrspace({space}) {held} to ptr")
        return
    w.names[result] = w.define(f"load {how}{TYPES[type]}, ptr {w.names[address]}{tail}")


def emit_store(w: FunctionWriter, op: fir.Store) -> None:
    value, address = op.operands
    type, names = value.type, w.names
    how, tail = _access(w, op, type.members[0] if type.members else type, address)
    if type.members and type.is_complex:
        store_complex(w, value, names[address], how, tail)
    else:
        w.lines.append(f"store {how}{TYPES[type]} {names[value]}, ptr {names[address]}{tail}")


def _stream_line(w: FunctionWriter, op: fir.Copy, type: Type) -> None:
    target, source, size = (w.names[operand] for operand in op.operands)
    vector = f"<{int(size) // type.size} x {TYPES[type]}>"
    line = w.define(f"load {vector}, ptr {source}, align {size}")
    hint = w.module.node("!{i32 1}")
    w.lines.append(f"store {vector} {line}, ptr {target}, align {size}, !nontemporal {hint}")


def emit_copy_or_fill(w: FunctionWriter, op: Op) -> None:
    if isinstance(op, fir.Copy) and op.streaming:
        _stream_line(w, op, op.streaming)
        return
    if not isinstance(op, fir.Copy):
        callee = w.module.declare("llvm.memset.p0.i64", "void", "ptr, i8, i64, i1")
    else:
        name = "memmove" if op.overlap else "memcpy"
        callee = w.module.declare(f"llvm.{name}.p0.p0.i64", "void", "ptr, ptr, i64, i1")
    w.lines.append(f"call void {callee}({', '.join(map(w.typed, op.operands))}, i1 false)")


def emit_read_modify_write(w: FunctionWriter, op: fir.AtomicRmw) -> None:
    operands = ", ".join(map(w.typed, op.operands))
    ordering = op.ordering
    w.names[op.result] = w.define(f"atomicrmw {op.operator} {operands} {ordering}")


def emit_compare_and_swap(w: FunctionWriter, op: fir.CmpXchg) -> None:
    ordering = op.ordering
    on_failure = {"release": "monotonic", "acq_rel": "acquire"}.get(ordering, ordering)
    pair = w.define(f"cmpxchg {', '.join(map(w.typed, op.operands))} {ordering} {on_failure}")
    for index, result in enumerate(op.results):
        w.names[result] = w.define(f"extractvalue {{{TYPES[op.result.type]}, i1}} {pair}, {index}")


def emit_fence(w: FunctionWriter, op: fir.Fence) -> None:
    w.lines.append(f"fence {op.ordering}")


def emit_declare(w: FunctionWriter, op: fir.Declare) -> None:
    w.describe(op)
