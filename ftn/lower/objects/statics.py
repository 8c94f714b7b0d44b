"""Storage that lasts for the whole run: module and saved variables, common blocks, constants."""

from ftn.ir.builder import as_value
from ftn.ir.core import Label, Value
from ftn.ir.dialects import fir
from ftn.lower import debug_info
from ftn.lower.context import Context, ModuleContext
from ftn.lower.entities import Entity, contiguous_dims, entity_of
from ftn.lower.objects import coarrays, images, presets, structures
from ftn.lower.static_data import Image, Static
from ftn.semantics import tree
from ftn.semantics.tree import ScopeKind, Variable

# Arrays of this many bytes or more start on a cache line, which suits the widest vector loads.
_CACHE_LINE = 64
_LARGEST_INITIALIZED = 1 << 30  # all of it goes in the object file, zeros too


def is_static(ctx: Context, variable: Variable) -> bool:
    if variable.dummy or variable.result or variable.scope is None or variable.cray_pointer:
        return False
    if variable.storage is not None:
        block, saved = variable.storage, ctx.module.saved_blocks
        if block not in saved:
            saved[block] = bool(block.link_name) or any(_is_saved(ctx, v) for v in block.members)
        return saved[block]
    return _is_saved(ctx, variable) or variable in ctx.module.statics


def _is_saved(ctx: Context, variable: Variable) -> bool:
    scope = variable.scope
    if variable.residence == "shared":
        return False
    if variable.save or variable.threadprivate or scope is None or tree.is_global(variable):
        return True
    if tree.storage_size(variable) is None:
        return False
    if scope.kind is ScopeKind.PROGRAM:
        # Plain scalars optimize better on the stack, and nothing can tell the difference.
        is_plain = tree.is_trivial_scalar(variable) and variable.residence is None
        return not is_plain or variable.target or variable.equivalenced or bool(variable.marks)
    if not ctx.options.save_locals or "automatic" in variable.marks:
        return False
    while scope.procedure is None and scope.parent is not None:
        scope = scope.parent
    return scope.procedure is not None and not (
        scope.procedure.recursive or scope.procedure.execution
    )


def address_of(ctx: Context, variable: Variable) -> Value:
    static = _static(ctx, variable)
    if variable.coshape and not variable.allocatable:
        return coarrays.static_address(ctx, static.op)
    return ctx.b.offset(static.address, variable.offset if variable.storage else 0)


def start_of(ctx: Context, variable: Variable) -> Value:
    """The address of the global that it is part of."""
    return _static(ctx, variable).address


def share_with_devices(ctx: Context, variable: Variable) -> Value:
    """Has device code use the device's copy. Gives the start of the global that it is part of."""
    static = _static(ctx, variable)
    static.op.device = True
    return static.address


def _static(ctx: Context, variable: Variable) -> Static:
    owner = variable.storage or variable
    size = variable.storage.size if variable.storage else tree.storage_size(variable) or 0
    key = owner.link_name or owner
    static = ctx.module.statics.get(key)
    if static is None:
        name = owner.link_name or f"{variable.name}.{Label().number}"
        linkage = "external" if owner.link_name else "internal"
        if variable.storage is not None and variable.storage.is_common:
            linkage = "common"
        align = 16 if variable.storage else tree.storage_alignment(variable)
        # What C may define is aligned only as C would.
        if size >= _CACHE_LINE and linkage == "internal":
            align = _CACHE_LINE
        op = ctx.b.symbol(fir.Global, name, size=size, align=align, linkage=linkage)
        static = ctx.module.statics[key] = Static(op)
        if linkage == "internal":
            static.is_defined = True
            for member in variable.storage.members if variable.storage else [variable]:
                _write(ctx, static, member)
    op = static.op
    op.size = max(op.size, size)
    op.align = max(op.align, variable.marks.get("alignment", 0))
    if variable.threadprivate:
        op.thread_local = True
    if "device" in variable.marks:
        op.device = True
    return static


def _write(ctx: Context, static: Static, variable: Variable) -> None:
    preset = presets.element(ctx.options, variable)
    if preset and any(preset) and variable.init is None and variable.storage is None:
        static.image.write(0, preset * ((tree.storage_size(variable) or 0) // len(preset)))
    images.write_variable(ctx, static.image, variable.offset if variable.storage else 0, variable)
    for offset, data in presets.components(ctx.options, variable) if not variable.storage else ():
        for start in range(0, tree.storage_size(variable) or 0, tree.type_size(variable.type) or 1):
            static.image.write(start + offset, data)


def define(ctx: Context, variable: Variable) -> None:
    """For each static variable of a scope in this file: it is this file that gives its value."""
    static = _static(ctx, variable)
    linkage = static.op.linkage
    ctx.module.static_variables.append(variable)
    if variable.coshape and not variable.allocatable:
        coarrays.define_static(ctx, static.op)
    if linkage != "internal":
        _write(ctx, static, variable)
        is_initialized = variable.init is not None or bool(variable.data) or bool(static.image)
        static.is_defined |= linkage != "common" or is_initialized


def define_scope(scope: tree.Scope, module: ModuleContext) -> None:
    ctx = Context(module)
    for variable in scope.variables:
        module.b.loc = variable.loc
        if not (variable.parameter or variable.cray_pointer or tree.is_dummy_procedure(variable)):
            define(ctx, variable)
            if module.options.debug_info and scope.kind is not ScopeKind.BLOCK_DATA:
                debug_info.describe_static(ctx, variable, _static(ctx, variable).op)
    ctx.lower_block(scope.directives)


def finish(module: ModuleContext) -> None:
    for static in module.statics.values():
        op = static.op
        if static.image and op.size > _LARGEST_INITIALIZED:
            message = "a variable or common block with initial values may have at most 1 GiB"
            module.diagnostics.error(
                static.op.loc, f"{message}; assign them when the program starts"
            )
        elif static.image:
            op.init = static.image.pieces(op.size)
        if static.is_defined and op.linkage != "internal":
            op.linkage = "public"
            if op.size >= _CACHE_LINE:
                op.align = max(op.align, _CACHE_LINE)


def named_constant(ctx: Context, variable: Variable) -> Entity:
    """In read-only memory."""
    if variable not in ctx.module.constants:
        image, size = Image(), tree.storage_size(variable) or 0
        images.write_variable(ctx, image, 0, variable)
        address = ctx.b.constant_data(image.pieces(size), size, 16)
        ctx.module.constants[variable] = structures.static_entity(ctx, variable, address)
    return ctx.module.constants[variable]


def constant(ctx: Context, value: tree.Constant) -> Entity:
    """An array or a structure, in read-only memory."""
    b, known = ctx.b, ctx.module.constant_data
    size = (tree.type_size(value.type) or 0) * (tree.element_count(value.shape) or 0)
    key = id(value.value), size  # the references to a named constant share its elements
    if key not in known:
        image = Image()
        images.write_value(ctx, image, 0, value)
        known[key] = value, b.constant_data(image.pieces(size), size, 16)
    entity = entity_of(b, value.type, known[key][1])
    entity.dims = contiguous_dims(b, entity.size, [as_value(e or 0) for e in value.shape])
    return entity
