"""Eight floats as one value in numba, with arithmetic that acts on all eight at once.

Loops along a triangle's rows are short, and a compiler's own vectorising spends them on set-up and
remainders. Rows padded to whole ``LANES`` have none. LLVM lowers the type to whatever the processor has.
"""

import operator
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.extending import lower_builtin, models, register_jitable, register_model, type_callable

from dagscope.base.arrays import Floats

LANES = 8
# Callers do not pass an intrinsic's first argument, which its annotations cannot say.
intrinsic: Any = extending.intrinsic


def padded_zeros(rows: int, columns: int) -> Floats:
    """Zeros whose rows start on cache lines and hold whole lanes."""
    return padded(np.zeros(room_for(rows, columns)), rows, columns)


@register_jitable
def room_for(rows: int, columns: int) -> int:
    return rows * -(-columns // LANES) * LANES + 3 * LANES


@register_jitable
def padded(memory: Floats, rows: int, columns: int) -> Floats:
    """Such rows within ``room_for`` them, with a lane to spare before the first and after the last."""
    width = -(-columns // LANES) * LANES
    start = 2 * LANES - np.int64(memory.ctypes.data) // memory.itemsize % LANES
    return memory[start : start + rows * width].reshape((rows, width))


class _Lanes(types.Type):
    pass


_lanes = _Lanes("dagscope.lanes")
_vector = ir.VectorType(ir.DoubleType(), LANES)
_index = ir.IntType(32)
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _vector))


def _define(operation: Callable, instruction: str) -> None:
    type_callable(operation)(lambda _: lambda left, right: _lanes if left == right == _lanes else None)
    # "contract" lets a product and a sum fuse into one instruction.
    lower_builtin(operation, _Lanes, _Lanes)(
        lambda _context, builder, _signature, values: getattr(builder, instruction)(
            *values, flags=["contract"]
        )
    )


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    # An empty piece of assembly keeps LLVM from unrolling the loop around it. These loops are short, and
    # the jumps that unrolling adds are mispredicted, at a tenth of CSCS's time.
    builder.asm(ir.FunctionType(ir.VoidType(), []), "", "", [], side_effect=True)
    matrix = context.make_array(signature.args[0])(context, builder, values[0])
    offset = builder.add(builder.mul(values[1], builder.extract_value(matrix.shape, 1)), values[2])
    return builder.bitcast(builder.gep(matrix.data, [offset]), _vector.as_pointer())


def _shuffle(builder: Any, vector: Any, picks: Iterable[int], following: Any = None) -> Any:
    """Picks from ``LANES`` up are the lanes of ``following``."""
    places = ir.Constant(ir.VectorType(_index, LANES), list(picks))
    return builder.shuffle_vector(vector, following or vector, places)


def _larger(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", left, right), left, right)


def _fold(builder: Any, vector: Any, join: Callable) -> Any:
    for half in (4, 2, 1):
        vector = join(builder, vector, _shuffle(builder, vector, [lane ^ half for lane in range(LANES)]))
    return builder.extract_element(vector, _index(0))


@intrinsic
def load(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    """``matrix[row, column : column + LANES]`` of a C-ordered matrix. Int64s can be moved this way too."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=8)

    return _lanes(matrix, types.int64, types.int64), emit


@intrinsic
def store(_: Any, matrix: Any, row: Any, column: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[3], _address(context, builder, signature, values), align=8)

    return types.void(matrix, types.int64, types.int64, _lanes), emit


@intrinsic
def spread(_: Any, number: Any) -> Any:
    """The number in every lane."""

    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return _shuffle(builder, builder.insert_element(_vector(None), values[0], _index(0)), [0] * LANES)

    return _lanes(types.float64), emit


@intrinsic
def spreads(_: Any, value: Any) -> Any:
    """A tuple with each lane's ``spread``."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        each = [_shuffle(builder, values[0], [lane] * LANES) for lane in range(LANES)]
        return context.make_tuple(builder, signature.return_type, each)

    return types.UniTuple(_lanes, LANES)(_lanes), emit


@intrinsic
def count_from(_: Any, start: Any) -> Any:
    """``start``, ``start + 1`` and so on."""

    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        first = _shuffle(builder, builder.insert_element(_vector(None), values[0], _index(0)), [0] * LANES)
        return builder.fadd(first, _vector([float(lane) for lane in range(LANES)]))

    return _lanes(types.float64), emit


@intrinsic
def if_greater(_: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    """Lane by lane, ``then if left > right else otherwise``."""

    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", *values[:2]), *values[2:])

    return _lanes(_lanes, _lanes, _lanes, _lanes), emit


def _lane_by_lane(function: str) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        kind = ir.FunctionType(_vector, [_vector])
        return builder.call(builder.module.declare_intrinsic(f"llvm.{function}.v8f64", fnty=kind), values)

    return _lanes(_lanes), emit


@intrinsic
def magnitude(_: Any, value: Any) -> Any:
    return _lane_by_lane("fabs")


@intrinsic
def square_root(_: Any, value: Any) -> Any:
    return _lane_by_lane("sqrt")


@intrinsic
def total(_: Any, value: Any) -> Any:
    return types.float64(_lanes), lambda _c, builder, _s, values: _fold(builder, values[0], ir.IRBuilder.fadd)


@intrinsic
def totals(_: Any, eight: Any) -> Any:
    """The ``total`` of each in a tuple of eight, as one value. They share most of the work."""

    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        sums = [builder.extract_value(values[0], lane) for lane in range(LANES)]
        evens, odds = range(0, 2 * LANES, 2), range(1, 2 * LANES, 2)
        while len(sums) > 1:
            sums = [
                builder.fadd(_shuffle(builder, one, evens, other), _shuffle(builder, one, odds, other))
                for one, other in zip(sums[::2], sums[1::2], strict=True)
            ]
        return sums[0]

    return _lanes(eight), emit


@intrinsic
def largest(_: Any, value: Any) -> Any:
    return types.float64(_lanes), lambda _c, builder, _s, values: _fold(builder, values[0], _larger)
