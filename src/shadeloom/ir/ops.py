"""The core ops, one a row. Arithmetic works on each component, and takes its signedness from the operands' type.

Below, `#x` is one of an instruction's literals, and anything else in brackets is an operand.
"""

from __future__ import annotations

from typing import Final

from shadeloom.ir import features
from shadeloom.ir import fold_composite as composite
from shadeloom.ir import fold_scalar as scalar
from shadeloom.ir import fold_vector as vector
from shadeloom.ir.fold_scalar import floats1, floats2, floats3, integers1, integers2, numbers1, numbers2, numbers3
from shadeloom.ir.op import (
    BOOLS,
    CONVERGENT,
    ENDS_REGION,
    FLOATS,
    INTEGERS,
    MATRICES,
    NUMBERS,
    READS,
    WRITES,
    Op,
    define,
    extend,
)

_UNARY: Final = "(T) -> T"
_BINARY: Final = "(T, T) -> T"
_TERNARY: Final = "(T, T, T) -> T"
_COMPARISON: Final = "(T, T) -> T:bool"

# Control flow. Running off the end of a region goes on with what follows: the next case of a switch, the next region
# of a loop, or else the instruction after the region's owner.

# (condition), regions [then, else]. If it has a type, each region that does not leave ends in `yield`.
IF: Final = define("if", effects=READS | WRITES)
# (integer), a region for each case. With no default region, an unlisted value skips it.
SWITCH: Final = define("switch", effects=READS | WRITES)
# Regions [test, body, continuing], run in turn until something leaves. The body and the continuing region see the
# test's values. The test and the continuing region have no exits, but may end in `while`.
LOOP: Final = define("loop", effects=READS | WRITES)
# One region, which `break` can leave.
BLOCK: Final = define("block", effects=READS | WRITES)
# (condition): leaves the loop unless the condition holds.
WHILE: Final = define("while", effects=ENDS_REGION)
# (value): the result of the `if` around it.
YIELD: Final = define("yield", effects=ENDS_REGION)
# Leaves `target`, which is a loop, switch or block around it.
BREAK: Final = define("break", effects=ENDS_REGION)
# Goes on with the continuing region of `target`, a loop whose body it is in.
CONTINUE: Final = define("continue", effects=ENDS_REGION)
# () or (value).
RETURN: Final = define("return", effects=ENDS_REGION)
DISCARD: Final = define("discard", "() -> void", effects=WRITES | ENDS_REGION)
UNREACHABLE: Final = define("unreachable", "() -> void", effects=ENDS_REGION)
# (function, arguments...).
CALL: Final = define("call", effects=READS | WRITES | CONVERGENT)

# What the IR does not model: `types.foreign` explains. The operands fill the gaps in the instruction's first item.
FOREIGN: Final = define("foreign", effects=READS | WRITES | CONVERGENT)
# The same, for an instruction that ends the invocation.
FOREIGN_END: Final = define("foreign_end", effects=READS | WRITES | CONVERGENT | ENDS_REGION)

# Memory.

# A local variable, unset each time this is reached. The result is a pointer into the function space.
VAR: Final = define("var")
# (pointer) gives the plain type of what is pointed to.
LOAD: Final = define("load", effects=READS)
# (pointer, value of the plain type).
STORE: Final = define("store", effects=WRITES)
# (pointer to a vector, vector, #components...): writes those components, and does not touch the others.
STORE_SWIZZLE: Final = define("store_swizzle", effects=WRITES)
# (pointer, integers...): a pointer to a part. The index of a struct's member is a constant.
ACCESS: Final = define("access")
# (pointer to a buffer block, #member) gives the length of that runtime-sized array, as a uint.
ARRAY_LENGTH: Final = define("array_length")

# Making values and taking them apart.

# Any value at all of the result type.
UNDEF: Final = define("undef")
# (value): the same value, with this instruction's own name and flags.
COPY: Final = define("copy", fold=composite.copy)
# (parts...): a vector from scalars and vectors, a matrix from columns, an array or a struct.
CONSTRUCT: Final = define("construct", fold=composite.construct)
SPLAT: Final = define("splat", "(S) -> T", NUMBERS | BOOLS, composite.splat)
# (composite, #indices...).
EXTRACT: Final = define("extract", fold=composite.extract)
EXTRACT_DYNAMIC: Final = define("extract_dynamic", "(T, any) -> S", NUMBERS | BOOLS, composite.extract_dynamic)
# (composite, part, #indices...): the composite with that part replaced.
INSERT: Final = define("insert", fold=composite.insert)
INSERT_DYNAMIC: Final = define("insert_dynamic", "(T, S, any) -> T", NUMBERS | BOOLS, composite.insert_dynamic)
# (vector, #components...): two or more of its components.
SWIZZLE: Final = define("swizzle", fold=composite.swizzle)
# (condition, if true, if false): scalars or vectors. The condition is one bool, or one for each component.
SELECT: Final = define("select", fold=composite.select)
# (value): each component as another scalar. Floats are truncated to integers, and any nonzero number is true.
CONVERT: Final = define("convert", fold=composite.convert)
# (value): the same bits as other numbers. The first component has the lowest bits.
BITCAST: Final = define("bitcast", fold=composite.bitcast)
# (a, b) gives one bool: whether two values of any plain type are equal throughout.
SAME: Final = define("same", fold=composite.same)

