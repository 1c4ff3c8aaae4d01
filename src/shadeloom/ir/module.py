"""The IR's data: structured SSA.

Control flow is made of instructions that own regions. A value is seen by what follows it in its region, nested
regions included; anything that must travel further goes through a variable. Only the last instruction of a region
may be one that ends it. Functions do not recurse.

A pass or a writer owns the module that it is given, and may change it. `clone` makes another.
"""

from __future__ import annotations

from enum import StrEnum
from typing import Final, final

from shadeloom.diagnostics import NO_POS
from shadeloom.ir.op import ENDS_REGION, Op
from shadeloom.types.constants import Constant
from shadeloom.types.core import Pointer, Space, Specialized, Type, Value, pointer
from shadeloom.types.decorations import UNSET, Decorations
from shadeloom.types.foreign import Items

# Regions nest no deeper than this, which is also SPIR-V's limit, so a walk over them may recurse.
MAX_REGION_DEPTH: Final = 1023

# Hints in `Inst.flags`, above the bits of `types.decorations`.
UNROLL: Final = 1 << 16
DONT_UNROLL: Final = 1 << 17
FLATTEN: Final = 1 << 18
DONT_FLATTEN: Final = 1 << 19


class Stage(StrEnum):
    VERT = "vert"
    TESC = "tesc"
    TESE = "tese"
    GEOM = "geom"
    FRAG = "frag"
    COMP = "comp"
    TASK = "task"
    MESH = "mesh"
    RGEN = "rgen"
    RINT = "rint"
    RAHIT = "rahit"
    RCHIT = "rchit"
    RMISS = "rmiss"
    RCALL = "rcall"


CLASSIC_STAGES: Final = (Stage.VERT, Stage.TESC, Stage.TESE, Stage.GEOM, Stage.FRAG, Stage.COMP)
WORKGROUP_STAGES: Final = (Stage.COMP, Stage.TASK, Stage.MESH)
RAY_STAGES: Final = (Stage.RGEN, Stage.RINT, Stage.RAHIT, Stage.RCHIT, Stage.RMISS, Stage.RCALL)


@final
class Inst(Value):
    """An instruction, and the value that it gives. `ops` says what each op takes.

    `flags` holds the hints above, and PRECISE, RELAXED and NONUNIFORM of `types.decorations`.
    """

    def __init__(self, op: Op, type: Type, args: list[Value], literals: tuple[int, ...], pos: int) -> None:
        super().__init__(type)
        self.op = op
        self.args = args
        self.literals = literals
        self.pos = pos
        self.flags = 0
        self.name = ""
        self.regions: tuple[Region, ...] = ()
        self.target: Inst | None = None  # what a `break` or `continue` refers to
        self.foreign: Items = ()


@final
class Region:
    """A run of instructions. In a switch, `labels` and `is_default` say which values start here."""

    def __init__(self) -> None:
        self.insts: list[Inst] = []
        self.labels: tuple[int, ...] = ()
        self.is_default = False

    @property
    def is_ended(self) -> bool:
        return len(self.insts) > 0 and self.insts[-1].op.effects & ENDS_REGION != 0


@final
class Variable(Value):
    """A global variable. As a value it is a pointer.

    Only a private or workgroup variable, an output or a loose uniform has an `initializer`. A block without an instance
    name has an empty `name`. Arrays of resources have no stride.
    """

    def __init__(self, name: str, space: Space, pointee: Type, decorations: Decorations, pos: int = NO_POS) -> None:
        super().__init__(pointer(space, pointee))
        self.name = name
        self.decorations = decorations
        self.pos = pos
        self.initializer: Value | None = None  # a constant, specialised or not
        self.declared: Type | None = None  # the pointee as it was before its bools were stored as uints

    @property
    def space(self) -> Space:
        assert isinstance(self.type, Pointer)
        return self.type.space

    @property
    def pointee(self) -> Type:
        assert isinstance(self.type, Pointer)
        return self.type.pointee


