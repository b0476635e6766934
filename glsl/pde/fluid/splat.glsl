// How strongly a stir acts at a place, which is in cells.
uniform vec2 splat;
uniform float splat_radius;

float stirred(vec2 place) {
    vec2 offset = (place - splat) / splat_radius;
    return exp(-dot(offset, offset));
}
