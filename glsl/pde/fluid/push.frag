// Adds the velocity of a stir.
STAGGERED
SPLAT

uniform sampler2DRect velocity_0;
uniform sampler2DRect velocity_1;
uniform vec2 force;
out vec4 next_u;
out vec4 next_v;

vec4 stirred_block(vec2 face) {
    vec2 first = 2.0 * (gl_FragCoord.xy - 1.5) + face;
    return vec4(stirred(first), stirred(first + vec2(1.0, 0.0)), stirred(first + vec2(0.0, 1.0)), stirred(first + 1.0));
}

void main() {
    next_u = near(velocity_0, 0, 0) + force.x * flag(u_is_free) * stirred_block(vec2(0.0, 0.5));
    next_v = near(velocity_1, 0, 0) + force.y * flag(v_is_free) * stirred_block(vec2(0.5, 0.0));
}
