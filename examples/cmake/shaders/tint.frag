#version 450
#include "color.glsl"

#ifndef STRENGTH
#define STRENGTH 1.0
#endif

layout(binding = 0) uniform sampler2D scene;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
    color = texture(scene, uv);
    color.rgb = mix(color.rgb, luminance(color.rgb) * vec3(1.2, 1.0, 0.8), STRENGTH);
}