# Arithmetic. Integers wrap, and their division truncates.

NEG: Final = define("neg", _UNARY, NUMBERS | MATRICES, numbers1(scalar.neg))
ADD: Final = define("add", _BINARY, NUMBERS | MATRICES, numbers2(scalar.add))
SUB: Final = define("sub", _BINARY, NUMBERS | MATRICES, numbers2(scalar.sub))
MUL: Final = define("mul", _BINARY, NUMBERS | MATRICES, numbers2(scalar.mul))
DIV: Final = define("div", _BINARY, NUMBERS | MATRICES, numbers2(scalar.div))
REM: Final = define("rem", _BINARY, NUMBERS, numbers2(scalar.rem))  # has the sign of the dividend
FLOOR_MOD: Final = define("floor_mod", _BINARY, NUMBERS, numbers2(scalar.floor_mod))  # has the sign of the divisor
MUL_HIGH: Final = define("mul_high", _BINARY, INTEGERS, integers2(scalar.mul_high))  # the upper half of the product
ABS: Final = define("abs", _UNARY, NUMBERS, numbers1(scalar.absolute))
SIGN: Final = define("sign", _UNARY, NUMBERS, numbers1(scalar.sign))
MIN: Final = define("min", _BINARY, NUMBERS, numbers2(scalar.minimum))
MAX: Final = define("max", _BINARY, NUMBERS, numbers2(scalar.maximum))
CLAMP: Final = define("clamp", _TERNARY, NUMBERS, numbers3(scalar.clamp))
# The same, except that of a NaN and a number they choose the number.
NUMBER_MIN: Final = define("number_min", _BINARY, FLOATS, floats2(scalar.number_min))
NUMBER_MAX: Final = define("number_max", _BINARY, FLOATS, floats2(scalar.number_max))
NUMBER_CLAMP: Final = define("number_clamp", _TERNARY, FLOATS, floats3(scalar.number_clamp))

# Comparisons and logic. Only `ne` holds for a NaN. Both operands are always evaluated.

EQ: Final = define("eq", _COMPARISON, NUMBERS | BOOLS, numbers2(scalar.eq))
NE: Final = define("ne", _COMPARISON, NUMBERS | BOOLS, numbers2(scalar.ne))
ORDERED_NE: Final = define("ordered_ne", _COMPARISON, FLOATS, numbers2(scalar.ordered_ne))
LT: Final = define("lt", _COMPARISON, NUMBERS, numbers2(scalar.lt))
LE: Final = define("le", _COMPARISON, NUMBERS, numbers2(scalar.le))
GT: Final = define("gt", _COMPARISON, NUMBERS, numbers2(scalar.gt))
GE: Final = define("ge", _COMPARISON, NUMBERS, numbers2(scalar.ge))
IS_NAN: Final = define("is_nan", "(T) -> T:bool", FLOATS, floats1(scalar.is_nan))
IS_INF: Final = define("is_inf", "(T) -> T:bool", FLOATS, floats1(scalar.is_inf))
NOT: Final = define("not", _UNARY, BOOLS, integers1(scalar.logical_not))
AND: Final = define("and", _BINARY, BOOLS, integers2(scalar.bit_and))
OR: Final = define("or", _BINARY, BOOLS, integers2(scalar.bit_or))
ANY: Final = define("any", "(T) -> S", BOOLS, vector.any_true)
ALL: Final = define("all", "(T) -> S", BOOLS, vector.all_true)

# Bits. A signed value shifts right, and is extracted, with its sign.