@final
class SpecConstant(Specialized):
    """A scalar that the host may override by `id`."""

    def __init__(self, name: str, id: int, default: Constant, pos: int = NO_POS) -> None:
        super().__init__(default.type)
        self.name = name
        self.id = id
        self.default = default
        self.pos = pos


@final
class SpecOp(Specialized):
    """An op on constants, of which at least one is specialised. `default` is its value if nothing is overridden."""

    def __init__(self, op: Op, args: list[Value], literals: tuple[int, ...], default: Constant) -> None:
        super().__init__(default.type)
        self.op = op
        self.args = args
        self.literals = literals
        self.default = default
        self.name = ""


def default_of(value: Value) -> Constant | None:
    """The value of a constant, with nothing overridden; None for anything else."""
    if isinstance(value, Constant):
        return value
    if isinstance(value, SpecConstant):
        return value.default
    if isinstance(value, SpecOp):
        return value.default
    return None


@final
class Parameter(Value):
    """A value, or a pointer: to the caller's local variable, or to a uniform that is or holds something opaque."""

    def __init__(self, name: str, type: Type, flags: int = 0) -> None:
        super().__init__(type)
        self.name = name
        self.flags = flags  # of `types.decorations`
        self.is_output_only = False  # an `out` parameter, as opposed to `inout`; known only in a library
        self.foreign: Items = ()


@final
class Function(Value):
    """A function; its `type` is what it returns. Running off the end returns, with an undefined value if any."""

    def __init__(self, name: str, result: Type, parameters: list[Parameter], pos: int = NO_POS) -> None:
        super().__init__(result)
        self.name = name
        self.parameters = parameters
        self.pos = pos
        self.flags = 0  # RELAXED, if the result is
        self.foreign: Items = ()
        self.body = Region()
        self.is_prototype = False  # only in a library: another file has the body


@final
class EntryPoint:
    """`interface` has the inputs and outputs, used or not. `modes` has SPIR-V's execution modes, by their names.

    A compute shader has three integer constants in `workgroup_size`, and no mode for it. A fragment shader has the
    origin that its source meant: OriginLowerLeft is OpenGL's default.
    """

    def __init__(self, name: str, stage: Stage, function: Function) -> None:
        self.name = name
        self.stage = stage
        self.function = function
        self.interface: list[Variable] = []
        self.resources: list[Variable] = []  # the other variables that a SPIR-V source listed, used or not
        self.modes: dict[str, tuple[int, ...]] = {}
        self.workgroup_size: list[Value] = []
        self.foreign: Items = ()

    @property
    def has_derivatives(self) -> bool:
        return self.stage is Stage.FRAG or any(mode.startswith("DerivativeGroup") for mode in self.modes)


@final
class Module:
    """Variables and specialisation constants are in order of declaration. Functions are in any order.

    A *library* is one file of GLSL with all its functions, called or not, for the linker and the executor. It needs no
    entry point, and no writer takes it.
    """

    def __init__(self) -> None:
        self.entry_points: list[EntryPoint] = []
        self.spec_constants: list[SpecConstant] = []
        self.variables: list[Variable] = []
        self.functions: list[Function] = []
        self.language = ""  # of the source: such as "glsl" or "essl"
        self.version = UNSET
        self.profile = ""  # "compatibility", if a GLSL source asked for that
        # Bindings that are OpenGL's count apart for each kind of resource, so equal numbers need not alias.
        self.opengl_bindings = False
        self.spirv_version = UNSET  # the minor version, if it was read from SPIR-V
        self.bytecode = b""  # a Direct3D 9 source, for the targets that pass it through
        self.is_shadertoy = False  # then variables start as zero, as they do in WebGL
        self.is_optimized = False
        self.avoided_names: tuple[str, ...] = ()  # that a GLSL writer must not give, so that linked stages agree
        self.stage: Stage | None = None  # of a library
        self.modes: dict[str, tuple[int, ...]] = {}  # of a library: what its layouts would give an entry point
        self.workgroup_size: list[Value] = []  # likewise
        self.initializer: Function | None = None  # of a library: sets the globals, and its entry point calls it first
        self.foreign: Items = ()
