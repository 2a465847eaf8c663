"""Operations, and the tapes that string them together.

An operation is a plain function whose annotations say how its operands are stored: `float` is the value in a slot,
`int` is a literal, and the rest are below. Calling it from Python gives an instruction. Samplers are operations too,
so a whole iteration is a tape, and all that a chain knows is in its values and its generator.
"""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Annotated, Any, ClassVar, Self, get_args

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from samplers.compiling import compiled
from samplers.draws import Floats
from samplers.tape import calling, special
from samplers.tape.calling import run

Words = NDArray[np.int32]

Vector = Annotated[Floats, calling.VECTOR]  # a block of slots; the operand is its head
Matrix = Annotated[Floats, calling.MATRIX]
Terms = Annotated[Any, calling.TERMS]  # (slot, weight) pairs, held in the instruction itself
Ints = Annotated[Words, calling.TABLE]  # the operand is a `Table`
Values = Annotated[Floats, calling.VALUES]  # every slot; takes no operand

OPERATIONS: list["Operation"] = []


class Record:
    """Named slots in a row. A subclass lists them as `float` fields; the operand is the first slot."""

    fields: ClassVar[np.dtype[Any]]

    def __init_subclass__(cls) -> None:
        cls.fields = np.dtype([(name, np.float64) for name in inspect.get_annotations(cls)])

    @classmethod
    def size(cls) -> int:
        return cls.fields.itemsize // 8

    @classmethod
    def offset(cls, name: str) -> int:
        return (cls.fields.names or ()).index(name)

    @classmethod
    def slots(cls, first: int) -> Words:
        return first + np.arange(cls.size(), dtype=np.int32)

    @classmethod
    def at(cls, values: Floats, slot: int = 0) -> Self:
        """A view, for Python to read and write."""
        record: Self = values[slot : slot + cls.size()].view(np.dtype((np.record, cls.fields)))[0]
        return record


class Cell(Record):
    """One slot that an operation writes to."""

    value: float


class Tally(Record):
    """What every chain counts. It fills the first slots, and takes no operand."""

    iteration: float
    accepted: float
    proposed: float
    non_finite: float
    work: float  # counted, in units of about half a nanosecond, so that choices by cost don't depend on a clock
    discarded: float  # set by a sweep that gave no draw
    halted: float  # why the chain cannot go on: a statement's number, or -1 if a Python function raised


@dataclass(frozen=True)
class Code:
    """Instructions, and the arrays whose addresses they hold."""

    words: Words
    keeps: tuple[object, ...] = ()
    work: int = 0


@dataclass(frozen=True)
class Reference:
    """An operand that points outside the values: the words for each row, and what they point to."""

    words: Words
    keeps: object


def address_words(addresses: Any) -> Words:
    return np.array(addresses, np.int64, ndmin=1).view(np.int32).reshape(-1, 2)


class Table(Reference):
    """Fixed whole numbers, such as slots."""

    def __init__(self, numbers: Any) -> None:
        array = np.ascontiguousarray(numbers, np.int32).ravel()
        super().__init__(np.append(address_words(array.ctypes.data), np.int32(array.size))[None], array)


class Tape(Reference):
    """Instructions to run in order. The tape's result is then the value in the slot `result`."""

    address: int
    work: int

    def __init__(self, codes: Iterable[Code], result: int = 0) -> None:
        codes = list(codes)
        object.__setattr__(self, "work", sum(code.work for code in codes))
        words = np.concatenate(
            [[result, min(self.work, 2**31 - 1)], *(code.words for code in codes), [0, 0]], dtype=np.int32
        )
        super().__init__(address_words(words.ctypes.data), (words, [code.keeps for code in codes]))
        object.__setattr__(self, "address", words.ctypes.data)

    def __call__(self, values: Floats, generator: Generator | None = None) -> float:
        return _execute(self.address, values.ctypes.data, generator_address(generator) if generator else 0)


assert Tally.offset("work") == calling.WORK


def generator_address(generator: Generator) -> int:
    return int(generator.bit_generator.ctypes.bit_generator.value)


@compiled
def _execute(tape: int, values: int, generator: int) -> float:
    return run((tape, values, generator))


def _kind(annotation: Any) -> calling.Kind:
    plain = {float: calling.NUMBER, int: calling.LITERAL, Tape: calling.TAPE, Generator: calling.GENERATOR}
    if isinstance(annotation, type) and issubclass(annotation, Record):
        return calling.record_kind(annotation.fields, first=annotation is Tally)
    kind: calling.Kind = plain[annotation] if isinstance(annotation, type) else get_args(annotation)[1]
    return kind


class Operation:
    """Use as a decorator. One that is made from another function passes that as `around`, and a `name` of its own.

    `cost` is its work on one row, beyond reading the operands. A `wide` one has long loops, which are vectorised.
    """

    def __init__(
        self,
        body: Callable[..., float | None],
        name: str = "",
        around: Callable[..., Any] | None = None,
        cost: int = 0,
        wide: bool = False,
    ) -> None:
        self.body = body
        self.name = name or body.__name__
        self._file = (around or body).__code__.co_filename
        self.cost, self._wide = cost, wide
        self.random = Generator in body.__annotations__.values()
        OPERATIONS.append(self)

    @cached_property
    def _function(self) -> Any:
        special.link()
        annotations = dict(self.body.__annotations__)
        returns = annotations.pop("return") is not None
        kinds = [_kind(annotation) for annotation in annotations.values()]
        return calling.compile_operation(self.body, kinds, returns, self.name, self._file, self._wide)

    @cached_property
    def address(self) -> int:
        """Compiles the operation, or loads it from the cache, on first use."""
        return calling.address_of(self._function)

    def __call__(self, *operands: Any) -> Code:
        """The instruction. A result's slot comes first. Operands that are arrays give it one row for each element."""
        columns = [each.words if isinstance(each, Reference) else np.reshape(each, (-1, 1)) for each in operands]
        (rows,) = np.broadcast_shapes((1,), *((len(column),) for column in columns))
        table = [np.broadcast_to(column, (rows, column.shape[1])) for column in columns]
        body = np.hstack([np.empty((rows, 0), np.int32), *table], dtype=np.int32).ravel()
        words = np.concatenate([address_words(self.address)[0], [rows], body], dtype=np.int32)
        return Code(
            words, tuple(each.keeps for each in operands if isinstance(each, Reference)), len(words) + self.cost * rows
        )


def costing(cost: int, wide: bool = False) -> Callable[[Callable[..., float | None]], Operation]:
    return partial(Operation, cost=cost, wide=wide)
