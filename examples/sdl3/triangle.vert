#version 330 core
in vec2 position;
in vec2 coordinate;
out vec2 uv;
uniform mat2 turn;

void main() {
    uv = coordinate;
    gl_Position = vec4(turn * position, 0.0, 1.0);
}
