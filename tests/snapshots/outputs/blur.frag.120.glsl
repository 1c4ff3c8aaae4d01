#version 120

uniform sampler2D scene;
uniform vec2 texelSize;
uniform float threshold;
varying vec2 uv;

float luminance(vec3 rgb) {
    return dot(rgb, vec3(0.2126, 0.7152, 0.0722));
}

vec3 tap(sampler2D image, int step) {
    return texture2D(image, uv + vec2(float(step), 0.0) * texelSize).xyz;
}

vec3 round_even_vec3(vec3 x) {
    vec3 below = floor(x);
    vec3 rest = x - below;
    vec3 odd = fract(below * 0.5) * 2.0;
    return below + clamp(sign(rest - 0.5) + odd, 0.0, 1.0);
}

void main() {
    vec3 sum = vec3(0.0);
    for (int step = -3; step <= 3; step++) {
        sum += tap(scene, step);
    }
    sum /= 7.0;
    if (luminance(sum) < threshold && mod(gl_FragCoord.x, 2.0) < 1.0) {
        discard;
    }
    gl_FragColor = vec4(round_even_vec3(sum * 255.0) / 255.0, 1.0);
}
