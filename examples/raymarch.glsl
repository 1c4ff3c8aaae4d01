// Three woven rings around a pearl, at dusk. A Shadertoy file, ray marched in at most 100 steps:
//
//     shadeloom render examples/raymarch.glsl -o raymarch.png --size 640x360

const int STEPS = 100;
const float FAR = 30.0;
const float FLOOR = -1.45;
const vec3 SUN = vec3(-0.66, 0.56, 0.5);

mat2 turn(float angle) {
    float c = cos(angle), s = sin(angle);
    return mat2(c, s, -s, c);
}

// A tube along an oval in the XY plane, which is long in X. Three of them at right angles hold each other.
float ring(vec3 p) {
    p.x = max(abs(p.x) - 0.55, 0.0);
    return length(vec2(length(p.xy) - 0.68, p.z)) - 0.15;
}

// The distances to the rings and to the pearl.
vec4 parts(vec3 p) {
    p.xz = turn(0.65 + 0.5 * iTime) * p.xz;
    p.xy = turn(0.5) * p.xy;
    return vec4(ring(p), ring(p.yzx), ring(p.zxy), length(p) - 0.42);
}

float scene(vec3 p) {
    vec4 d = parts(p);
    return min(min(d.x, d.y), min(d.z, d.w));
}

// How far the ray gets, up to `limit`.
float march(vec3 origin, vec3 ray, float limit) {
    float t = 0.0;
    for (int i = 0; i < STEPS; i++) {
        float d = scene(origin + t * ray);
        if (d < 0.001) break;
        t += d;
        if (t > limit) break;
    }
    return min(t, limit);
}

vec3 normalAt(vec3 p) {
    const vec2 e = vec2(0.001, -0.001);
    vec3 slope = e.xyy * scene(p + e.xyy) + e.yxy * scene(p + e.yxy);
    return normalize(slope + e.yyx * scene(p + e.yyx) + e.xxx * scene(p + e.xxx));
}

// The closer a ray to the sun passes by something, the deeper it is in the penumbra.
float sunlight(vec3 p) {
    float light = 1.0, t = 0.04;
    for (int i = 0; i < 48 && t < 7.0 && light > 0.002; i++) {
        float d = scene(p + t * SUN);
        light = min(light, 9.0 * d / t);
        t += clamp(d, 0.03, 0.5);
    }
    return smoothstep(0.0, 1.0, light);
}

vec3 sky(vec3 ray) {
    vec3 colour = mix(vec3(1.0, 0.42, 0.22), vec3(0.16, 0.11, 0.3), smoothstep(-0.04, 0.16, ray.y));
    colour = mix(colour, vec3(0.015, 0.03, 0.12), smoothstep(0.08, 0.5, ray.y));
    return colour + vec3(5.0, 4.0, 3.0) * smoothstep(0.9, 0.97, dot(ray, SUN));
}

// The colour of what the ray meets. It then bounces off, and `carried` is what is left of it.
vec3 trace(inout vec3 origin, inout vec3 ray, inout vec3 carried) {
    float toFloor = ray.y < 0.0 ? min((FLOOR - origin.y) / ray.y, FAR) : FAR;
    float t = march(origin, ray, toFloor);
    vec3 weight = carried;
    if (t >= FAR) {
        carried = vec3(0.0);
        return weight * sky(ray);
    }

    vec3 p = origin + t * ray, normal = vec3(0.0, 1.0, 0.0), paint;
    float metal = 0.0;
    if (t < toFloor) {
        vec4 d = parts(p);
        normal = normalAt(p);
        paint = d.x < 0.002 ? vec3(1.0, 0.58, 0.16) : d.y < 0.002 ? vec3(0.03, 0.55, 0.62) : vec3(0.85, 0.08, 0.2);
        paint = d.w < 0.002 ? vec3(0.95, 0.9, 0.88) : paint;
        metal = 0.45;
    } else {
        vec2 wave = sin(2.2 * p.xz);
        float check = smoothstep(-0.006 * t, 0.006 * t, wave.x * wave.y);
        paint = mix(vec3(0.025, 0.028, 0.06), vec3(0.085, 0.08, 0.13), check);
    }

    float open = clamp(0.3 + 0.7 * min(scene(p + 0.3 * normal) / 0.3, 1.0), 0.0, 1.0);
    float direct = max(dot(normal, SUN), 0.0) * sunlight(p + 0.01 * normal);
    vec3 colour = paint * (1.0 - metal) * (vec3(2.6, 2.1, 1.7) * direct + vec3(0.22, 0.24, 0.42) * open);
    float haze = smoothstep(7.0, FAR, t);
    float grazing = pow(1.0 - clamp(-dot(ray, normal), 0.0, 1.0), 5.0);
    carried *= mix(mix(vec3(0.1), paint, metal), vec3(0.9), grazing) * (1.0 - haze);
    colour = mix(colour, sky(ray), haze);
    origin = p + 0.01 * normal;
    ray = reflect(ray, normal);
    return weight * colour;
}

vec3 shade(vec2 pixel) {
    vec2 screen = (2.0 * pixel - iResolution.xy) / iResolution.y;
    vec3 origin = vec3(0.0, 0.5, 5.6), ray = normalize(vec3(screen, -2.7)), carried = vec3(1.0), colour = vec3(0.0);
    ray.yz = turn(-0.135) * ray.yz;
    for (int bounce = 0; bounce < 2 && carried.r + carried.b > 0.0; bounce++) colour += trace(origin, ray, carried);
    return colour + carried * sky(ray) * 0.5;
}

// -D SAMPLES=2 smooths the edges with 2 by 2 rays a pixel.
#ifndef SAMPLES
#define SAMPLES 1
#endif

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec3 colour = vec3(0.0);
    for (int i = 0; i < SAMPLES * SAMPLES; i++) {
        vec2 within = (vec2(i % SAMPLES, i / SAMPLES) + 0.5) / float(SAMPLES) - 0.5;
        colour += 1.0 - exp(-1.5 * shade(fragCoord + within));
    }
    fragColor = vec4(pow(colour / float(SAMPLES * SAMPLES), vec3(1.0 / 2.2)), 1.0);
}
