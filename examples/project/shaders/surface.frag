#version 330

#ifdef TEXTURED
uniform sampler2D albedo;
#endif

layout(std140) uniform Lighting {
    vec4 fog; // its colour, and its density
    vec4 directions[LIGHTS];
};

in vec3 worldNormal;
in vec2 uv;
in float depth;

out vec4 color;

void main() {
    float light = 0.0;
    for (int i = 0; i < LIGHTS; i++) {
        light += max(dot(normalize(worldNormal), directions[i].xyz), 0.0);
    }
    color = vec4(vec3(light), 1.0);
#ifdef TEXTURED
    color *= texture(albedo, uv);
#endif
#if FOG
    color.rgb = mix(fog.rgb, color.rgb, exp(-fog.a * depth));
#endif
}
