"""The built-in functions that extensions add. A row is as in `builtins.functions`, with these abbreviations:

    $, for:i16,u16    the row is repeated with each of these in the place of `$`; `SETS` names some lists
    %float16, %sized  in a gate, the extensions for arithmetic on that type, or on any of another width than 32 bits
    ordering          a scope, a storage and a semantics, and for a compare-exchange the last two again
    ordering?         the row is there both with and without those
    image{all}        an image of any shape, with the coordinate and the sample that it takes
    query, ray        a reference to a ray query; an origin, a least distance, a direction and a greatest distance

The roles `cluster`, `invocation`, `payload` and `committed`, and those of an ordering, have rules in `calls`.
"""

from typing import Final

# Prefixes of vectors. `f` and `32` stand for nothing at all.
SETS: Final = {
    "floats": "f16 f d",
    "sized_ints": "i8 i16 i64",
    "sized_uints": "u8 u16 u64",
    "integers": "i u i8 i16 i64 u8 u16 u64",
    "numbers": "f i u d f16 i8 i16 i64 u8 u16 u64",
}

FUNCTIONS: Final = """
# Functions of 16-bit floats.
[%float16]
radians              f16gen (f16gen) = radians
degrees              f16gen (f16gen) = degrees
sin                  f16gen (f16gen) = sin
cos                  f16gen (f16gen) = cos
tan                  f16gen (f16gen) = tan
asin                 f16gen (f16gen) = asin
acos                 f16gen (f16gen) = acos
atan                 f16gen (f16gen) = atan
sinh                 f16gen (f16gen) = sinh
cosh                 f16gen (f16gen) = cosh
tanh                 f16gen (f16gen) = tanh
asinh                f16gen (f16gen) = asinh
acosh                f16gen (f16gen) = acosh
atanh                f16gen (f16gen) = atanh
exp                  f16gen (f16gen) = exp
log                  f16gen (f16gen) = log
exp2                 f16gen (f16gen) = exp2
log2                 f16gen (f16gen) = log2
sqrt                 f16gen (f16gen) = sqrt
inversesqrt          f16gen (f16gen) = inverse_sqrt
abs                  f16gen (f16gen) = abs
sign                 f16gen (f16gen) = sign
floor                f16gen (f16gen) = floor
ceil                 f16gen (f16gen) = ceil
trunc                f16gen (f16gen) = trunc
round                f16gen (f16gen) = round
roundEven            f16gen (f16gen) = round_even
fract                f16gen (f16gen) = fract
normalize            f16gen (f16gen) = normalize
atan                 f16gen (f16gen, f16gen) = atan2
pow                  f16gen (f16gen, f16gen) = pow
mod                  f16gen (f16gen, f16gen) = floor_mod
min                  f16gen (f16gen, f16gen) = min
max                  f16gen (f16gen, f16gen) = max
step                 f16gen (f16gen, f16gen) = step
reflect              f16gen (f16gen, f16gen) = reflect
clamp                f16gen (f16gen, f16gen, f16gen) = clamp
mix                  f16gen (f16gen, f16gen, f16gen) = mix
smoothstep           f16gen (f16gen, f16gen, f16gen) = smoothstep
fma                  f16gen (f16gen, f16gen, f16gen) = fma
faceforward          f16gen (f16gen, f16gen, f16gen) = face_forward
mod                  f16vecN (f16vecN, float16_t) = floor_mod via:splat
min                  f16vecN (f16vecN, float16_t) = min via:splat
max                  f16vecN (f16vecN, float16_t) = max via:splat
clamp                f16vecN (f16vecN, float16_t, float16_t) = clamp via:splat
mix                  f16vecN (f16vecN, f16vecN, float16_t) = mix via:splat
mix                  f16gen (f16gen, f16gen, genB) = via:choose
step                 f16vecN (float16_t, f16vecN) = step via:splat
smoothstep           f16vecN (float16_t, float16_t, f16vecN) = smoothstep via:splat
modf                 f16gen (f16gen, out f16gen) = via:modf
isnan                genB (f16gen) = is_nan
isinf                genB (f16gen) = is_inf
frexp                f16gen (f16gen, out $gen) = via:frexp for:i,i16
ldexp                f16gen (f16gen, $gen) = ldexp for:i,i16
length               float16_t (f16gen) = length
distance             float16_t (f16gen, f16gen) = distance
dot                  float16_t (f16gen, f16gen) = dot
cross                f16vec3 (f16vec3, f16vec3) = cross
refract              f16gen (f16gen, f16gen, float16_t) = refract
matrixCompMult       f16matCxR (f16matCxR, f16matCxR) = mul
outerProduct         f16matCxR (f16vecR, f16vecC) = outer_product
transpose            f16matRxC (f16matCxR) = transpose
inverse              f16matN (f16matN) = inverse
determinant          float16_t (f16matN) = determinant
packFloat2x16        uint (f16vec2) = bitcast
unpackFloat2x16      f16vec2 (uint) = bitcast
halfBitsToInt16      i16gen (f16gen) = bitcast
halfBitsToUint16     u16gen (f16gen) = bitcast
float16BitsToInt16   i16gen (f16gen) = bitcast
float16BitsToUint16  u16gen (f16gen) = bitcast
int16BitsToHalf      f16gen (i16gen) = bitcast
uint16BitsToHalf     f16gen (u16gen) = bitcast
int16BitsToFloat16   f16gen (i16gen) = bitcast
uint16BitsToFloat16  f16gen (u16gen) = bitcast
[%float16 frag]
dFdx                   f16gen (f16gen) = ddx via:in_floats
dFdy                   f16gen (f16gen) = ddy via:in_floats
fwidth                 f16gen (f16gen) = fwidth via:in_floats
dFdxFine               f16gen (f16gen) = ddx_fine via:in_floats
dFdyFine               f16gen (f16gen) = ddy_fine via:in_floats
fwidthFine             f16gen (f16gen) = fwidth_fine via:in_floats
dFdxCoarse             f16gen (f16gen) = ddx_coarse via:in_floats
dFdyCoarse             f16gen (f16gen) = ddy_coarse via:in_floats
fwidthCoarse           f16gen (f16gen) = fwidth_coarse via:in_floats
interpolateAtCentroid  f16gen (ref f16gen) = interpolate_at_centroid
interpolateAtSample    f16gen (ref f16gen, int) = interpolate_at_sample
interpolateAtOffset    f16gen (ref f16gen, vec2) = interpolate_at_offset

# Functions of 8-, 16- and 64-bit integers.
[%sized]
abs                 $gen ($gen) = abs for:sized_ints
sign                $gen ($gen) = sign for:sized_ints
min                 $gen ($gen, $gen) = min for:sized_ints,sized_uints
min                 $vecN ($vecN, $vec1) = min via:splat for:sized_ints,sized_uints
max                 $gen ($gen, $gen) = max for:sized_ints,sized_uints
max                 $vecN ($vecN, $vec1) = max via:splat for:sized_ints,sized_uints
clamp               $gen ($gen, $gen, $gen) = clamp for:sized_ints,sized_uints
clamp               $vecN ($vecN, $vec1, $vec1) = clamp via:splat for:sized_ints,sized_uints
mix                 $gen ($gen, $gen, genB) = via:choose for:sized_ints,sized_uints
lessThan            bvecN ($vecN, $vecN) = lt for:sized_ints,sized_uints,f16
lessThanEqual       bvecN ($vecN, $vecN) = le for:sized_ints,sized_uints,f16
greaterThan         bvecN ($vecN, $vecN) = gt for:sized_ints,sized_uints,f16
greaterThanEqual    bvecN ($vecN, $vecN) = ge for:sized_ints,sized_uints,f16
equal               bvecN ($vecN, $vecN) = eq for:sized_ints,sized_uints,f16
notEqual            bvecN ($vecN, $vecN) = ne for:sized_ints,sized_uints,f16
bitCount            i$gen (i$gen) = bit_count via:bits_in_words for:8,16,64
bitCount            i$gen (u$gen) = bit_count via:bits_in_words for:8,16,64
findLSB             i$gen (i$gen) = find_lsb via:bits_in_words for:8,16,64
findLSB             i$gen (u$gen) = find_lsb via:bits_in_words for:8,16,64
findMSB             i$gen (i$gen) = find_msb via:bits_in_words for:8,16,64
findMSB             i$gen (u$gen) = find_msb via:bits_in_words for:8,16,64
bitfieldReverse     $gen ($gen) = via:reverse_in_words for:sized_ints,sized_uints
bitfieldExtract     i$gen (i$gen, i$vec1, i$vec1) = bitfield_extract via:field_in_word for:8,16
bitfieldExtract     u$gen (u$gen, i$vec1, i$vec1) = bitfield_extract via:field_in_word for:8,16
bitfieldInsert      i$gen (i$gen, i$gen, i$vec1, i$vec1) = bitfield_insert via:field_in_word for:8,16
bitfieldInsert      u$gen (u$gen, u$gen, i$vec1, i$vec1) = bitfield_insert via:field_in_word for:8,16
uaddCarry           $gen ($gen, $gen, out $gen) = via:add_carry for:sized_uints
usubBorrow          $gen ($gen, $gen, out $gen) = via:sub_borrow for:sized_uints
umulExtended        void ($gen, $gen, out $gen, out $gen) = via:mul_in_halves for:sized_uints
imulExtended        void ($gen, $gen, out $gen, out $gen) = via:mul_in_halves for:sized_ints
doubleBitsToInt64   i64gen (genD) = bitcast
doubleBitsToUint64  u64gen (genD) = bitcast
int64BitsToDouble   genD (i64gen) = bitcast
uint64BitsToDouble  genD (u64gen) = bitcast
packInt2x16         int (i16vec2) = bitcast
packUint2x16        uint (u16vec2) = bitcast
packInt4x16         int64_t (i16vec4) = bitcast
packUint4x16        uint64_t (u16vec4) = bitcast
unpackInt2x16       i16vec2 (int) = bitcast
unpackUint2x16      u16vec2 (uint) = bitcast
unpackInt4x16       i16vec4 (int64_t) = bitcast
unpackUint4x16      u16vec4 (uint64_t) = bitcast
pack16              $16vec1 ($8vec2) = bitcast for:i,u
pack32              $vec1 ($8vec4) = bitcast for:i,u
pack32              $vec1 ($16vec2) = bitcast for:i,u
pack64              $64vec1 ($16vec4) = bitcast for:i,u
pack64              $64vec1 ($vec2) = bitcast for:i,u
unpack8             $8vec2 ($16vec1) = bitcast for:i,u
unpack8             $8vec4 ($vec1) = bitcast for:i,u
unpack16            $16vec2 ($vec1) = bitcast for:i,u
unpack16            $16vec4 ($64vec1) = bitcast for:i,u
unpack32            $vec2 ($64vec1) = bitcast for:i,u
[%sized ARB_shader_ballot]
packInt2x32         int64_t (ivec2) = bitcast
packUint2x32        uint64_t (uvec2) = bitcast
unpackInt2x32       ivec2 (int64_t) = bitcast
unpackUint2x32      uvec2 (uint64_t) = bitcast

# Floats in other formats.
[EXT_bfloat16]
bfloat16BitsToIntEXT   i16gen (bf16gen) = bitcast
bfloat16BitsToUintEXT  u16gen (bf16gen) = bitcast
intBitsToBFloat16EXT   bf16gen (i16gen) = bitcast
uintBitsToBFloat16EXT  bf16gen (u16gen) = bitcast
dot                    bf16vec1 (bf16vecN, bf16vecN) = dot varying
[EXT_float_e5m2]
floate5m2BitsToIntEXT   i8gen (fe5m2gen) = bitcast
floate5m2BitsToUintEXT  u8gen (fe5m2gen) = bitcast
intBitsToFloate5m2EXT   fe5m2gen (i8gen) = bitcast
uintBitsToFloate5m2EXT  fe5m2gen (u8gen) = bitcast
saturatedConvertEXT     void (out fe5m2gen, $gen) = via:saturate for:floats,bf16
[EXT_float_e4m3]
floate4m3BitsToIntEXT   i8gen (fe4m3gen) = bitcast
floate4m3BitsToUintEXT  u8gen (fe4m3gen) = bitcast
intBitsToFloate4m3EXT   fe4m3gen (i8gen) = bitcast
uintBitsToFloate4m3EXT  fe4m3gen (u8gen) = bitcast
saturatedConvertEXT     void (out fe4m3gen, $gen) = via:saturate for:floats,bf16

# Integer dot products.
[EXT_integer_dot_product]
dotEXT                 uint (u$vecN, u$vecN) = integer_dot for:8,16,32
dotEXT                 int (i$vecN, i$vecN) = integer_dot for:8,16,32
dotEXT                 int (i$vecN, u$vecN) = integer_dot for:8,16,32
dotEXT                 int (u$vecN, i$vecN) = integer_dot for:8,16,32
dotEXT                 uint64_t (u64vecN, u64vecN) = integer_dot
dotEXT                 int64_t (i64vecN, $64vecN) = integer_dot for:i,u
dotEXT                 int64_t (u64vecN, i64vecN) = integer_dot
dotAccSatEXT           uint (u$vecN, u$vecN, uint) = integer_dot for:8,16,32
dotAccSatEXT           int (i$vecN, i$vecN, int) = integer_dot for:8,16,32
dotAccSatEXT           int (i$vecN, u$vecN, int) = integer_dot for:8,16,32
dotAccSatEXT           int (u$vecN, i$vecN, int) = integer_dot for:8,16,32
dotAccSatEXT           uint64_t (u64vecN, u64vecN, uint64_t) = integer_dot
dotAccSatEXT           int64_t (i64vecN, $64vecN, int64_t) = integer_dot for:i,u
dotAccSatEXT           int64_t (u64vecN, i64vecN, int64_t) = integer_dot
dotPacked4x8EXT        uint (uint, uint) = integer_dot
dotPacked4x8EXT        int (int, $vec1) = integer_dot for:i,u
dotPacked4x8EXT        int (uint, int) = integer_dot
dotPacked4x8AccSatEXT  uint (uint, uint, uint) = integer_dot
dotPacked4x8AccSatEXT  int (int, $vec1, int) = integer_dot for:i,u
dotPacked4x8AccSatEXT  int (uint, int, int) = integer_dot

# Subgroups. A barrier's literals are its scopes and its semantics.
[KHR_shader_subgroup_basic@140]
subgroupElect                bool () = subgroup_elect
subgroupBarrier              void () = control_barrier #3 #3 #0x948
subgroupMemoryBarrier        void () = memory_barrier #3 #0x948
subgroupMemoryBarrierBuffer  void () = memory_barrier #3 #0x48
subgroupMemoryBarrierImage   void () = memory_barrier #3 #0x808
[KHR_shader_subgroup_basic@140 comp task mesh]
subgroupMemoryBarrierShared  void () = memory_barrier #3 #0x108
[KHR_shader_subgroup_vote@140]
subgroupAll       bool (bool) = vote_all
subgroupAny       bool (bool) = vote_any
subgroupAllEqual  bool (bool) = vote_equal
subgroupAllEqual  bool (bvecN) = subgroup_all_equal
subgroupAllEqual  bool ($gen) = subgroup_all_equal for:numbers
[KHR_shader_subgroup_ballot@140]
subgroupBroadcast                $gen ($gen, invocation) = subgroup_broadcast like:1 for:numbers,b
subgroupBroadcastFirst           $gen ($gen) = subgroup_broadcast_first for:numbers,b
subgroupBallot                   uvec4 (bool) = subgroup_ballot highp
subgroupInverseBallot            bool (uvec4) = subgroup_inverse_ballot
subgroupBallotBitExtract         bool (uvec4, uint) = ballot_bit
subgroupBallotBitCount           uint (uvec4) = ballot_count #0 highp
subgroupBallotInclusiveBitCount  uint (uvec4) = ballot_count #1 highp
subgroupBallotExclusiveBitCount  uint (uvec4) = ballot_count #2 highp
subgroupBallotFindLSB            uint (uvec4) = ballot_find_lsb highp
subgroupBallotFindMSB            uint (uvec4) = ballot_find_msb highp
[KHR_shader_subgroup_shuffle@140]
subgroupShuffle     $gen ($gen, uint) = subgroup_shuffle like:1 for:numbers,b
subgroupShuffleXor  $gen ($gen, uint) = subgroup_shuffle_xor like:1 for:numbers,b
[KHR_shader_subgroup_shuffle_relative@140]
subgroupShuffleUp    $gen ($gen, uint) = subgroup_shuffle_up like:1 for:numbers,b
subgroupShuffleDown  $gen ($gen, uint) = subgroup_shuffle_down like:1 for:numbers,b
[KHR_shader_subgroup_rotate@140]
subgroupRotate           $gen ($gen, uint) = subgroup_rotate like:1 for:numbers,b
subgroupClusteredRotate  $gen ($gen, uint, cluster) = subgroup_rotate like:1 for:numbers,b
[KHR_shader_subgroup_arithmetic@140]
subgroupAdd           $gen ($gen) = subgroup_add #0 for:numbers
subgroupMul           $gen ($gen) = subgroup_mul #0 for:numbers
subgroupMin           $gen ($gen) = subgroup_min #0 for:numbers
subgroupMax           $gen ($gen) = subgroup_max #0 for:numbers
subgroupAnd           $gen ($gen) = subgroup_and #0 for:integers,b
subgroupOr            $gen ($gen) = subgroup_or #0 for:integers,b
subgroupXor           $gen ($gen) = subgroup_xor #0 for:integers,b
subgroupInclusiveAdd  $gen ($gen) = subgroup_add #1 for:numbers
subgroupInclusiveMul  $gen ($gen) = subgroup_mul #1 for:numbers
subgroupInclusiveMin  $gen ($gen) = subgroup_min #1 for:numbers
subgroupInclusiveMax  $gen ($gen) = subgroup_max #1 for:numbers
subgroupInclusiveAnd  $gen ($gen) = subgroup_and #1 for:integers,b
subgroupInclusiveOr   $gen ($gen) = subgroup_or #1 for:integers,b
subgroupInclusiveXor  $gen ($gen) = subgroup_xor #1 for:integers,b
subgroupExclusiveAdd  $gen ($gen) = subgroup_add #2 for:numbers
subgroupExclusiveMul  $gen ($gen) = subgroup_mul #2 for:numbers
subgroupExclusiveMin  $gen ($gen) = subgroup_min #2 for:numbers
subgroupExclusiveMax  $gen ($gen) = subgroup_max #2 for:numbers
subgroupExclusiveAnd  $gen ($gen) = subgroup_and #2 for:integers,b
subgroupExclusiveOr   $gen ($gen) = subgroup_or #2 for:integers,b
subgroupExclusiveXor  $gen ($gen) = subgroup_xor #2 for:integers,b
[KHR_shader_subgroup_clustered@140]
subgroupClusteredAdd  $gen ($gen, cluster) = subgroup_add #3 like:1 for:numbers
subgroupClusteredMul  $gen ($gen, cluster) = subgroup_mul #3 like:1 for:numbers
subgroupClusteredMin  $gen ($gen, cluster) = subgroup_min #3 like:1 for:numbers
subgroupClusteredMax  $gen ($gen, cluster) = subgroup_max #3 like:1 for:numbers
subgroupClusteredAnd  $gen ($gen, cluster) = subgroup_and #3 like:1 for:integers,b
subgroupClusteredOr   $gen ($gen, cluster) = subgroup_or #3 like:1 for:integers,b
subgroupClusteredXor  $gen ($gen, cluster) = subgroup_xor #3 like:1 for:integers,b
[KHR_shader_subgroup_quad@140]
subgroupQuadBroadcast       $gen ($gen, invocation) = quad_broadcast like:1 for:numbers,b
subgroupQuadSwapHorizontal  $gen ($gen) = quad_swap #0 for:numbers,b
subgroupQuadSwapVertical    $gen ($gen) = quad_swap #1 for:numbers,b
subgroupQuadSwapDiagonal    $gen ($gen) = quad_swap #2 for:numbers,b
[EXT_shader_quad_control]
subgroupQuadAll  bool (bool) = quad_all
subgroupQuadAny  bool (bool) = quad_any
[ARB_shader_ballot]
ballotARB               uint64_t (bool) = subgroup_ballot via:packed_ballot
readInvocationARB       $gen ($gen, uint) = subgroup_broadcast for:f,i,u
readFirstInvocationARB  $gen ($gen) = subgroup_broadcast_first for:f,i,u

# Atomics and barriers.
[EXT_shader_atomic_int64]
atomicAdd       $vec1 (ref $vec1, $vec1) = atomic_add for:i64,u64
atomicMin       $vec1 (ref $vec1, $vec1) = atomic_min for:i64,u64
atomicMax       $vec1 (ref $vec1, $vec1) = atomic_max for:i64,u64
atomicAnd       $vec1 (ref $vec1, $vec1) = atomic_and for:i64,u64
atomicOr        $vec1 (ref $vec1, $vec1) = atomic_or for:i64,u64
atomicXor       $vec1 (ref $vec1, $vec1) = atomic_xor for:i64,u64
atomicExchange  $vec1 (ref $vec1, $vec1) = atomic_exchange for:i64,u64
atomicCompSwap  $vec1 (ref $vec1, $vec1, $vec1) = atomic_compare_exchange for:i64,u64
[EXT_shader_atomic_float]
atomicAdd            $vec1 (ref $vec1, $vec1, ordering?) = atomic_add for:f,d
atomicExchange       $vec1 (ref $vec1, $vec1, ordering?) = atomic_exchange for:f,d
atomicLoad           $vec1 (ref $vec1, ordering) = atomic_load for:f,d
atomicStore          void (ref $vec1, $vec1, ordering) = atomic_store for:f,d
imageAtomicAdd       float (ref image{all}, float, ordering?) = atomic_add
imageAtomicExchange  float (ref image{all}, float, ordering) = atomic_exchange
imageAtomicLoad      float (ref image{all}, ordering) = atomic_load
imageAtomicStore     void (ref image{all}, float, ordering) = atomic_store
[EXT_shader_atomic_float2]
atomicAdd       float16_t (ref float16_t, float16_t, ordering?) = atomic_add
atomicExchange  float16_t (ref float16_t, float16_t, ordering?) = atomic_exchange
atomicLoad      float16_t (ref float16_t, ordering) = atomic_load
atomicStore     void (ref float16_t, float16_t, ordering) = atomic_store
atomicMin       $vec1 (ref $vec1, $vec1, ordering?) = atomic_min for:floats
atomicMax       $vec1 (ref $vec1, $vec1, ordering?) = atomic_max for:floats
imageAtomicMin  float (ref image{all}, float, ordering?) = atomic_min
imageAtomicMax  float (ref image{all}, float, ordering?) = atomic_max
[KHR_memory_scope_semantics]
atomicAdd            $vec1 (ref $vec1, $vec1, ordering) = atomic_add highp for:i,u,i64,u64
atomicMin            $vec1 (ref $vec1, $vec1, ordering) = atomic_min highp for:i,u,i64,u64
atomicMax            $vec1 (ref $vec1, $vec1, ordering) = atomic_max highp for:i,u,i64,u64
atomicAnd            $vec1 (ref $vec1, $vec1, ordering) = atomic_and highp for:i,u,i64,u64
atomicOr             $vec1 (ref $vec1, $vec1, ordering) = atomic_or highp for:i,u,i64,u64
atomicXor            $vec1 (ref $vec1, $vec1, ordering) = atomic_xor highp for:i,u,i64,u64
atomicExchange       $vec1 (ref $vec1, $vec1, ordering) = atomic_exchange highp for:i,u,i64,u64
atomicCompSwap       $vec1 (ref $vec1, $vec1, $vec1, ordering) = atomic_compare_exchange highp for:i,u,i64,u64
atomicLoad           $vec1 (ref $vec1, ordering) = atomic_load highp for:i,u,i64,u64
atomicStore          void (ref $vec1, $vec1, ordering) = atomic_store for:i,u,i64,u64
imageAtomicAdd       gscalar (ref nimage{all}, gscalar, ordering) = atomic_add highp
imageAtomicMin       gscalar (ref nimage{all}, gscalar, ordering) = atomic_min highp
imageAtomicMax       gscalar (ref nimage{all}, gscalar, ordering) = atomic_max highp
imageAtomicAnd       gscalar (ref nimage{all}, gscalar, ordering) = atomic_and highp
imageAtomicOr        gscalar (ref nimage{all}, gscalar, ordering) = atomic_or highp
imageAtomicXor       gscalar (ref nimage{all}, gscalar, ordering) = atomic_xor highp
imageAtomicExchange  gscalar (ref nimage{all}, gscalar, ordering) = atomic_exchange highp
imageAtomicCompSwap  gscalar (ref nimage{all}, gscalar, gscalar, ordering) = atomic_compare_exchange highp
imageAtomicLoad      gscalar (ref nimage{all}, ordering) = atomic_load highp
imageAtomicStore     void (ref nimage{all}, gscalar, ordering) = atomic_store
memoryBarrier        void (ordering) = memory_barrier
controlBarrier       void (scope, ordering) = control_barrier
[EXT_split_barrier comp task mesh]
controlBarrierArrive  void () = barrier_arrive #2 #2 #0x104
controlBarrierWait    void () = barrier_wait #2 #2 #0x102
controlBarrierArrive  void (scope, ordering) = barrier_arrive
controlBarrierWait    void (scope, ordering) = barrier_wait

# Images of 64-bit integers.
[EXT_shader_image_int64]
imageLoad            gvec4 (wimage{all}) = image_load
imageStore           void (wimage{all}, gvec4) = image_store
imageSize            size (wimage{singleSampled multisampled}) = query_size
imageSamples         int (wimage{multisampled}) = query_samples
sparseImageLoadARB   int (wimage{sparse 2DRect}, I, out gvec4) = image_load
sparseImageLoadARB   int (wimage{multisampled}, I, sample, out gvec4) = image_load
imageAtomicAdd       gscalar (ref wimage{all}, gscalar, ordering?) = atomic_add highp
imageAtomicMin       gscalar (ref wimage{all}, gscalar, ordering?) = atomic_min highp
imageAtomicMax       gscalar (ref wimage{all}, gscalar, ordering?) = atomic_max highp
imageAtomicAnd       gscalar (ref wimage{all}, gscalar, ordering?) = atomic_and highp
imageAtomicOr        gscalar (ref wimage{all}, gscalar, ordering?) = atomic_or highp
imageAtomicXor       gscalar (ref wimage{all}, gscalar, ordering?) = atomic_xor highp
imageAtomicExchange  gscalar (ref wimage{all}, gscalar, ordering?) = atomic_exchange highp
imageAtomicCompSwap  gscalar (ref wimage{all}, gscalar, gscalar, ordering?) = atomic_compare_exchange highp
imageAtomicLoad      gscalar (ref wimage{all}, ordering) = atomic_load highp
imageAtomicStore     void (ref wimage{all}, gscalar, ordering) = atomic_store

# Lookups.
[EXT_texture_shadow_lod]
textureLod        float (sampler{2DArrayShadow CubeShadow}, P, lod) = sample
textureLod        float (sampler{CubeArrayShadow}, P, reference, lod) = sample
textureOffset     float (sampler{2DArrayShadow}, P, offset, bias?) = sample
textureLodOffset  float (sampler{2DArrayShadow}, P, lod, offset) = sample
[EXT_texture_shadow_lod frag]
texture  float (sampler{2DArrayShadow}, P, bias) = sample
texture  float (sampler{CubeArrayShadow}, P, reference, bias) = sample
[ARB_sparse_texture2]
sparseTexelsResidentARB        bool (int) = is_resident
sparseTextureARB               int (gsampler{sparse 2DShadow CubeShadow}, P, out texel, bias?) = sample
sparseTextureARB               int (gsampler{2DRect 2DRectShadow 2DArrayShadow}, P, out texel) = sample
sparseTextureARB               int (sampler{CubeArrayShadow}, P, reference, out texel) = sample
sparseTextureLodARB            int (gsampler{sparse 2DShadow}, P, lod, out texel) = sample
sparseTextureOffsetARB         int (gsampler{2D 3D 2DArray 2DShadow}, P, offset, out texel, bias?) = sample
sparseTextureOffsetARB         int (gsampler{2DRect 2DRectShadow 2DArrayShadow}, P, offset, out texel) = sample
sparseTextureLodOffsetARB      int (gsampler{2D 3D 2DArray 2DShadow}, P, lod, offset, out texel) = sample
sparseTextureGradARB  int (gsampler{sparse 2DRect gatheredShadow CubeShadow}, P, dPdx, dPdy, out texel) = sample
sparseTextureGradOffsetARB     int (gsampler{gathered 3D gatheredShadow}, P, dPdx, dPdy, offset, out texel) = sample
sparseTexelFetchARB            int (gsampler{2D 3D 2DArray}, I, level, out gvec4) = fetch
sparseTexelFetchARB            int (gsampler{2DRect}, I, out gvec4) = fetch
sparseTexelFetchARB            int (gsampler{multisampled}, I, sample, out gvec4) = fetch
sparseTexelFetchOffsetARB      int (gsampler{2D 3D 2DArray}, I, level, offset, out gvec4) = fetch
sparseTexelFetchOffsetARB      int (gsampler{2DRect}, I, offset, out gvec4) = fetch
sparseTextureGatherARB         int (gsampler{gathered Cube CubeArray}, P, out gvec4) = gather
sparseTextureGatherARB         int (gsampler{gathered Cube CubeArray}, P, out gvec4, component) = gather
sparseTextureGatherARB  int (sampler{gatheredShadow CubeShadow CubeArrayShadow}, P, reference, out gvec4) = gather
sparseTextureGatherOffsetARB   int (gsampler{gathered}, P, offset, out gvec4) = gather
sparseTextureGatherOffsetARB   int (gsampler{gathered}, P, offset, out gvec4, component) = gather
sparseTextureGatherOffsetARB   int (sampler{gatheredShadow}, P, reference, offset, out gvec4) = gather
sparseTextureGatherOffsetsARB  int (gsampler{gathered}, P, offsets, out gvec4) = gather
sparseTextureGatherOffsetsARB  int (gsampler{gathered}, P, offsets, out gvec4, component) = gather
sparseTextureGatherOffsetsARB  int (sampler{gatheredShadow}, P, reference, offsets, out gvec4) = gather
sparseImageLoadARB             int (gimage{sparse 2DRect}, I, out gvec4) = image_load
sparseImageLoadARB             int (gimage{multisampled}, I, sample, out gvec4) = image_load
[ARB_sparse_texture_clamp frag]
textureClampARB              texel (gsampler{mipmapped flatShadow CubeShadow}, P, clamp, bias?) = sample
textureClampARB              texel (sampler{CubeArrayShadow}, P, reference, clamp) = sample
textureOffsetClampARB        texel (gsampler{flat flatShadow}, P, offset, clamp, bias?) = sample
sparseTextureClampARB        int (gsampler{sparse sparseShadow CubeShadow}, P, clamp, out texel, bias?) = sample
sparseTextureClampARB        int (sampler{CubeArrayShadow}, P, reference, clamp, out texel) = sample
sparseTextureOffsetClampARB  int (gsampler{2D 3D 2DArray sparseShadow}, P, offset, clamp, out texel, bias?) = sample
[ARB_sparse_texture_clamp]
textureGradClampARB              texel (gsampler{mipmapped flatShadow CubeShadow}, P, dPdx, dPdy, clamp) = sample
textureGradOffsetClampARB        texel (gsampler{flat flatShadow}, P, dPdx, dPdy, offset, clamp) = sample
sparseTextureGradClampARB  int (gsampler{sparse sparseShadow CubeShadow}, P, dPdx, dPdy, clamp, out texel) = sample
sparseTextureGradOffsetClampARB  int (gsampler{2D 3D 2DArray}, P, dPdx, dPdy, offset, clamp, out texel) = sample
sparseTextureGradOffsetClampARB  int (sampler{sparseShadow}, P, dPdx, dPdy, offset, clamp, out texel) = sample

# Mesh shaders and rays.
[EXT_mesh_shader mesh]
SetMeshOutputsEXT  void (uint, uint) = set_mesh_outputs
[EXT_ray_tracing rgen rchit rmiss]
traceRayEXT  void (accelerationStructureEXT, uint, uint, uint, uint, uint, ray, payload) = trace_ray
[EXT_ray_tracing rgen rchit rmiss rcall]
executeCallableEXT  void (uint, payload) = execute_callable
[EXT_ray_tracing rint]
reportIntersectionEXT  bool (float, uint) = report_intersection
[EXT_ray_query]
rayQueryInitializeEXT  void (query, accelerationStructureEXT, uint, uint, ray) = ray_query_initialize
rayQueryProceedEXT                                                bool (query) = ray_query_proceed
rayQueryTerminateEXT                                              void (query) = ray_query_terminate
rayQueryGenerateIntersectionEXT                                   void (query, float) = ray_query_generate
rayQueryConfirmIntersectionEXT                                    void (query) = ray_query_confirm
rayQueryGetRayTMinEXT                                             float (query) = ray_query_t_min
rayQueryGetRayFlagsEXT                                            uint (query) = ray_query_flags
rayQueryGetWorldRayOriginEXT                                      vec3 (query) = ray_query_world_origin
rayQueryGetWorldRayDirectionEXT                                   vec3 (query) = ray_query_world_direction
rayQueryGetIntersectionCandidateAABBOpaqueEXT                     bool (query) = ray_query_box_is_opaque
rayQueryGetIntersectionTypeEXT                                    uint (query, committed) = ray_query_type
rayQueryGetIntersectionTEXT                                       float (query, committed) = ray_query_t
rayQueryGetIntersectionInstanceCustomIndexEXT                     int (query, committed) = ray_query_custom_index
rayQueryGetIntersectionInstanceIdEXT                              int (query, committed) = ray_query_instance
rayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetEXT  uint (query, committed) = ray_query_record_offset
rayQueryGetIntersectionGeometryIndexEXT                           int (query, committed) = ray_query_geometry
rayQueryGetIntersectionPrimitiveIndexEXT                          int (query, committed) = ray_query_primitive
rayQueryGetIntersectionBarycentricsEXT                            vec2 (query, committed) = ray_query_barycentrics
rayQueryGetIntersectionFrontFaceEXT                               bool (query, committed) = ray_query_front_face
rayQueryGetIntersectionObjectRayOriginEXT                         vec3 (query, committed) = ray_query_object_origin
rayQueryGetIntersectionObjectRayDirectionEXT                      vec3 (query, committed) = ray_query_object_direction
rayQueryGetIntersectionObjectToWorldEXT                           mat4x3 (query, committed) = ray_query_object_to_world
rayQueryGetIntersectionWorldToObjectEXT                           mat4x3 (query, committed) = ray_query_world_to_object
[EXT_ray_tracing_position_fetch]
rayQueryGetIntersectionTriangleVertexPositionsEXT  void (query, committed, out positions) = ray_query_positions

# Fragment shaders.
[EXT_demote_to_helper_invocation frag]
helperInvocationEXT  bool () = is_helper
[ARB_fragment_shader_interlock@420 frag]
beginInvocationInterlockARB  void () = begin_interlock
endInvocationInterlockARB    void () = end_interlock
[EXT_shader_tile_image frag]
colorAttachmentReadEXT    $vec4 ($attachmentEXT) = tile_color for:f,i,u
colorAttachmentReadEXT    $vec4 ($attachmentEXT, int) = tile_color like:1 for:f,i,u
depthAttachmentReadEXT    float () = tile_depth highp
depthAttachmentReadEXT    float (int) = tile_depth highp
stencilAttachmentReadEXT  uint () = tile_stencil lowp
stencilAttachmentReadEXT  uint (int) = tile_stencil lowp

# Clocks and hints.
[ARB_shader_clock]
clockARB      uint64_t () = read_clock #3
clock2x32ARB  uvec2 () = read_clock #3
[EXT_shader_realtime_clock]
clockRealtimeEXT      uint64_t () = read_clock #1
clockRealtime2x32EXT  uvec2 () = read_clock #1 highp
[EXT_expect_assume]
assumeEXT  void (bool) = assume
expectEXT  $gen ($gen, $gen) = expect for:integers,b
"""
