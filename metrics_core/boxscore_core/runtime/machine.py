"""Processor instructions that numba does not expose."""

from collections.abc import Callable
from typing import Any

from llvmlite.ir import Constant, FunctionType, IntType, VectorType
from numba import types
from numba.core import cgutils as _cgutils
from numba.extending import intrinsic

cgutils: Any = _cgutils
_intrinsic: Callable[[Any], Callable[..., int]] = intrinsic


@_intrinsic
def count_bits(_: Any, word: Any) -> Any:
    return types.int64(types.int64), lambda _c, builder, _s, args: builder.ctpop(args[0])


@_intrinsic
def lowest_bit(_: Any, word: Any) -> Any:
    """The index of the lowest set bit, or 64."""
    return types.int64(types.int64), lambda _c, builder, _s, args: builder.cttz(
        args[0], cgutils.false_bit
    )


@_intrinsic
def highest_bit(_: Any, word: Any) -> Any:
    """The index of the highest set bit. There must be one."""
    return types.int64(types.int64), lambda _c, builder, _s, args: builder.xor(
        builder.ctlz(args[0], cgutils.true_bit), args[0].type(63)
    )


@_intrinsic
def gather_bits(_: Any, array: Any, start: Any, bit: Any) -> Any:
    """One bit of each of the 64 uint16s from `start` on, as a word."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = VectorType(IntType(16), 64)
        first = builder.gep(context.make_array(array)(context, builder, args[0]).data, [args[1]])
        values = builder.load(builder.bitcast(first, vector.as_pointer()), align=2)
        mask = builder.shl(vector.element(1), builder.trunc(args[2], vector.element))
        zeros = Constant(vector, None)
        masks = builder.shuffle_vector(
            builder.insert_element(zeros, mask, cgutils.int32_t(0)),
            zeros,
            Constant(VectorType(cgutils.int32_t, vector.count), None),
        )
        is_set = builder.icmp_unsigned("!=", builder.and_(values, masks), zeros)
        return builder.bitcast(is_set, IntType(vector.count))

    return types.int64(array, types.int64, types.int64), generate


@_intrinsic
def float_bits(_: Any, value: Any) -> Any:
    return types.int64(types.float64), lambda context, builder, _s, args: builder.bitcast(
        args[0], context.get_value_type(types.int64)
    )


@_intrinsic
def clamp_to_int(_: Any, value: Any, most: Any) -> Any:
    """A float as an integer from 0 to `most`, with no branch. NaN becomes 0."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        value, double = args[0], args[0].type
        for name, bound in (("llvm.maxnum", double(0.0)), ("llvm.minnum", args[1])):
            pick = builder.module.declare_intrinsic(
                name, [double], FunctionType(double, [double] * 2)
            )
            value = builder.call(pick, [value, bound])
        return builder.fptosi(value, context.get_value_type(types.int32))

    return types.int32(types.float64, types.float64), generate


@_intrinsic
def unsigned(_: Any, index: Any) -> Any:
    """An index known not to be negative, which spares numba's wrap-around check."""
    return types.uint64(types.int64), lambda _c, _b, _s, args: args[0]


@_intrinsic
def as_int64(_: Any, number: Any) -> Any:
    """Any integer in the one width for which steps are compiled."""
    return types.int64(types.int64), lambda _c, _b, _s, args: args[0]


@_intrinsic
def move_rows(_: Any, array: Any, target: Any, source: Any, count: Any) -> Any:
    """memmove `count` rows within a contiguous array."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        rows = context.make_array(array)(context, builder, args[0])
        stride = builder.extract_value(rows.strides, 0)
        to, start = (
            cgutils.pointer_add(builder, rows.data, builder.mul(row, stride), cgutils.voidptr_t)
            for row in args[1:3]
        )
        cgutils.raw_memmove(builder, to, start, builder.mul(args[3], stride), 1)
        return args[3]

    return types.int64(array, types.int64, types.int64, types.int64), generate
