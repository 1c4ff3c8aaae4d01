uniform float exposure = 1.0;

float fresnel(float cosine, float f0) {
    return f0 + (1.0 - f0) * pow(1.0 - clamp(cosine, 0.0, 1.0), 5.0);
}

vec3 tonemap(vec3 color) {
    color *= exposure;
    return color / (1.0 + color);
}

vec3 halfway(vec3 light, vec3 view) {
    return normalize(light + view);
}

// For a ray from the origin, with a direction of length 1.
bool hit_sphere(vec3 direction, vec3 centre, float radius, out float along) {
    float nearest = dot(centre, direction);
    float squared = radius * radius - dot(centre, centre) + nearest * nearest;
    along = nearest - sqrt(max(squared, 0.0));
    return squared >= 0.0 && along >= 0.0;
}
