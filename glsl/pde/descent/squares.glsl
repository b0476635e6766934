// The squared length of r.
uniform sampler2DRect residual;

vec4 term(ivec2 texel) {
    vec4 r = texture(residual, vec2(texel) + 0.5);
    return vec4(dot(r, r), 0.0, 0.0, 0.0);
}
