"""The frame of a statement: its specifiers, its action, its results and its branches."""

from ftn.ir.builder import ZERO
from ftn.ir.core import NULL, Value
from ftn.ir.types import I64
from ftn.lower.context import Context
from ftn.lower.entities import byte_size, entity_of, memory_type, observe, store
from ftn.lower.io import items, namelists
from ftn.lower.objects import descriptors
from ftn.lower.values import arrays, received_text
from ftn.semantics import tree
from ftn.semantics.io.nodes import InputOutput, Style
from ftn.semantics.tree import Category

_END, _EOR, _ERROR = 1, 2, 4
_STATUSES = {"end": -1, "eor": -2}


def _handled(node: InputOutput) -> int:
    if "iostat" in node.results:
        return _END | _EOR | _ERROR
    handled = _END * ("end" in node.branches) | _EOR * ("eor" in node.branches)
    return handled | _errors(node) if "err" in node.branches else handled


def _errors(node: InputOutput) -> int:
    """The end of a file or a record is an error wherever END= or EOR= could not be given."""
    if node.action != "read" or "rec" in node.inputs:
        return _END | _EOR | _ERROR
    return _ERROR if "advance" in node.inputs else _ERROR | _EOR


def lower_input_output(node: InputOutput, ctx: Context) -> None:
    b, unit, handled = ctx.b, node.unit, _handled(node)
    with ctx.temporaries():
        is_internal = node.internal_file is not None
        number = ctx.index(unit) if unit and not is_internal else ZERO
        io = b.runtime("pyf_io_begin", b.where(), handled, number)
        if unit and is_internal:
            _set_internal(node, ctx, io, unit)
        _set_specifiers(node, ctx, io)
        transfer = items.Transfer(ctx, node, io, may_fail=bool(handled))
        if node.format_values:
            transfer.format_values = b.alloca(4 * len(node.format_values))
            b.runtime("pyf_io_set_format_values", io, transfer.format_values)
        if node.style is Style.NAMELIST:
            namelists.describe(transfer)
        is_transfer = node.action in ("read", "write")
        b.runtime(f"pyf_io_{node.action}", io, *_format(node, ctx) if is_transfer else ())
        if node.style is not Style.NAMELIST:
            items.transfer_list(transfer)
        status = _finish(node, ctx, io)
    _branch(node, ctx, status)


def _is_growing(node: InputOutput, ctx: Context) -> bool:
    """Whether the internal file takes the length of what is written to it."""
    is_plain_write = node.action == "write" and node.record_length is None
    return is_plain_write and received_text.is_allocated_by_use(node.internal_file, ctx)


def _set_internal(node: InputOutput, ctx: Context, io: Value, unit: tree.Expr) -> None:
    if _is_growing(node, ctx):
        ctx.b.runtime("pyf_io_set_internal_growing", io, unit.type.kind)
        return
    file = ctx.entity(unit)
    observe(file, "write" if node.action == "write" else "copy")
    if node.record_length is not None:
        address = arrays.contiguous(ctx, file, write=node.action == "write").address
        ctx.b.runtime("pyf_io_set_internal", io, address, ctx.index(node.record_length), 1)
    elif file.dims:
        ctx.b.runtime("pyf_io_set_internal_array", io, descriptors.embox(ctx, file))
    else:
        length = arrays.length_of(ctx, file)
        ctx.b.runtime("pyf_io_set_internal", io, file.address, length, file.type.kind)


def _set_specifiers(node: InputOutput, ctx: Context, io: Value) -> None:
    b = ctx.b
    for name, value in node.inputs.items():
        if value.type.category is Category.CHARACTER:
            text = ctx.entity(value)
            b.runtime("pyf_io_set_text", io, b.string(name.encode()), text.address, text.size)
        else:
            b.runtime("pyf_io_set_integer", io, b.string(name.encode()), ctx.index(value))
    if ctx.options.dec and node.action == "read":
        b.runtime("pyf_io_set_integer", io, b.string(b"dec"), 1)
    if "newunit" in node.results:
        b.runtime("pyf_io_set_integer", io, b.string(b"newunit"), 1)


def _format(node: InputOutput, ctx: Context) -> tuple[int, Value, Value]:
    b = ctx.b
    address: Value = NULL
    length: Value = ZERO
    if node.format is not None and node.assigned:
        label = ctx.scalar(node.format)
        for number, format in node.assigned.items():
            is_chosen = b.compare("==", label, number)
            address = b.select(is_chosen, b.string(format.encode("latin-1")), address)
            length = b.select(is_chosen, len(format), length)
    elif node.format is not None:
        text = arrays.contiguous(ctx, ctx.entity(node.format))
        address, length = text.address, byte_size(b, text)
        if node.format.type.category is not Category.CHARACTER and not node.format.shape:
            length = b.max(length, _bytes_from(ctx, node.format, address))
    return int(node.style), address, length


def _bytes_from(ctx: Context, element: tree.Expr, address: Value) -> Value:
    """A Hollerith format that starts in an element of an array runs on through the rest."""
    if not isinstance(element, tree.VariableRef):
        return ZERO
    b, array = ctx.b, descriptors.read(ctx, ctx.storage(element.variable))
    end = b.offset(array.address, byte_size(b, array))
    return b.sub(b.convert(end, I64), b.convert(address, I64)) if array.contiguous else ZERO


def _finish(node: InputOutput, ctx: Context, io: Value) -> Value:
    b = ctx.b
    message = node.results.get("iomsg")
    allocates_message = received_text.is_allocated_by_use(message, ctx)
    results = {
        name: ctx.entity(variable)
        for name, variable in node.results.items()
        if not (name == "iomsg" and allocates_message)
    }
    iostat, iomsg = results.pop("iostat", None), results.pop("iomsg", None)
    for name, result in results.items():
        with items.shielded(ctx, result) as address:
            b.runtime("pyf_io_ask", io, b.string(name.encode()), address, result.size)
    status = b.runtime("pyf_io_end", io, *(iomsg.address, iomsg.size) if iomsg else (NULL, 0))
    is_growing = _is_growing(node, ctx)
    if allocates_message or is_growing:
        failed, succeeded = b.if_else(b.compare("/=", status, 0))
        if message and allocates_message:
            with ctx.inside(failed):
                _receive_text(ctx, io, message)
        if node.unit and is_growing:
            with ctx.inside(succeeded):
                _receive_text(ctx, io, node.unit)
    if iostat is not None:
        store(b, b.convert(status, memory_type(iostat.type)), iostat)
    return status


def _receive_text(ctx: Context, io: Value, variable: tree.Expr) -> None:
    b, length = ctx.b, ctx.b.slot(ZERO)
    address = b.runtime("pyf_io_final_text", io, length)
    received_text.assign(ctx, variable, entity_of(b, variable.type, address, b.load(I64, length)))


def _branch(node: InputOutput, ctx: Context, status: Value) -> None:
    b = ctx.b
    for name, goto in node.branches.items():
        if name != "err":
            is_taken = b.compare("==", status, _STATUSES[name])
        else:
            is_taken = b.compare("/=", status, 0)
            for bit, value in ((_END, -1), (_EOR, -2)):
                if not _errors(node) & bit:
                    is_taken = b.and_(is_taken, b.compare("/=", status, value))
        with b.if_(is_taken):
            ctx.lower_statement(goto)