BIT_NOT: Final = define("bit_not", _UNARY, INTEGERS, integers1(scalar.bit_not))
BIT_AND: Final = define("bit_and", _BINARY, INTEGERS, integers2(scalar.bit_and))
BIT_OR: Final = define("bit_or", _BINARY, INTEGERS, integers2(scalar.bit_or))
BIT_XOR: Final = define("bit_xor", _BINARY, INTEGERS, integers2(scalar.bit_xor))
SHL: Final = define("shl", "(T, T:any) -> T", INTEGERS, integers2(scalar.shl))
SHR: Final = define("shr", "(T, T:any) -> T", INTEGERS, integers2(scalar.shr))
BIT_COUNT: Final = define("bit_count", "(T) -> T:int", INTEGERS, integers1(scalar.bit_count))
BIT_REVERSE: Final = define("bit_reverse", _UNARY, INTEGERS, integers1(scalar.bit_reverse))
FIND_LSB: Final = define("find_lsb", "(T) -> T:int", INTEGERS, integers1(scalar.find_lsb))
FIND_MSB: Final = define("find_msb", "(T) -> T:int", INTEGERS, integers1(scalar.find_msb))
# The last two operands are the first bit and the count of bits.
BITFIELD_EXTRACT: Final = define("bitfield_extract", "(T, any, any) -> T", INTEGERS, vector.bitfield_extract)
BITFIELD_INSERT: Final = define("bitfield_insert", "(T, T, any, any) -> T", INTEGERS, vector.bitfield_insert)

# Functions of floats, with the meaning and order of operands that GLSL gives them.

FLOOR: Final = define("floor", _UNARY, FLOATS, floats1(scalar.floor))
CEIL: Final = define("ceil", _UNARY, FLOATS, floats1(scalar.ceil))
TRUNC: Final = define("trunc", _UNARY, FLOATS, floats1(scalar.trunc))
ROUND: Final = define("round", _UNARY, FLOATS, floats1(scalar.round_even))  # a half may go either way
ROUND_EVEN: Final = define("round_even", _UNARY, FLOATS, floats1(scalar.round_even))
FRACT: Final = define("fract", _UNARY, FLOATS, floats1(scalar.fract))
MODF_FRACT: Final = define("modf_fract", _UNARY, FLOATS, floats1(scalar.modf_fract))  # what `trunc` drops
FREXP_FRACT: Final = define("frexp_fract", _UNARY, FLOATS, floats1(scalar.frexp_fract))
FREXP_EXP: Final = define("frexp_exp", "(T) -> T:int", FLOATS, floats1(scalar.frexp_exp))
LDEXP: Final = define("ldexp", "(T, T:any) -> T", FLOATS, floats2(scalar.ldexp))
# The nearest 16-bit float, as a 32-bit one. What is too small to be a normal one becomes zero.
QUANTIZE_HALF: Final = define("quantize_half", _UNARY, FLOATS, floats1(scalar.quantize_half))
FMA: Final = define("fma", _TERNARY, FLOATS, floats3(scalar.fma))
MIX: Final = define("mix", _TERNARY, FLOATS, floats3(scalar.mix))
STEP: Final = define("step", _BINARY, FLOATS, floats2(scalar.step))
SMOOTHSTEP: Final = define("smoothstep", _TERNARY, FLOATS, floats3(scalar.smoothstep))
RADIANS: Final = define("radians", _UNARY, FLOATS, floats1(scalar.radians))
DEGREES: Final = define("degrees", _UNARY, FLOATS, floats1(scalar.degrees))
SIN: Final = define("sin", _UNARY, FLOATS, scalar.from_math("sin"))
COS: Final = define("cos", _UNARY, FLOATS, scalar.from_math("cos"))
TAN: Final = define("tan", _UNARY, FLOATS, scalar.from_math("tan"))
ASIN: Final = define("asin", _UNARY, FLOATS, scalar.from_math("asin"))
ACOS: Final = define("acos", _UNARY, FLOATS, scalar.from_math("acos"))
ATAN: Final = define("atan", _UNARY, FLOATS, scalar.from_math("atan"))
ATAN2: Final = define("atan2", _BINARY, FLOATS, floats2(scalar.atan2))
SINH: Final = define("sinh", _UNARY, FLOATS, floats1(scalar.sinh))
COSH: Final = define("cosh", _UNARY, FLOATS, scalar.from_math("cosh"))
TANH: Final = define("tanh", _UNARY, FLOATS, scalar.from_math("tanh"))
ASINH: Final = define("asinh", _UNARY, FLOATS, scalar.from_math("asinh"))
ACOSH: Final = define("acosh", _UNARY, FLOATS, scalar.from_math("acosh"))
ATANH: Final = define("atanh", _UNARY, FLOATS, floats1(scalar.atanh))
POW: Final = define("pow", _BINARY, FLOATS, floats2(scalar.power))
EXP: Final = define("exp", _UNARY, FLOATS, scalar.from_math("exp"))
EXP2: Final = define("exp2", _UNARY, FLOATS, scalar.from_math("exp2"))
LOG: Final = define("log", _UNARY, FLOATS, floats1(scalar.log))
LOG2: Final = define("log2", _UNARY, FLOATS, floats1(scalar.log2))
SQRT: Final = define("sqrt", _UNARY, FLOATS, scalar.from_math("sqrt"))
INVERSE_SQRT: Final = define("inverse_sqrt", _UNARY, FLOATS, floats1(scalar.inverse_sqrt))

