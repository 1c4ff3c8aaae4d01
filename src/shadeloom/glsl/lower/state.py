"""The state of lowering: of the whole module, and of the function being built."""

from __future__ import annotations

from typing import Final, final

from shadeloom.glsl.qualifiers import Storage
from shadeloom.glsl.symbols import FunctionSymbol
from shadeloom.glsl.tree import Literal
from shadeloom.glsl.unit import Unit
from shadeloom.ir.builder import Builder
from shadeloom.ir.module import MAX_REGION_DEPTH, Function, Inst, Module, Parameter, Region, Stage, Variable
from shadeloom.types.core import Space, Value
from shadeloom.types.decorations import Decorations
from shadeloom.types.foreign import FUNCTION_CONTROL, Foreign

_FUNCTION_CONTROLS: Final = (("inline", 1), ("noinline", 2))  # SPIR-V's bits


@final
class ModuleLowering:
    """Only functions that are called are lowered, each when its turn comes in `pending`.

    A function that takes images is lowered once for each combination of their formats, which are part of their types.
    """

    def __init__(self, unit: Unit) -> None:
        self.unit = unit
        self.module = Module()
        self.pending: list[tuple[FunctionSymbol, Function]] = []
        self._functions: dict[object, Function] = {}  # by symbol, and the types of any arguments
        self._tables: dict[Value, Variable] = {}

    def function(self, symbol: FunctionSymbol, args: list[Value]) -> Function:
        """The function to call with these arguments."""
        key: object = (symbol, tuple([arg.type for arg in args])) if args else symbol
        function = self._functions.get(key)
        if function is None:
            parameters = [Parameter(one.name, args[i].type, one.flags) for i, one in enumerate(symbol.parameters)]
            function = self._functions[key] = Function(symbol.name, symbol.result, parameters, symbol.pos)
            function.flags = symbol.flags
            for name, control in _FUNCTION_CONTROLS:
                if name in symbol.attributes:
                    function.foreign = (Foreign(FUNCTION_CONTROL, [control]),)
            self.module.functions.append(function)
            self.pending.append((symbol, function))
        return function

    def table(self, literal: Literal) -> Variable:
        """A variable that holds a constant, so that it can be indexed without a copy each time."""
        variable = self._tables.get(literal.value)
        if variable is None:
            is_library = self.module.stage is not None  # whose globals a linker shares by name
            name = "" if literal.symbol is None or is_library else literal.symbol.name
            variable = Variable(name, Space.PRIVATE, literal.type, Decorations(), literal.pos)
            variable.initializer = literal.value
            self._tables[literal.value] = variable
            self.module.variables.append(variable)
        return variable


@final
class FunctionLowering:
    def __init__(self, whole: ModuleLowering, function: Function) -> None:
        self.whole = whole
        has_derivatives = whole.unit.language.is_extended and (Storage.IN, "derivatives") in whole.unit.settings
        self.stage = Stage.FRAG if has_derivatives else whole.unit.stage  # as far as built-in functions can tell
        self.b = Builder(function.body)
        self.depth = 0
        self.break_target: Inst | None = None
        self.continue_target: Inst | None = None

    def enter(self, region: Region) -> Region:
        """Start building in a region of the instruction just made. Returns the region to `leave` to."""
        self.depth += 1
        if self.depth > MAX_REGION_DEPTH:
            message = f"control flow, with each 'else if' as a level, nests deeper than the limit of {MAX_REGION_DEPTH}"
            self.whole.unit.report.limit(self.b.pos, message)
        outer = self.b.region
        self.b.region = region
        return outer

    def leave(self, outer: Region) -> None:
        self.depth -= 1
        self.b.region = outer
