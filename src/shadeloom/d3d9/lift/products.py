"""Direct3D 9's products, in which a zero factor gives zero even against an infinity or a NaN.

Games count on that, so a product calls a small function unless its factors are seen to be harmless:

    vec3 mul3(vec3 a, vec3 b) { return (b == 0 ? 0 : a) * (a == 0 ? 0 : b); }

Likewise a NaN saturates to zero. Each such function stands for one op of the IR, which `use_plain_products` puts in its
place.
"""

from __future__ import annotations

from typing import Final, final

from shadeloom.d3d9.lift.cleanup import remove_unused
from shadeloom.d3d9.lift.lanes import SATURATE, clamp, floats, is_finite, select
from shadeloom.ir import ops
from shadeloom.ir.builder import Builder
from shadeloom.ir.module import Function, Module, Parameter
from shadeloom.ir.op import Op
from shadeloom.ir.walk import instructions
from shadeloom.types.constants import Constant
from shadeloom.types.core import F32, VOID, Type, Value, vector

# The name of each function, to which a size is added, and of its parameters.
_SIGNATURES: Final = {
    ops.MUL: ["mul", "a", "b"],
    ops.SCALE: ["scale", "v", "factor"],
    ops.DOT: ["dot", "a", "b"],
    ops.MIX: ["lerp", "a", "b", "amount"],
    ops.MATMUL: ["transform", "v", "m"],
    ops.NORMALIZE: ["normalize", "v"],
    ops.POW: ["pow", "base", "exponent"],
    ops.CLAMP: [SATURATE, "x"],
}


@final
class Products:
    """With `is_fixed_point`, nothing can be infinite."""

    def __init__(self, module: Module, is_fixed_point: bool) -> None:
        self._module = module
        self._is_fixed_point = is_fixed_point
        self._functions: dict[str, Function] = {}

    def multiply(self, builder: Builder, a: Value, b: Value) -> Value:
        """Either may be a scalar."""
        if a.type is b.type:
            return self._product(builder, ops.MUL, a.type, a, b)
        if a.type.components == 1:
            return self._product(builder, ops.SCALE, b.type, b, a)
        return self._product(builder, ops.SCALE, a.type, a, b)

    def dot(self, builder: Builder, a: Value, b: Value) -> Value:
        return self._product(builder, ops.DOT, F32, a, b)

    def mix(self, builder: Builder, a: Value, b: Value, amount: Value) -> Value:
        if self._is_fixed_point or (is_finite(a) and is_finite(b) and is_finite(amount)):
            return builder.emit(ops.MIX, a.type, [a, b, amount])
        return self._call(builder, ops.MIX, a.type, [a, b, amount])

    def transform(self, builder: Builder, row: Value, matrix: Value) -> Value:
        return self._call(builder, ops.MATMUL, vector(F32, matrix.type.columns), [row, matrix])

    def normalize(self, builder: Builder, value: Value) -> Value:
        return self._call(builder, ops.NORMALIZE, value.type, [value])

    def power(self, builder: Builder, base: Value, exponent: Value) -> Value:
        """Other APIs leave a power of zero undefined unless the exponent is positive."""
        if isinstance(exponent, Constant) and is_finite(exponent) and exponent.numbers[0] > 0.0:
            return builder.binary(ops.POW, base, exponent)
        return self._call(builder, ops.POW, F32, [base, exponent])

    def saturate(self, builder: Builder, value: Value) -> Value:
        if self._is_fixed_point or is_finite(value):
            return clamp(builder, value, 0.0, 1.0)
        if isinstance(value, Constant):
            return self._calculate(builder, ops.CLAMP, value.type, [value])
        return self._call(builder, ops.CLAMP, value.type, [value])

    def _product(self, builder: Builder, op: Op, type: Type, a: Value, b: Value) -> Value:
        if self._is_fixed_point or a is b or _is_harmless(a) or _is_harmless(b) or (is_finite(a) and is_finite(b)):
            return builder.emit(op, type, [a, b])
        if isinstance(a, Constant) and isinstance(b, Constant):
            return self._calculate(builder, op, type, [a, b])
        return self._call(builder, op, type, [a, b])

    def _call(self, builder: Builder, op: Op, type: Type, args: list[Value]) -> Value:
        signature = _SIGNATURES[op]
        size = f"{args[1].type.columns}x{args[1].type.rows}" if op is ops.MATMUL else str(args[0].type.components)
        name = signature[0] + size
        function = self._functions.get(name)
        if function is None:
            parameters = [Parameter(signature[index + 1], arg.type) for index, arg in enumerate(args)]
            function = self._functions[name] = Function(name, type, parameters, builder.pos)
            inner = Builder(function.body)
            inner.pos = builder.pos
            inner.add(ops.RETURN, VOID, [self._calculate(inner, op, type, list(parameters))])
            self._module.functions.append(function)
        return builder.add(ops.CALL, type, [function, *args])

    def _calculate(self, builder: Builder, op: Op, type: Type, args: list[Value]) -> Value:
        a = args[0]
        if op is ops.NORMALIZE:
            return self.multiply(builder, a, builder.unary(ops.INVERSE_SQRT, self.dot(builder, a, a)))
        if op is ops.CLAMP:
            zero = floats(0.0, type.components)
            positive = select(builder, builder.compare(ops.GT, a, zero), a, zero)
            return builder.binary(ops.MIN, positive, floats(1.0, type.components))
        b = args[1]
        if op is ops.MATMUL:
            columns = [self.dot(builder, a, builder.extract(b, index)) for index in range(b.type.columns)]
            return builder.emit(ops.CONSTRUCT, type, columns)
        if op is ops.POW:
            return builder.unary(ops.EXP2, self.multiply(builder, b, builder.unary(ops.LOG2, a)))
        if op is ops.MIX:
            return builder.binary(ops.ADD, self.multiply(builder, args[2], builder.binary(ops.SUB, b, a)), a)
        if op is ops.SCALE:
            return self.multiply(builder, a, builder.splat(b, a.type.components))
        return builder.emit(op, type, [_unless_zero(builder, a, b), _unless_zero(builder, b, a)])


def _is_harmless(value: Value) -> bool:
    return isinstance(value, Constant) and 0.0 not in value.numbers and is_finite(value)


def _unless_zero(builder: Builder, value: Value, other: Value) -> Value:
    zero = floats(0.0, value.type.components)
    return select(builder, builder.compare(ops.EQ, other, zero), zero, value)


def use_plain_products(module: Module) -> None:
    """Give up the rule, for code that is faster and plainer. Zero times an infinity is then a NaN."""
    plain_ops = {signature[0]: op for op, signature in _SIGNATURES.items()}
    main = module.entry_points[0].function
    for inst in instructions(main.body):
        callee = inst.args[0] if inst.op is ops.CALL else None
        plain = plain_ops.get(callee.name.rstrip("1234x")) if isinstance(callee, Function) else None
        if plain is not None:
            inst.op = plain
            inst.args = inst.args[1:]
        if plain is ops.CLAMP:
            inst.args += [floats(0.0, inst.type.components), floats(1.0, inst.type.components)]
    remove_unused(module, main)