# Geometry and linear algebra.

SCALE: Final = define("scale", "(T, S) -> T", FLOATS | MATRICES, vector.scale)  # `T` is no scalar
DOT: Final = define("dot", "(T, T) -> S", FLOATS, vector.dot)
CROSS: Final = define("cross", _BINARY, FLOATS, vector.cross)  # `T` has three components
LENGTH: Final = define("length", "(T) -> S", FLOATS, vector.length)
DISTANCE: Final = define("distance", "(T, T) -> S", FLOATS, vector.distance)
NORMALIZE: Final = define("normalize", _UNARY, FLOATS, vector.normalize)
FACE_FORWARD: Final = define("face_forward", _TERNARY, FLOATS, vector.face_forward)
REFLECT: Final = define("reflect", _BINARY, FLOATS, vector.reflect)
REFRACT: Final = define("refract", "(T, T, S) -> T", FLOATS, vector.refract)
# (matrix, matrix), (matrix, column vector) or (row vector, matrix).
MATMUL: Final = define("matmul", fold=vector.matmul)
# (column vector, row vector).
OUTER_PRODUCT: Final = define("outer_product", fold=vector.outer_product)
# (matrix).
TRANSPOSE: Final = define("transpose", fold=vector.transpose)
# (square matrix).
DETERMINANT: Final = define("determinant", fold=vector.determinant)
INVERSE: Final = define("inverse", fold=vector.inverse)

# Packing. The first component has the lowest bits.

PACK_UNORM_2X16: Final = define("pack_unorm_2x16", "(vec2) -> uint", fold=vector.pack_unorm)
PACK_SNORM_2X16: Final = define("pack_snorm_2x16", "(vec2) -> uint", fold=vector.pack_snorm)
PACK_UNORM_4X8: Final = define("pack_unorm_4x8", "(vec4) -> uint", fold=vector.pack_unorm)
PACK_SNORM_4X8: Final = define("pack_snorm_4x8", "(vec4) -> uint", fold=vector.pack_snorm)
PACK_HALF_2X16: Final = define("pack_half_2x16", "(vec2) -> uint", fold=vector.pack_half)
UNPACK_UNORM_2X16: Final = define("unpack_unorm_2x16", "(uint) -> vec2", fold=vector.unpack_unorm)
UNPACK_SNORM_2X16: Final = define("unpack_snorm_2x16", "(uint) -> vec2", fold=vector.unpack_snorm)
UNPACK_UNORM_4X8: Final = define("unpack_unorm_4x8", "(uint) -> vec4", fold=vector.unpack_unorm)
UNPACK_SNORM_4X8: Final = define("unpack_snorm_4x8", "(uint) -> vec4", fold=vector.unpack_snorm)
UNPACK_HALF_2X16: Final = define("unpack_half_2x16", "(uint) -> vec2", fold=vector.unpack_half)

# Fragments.

DDX: Final = define("ddx", _UNARY, FLOATS, effects=CONVERGENT)
DDY: Final = define("ddy", _UNARY, FLOATS, effects=CONVERGENT)
FWIDTH: Final = define("fwidth", _UNARY, FLOATS, effects=CONVERGENT)
DDX_FINE: Final = define("ddx_fine", _UNARY, FLOATS, effects=CONVERGENT)
DDY_FINE: Final = define("ddy_fine", _UNARY, FLOATS, effects=CONVERGENT)
FWIDTH_FINE: Final = define("fwidth_fine", _UNARY, FLOATS, effects=CONVERGENT)
DDX_COARSE: Final = define("ddx_coarse", _UNARY, FLOATS, effects=CONVERGENT)
DDY_COARSE: Final = define("ddy_coarse", _UNARY, FLOATS, effects=CONVERGENT)
FWIDTH_COARSE: Final = define("fwidth_coarse", _UNARY, FLOATS, effects=CONVERGENT)
# (pointer to a floating scalar or vector input), and then (int sample) or (vec2 offset).
INTERPOLATE_AT_CENTROID: Final = define("interpolate_at_centroid", effects=READS)
INTERPOLATE_AT_SAMPLE: Final = define("interpolate_at_sample", effects=READS)
INTERPOLATE_AT_OFFSET: Final = define("interpolate_at_offset", effects=READS)

# Textures and images. A coordinate has the type's `coordinate_count`. Where `...` stands below, the one literal is a
# set of these bits, and the operands that they ask for follow in this order.

