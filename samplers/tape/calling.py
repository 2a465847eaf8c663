"""How compiled code finds its operands and calls the next instruction. All knowledge of LLVM is in this file.

An instruction is a run of 32-bit words: the address of an operation (two words), a number of rows, and each row's
operands. An operation is compiled to a function of three addresses: its instruction, the chain's values and the
chain's generator. It returns the address of the next instruction.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import FunctionType
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import from_dtype, njit, types
from numba.core import cgutils, compiler
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import intrinsic, register_jitable

from samplers.compiling import Function, cached

_WORD, _ADDRESS, _FLOAT = ir.IntType(32), ir.IntType(64), ir.DoubleType()

_REORDER = {"reassoc", "contract"}  # what lets a sum be vectorised
_ADDRESSES = (types.int64,) * 3

WORK = 4  # the slot in which work is counted
TERM = np.dtype([("slot", np.int32), ("weight", np.float64)])


def helper(function: Function) -> Function:
    """Let operations call this function. From Python it runs as it is.

    It is always inlined. Left as a symbol, a closure could be confused with its namesake in another cached operation.
    """
    return cast(Function, register_jitable(error_model="numpy", forceinline=True)(function))


def wide_helper(function: Function) -> Function:
    """A helper for `wide` operations, whose sums may be reordered."""
    return cast(Function, register_jitable(error_model="numpy", forceinline=True, fastmath=_REORDER)(function))


def _load(builder: Any, address: Any, kind: Any) -> Any:
    return builder.load(builder.inttoptr(address, kind.as_pointer()), align=4)


@dataclass
class _Reader:
    """Emits the code that reads one row's operands, from left to right."""

    context: Any
    builder: Any
    code: Any
    values: Any
    generator: Any

    def skip(self, size: Any) -> Any:
        here, self.code = self.code, self.builder.add(self.code, size)
        return here

    def word(self) -> Any:
        return self.builder.sext(_load(self.builder, self.skip(_ADDRESS(4)), _WORD), _ADDRESS)

    def address(self) -> Any:
        return _load(self.builder, self.skip(_ADDRESS(8)), _ADDRESS)

    def slot(self) -> Any:
        return self.builder.add(self.values, self.builder.shl(self.word(), _ADDRESS(3)))

    def field(self, address: Any, index: int, kind: Any) -> Any:
        return _load(self.builder, self.builder.add(address, _ADDRESS(8 * index)), kind)

    def pointer(self, address: Any, kind: Any) -> Any:
        return self.builder.inttoptr(address, self.context.get_value_type(kind))

    def array(self, kind: Any, address: Any, shape: list[Any]) -> Any:
        """A view that owns nothing, and so is never reference-counted."""
        array = self.context.make_array(kind)(self.context, self.builder)
        item = _ADDRESS(self.context.get_abi_sizeof(self.context.get_data_type(kind.dtype)))
        strides = [*(self.builder.mul(size, item) for size in shape[1:]), item]
        data = self.builder.inttoptr(address, array.data.type)
        self.context.populate_array(array, data=data, shape=shape, strides=strides, itemsize=item, meminfo=None)
        return array._getvalue()


@dataclass(frozen=True)
class Kind:
    """One kind of operand: its numba type, and how to read it."""

    type: Any
    read: Callable[[_Reader, Any], Any]


def _read_block(reader: _Reader, kind: Any) -> Any:
    """A block is laid out as its number of rows, its number of columns and its elements, row by row."""
    head = reader.slot()
    rows, columns = (reader.builder.fptosi(reader.field(head, index, _FLOAT), _ADDRESS) for index in (0, 1))
    shape = [rows, columns] if kind.ndim == 2 else [reader.builder.mul(rows, columns)]
    return reader.array(kind, reader.builder.add(head, _ADDRESS(16)), shape)


def _read_terms(reader: _Reader, kind: Any) -> Any:
    count = reader.word()
    return reader.array(kind, reader.skip(reader.builder.mul(count, _ADDRESS(TERM.itemsize))), [count])


def _read_generator(reader: _Reader, kind: Any) -> Any:
    """numba's view of a NumPy generator, filled in from NumPy's C struct `bitgen_t`."""
    bits = cgutils.create_struct_proxy(types.NumPyRandomBitGeneratorType("bit_generator"))(
        reader.context, reader.builder
    )
    for index, name in enumerate(("state", "fnptr_next_uint64", "fnptr_next_uint32", "fnptr_next_double")):
        setattr(bits, name, reader.field(reader.generator, index, _ADDRESS))
    generator = cgutils.create_struct_proxy(kind)(reader.context, reader.builder)
    generator.bit_generator = bits._getvalue()
    return generator._getvalue()


def _read_tape(reader: _Reader, kind: Any) -> Any:
    return reader.context.make_tuple(reader.builder, kind, [reader.address(), reader.values, reader.generator])


