#version 430
layout(local_size_x = 4) in;
layout(std430) writeonly buffer Results { float results[]; };
layout(std430) readonly buffer Samples { float samples[]; };
uniform float gain;

void main() {
    uint i = gl_GlobalInvocationID.x;
    results[i] = samples[i] * gain;
}