PROJECTIVE: Final = 1  # no operand: the coordinate has one more component, which divides the others and the reference
WITH_REFERENCE: Final = 2  # a float to compare the depth with
WITH_COMPONENT: Final = 4  # a constant int: which component to gather
WITH_BIAS: Final = 8  # a float
WITH_LOD: Final = 16  # a float; an int for `fetch`
WITH_GRADIENTS: Final = 32  # two operands, of `axes` floats each
WITH_OFFSET: Final = 64  # `axes` ints: constant, except for `gather`
WITH_OFFSETS: Final = 128  # a constant ivec2[4]
WITH_SAMPLE: Final = 256  # an int
WITH_MIN_LOD: Final = 512  # a float: the least level to sample
SPARSE: Final = 1024  # no operand: the result is a struct of an int, for `is_resident`, and what it would have been
VARIABLE_OFFSET: Final = 2048  # no operand: the offset of a `sample` or a `fetch` need not be constant

# (texture, sampler) gives a sampled texture.
COMBINE: Final = define("combine")
# (sampled texture) gives its texture.
TEXTURE_OF: Final = define("texture_of")
# (sampled texture, coordinate, ...) gives four components, or one float with a reference. Without a level or
# gradients it takes the level from derivatives, which only fragment shaders have.
SAMPLE: Final = define("sample", effects=CONVERGENT)
# (sampled texture, coordinate, ...), with either a reference or a component, gives four components.
GATHER: Final = define("gather")
# (texture or sampled texture, integer coordinate, ...) gives four components.
FETCH: Final = define("fetch")
# (any texture or image), and then (int level) for a texture that has levels, gives `size_count` ints.
QUERY_SIZE: Final = define("query_size")
# (texture or sampled texture) gives an int.
QUERY_LEVELS: Final = define("query_levels")
# (any multisampled texture or image) gives an int.
QUERY_SAMPLES: Final = define("query_samples")
# (sampled texture, coordinate of `axes` floats) gives a vec2.
QUERY_LOD: Final = define("query_lod", effects=CONVERGENT)
# (image, integer coordinate, ...) gives four components. For a subpass input the coordinate is ivec2(0).
IMAGE_LOAD: Final = define("image_load", effects=READS)
# (image, integer coordinate, four components, ...).
IMAGE_STORE: Final = define("image_store", effects=WRITES)
# (pointer to an image, integer coordinate, int sample) gives a pointer into the texel space.
TEXEL_POINTER: Final = define("texel_pointer")

# Atomics: (pointer, value) gives what was there before. A counter is read as a uint. They order no other memory,
# unless they have the literals (#scope, #semantics) of a barrier. A compare-exchange then has a third: the semantics
# if the values differ.

ATOMIC_LOAD: Final = define("atomic_load", effects=READS | WRITES)  # takes no value
ATOMIC_STORE: Final = define("atomic_store", effects=READS | WRITES)  # gives nothing
ATOMIC_ADD: Final = define("atomic_add", effects=READS | WRITES)
ATOMIC_SUB: Final = define("atomic_sub", effects=READS | WRITES)
ATOMIC_MIN: Final = define("atomic_min", effects=READS | WRITES)
ATOMIC_MAX: Final = define("atomic_max", effects=READS | WRITES)
ATOMIC_AND: Final = define("atomic_and", effects=READS | WRITES)
ATOMIC_OR: Final = define("atomic_or", effects=READS | WRITES)
ATOMIC_XOR: Final = define("atomic_xor", effects=READS | WRITES)
ATOMIC_EXCHANGE: Final = define("atomic_exchange", effects=READS | WRITES)
ATOMIC_COMPARE_EXCHANGE: Final = define("atomic_compare_exchange", effects=READS | WRITES)  # (pointer, expected, value)

# Barriers. Scopes and memory semantics have SPIR-V's numbers.

SCOPE_DEVICE: Final = 1
SCOPE_WORKGROUP: Final = 2
SCOPE_SUBGROUP: Final = 3
SCOPE_INVOCATION: Final = 4
SCOPE_QUEUE_FAMILY: Final = 5
SCOPE_SHADER_CALL: Final = 6
ACQUIRE: Final = 0x2
RELEASE: Final = 0x4
ACQUIRE_RELEASE: Final = 0x8
SEQUENTIAL: Final = 0x10
BUFFER_MEMORY: Final = 0x40
SUBGROUP_MEMORY: Final = 0x80
WORKGROUP_MEMORY: Final = 0x100
GLOBAL_MEMORY: Final = 0x200
COUNTER_MEMORY: Final = 0x400
IMAGE_MEMORY: Final = 0x800
OUTPUT_MEMORY: Final = 0x1000
MAKE_AVAILABLE: Final = 0x2000
MAKE_VISIBLE: Final = 0x4000
VOLATILE_ATOMIC: Final = 0x8000
MEMORY_MODEL_SEMANTICS: Final = OUTPUT_MEMORY | MAKE_AVAILABLE | MAKE_VISIBLE | VOLATILE_ATOMIC
ORDERINGS: Final = ACQUIRE | RELEASE | ACQUIRE_RELEASE | SEQUENTIAL
MEMORY_KINDS: Final = BUFFER_MEMORY | SUBGROUP_MEMORY | WORKGROUP_MEMORY | GLOBAL_MEMORY | COUNTER_MEMORY | IMAGE_MEMORY

