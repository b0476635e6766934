// u ← u − ∇φ leaves no divergence. φ / dt is what the pressure was short of.
STAGGERED

uniform sampler2DRect velocity_0;
uniform sampler2DRect velocity_1;
uniform sampler2DRect pressure;
uniform sampler2DRect potential; // φ, which has no border
uniform float outlet;            // its width
uniform float pressure_gain;
out vec4 next_u;
out vec4 next_v;
out vec4 next_pressure;
// What limits the next step: the greatest |u| + |v| and the greatest change here. Then a sum, which
// keeps a NaN where max() may not.
out vec4 speed;

float greatest(vec4 cells) {
    return max(max(cells.x, cells.y), max(cells.z, cells.w));
}

// Past the outlet φ is zero. Past the other edges it does not matter, since no velocity there is free.
vec4 potential_at(int dx, int dy) {
    vec2 texel = gl_FragCoord.xy + vec2(dx - 1, dy - 1);
    return float(texel.x < outlet) * texture(potential, texel);
}

void main() {
    vec4 own = potential_at(0, 0);
    vec4 west = from_west(own, potential_at(-1, 0));
    vec4 south = from_south(own, potential_at(0, -1));
    vec4 change_u = flag(u_is_free) * (west - own), change_v = flag(v_is_free) * (south - own);
    next_u = near(velocity_0, 0, 0) + change_u;
    next_v = near(velocity_1, 0, 0) + change_v;
    next_pressure = near(pressure, 0, 0) + pressure_gain * own;
    vec4 speeds = abs(next_u) + abs(next_v);
    speed = vec4(greatest(speeds), greatest(abs(change_u) + abs(change_v)), dot(speeds, vec4(1.0)), 0.0);
}