NUMBER = Kind(types.float64, lambda reader, _: reader.field(reader.slot(), 0, _FLOAT))
LITERAL = Kind(types.int64, lambda reader, _: reader.word())
VECTOR = Kind(types.float64[::1], _read_block)
MATRIX = Kind(types.float64[:, ::1], _read_block)
TERMS = Kind(from_dtype(TERM)[::1], _read_terms)
TABLE = Kind(types.int32[::1], lambda reader, kind: reader.array(kind, reader.address(), [reader.word()]))
TAPE = Kind(types.UniTuple(types.int64, 3), _read_tape)
VALUES = Kind(types.CPointer(types.float64), lambda reader, kind: reader.pointer(reader.values, kind))
GENERATOR = Kind(types.NumPyRandomGeneratorType("NumPyRandomGeneratorType"), _read_generator)


def record_kind(fields: np.dtype[Any], first: bool) -> Kind:
    """Named slots in a row. If they come `first` among the values, no operand has to point to them."""
    return Kind(
        from_dtype(fields), lambda reader, kind: reader.pointer(reader.values if first else reader.slot(), kind)
    )


def numbers_kind(count: int) -> Kind:
    def read(reader: _Reader, kind: Any) -> Any:
        return reader.context.make_tuple(reader.builder, kind, [NUMBER.read(reader, None) for _ in range(count)])

    return Kind(types.UniTuple(types.float64, count), read)


def _loader(kind: Any) -> Any:
    def typed(_: Any, address: Any) -> Any:
        def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
            return _load(builder, arguments[0], context.get_value_type(kind))

        return kind(types.int64), emit

    return intrinsic(typed)


_word_at, _address_at, _number_at = map(_loader, (types.int32, types.int64, types.float64))


@intrinsic
def _add_to(_: Any, address: Any, amount: Any) -> Any:
    def emit(_context: Any, builder: Any, _: Any, arguments: Any) -> None:
        pointer = builder.inttoptr(arguments[0], _FLOAT.as_pointer())
        builder.store(builder.fadd(builder.load(pointer), arguments[1]), pointer)

    return types.none(types.int64, types.float64), emit


@intrinsic
def _call(_: Any, function: Any, code: Any, values: Any, generator: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        convention = context.call_conv
        callee = builder.inttoptr(arguments[0], convention.get_function_type(types.int64, _ADDRESSES).as_pointer())
        callee.args = callee.type.pointee.args
        status, following = convention.call_function(builder, callee, types.int64, _ADDRESSES, arguments[1:])
        with cgutils.if_unlikely(builder, status.is_error):
            convention.return_status_propagate(builder, status)
        return following

    return types.int64(types.int64, *_ADDRESSES), emit


@helper
def run(tape: Any) -> float:
    """Run a tape from compiled code. A tape is its result's slot, its work, its instructions and a null address."""
    start, values, generator = tape
    code = start + 8
    _add_to(values + 8 * WORK, float(_word_at(start + 4)))
    while _address_at(code):
        code = _call(_address_at(code), code, values, generator)
    result: float = _number_at(values + 8 * _word_at(start))
    return result


_apply: Any = None  # each copy of `_every_row` gets its own


def _every_row(code: int, values: int, generator: int) -> int:
    rows = _word_at(code + 8)
    code += 12
    for _ in range(rows):
        code = _apply(code, values, generator)
    return code


def compile_operation(
    body: Callable[..., Any], kinds: Sequence[Kind], returns: bool, name: str, file: str, wide: bool
) -> Any:
    """Compile the function that runs `body` on each row. A result goes to the slot in the row's first word."""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        if not wide:
            builder.function.attributes.add("optsize")  # short loops don't pay for unrolling
        reader = _Reader(context, builder, *arguments)
        out = reader.slot() if returns else None
        operands = [kind.read(reader, kind.type) for kind in kinds]
        signature = (types.float64 if returns else types.none)(*(kind.type for kind in kinds))
        result = context.call_internal(builder, _inlined(context, body, signature, wide), signature, operands)
        if returns:
            builder.store(result, builder.inttoptr(out, _FLOAT.as_pointer()))
        return reader.code

    # A closure would not cache. A copy with its own globals does, under the operation's name and file.
    apply = intrinsic(lambda _, code, values, generator: (types.int64(*_ADDRESSES), emit))
    name = f"{Path(file).stem}_{name}"
    code = _every_row.__code__.replace(co_filename=file, co_name=name, co_qualname=name)
    entry = FunctionType(code, {**globals(), "_apply": apply})
    function = cached(njit(error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True)(entry), entry)
    return function.get_compile_result(types.int64(*_ADDRESSES))


def address_of(compiled: Any) -> int:
    with global_compiler_lock:
        return int(compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name))


def _inlined(context: Any, body: Callable[..., Any], signature: Any, wide: bool) -> Any:
    """Compile `body` into the library that is being built, so that it is only ever optimised as part of its caller."""
    flags, library = compiler.Flags(), context.active_code_library
    flags.error_model, flags.nrt, flags.forceinline = "numpy", True, True
    flags.fastmath = _REORDER if wide else False
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    types_ = signature.args, signature.return_type
    name = compiler.compile_internal(context.typing_context, context, library, body, *types_, flags, {}).fndesc
    library.get_function(name.llvm_func_name).linkage = "linkonce_odr"
    return name
