"""The ways by which a case's GLSL reaches a target."""

from dataclasses import dataclass
from functools import cache

import shadeloom
from tools.oracles import spirv_tools


@dataclass(frozen=True)
class Route:
    hidden: bool = True  # whether operands come from a buffer
    through_spirv: bool = False  # whether the GLSL first becomes SPIR-V, and goes through `spirv-opt -O`
    unroll: str | None = None  # with this, our own optimiser runs

    def translate(self, source, stage, target, **options):
        if self.through_spirv:
            source = _through_spirv_opt(source, stage)
        if self.unroll:
            options |= {"optimize": True, "unroll": self.unroll}
        output = shadeloom.compile(source, target, stage=stage, **options)
        if isinstance(output.code, str):
            print(output.code)
        return output

    def translate_fixing(self, source, stage, target, constants, **options):
        """`constants` are given to the compiler only if it warns that the target cannot leave some to the host."""
        output = self.translate(source, stage, target, **options)
        if constants and any(warning.code == "constant-fixed" for warning in output.warnings):
            return self.translate(source, stage, target, constants=constants, **options)
        return output


@cache
def _through_spirv_opt(source, stage):
    return spirv_tools.optimize(shadeloom.compile(source, stage=stage).code)


DIRECT = Route()
ROUTES = {
    "hidden": DIRECT,
    "constant": Route(hidden=False),
    "spirv-opt": Route(through_spirv=True),
    "O": Route(unroll="auto"),
}
# The shaders in `faults/` have no operands to hide.
FAULT_ROUTES = {name: route for name, route in ROUTES.items() if route.hidden}
