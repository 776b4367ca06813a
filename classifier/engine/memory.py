"""The models' tables are larger than the processor's caches, so their loops mostly wait for memory."""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic
from numpy.typing import DTypeLike

CACHE_LINE = 64
HUGE_PAGE = 2 << 20


def aligned_zeros(shape: tuple[int, ...], kind: DTypeLike) -> np.ndarray:
    """A table in which no short row straddles two cache lines, on huge pages if it is large enough to need them."""
    size = math.prod(shape) * np.dtype(kind).itemsize
    # NumPy asks the system for huge pages from 4 MB on, and only whole ones are granted.
    boundary = HUGE_PAGE if size > HUGE_PAGE // 4 else CACHE_LINE
    spare = np.zeros(size + 2 * boundary, np.uint8)
    start = -spare.ctypes.data % boundary
    return spare[start : start + size].view(kind).reshape(shape)


def aligned(table: np.ndarray) -> np.ndarray:
    copy = aligned_zeros(table.shape, table.dtype)
    copy[...] = table
    return copy


@intrinsic
def _prefetch(typing_context: Any, array: Any, row: Any) -> tuple:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        view = context.make_array(array)(context, builder, arguments[0])
        stride = cgutils.unpack_tuple(builder, view.strides)[0]
        offset = builder.mul(context.cast(builder, arguments[1], row, types.intp), stride)
        address = cgutils.pointer_add(builder, view.data, offset, cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, *map(cgutils.int32_t, (0, 3, 1))])  # to read, keep in every cache, data

    return types.void(array, row), generate


# prefetch(array, row), in compiled code only: start loading the row, and do not wait for it.
prefetch: Any = _prefetch
