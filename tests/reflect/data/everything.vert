#version 450
struct Light { vec3 at; float range; bool on; };
layout(binding = 1) uniform Params {
    float gain;
    bvec2 flags;
    mat3 turn;
    layout(row_major) mat2x3 skew;
    float weights[3];
    Light lights[2];
} params;
layout(binding = 2, std430) readonly buffer Table { uint count; Light entries[]; };
layout(binding = 3) uniform sampler2DArrayShadow shadows[2];
layout(binding = 4, r32ui) writeonly uniform uimage3D volume;
layout(binding = 5, offset = 8) uniform atomic_uint hits;
layout(location = 7) uniform vec3 tint = vec3(0.5, 1.0 / 0.0, uintBitsToFloat(0x7fc00000u));
uniform Light sun = Light(vec3(0, 1, 0), 8.0, true);
layout(constant_id = 3) const int STEPS = 4;

subroutine float Curve(float x);
layout(index = 2) subroutine(Curve) float linear(float x) { return x; }
subroutine(Curve) float square(float x) { return x * x; }
subroutine uniform Curve curve;

layout(location = 0) in vec3 position;
layout(location = 1, xfb_buffer = 1, xfb_offset = 4) flat out ivec2 cell;

void main() {
    cell = ivec2(STEPS, atomicCounter(hits));
    gl_Position = vec4(params.turn * position + entries[count].at * tint, curve(sun.range));
}
