#version 330 core
in vec2 uv;
out vec4 color;
uniform sampler2D picture;
uniform vec4 tint;

void main() {
    color = texture(picture, uv) * tint;
}
