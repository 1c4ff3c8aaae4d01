"""The built-in functions, apart from those of textures and images. `functions` explains a row."""

from typing import Final

FUNCTIONS: Final = """
# Angles and exponentials.

[]
radians      genF (genF) = radians
degrees      genF (genF) = degrees
sin          genF (genF) = sin
cos          genF (genF) = cos
tan          genF (genF) = tan
asin         genF (genF) = asin
acos         genF (genF) = acos
atan         genF (genF) = atan
atan         genF (genF, genF) = atan2
pow          genF (genF, genF) = pow
exp          genF (genF) = exp
log          genF (genF) = log
exp2         genF (genF) = exp2
log2         genF (genF) = log2
sqrt         genF (genF) = sqrt
inversesqrt  genF (genF) = inverse_sqrt
[130 300es]
sinh         genF (genF) = sinh
cosh         genF (genF) = cosh
tanh         genF (genF) = tanh
asinh        genF (genF) = asinh
acosh        genF (genF) = acosh
atanh        genF (genF) = atanh

# Common functions.

[]
abs         genF (genF) = abs
sign        genF (genF) = sign
floor       genF (genF) = floor
ceil        genF (genF) = ceil
fract       genF (genF) = fract
mod         genF (genF, genF) = floor_mod
mod         vecN (vecN, float) = floor_mod via:splat
min         genF (genF, genF) = min
min         vecN (vecN, float) = min via:splat
max         genF (genF, genF) = max
max         vecN (vecN, float) = max via:splat
clamp       genF (genF, genF, genF) = clamp
clamp       vecN (vecN, float, float) = clamp via:splat
mix         genF (genF, genF, genF) = mix
mix         vecN (vecN, vecN, float) = mix via:splat
step        genF (genF, genF) = step
step        vecN (float, vecN) = step via:splat
smoothstep  genF (genF, genF, genF) = smoothstep
smoothstep  vecN (float, float, vecN) = smoothstep via:splat
[130 300es]
abs         genI (genI) = abs
sign        genI (genI) = sign
trunc       genF (genF) = trunc
round       genF (genF) = round
roundEven   genF (genF) = round_even
modf        genF (genF, out genF) = via:modf like:1
min         genI (genI, genI) = min
min         ivecN (ivecN, int) = min via:splat
min         genU (genU, genU) = min
min         uvecN (uvecN, uint) = min via:splat
max         genI (genI, genI) = max
max         ivecN (ivecN, int) = max via:splat
max         genU (genU, genU) = max
max         uvecN (uvecN, uint) = max via:splat
clamp       genI (genI, genI, genI) = clamp
clamp       ivecN (ivecN, int, int) = clamp via:splat
clamp       genU (genU, genU, genU) = clamp
clamp       uvecN (uvecN, uint, uint) = clamp via:splat
mix         genF (genF, genF, genB) = via:choose
isnan       genB (genF) = is_nan
isinf       genB (genF) = is_inf
[450 310es EXT_shader_integer_mix@130 ARB_ES3_1_compatibility@440]
mix         genI (genI, genI, genB) = via:choose
mix         genU (genU, genU, genB) = via:choose
mix         genB (genB, genB, genB) = via:choose
[330 300es ARB_shader_bit_encoding@130 ARB_gpu_shader5@150]
floatBitsToInt   genI (genF) = bitcast highp
floatBitsToUint  genU (genF) = bitcast highp
intBitsToFloat   genF (genI) = bitcast highp
uintBitsToFloat  genF (genU) = bitcast highp
[400 320es ARB_gpu_shader5@150 EXT_gpu_shader5@310 OES_gpu_shader5@310]
fma         genF (genF, genF, genF) = fma
[400 310es ARB_gpu_shader5@150]
frexp       genF (genF, out genI) = via:frexp highp
ldexp       genF (genF, genI) = ldexp highp

# Packing.

[400 300es ARB_shading_language_packing@130 ARB_gpu_shader5@150]
packUnorm2x16    uint (vec2) = pack_unorm_2x16 highp
unpackUnorm2x16  vec2 (uint) = unpack_unorm_2x16 highp
[420 300es ARB_shading_language_packing@130]
packSnorm2x16    uint (vec2) = pack_snorm_2x16 highp
unpackSnorm2x16  vec2 (uint) = unpack_snorm_2x16 highp
packHalf2x16     uint (vec2) = pack_half_2x16 highp
unpackHalf2x16   vec2 (uint) = unpack_half_2x16 mediump
[400 310es ARB_shading_language_packing@130 ARB_gpu_shader5@150]
packUnorm4x8     uint (vec4) = pack_unorm_4x8 highp
packSnorm4x8     uint (vec4) = pack_snorm_4x8 highp
unpackUnorm4x8   vec4 (uint) = unpack_unorm_4x8 mediump
unpackSnorm4x8   vec4 (uint) = unpack_snorm_4x8 mediump

# Geometry and matrices.

[]
length          float (genF) = length
distance        float (genF, genF) = distance
dot             float (genF, genF) = dot
cross           vec3 (vec3, vec3) = cross
normalize       genF (genF) = normalize
faceforward     genF (genF, genF, genF) = face_forward
reflect         genF (genF, genF) = reflect
refract         genF (genF, genF, float) = refract
matrixCompMult  matCxR (matCxR, matCxR) = mul
[120 300es]
outerProduct    matCxR (vecR, vecC) = outer_product
transpose       matRxC (matCxR) = transpose
[140 300es]
inverse         matN (matN) = inverse
[150 300es]
determinant     float (matN) = determinant
[110-140 compat opengl vert]
ftransform      vec4 () = varying

# Comparing vectors.

[]
lessThan          bvecN (vecN, vecN) = lt
lessThan          bvecN (ivecN, ivecN) = lt
lessThanEqual     bvecN (vecN, vecN) = le
lessThanEqual     bvecN (ivecN, ivecN) = le
greaterThan       bvecN (vecN, vecN) = gt
greaterThan       bvecN (ivecN, ivecN) = gt
greaterThanEqual  bvecN (vecN, vecN) = ge
greaterThanEqual  bvecN (ivecN, ivecN) = ge
equal             bvecN (vecN, vecN) = eq
equal             bvecN (ivecN, ivecN) = eq
equal             bvecN (bvecN, bvecN) = eq
notEqual          bvecN (vecN, vecN) = ne
notEqual          bvecN (ivecN, ivecN) = ne
notEqual          bvecN (bvecN, bvecN) = ne
any               bool (bvecN) = any
all               bool (bvecN) = all
not               bvecN (bvecN) = not
[130 300es]
lessThan          bvecN (uvecN, uvecN) = lt
lessThanEqual     bvecN (uvecN, uvecN) = le
greaterThan       bvecN (uvecN, uvecN) = gt
greaterThanEqual  bvecN (uvecN, uvecN) = ge
equal             bvecN (uvecN, uvecN) = eq
notEqual          bvecN (uvecN, uvecN) = ne

# Integers.

[400 310es ARB_gpu_shader5@150]
uaddCarry        genU (genU, genU, out genU) = via:add_carry highp
usubBorrow       genU (genU, genU, out genU) = via:sub_borrow highp
umulExtended     void (genU, genU, out genU, out genU) = via:mul_extended highp
imulExtended     void (genI, genI, out genI, out genI) = via:mul_extended highp
bitfieldExtract  genI (genI, int, int) = bitfield_extract like:1
bitfieldExtract  genU (genU, int, int) = bitfield_extract like:1
bitfieldInsert   genI (genI, genI, int, int) = bitfield_insert like:2
bitfieldInsert   genU (genU, genU, int, int) = bitfield_insert like:2
bitfieldReverse  genI (genI) = bit_reverse highp
bitfieldReverse  genU (genU) = bit_reverse highp
bitCount         genI (genI) = bit_count lowp
bitCount         genI (genU) = bit_count lowp
findLSB          genI (genI) = find_lsb lowp
findLSB          genI (genU) = find_lsb lowp
findMSB          genI (genI) = find_msb lowp
findMSB          genI (genU) = find_msb lowp

# Doubles.

[400 ARB_gpu_shader_fp64@150]
sqrt              genD (genD) = sqrt
inversesqrt       genD (genD) = inverse_sqrt
abs               genD (genD) = abs
sign              genD (genD) = sign
floor             genD (genD) = floor
ceil              genD (genD) = ceil
trunc             genD (genD) = trunc
round             genD (genD) = round
roundEven         genD (genD) = round_even
fract             genD (genD) = fract
mod               genD (genD, genD) = floor_mod
mod               dvecN (dvecN, double) = floor_mod via:splat
modf              genD (genD, out genD) = via:modf
min               genD (genD, genD) = min
min               dvecN (dvecN, double) = min via:splat
max               genD (genD, genD) = max
max               dvecN (dvecN, double) = max via:splat
clamp             genD (genD, genD, genD) = clamp
clamp             dvecN (dvecN, double, double) = clamp via:splat
mix               genD (genD, genD, genD) = mix
mix               dvecN (dvecN, dvecN, double) = mix via:splat
mix               genD (genD, genD, genB) = via:choose
step              genD (genD, genD) = step
step              dvecN (double, dvecN) = step via:splat
smoothstep        genD (genD, genD, genD) = smoothstep
smoothstep        dvecN (double, double, dvecN) = smoothstep via:splat
isnan             genB (genD) = is_nan
isinf             genB (genD) = is_inf
fma               genD (genD, genD, genD) = fma
frexp             genD (genD, out genI) = via:frexp
ldexp             genD (genD, genI) = ldexp
packDouble2x32    double (uvec2) = bitcast
unpackDouble2x32  uvec2 (double) = bitcast
length            double (genD) = length
distance          double (genD, genD) = distance
dot               double (genD, genD) = dot
cross             dvec3 (dvec3, dvec3) = cross
normalize         genD (genD) = normalize
faceforward       genD (genD, genD, genD) = face_forward
reflect           genD (genD, genD) = reflect
refract           genD (genD, genD, double) = refract
matrixCompMult    dmatCxR (dmatCxR, dmatCxR) = mul
outerProduct      dmatCxR (dvecR, dvecC) = outer_product
transpose         dmatRxC (dmatCxR) = transpose
inverse           dmatN (dmatN) = inverse
determinant       double (dmatN) = determinant
lessThan          bvecN (dvecN, dvecN) = lt
lessThanEqual     bvecN (dvecN, dvecN) = le
greaterThan       bvecN (dvecN, dvecN) = gt
greaterThanEqual  bvecN (dvecN, dvecN) = ge
equal             bvecN (dvecN, dvecN) = eq
notEqual          bvecN (dvecN, dvecN) = ne

# Noise, which GLSL 4.40 defines to be zero.

[110 opengl]
noise1  float (genF) = via:zero varying
noise2  vec2 (genF) = via:zero varying
noise3  vec3 (genF) = via:zero varying
noise4  vec4 (genF) = via:zero varying

# Atomics.

[420 310es ARB_shader_atomic_counters opengl]
atomicCounter             uint (ref atomic_uint) = atomic_load highp
atomicCounterIncrement    uint (ref atomic_uint) = atomic_add via:increment highp
atomicCounterDecrement    uint (ref atomic_uint) = atomic_sub via:decrement highp
[460 opengl]
atomicCounterAdd          uint (ref atomic_uint, uint) = atomic_add
atomicCounterSubtract     uint (ref atomic_uint, uint) = atomic_sub
atomicCounterMin          uint (ref atomic_uint, uint) = atomic_min
atomicCounterMax          uint (ref atomic_uint, uint) = atomic_max
atomicCounterAnd          uint (ref atomic_uint, uint) = atomic_and
atomicCounterOr           uint (ref atomic_uint, uint) = atomic_or
atomicCounterXor          uint (ref atomic_uint, uint) = atomic_xor
atomicCounterExchange     uint (ref atomic_uint, uint) = atomic_exchange
atomicCounterCompSwap     uint (ref atomic_uint, uint, uint) = atomic_compare_exchange
[ARB_shader_atomic_counter_ops opengl]
atomicCounterAddARB       uint (ref atomic_uint, uint) = atomic_add
atomicCounterSubtractARB  uint (ref atomic_uint, uint) = atomic_sub
atomicCounterMinARB       uint (ref atomic_uint, uint) = atomic_min
atomicCounterMaxARB       uint (ref atomic_uint, uint) = atomic_max
atomicCounterAndARB       uint (ref atomic_uint, uint) = atomic_and
atomicCounterOrARB        uint (ref atomic_uint, uint) = atomic_or
atomicCounterXorARB       uint (ref atomic_uint, uint) = atomic_xor
atomicCounterExchangeARB  uint (ref atomic_uint, uint) = atomic_exchange
atomicCounterCompSwapARB  uint (ref atomic_uint, uint, uint) = atomic_compare_exchange
[430 310es ARB_shader_storage_buffer_object ARB_compute_shader]
atomicAdd       int (ref int, int) = atomic_add highp
atomicAdd       uint (ref uint, uint) = atomic_add highp
atomicMin       int (ref int, int) = atomic_min highp
atomicMin       uint (ref uint, uint) = atomic_min highp
atomicMax       int (ref int, int) = atomic_max highp
atomicMax       uint (ref uint, uint) = atomic_max highp
atomicAnd       int (ref int, int) = atomic_and highp
atomicAnd       uint (ref uint, uint) = atomic_and highp
atomicOr        int (ref int, int) = atomic_or highp
atomicOr        uint (ref uint, uint) = atomic_or highp
atomicXor       int (ref int, int) = atomic_xor highp
atomicXor       uint (ref uint, uint) = atomic_xor highp
atomicExchange  int (ref int, int) = atomic_exchange highp
atomicExchange  uint (ref uint, uint) = atomic_exchange highp
atomicCompSwap  int (ref int, int, int) = atomic_compare_exchange highp
atomicCompSwap  uint (ref uint, uint, uint) = atomic_compare_exchange highp

# Barriers and votes.

[tesc comp task mesh]
barrier                     void () = control_barrier via:barrier
[420 310es ARB_shader_image_load_store@130]
memoryBarrier               void () = memory_barrier via:memory_barrier
[430 310es ARB_compute_shader]
memoryBarrierBuffer         void () = memory_barrier via:memory_barrier
memoryBarrierImage          void () = memory_barrier via:memory_barrier
[430 310es ARB_compute_shader opengl]
memoryBarrierAtomicCounter  void () = memory_barrier via:memory_barrier
[comp task mesh]
memoryBarrierShared         void () = memory_barrier via:memory_barrier
groupMemoryBarrier          void () = memory_barrier via:memory_barrier
[460]
anyInvocation           bool (bool) = vote_any
allInvocations          bool (bool) = vote_all
allInvocationsEqual     bool (bool) = vote_equal
[ARB_shader_group_vote]
anyInvocationARB        bool (bool) = vote_any
allInvocationsARB       bool (bool) = vote_all
allInvocationsEqualARB  bool (bool) = vote_equal

# Geometry shaders.

[geom]
EmitVertex          void () = emit_vertex via:statement
EndPrimitive        void () = end_primitive via:statement
[400 ARB_gpu_shader5@150 geom]
EmitStreamVertex    void (stream) = emit_vertex via:statement
EndStreamPrimitive  void (stream) = end_primitive via:statement

# Fragment shaders.

[110 300es OES_standard_derivatives frag]
dFdx          genF (genF) = ddx
dFdy          genF (genF) = ddy
fwidth        genF (genF) = fwidth
[450 ARB_derivative_control frag]
dFdxFine      genF (genF) = ddx_fine
dFdyFine      genF (genF) = ddy_fine
fwidthFine    genF (genF) = fwidth_fine
dFdxCoarse    genF (genF) = ddx_coarse
dFdyCoarse    genF (genF) = ddy_coarse
fwidthCoarse  genF (genF) = fwidth_coarse
[400 320es ARB_gpu_shader5@150 OES_shader_multisample_interpolation@300 frag]
interpolateAtCentroid  genF (ref genF) = interpolate_at_centroid
interpolateAtSample    genF (ref genF, int) = interpolate_at_sample like:1
interpolateAtOffset    genF (ref genF, vec2) = interpolate_at_offset like:1
"""