# (#scope of who waits, #scope of the memory, #semantics).
CONTROL_BARRIER: Final = define("control_barrier", effects=READS | WRITES | CONVERGENT)
# (#scope, #semantics).
MEMORY_BARRIER: Final = define("memory_barrier", effects=READS | WRITES)

VOTE_ANY: Final = define("vote_any", "(bool) -> bool", effects=CONVERGENT)
VOTE_ALL: Final = define("vote_all", "(bool) -> bool", effects=CONVERGENT)
VOTE_EQUAL: Final = define("vote_equal", "(bool) -> bool", effects=CONVERGENT)

# Geometry shaders: () or (constant integer stream).

EMIT_VERTEX: Final = define("emit_vertex", effects=READS | WRITES)
END_PRIMITIVE: Final = define("end_primitive", effects=WRITES)


# Each op from here on belongs to a feature, which a target may lack.

_ANY_SCALAR: Final = NUMBERS | BOOLS
_CHANGES: Final = READS | WRITES


def _across(name: str, signature: str, domain: int = 0) -> Op:
    return extend(features.SUBGROUPS, name, signature, domain, CONVERGENT)


# Subgroups. Only the active invocations take part, and a ballot has a bit for each invocation.
SUBGROUP_ELECT: Final = _across("subgroup_elect", "() -> bool")
SUBGROUP_ALL_EQUAL: Final = _across("subgroup_all_equal", "(T) -> bool", _ANY_SCALAR)  # one bool is a `vote_equal`
SUBGROUP_BROADCAST: Final = _across("subgroup_broadcast", "(T, uint) -> T", _ANY_SCALAR)  # all name the same one
SUBGROUP_BROADCAST_FIRST: Final = _across("subgroup_broadcast_first", _UNARY, _ANY_SCALAR)
SUBGROUP_BALLOT: Final = _across("subgroup_ballot", "(bool) -> uvec4")
SUBGROUP_INVERSE_BALLOT: Final = _across("subgroup_inverse_ballot", "(uvec4) -> bool")
BALLOT_BIT: Final = _across("ballot_bit", "(uvec4, uint) -> bool")
BALLOT_FIND_LSB: Final = _across("ballot_find_lsb", "(uvec4) -> uint")
BALLOT_FIND_MSB: Final = _across("ballot_find_msb", "(uvec4) -> uint")
SUBGROUP_SHUFFLE: Final = _across("subgroup_shuffle", "(T, uint) -> T", _ANY_SCALAR)
SUBGROUP_SHUFFLE_XOR: Final = _across("subgroup_shuffle_xor", "(T, uint) -> T", _ANY_SCALAR)
SUBGROUP_SHUFFLE_UP: Final = _across("subgroup_shuffle_up", "(T, uint) -> T", _ANY_SCALAR)
SUBGROUP_SHUFFLE_DOWN: Final = _across("subgroup_shuffle_down", "(T, uint) -> T", _ANY_SCALAR)
SUBGROUP_ROTATE: Final = _across("subgroup_rotate", "(T, uint, uint?) -> T", _ANY_SCALAR)  # within a constant cluster
# The literal of these is one of the next four numbers. Only CLUSTERED has the second operand: a constant size.
REDUCE: Final = 0
INCLUSIVE_SCAN: Final = 1
EXCLUSIVE_SCAN: Final = 2
CLUSTERED: Final = 3
_REDUCTION: Final = "(T, uint?, #) -> T"
SUBGROUP_ADD: Final = _across("subgroup_add", _REDUCTION, NUMBERS)
SUBGROUP_MUL: Final = _across("subgroup_mul", _REDUCTION, NUMBERS)
SUBGROUP_MIN: Final = _across("subgroup_min", _REDUCTION, NUMBERS)
SUBGROUP_MAX: Final = _across("subgroup_max", _REDUCTION, NUMBERS)
SUBGROUP_AND: Final = _across("subgroup_and", _REDUCTION, INTEGERS | BOOLS)
SUBGROUP_OR: Final = _across("subgroup_or", _REDUCTION, INTEGERS | BOOLS)
SUBGROUP_XOR: Final = _across("subgroup_xor", _REDUCTION, INTEGERS | BOOLS)
BALLOT_COUNT: Final = _across("ballot_count", "(uvec4, #) -> uint")  # never CLUSTERED
QUAD_BROADCAST: Final = _across("quad_broadcast", "(T, uint) -> T", _ANY_SCALAR)
QUAD_SWAP: Final = _across("quad_swap", "(T, #) -> T", _ANY_SCALAR)  # 0 is horizontal, 1 vertical and 2 diagonal
QUAD_ALL: Final = _across("quad_all", "(bool) -> bool")
QUAD_ANY: Final = _across("quad_any", "(bool) -> bool")

