"""What is declared at the point where the generator is writing, and the choices that it makes from its seed."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from random import Random
from typing import TypeVar

from tools.differential.datatypes import BOOL, FLOAT, INT, KINDS, UINT, Type, vector
from tools.differential.tree import Variable

T = TypeVar("T")

# Free in GLSL, but taken in HLSL, MSL or WGSL, or like the names that a compiler makes up.
_AWKWARD_NAMES = """
    float4 int2 uint3 cbuffer register lerp frac mul saturate matrix vector line point linear groupshared snorm string
    pass Texture2D asuint asfloat asint rcp fmod dword countbits firstbithigh kernel device constant thread threadgroup
    vertex fragment metal new delete auto char operator private as_type select and or xor signed nullptr NAN M_PI_F
    popcount fn let var loop f32 i32 u32 array ptr alias override continuing bitcast vec4f vec2i self target type ref
    std function storage workgroup arrayLength countOneBits distance reflect normalize main_ Array param tmp temp
    result value index flag done selector i j x y a b v _ _0 _1 _2 _10 _25 _e1 x_ x_1 i_1 let_ new_ v_1 words globals
""".split()


@dataclass
class Function:
    name: str
    result: Type | None
    parameters: list[tuple[str, Type]]  # The qualifier and the type of each.
    reads: set[Variable]
    writes: set[Variable]
    cost: int


class Scope:
    def __init__(self, seed: int) -> None:
        self.random = Random(seed)
        self.functions: list[Function] = []
        self.aggregates: list[Type] = []  # The few matrices, arrays and structs of this program.
        self.cost = 0  # Roughly how many expressions the current function evaluates.
        self.repeats = 1  # How often the loops around this point run it, at most.
        self._levels: list[dict[str, Variable]] = [{}]
        self._unused_names = self.random.sample(_AWKWARD_NAMES, len(_AWKWARD_NAMES))
        self._plain_names = 0
        self._tastes: dict[object, float] = {}

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def pick(self, weights: Mapping[T, float]) -> T:
        """Each program scales each weight in its own way, so that some are full of what is rare in most."""
        for choice in weights:
            if choice not in self._tastes:
                self._tastes[choice] = self.random.choice((0.2, 1, 1, 3))
        return self.random.choices(list(weights), [weights[choice] * self._tastes[choice] for choice in weights])[0]

    def simple_type(self) -> Type:
        if self.chance(0.35):
            return vector(self.random.choice(KINDS), self.random.randint(2, 4))
        return self.pick({INT: 5, UINT: 2, FLOAT: 2, BOOL: 1.5})

    def any_type(self) -> Type:
        return self.random.choice(self.aggregates) if self.aggregates and self.chance(0.3) else self.simple_type()

    def fresh_name(self) -> str:
        if self._unused_names and self.chance(0.5):
            return self._unused_names.pop()
        self._plain_names += 1
        return f"n{self._plain_names}"

    def local_name(self) -> str:
        """Often one that hides an outer variable. Loop counters stay visible, since they are not writable."""
        outer = [each.name for each in self.variables() if each.is_writable and each.name not in self._levels[-1]]
        names = [name for name in outer if name.isidentifier() and name != "digest"]
        return self.random.choice(names) if names and self.chance(0.25) else self.fresh_name()

    def declare(self, variable: Variable) -> Variable:
        self._levels[-1][variable.name] = variable
        return variable

    def variables(self) -> list[Variable]:
        return list({name: variable for level in self._levels for name, variable in level.items()}.values())

    def innermost(self) -> list[Variable]:
        return list(self._levels[-1].values())

    @contextmanager
    def nested(self, repeats: int = 1) -> Iterator[None]:
        self._levels.append({})
        self.repeats *= repeats
        yield
        self.repeats //= repeats
        self._levels.pop()
