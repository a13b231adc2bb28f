"""Short vectors for kernels: several numbers that one instruction works on.

numba vectorises only long loops, and many of ours are a few words or cells long. Here a vector
is a value, with the usual operators. LLVM lowers it to whatever the processor has, and the result
is the same on all. The NumPy bodies below say what the compiled functions must do.
"""

# numba's extension API has no annotations.
# mypy: disable-error-code="untyped-decorator, no-untyped-call, attr-defined, misc, import-untyped"

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, models, register_model, type_callable

Array = np.ndarray[Any, np.dtype[Any]]


def load(array: Array, start: int, lanes: int) -> Array:
    """`lanes` must be a constant."""
    return array[start : start + lanes].copy()


def store(array: Array, start: int, vector: Array) -> None:
    array[start : start + len(vector)] = vector


def window(first: Array, second: Array, start: int) -> Array:
    """One vector's lanes from two laid end to end. `start` must be a constant."""
    return np.concatenate((first, second))[start : start + len(first)]


def union(vector: Array) -> int:
    """The bits that are set in any lane."""
    return int(np.bitwise_or.reduce(vector))


class _Vector(types.Type):
    """The numba type of a vector."""

    def __init__(self, item: types.Number, lanes: int) -> None:
        self.item, self.lanes = item, lanes
        super().__init__(f"Vector({item}, {lanes})")


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):
    """Keeps a vector in LLVM's own vector type."""

    def __init__(self, manager: Any, vector: _Vector) -> None:
        item = manager.lookup(vector.item).get_value_type()
        super().__init__(manager, vector, ir.VectorType(item, vector.lanes))


def _address(context: Any, builder: Any, signature: Any, arguments: Any, vector: _Vector) -> Any:
    """Where the vector lies, given an array and a start as the first two arguments."""
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    start = builder.gep(array.data, [arguments[1]])
    return builder.bitcast(start, context.get_value_type(vector).as_pointer())


@type_callable(load)
def _type_load(context: Any) -> Callable[..., Any]:
    def typer(array: Any, start: Any, lanes: Any) -> Any:
        known = isinstance(lanes, types.IntegerLiteral)
        return _Vector(array.dtype, lanes.literal_value) if known else None

    return typer


@lower_builtin(load, types.Array, types.Integer, types.Integer)
def _lower_load(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    address = _address(context, builder, signature, arguments, signature.return_type)
    return builder.load(address, align=1)


@type_callable(store)
def _type_store(context: Any) -> Callable[..., Any]:
    return lambda array, start, vector: types.none if array.dtype == vector.item else None


@lower_builtin(store, types.Array, types.Integer, _Vector)
def _lower_store(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    address = _address(context, builder, signature, arguments, signature.args[2])
    builder.store(arguments[2], address, align=1)
    return context.get_dummy_value()


@type_callable(window)
def _type_window(context: Any) -> Callable[..., Any]:
    return lambda first, second, start: first if isinstance(start, types.IntegerLiteral) else None


@lower_builtin(window, _Vector, _Vector, types.IntegerLiteral)
def _lower_window(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    lanes, start = signature.return_type.lanes, signature.args[2].literal_value
    chosen = ir.VectorType(ir.IntType(32), lanes)(list(range(start, start + lanes)))
    return builder.shuffle_vector(arguments[0], arguments[1], chosen)


@type_callable(union)
def _type_union(context: Any) -> Callable[..., Any]:
    return lambda vector: vector.item


@lower_builtin(union, _Vector)
def _lower_union(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    bits = context.get_constant(signature.return_type, 0)
    for lane in range(signature.args[0].lanes):
        bits = builder.or_(bits, builder.extract_element(arguments[0], ir.IntType(32)(lane)))
    return bits


def _define(operation: Callable[..., Any], instruction: str) -> None:
    """An operator between a vector and another, or a number that stands for every lane."""

    @type_callable(operation)
    def type_operation(context: Any) -> Callable[..., Any]:
        return lambda left, right: left if isinstance(left, _Vector) else None

    @lower_builtin(operation, _Vector, types.Any)
    def lower_operation(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        (vector, other), (left, right) = signature.args, arguments
        if not isinstance(other, _Vector):
            number, right = context.cast(builder, right, other, vector.item), left
            for lane in range(vector.lanes):
                right = builder.insert_element(right, number, ir.IntType(32)(lane))
        return getattr(builder, instruction)(left, right)


# The first five are for words, and the last two for floats.
_define(operator.and_, "and_")
_define(operator.or_, "or_")
_define(operator.xor, "xor")
_define(operator.lshift, "shl")
_define(operator.rshift, "lshr")
_define(operator.add, "fadd")
_define(operator.mul, "fmul")
