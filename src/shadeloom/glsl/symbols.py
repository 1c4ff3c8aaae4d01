"""What names stand for, and the scopes that hold them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final, final

from shadeloom.glsl.precision import NO_PRECISION
from shadeloom.glsl.qualifiers import Storage
from shadeloom.types.core import Kind, Struct, Type, Value
from shadeloom.types.decorations import UNSET, Decorations
from shadeloom.types.layouts import Rule

if TYPE_CHECKING:
    from shadeloom.glsl.tree import Expr, Stmt

GLOBAL_LEVEL: Final = 0

# Keys of `VariableSymbol.extents`, beside the indices of a block's members.
OUTER: Final = -1
INNER: Final = -2  # the array within a per-vertex array, as in `gl_in[].gl_ClipDistance[]`

RUNTIME_SIZED: Final = -1


class Symbol:
    def __init__(self, name: str, pos: int) -> None:
        self.name = name
        self.pos = pos
        self.level = GLOBAL_LEVEL
        self.shadowed: Symbol | None = None


@final
class MemberLayout:
    """What the layout qualifiers say of one member of a uniform or buffer block."""

    def __init__(self, pos: int, row_major: bool, offset: int = UNSET, align: int = UNSET) -> None:
        self.pos = pos
        self.row_major = row_major
        self.offset = offset
        self.align = align


@final
class BlockLayout:
    def __init__(self, rule: Rule, is_push_constant: bool) -> None:
        self.rule = rule
        self.is_push_constant = is_push_constant
        self.is_shader_record = False
        self.members: list[MemberLayout] = []


@final
class VariableSymbol(Symbol):
    """A variable, constant, parameter or block. Locals, parameters and plain globals have the storage NONE.

    An array declared without a size gets one when the unit ends, from `extents`: for each such array, one more than
    the highest constant index used, or RUNTIME_SIZED.
    """

    def __init__(self, name: str, pos: int, type: Type, storage: Storage = Storage.NONE) -> None:
        super().__init__(name, pos)
        self.type = type
        self.storage = storage
        self.precision = NO_PRECISION
        self.flags = 0  # of `types.decorations`
        self.is_const = False
        self.is_builtin = False
        self.is_parameter = False
        self.is_per_vertex = False  # its outer array has an element for each vertex of a patch or primitive
        self.is_redeclared = False
        self.is_used = False
        self.needs_address = False  # it is written, or indexed by a variable
        self.direction = Storage.IN  # of a parameter
        self.value: Value | None = None  # of a constant
        self.initializer: Expr | None = None  # of a global
        self.decorations: Decorations | None = None  # of a stage variable or resource; their flags are `flags`
        self.format = ""  # of an image
        self.block: BlockLayout | None = None
        self.max_length = 0  # that a built-in array may be given
        self.acts_sized = False  # as if it had `max_length`, though it takes only the elements that are used
        self.extents: dict[int, int] | None = None
        self.lowered: Value | None = None  # its pointer in the IR, or the value of a parameter that needs none

    def decorated(self) -> Decorations:
        if self.decorations is None:
            self.decorations = Decorations()
        return self.decorations

    def extent(self, key: int) -> int:
        return 0 if self.extents is None else self.extents.get(key, 0)

    def extend(self, key: int, extent: int) -> None:
        known = self.extent(key)
        if self.extents is None:
            self.extents = {}
        self.extents[key] = RUNTIME_SIZED if RUNTIME_SIZED in (known, extent) else max(known, extent)


@final
class MemberSymbol(Symbol):
    """A member of a block that has no instance name."""

    def __init__(self, name: str, pos: int, block: VariableSymbol, index: int) -> None:
        super().__init__(name, pos)
        self.block = block
        self.index = index


@final
class TypeSymbol(Symbol):
    def __init__(self, name: str, pos: int, type: Type) -> None:
        super().__init__(name, pos)
        self.type = type


@final
class BlockName(Symbol):
    """It cannot be used, but nothing else may take it, except a block of another interface."""

    def __init__(self, name: str, pos: int) -> None:
        super().__init__(name, pos)
        self.interfaces: list[Storage] = []


@final
class FunctionName(Symbol):
    """The overloads themselves are in `Unit.functions`."""


@final
class FunctionSymbol:
    """One overload of a function of the user's."""

    def __init__(self, name: str, pos: int, result: Type, precision: int, parameters: list[VariableSymbol]) -> None:
        self.name = name
        self.pos = pos
        self.result = result
        self.precision = precision
        self.flags = 0  # of its result
        self.parameters = parameters
        self.types = [parameter.type for parameter in parameters]
        self.body: list[Stmt] | None = None
        self.calls: dict[FunctionSymbol, int] = {}  # each with where it is first called
        self.attributes: list[str] = []  # given in `[[ ]]`


@final
class SubroutineType(Type):
    """The type of a subroutine uniform, which holds the index of one of `implementations`.

    A call through it becomes a call of `dispatcher`, whose first argument is that index.
    """

    def __init__(self, signature: FunctionSymbol, dispatcher: FunctionSymbol) -> None:
        super().__init__(Kind.VOID, signature.name)
        self.signature = signature
        self.dispatcher = dispatcher
        self.implementations: list[FunctionSymbol] = []


# What `gl_in` and `gl_out` are arrays of. Each member is really an array of its own, with the vertex as its index.
PER_VERTEX: Final = Struct("gl_PerVertex", [], is_block=True)


@final
class Scopes:
    """One table holds the innermost meaning of every name, so that a look-up costs the same at any depth."""

    def __init__(self) -> None:
        self.visible: dict[str, Symbol] = {}
        self.level = GLOBAL_LEVEL
        self._declared: list[Symbol] = []

    def push(self) -> None:
        self.level += 1

    def pop(self) -> None:
        declared = self._declared
        while declared and declared[-1].level == self.level:
            symbol = declared.pop()
            if symbol.shadowed is None:
                del self.visible[symbol.name]
            else:
                self.visible[symbol.name] = symbol.shadowed
        self.level -= 1

    def in_this_scope(self, name: str) -> Symbol | None:
        symbol = self.visible.get(name)
        return symbol if symbol is not None and symbol.level == self.level else None

    def add(self, symbol: Symbol) -> None:
        symbol.level = self.level
        symbol.shadowed = self.visible.get(symbol.name)
        self.visible[symbol.name] = symbol
        self._declared.append(symbol)
