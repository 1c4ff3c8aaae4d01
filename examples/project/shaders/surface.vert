#version 330

uniform mat4 viewProjection;

in vec3 position;
in vec3 normal;
in vec2 texCoord;

out vec3 worldNormal;
out vec2 uv;
out float depth;

void main() {
    gl_Position = viewProjection * vec4(position, 1.0);
    worldNormal = normal;
    uv = texCoord;
    depth = gl_Position.w;
}
