#version 330

// Rings spread over the picture, which darkens towards its top. The first five names are raylib's.
in vec2 fragTexCoord;
in vec4 fragColor;
uniform sampler2D texture0;
uniform vec4 colDiffuse;
out vec4 finalColor;

uniform float seconds;
uniform float strength = 0.01;

void main() {
    vec2 offset = fragTexCoord - 0.5;
    float wave = sin(60.0 * length(offset) - 4.0 * seconds);
    finalColor = texture(texture0, fragTexCoord + offset * wave * strength * 4.0) * colDiffuse * fragColor;
    finalColor.rgb *= 1.0 - 0.5 * gl_FragCoord.y / float(textureSize(texture0, 0).y);
}
