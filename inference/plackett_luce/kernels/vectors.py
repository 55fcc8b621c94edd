"""Blocks of clusters as machine vectors, so that one list meets many clusters in registers.

Numba's own vectoriser keeps a short loop's running products in memory. These are LLVM's portable
vectors, which it splits to suit any processor. Every operation also takes a plain float, so a
kernel written once serves a block of clusters or a single one. Offsets count cells from the start
of a C-ordered float64 array, and are not checked.
"""

import operator
from collections.abc import Callable
from ctypes import addressof, c_char
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from inference.arrays import Floats, Ints
from inference.compiled import kernel

LANES = 8
WIDE = 2 * LANES

Block = Any
"""A vector of floats, or one float."""

as_int: Callable[[Any], int] = np.int64  # type: ignore[assignment]
"""Numba compiles a function again for each integer type and constant, unless they are cast."""

inlined = kernel(_nrt=False, forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True)
"""A step of an inner loop. It counts no references, so it may not allocate."""
inner = kernel(_nrt=True, no_cpython_wrapper=True, no_cfunc_wrapper=True)
"""A kernel that only other kernels call."""
loop = kernel(_nrt=False)
"""An inner loop that Python calls. It may not allocate."""


class Vector(types.Type):  # type: ignore[misc]
    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(f"Vector{width}")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, ir.VectorType(ir.DoubleType(), vector.width))


def _define(operation: Any, instruction: str) -> None:
    type_callable(operation)(lambda _: lambda a, b: a if isinstance(a, Vector) and a == b else None)
    lower_builtin(operation, Vector, Vector)(
        lambda context, builder, signature, args: getattr(builder, instruction)(*args)
    )


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _define(getattr(operator, _name), _instruction)
    _define(getattr(operator, f"i{_name}"), _instruction)


def _intrinsic(function: Any) -> Any:
    return intrinsic(function)


def _shuffle(builder: Any, vector: Any, lanes: list[int]) -> Any:
    """Pick lanes by number. Past the end they are zero."""
    mask = ir.Constant(ir.VectorType(ir.IntType(32), len(lanes)), lanes)
    return builder.shuffle_vector(vector, ir.Constant(vector.type, None), mask)


def _spread(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    if not isinstance(kind, Vector):
        return value
    empty = ir.Constant(context.get_value_type(kind), ir.Undefined)
    first = builder.insert_element(empty, value, cgutils.int32_t(0))
    return _shuffle(builder, first, [0] * kind.width)


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    cells = context.make_array(signature.args[0])(context, builder, args[0]).data
    return builder.bitcast(builder.gep(cells, [args[1]]), args[2].type.as_pointer())


def _filler(kind: Vector) -> Any:
    def fill(typing: Any, value: Any) -> Any:
        return kind(types.float64), lambda c, builder, _, args: _spread(c, builder, args[0], kind)

    return intrinsic(fill)


block = _filler(Vector(LANES))
wide_block = _filler(Vector(WIDE))


@_intrinsic
def spread(typing: Any, value: Any, like: Any) -> Any:
    """Return `value` in each lane of a block as wide as `like`."""
    return like(types.float64, like), lambda c, b, _, args: _spread(c, b, args[0], like)


@_intrinsic
def load(typing: Any, array: Any, offset: Any, like: Any) -> Any:
    """Return the block at `offset` that is as wide as `like`."""
    return like(array, types.int64, like), lambda c, builder, signature, args: builder.load(
        _address(c, builder, signature, args), align=8
    )


@_intrinsic
def store(typing: Any, array: Any, offset: Any, value: Any) -> Any:
    """Write a block at `offset`."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, signature, args), align=8)

    return types.void(array, types.int64, value), build


@_intrinsic
def cell(typing: Any, array: Any, offset: Any) -> Any:
    """Return one cell of any array, without Numba's test for a negative index."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        cells = context.make_array(array)(context, builder, args[0]).data
        return context.unpack_value(builder, array.dtype, builder.gep(cells, [args[1]]))

    return array.dtype(array, types.int64), build


@_intrinsic
def keep_rolled(typing: Any) -> Any:
    """Stop LLVM from unrolling this loop. On a few rounds, unrolling only adds branches."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        nothing = ir.InlineAsm(ir.FunctionType(ir.VoidType(), []), "", "", side_effect=True)
        builder.call(nothing, [], attrs=("convergent", "nounwind"))

    return types.void(), build


@_intrinsic
def where_at_least(typing: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    """Return `then` in the lanes where `left >= right`, and `otherwise` in the rest."""
    return then(left, right, then, otherwise), lambda c, builder, _, args: builder.select(
        builder.fcmp_ordered(">=", args[0], args[1]), args[2], args[3]
    )


@_intrinsic
def all_above(typing: Any, value: Any, bound: Any) -> Any:
    """Return whether every lane is above `bound`."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        above = builder.fcmp_ordered(">", args[0], _spread(context, builder, args[1], value))
        bits = ir.IntType(getattr(value, "width", 1))
        return builder.icmp_signed("==", builder.bitcast(above, bits), bits(-1))

    return types.boolean(value, types.float64), build


@_intrinsic
def lane_sum(typing: Any, value: Any) -> Any:
    """Return the sum of the lanes, added in the same order on every processor."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        rest = args[0]
        while half := rest.type.count // 2:
            low = _shuffle(builder, rest, list(range(half)))
            rest = builder.fadd(low, _shuffle(builder, rest, list(range(half, 2 * half))))
        return builder.extract_element(rest, cgutils.int32_t(0))

    return types.float64(value), build


@_intrinsic
def running_sums(typing: Any, value: Any) -> Any:
    """Return the sum of each lane and those before it."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        sums, width = args[0], value.width
        for shift in (1 << power for power in range(width.bit_length() - 1)):
            earlier = [width] * shift + list(range(width - shift))
            sums = builder.fadd(sums, _shuffle(builder, sums, earlier))
        return sums

    return value(value), build


@_intrinsic
def count_at_most(typing: Any, value: Any, bound: Any) -> Any:
    """Return how many lanes are at most `bound`."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        below = builder.fcmp_ordered("<=", args[0], _spread(context, builder, args[1], value))
        bits = builder.bitcast(below, ir.IntType(value.width))
        return builder.ctpop(builder.zext(bits, ir.IntType(64)))

    return types.int64(value, types.float64), build


def zeros(rows: int, clusters: int) -> Floats:
    """Return zeros for `clusters` columns in whole blocks, each block on one cache line."""
    width = -(-clusters // LANES) * LANES
    cells = np.zeros(rows * width + LANES)
    skip = -addressof(c_char.from_buffer(cells.data)) // 8 % LANES
    return cells[skip : skip + rows * width].reshape(rows, width)


def padded(values: Floats | Ints) -> Floats:
    """Return one value for each cluster, followed by zeros up to a whole block."""
    row: Floats = zeros(1, len(values))[0]
    row[: len(values)] = values
    return row


def as_columns(weights: Floats) -> Floats:
    """Lay out `weights[cluster, item]` as kernels read them: [item, cluster], summing to one."""
    clusters, items = weights.shape
    columns = zeros(items, clusters)
    columns[:, :clusters] = (weights / weights.sum(axis=1, keepdims=True)).T
    columns[:, clusters:] = 1 / items  # zeros would send every list down the slow path
    return columns