# Buffer references. `bitcast` turns one into another, or into and from a uint64_t or a uvec2.
# (reference) gives a pointer into the physical space.
DEREF: Final = extend(features.BUFFER_REFERENCES, "deref")
# (pointer into the physical space) gives a reference to the same type.
ADDRESS_OF: Final = extend(features.BUFFER_REFERENCES, "address_of")

# Mesh shading: the counts of vertices and primitives; and the mesh workgroups to start, with the payload variable.
SET_MESH_OUTPUTS: Final = extend(
    features.MESH_SHADING, "set_mesh_outputs", "(uint, uint) -> void", 0, _CHANGES | CONVERGENT
)
EMIT_MESH_TASKS: Final = extend(
    features.MESH_SHADING, "emit_mesh_tasks", "(uint, uint, uint, ptr?) -> void", 0, _CHANGES | CONVERGENT | ENDS_REGION
)

# Rays. Operands are in GLSL's order, but a payload is its variable.
# (uint64_t or uvec2) gives the acceleration structure at that address.
ACCELERATION_STRUCTURE_AT: Final = extend(features.ACCELERATION_STRUCTURES, "acceleration_structure_at")
_RAY: Final = "vec3, float, vec3, float"  # the origin, the least distance, the direction and the greatest distance


def _tracing(name: str, signature: str, effects: int = 0) -> Op:
    return extend(features.RAY_TRACING, name, signature, 0, _CHANGES | effects)


TRACE_RAY: Final = _tracing(
    "trace_ray", f"(accelerationStructureEXT, uint, uint, uint, uint, uint, {_RAY}, ptr) -> void"
)
EXECUTE_CALLABLE: Final = _tracing("execute_callable", "(uint, ptr) -> void")
REPORT_INTERSECTION: Final = _tracing("report_intersection", "(float, uint) -> bool")
IGNORE_INTERSECTION: Final = _tracing("ignore_intersection", "() -> void", ENDS_REGION)
TERMINATE_RAY: Final = _tracing("terminate_ray", "() -> void", ENDS_REGION)


def _query(name: str, signature: str, effects: int = READS) -> Op:
    return extend(features.RAY_QUERIES, name, signature, 0, effects)


RAY_QUERY_INITIALIZE: Final = _query(
    "ray_query_initialize", f"(query, accelerationStructureEXT, uint, uint, {_RAY}) -> void", _CHANGES
)
RAY_QUERY_PROCEED: Final = _query("ray_query_proceed", "(query) -> bool", _CHANGES)
RAY_QUERY_TERMINATE: Final = _query("ray_query_terminate", "(query) -> void", _CHANGES)
RAY_QUERY_GENERATE: Final = _query("ray_query_generate", "(query, float) -> void", _CHANGES)
RAY_QUERY_CONFIRM: Final = _query("ray_query_confirm", "(query) -> void", _CHANGES)
RAY_QUERY_T_MIN: Final = _query("ray_query_t_min", "(query) -> float")
RAY_QUERY_FLAGS: Final = _query("ray_query_flags", "(query) -> uint")
RAY_QUERY_WORLD_ORIGIN: Final = _query("ray_query_world_origin", "(query) -> vec3")
RAY_QUERY_WORLD_DIRECTION: Final = _query("ray_query_world_direction", "(query) -> vec3")
RAY_QUERY_BOX_IS_OPAQUE: Final = _query("ray_query_box_is_opaque", "(query) -> bool")
# These tell of the candidate intersection, or with the literal 1 of the committed one.
RAY_QUERY_TYPE: Final = _query("ray_query_type", "(query, #) -> uint")
RAY_QUERY_T: Final = _query("ray_query_t", "(query, #) -> float")
RAY_QUERY_CUSTOM_INDEX: Final = _query("ray_query_custom_index", "(query, #) -> int")
RAY_QUERY_INSTANCE: Final = _query("ray_query_instance", "(query, #) -> int")
RAY_QUERY_RECORD_OFFSET: Final = _query("ray_query_record_offset", "(query, #) -> uint")
RAY_QUERY_GEOMETRY: Final = _query("ray_query_geometry", "(query, #) -> int")
RAY_QUERY_PRIMITIVE: Final = _query("ray_query_primitive", "(query, #) -> int")
RAY_QUERY_BARYCENTRICS: Final = _query("ray_query_barycentrics", "(query, #) -> vec2")
RAY_QUERY_FRONT_FACE: Final = _query("ray_query_front_face", "(query, #) -> bool")
RAY_QUERY_OBJECT_ORIGIN: Final = _query("ray_query_object_origin", "(query, #) -> vec3")
RAY_QUERY_OBJECT_DIRECTION: Final = _query("ray_query_object_direction", "(query, #) -> vec3")
RAY_QUERY_OBJECT_TO_WORLD: Final = _query("ray_query_object_to_world", "(query, #) -> mat4x3")
RAY_QUERY_WORLD_TO_OBJECT: Final = _query("ray_query_world_to_object", "(query, #) -> mat4x3")
RAY_QUERY_POSITIONS: Final = _query("ray_query_positions", "(query, #) -> vec3[3]")

# Fragments. A demoted invocation goes on, so that its neighbours have derivatives, but writes nothing more.
DEMOTE: Final = extend(features.DEMOTION, "demote", "() -> void", 0, _CHANGES)
IS_HELPER: Final = extend(features.DEMOTION, "is_helper", "() -> bool", 0, _CHANGES)  # a write, to keep its place
BEGIN_INTERLOCK: Final = extend(features.INTERLOCK, "begin_interlock", "() -> void", 0, _CHANGES | CONVERGENT)
END_INTERLOCK: Final = extend(features.INTERLOCK, "end_interlock", "() -> void", 0, _CHANGES | CONVERGENT)
# The operand that may be left out is a sample. (attachment, int?) gives four components.
TILE_COLOR: Final = extend(features.TILE_IMAGES, "tile_color", effects=READS)
TILE_DEPTH: Final = extend(features.TILE_IMAGES, "tile_depth", "(int?) -> float", 0, READS)
TILE_STENCIL: Final = extend(features.TILE_IMAGES, "tile_stencil", "(int?) -> uint", 0, READS)
IS_RESIDENT: Final = extend(features.SPARSE_TEXTURES, "is_resident", "(int) -> bool")

# (#scope) gives a uint64_t or a uvec2.
READ_CLOCK: Final = extend(features.CLOCKS, "read_clock", effects=_CHANGES)
# (values..., #each byte of the format in UTF-8).
DEBUG_PRINTF: Final = extend(features.DEBUG_OUTPUT, "debug_printf", effects=WRITES)
# Hints: that a condition holds; and the first operand, which is probably equal to the second.
ASSUME: Final = extend(features.EXPECTATIONS, "assume", "(bool) -> void", 0, WRITES)
EXPECT: Final = extend(features.EXPECTATIONS, "expect", _BINARY, INTEGERS | BOOLS)
# The halves of a `control_barrier`, with its literals.
BARRIER_ARRIVE: Final = extend(features.SPLIT_BARRIERS, "barrier_arrive", effects=_CHANGES | CONVERGENT)
BARRIER_WAIT: Final = extend(features.SPLIT_BARRIERS, "barrier_wait", effects=_CHANGES | CONVERGENT)
# (a, b) or (a, b, addend): vectors of one width, or scalars that each pack four bytes. Each is signed or not by its own
# type, and is widened to the result, which is unsigned only if both are. Adding the addend saturates.
INTEGER_DOT: Final = extend(features.INTEGER_DOT_PRODUCTS, "integer_dot")


def _cooperative(name: str, effects: int = 0) -> Op:
    return extend(features.COOPERATIVE_MATRICES, f"cooperative_{name}", effects=effects)


# Cooperative matrices. The arithmetic works on each element, and `access` reaches those of this invocation.
COOPERATIVE_SPLAT: Final = _cooperative("splat")  # (element)
COOPERATIVE_CONVERT: Final = _cooperative("convert")  # (matrix of the same shape)
COOPERATIVE_BITCAST: Final = _cooperative("bitcast")  # the same, with elements of the same width
COOPERATIVE_NEG: Final = _cooperative("neg")
COOPERATIVE_ADD: Final = _cooperative("add")
COOPERATIVE_SUB: Final = _cooperative("sub")
COOPERATIVE_MUL: Final = _cooperative("mul")
COOPERATIVE_DIV: Final = _cooperative("div")
COOPERATIVE_SCALE: Final = _cooperative("scale")  # (matrix, element)
COOPERATIVE_LENGTH: Final = _cooperative("length")  # (any matrix of the type) gives this invocation's count, as a uint
# (pointer to an array's element, constant layout, stride in such elements). The layout is 0 by rows and 1 by columns.
COOPERATIVE_LOAD: Final = _cooperative("load", READS | CONVERGENT)
COOPERATIVE_STORE: Final = _cooperative("store", WRITES | CONVERGENT)  # (pointer, matrix, layout, stride)
# (a, b, c, #SPIR-V's cooperative matrix operands) gives a * b + c. Those bits, not the types, say what is signed.
COOPERATIVE_MUL_ADD: Final = _cooperative("mul_add", CONVERGENT)
