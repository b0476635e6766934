// One point of a slot's sphere, and all of its term but the ratio of the determinants:
// weight * share * sum of (2l + 1) V_l P_l(cos theta) * exp(U there - U here).
COMMON
uniform sampler2DRect positions;
JASTROW
uniform int first_electron;
uniform sampler2DRect slots;
uniform sampler2DRect turns;
uniform sampler2DRect electrons;
uniform sampler2DRect shares;
uniform sampler2DRect spheres;
#for Q in CHANNEL_PACKS
uniform sampler2DRect channels_Q;
#end
uniform sampler2DRect grid; // a direction, and its share of the sphere
uniform int first_point;
out vec4 points;  // the place, and log2 of the scale, which stays that of the electron
out vec4 factors; // that product, and the electron's item

vec3 rotated(vec3 v, vec4 quaternion) {
    return v + 2.0 * cross(quaternion.xyz, cross(quaternion.xyz, v) + quaternion.w * v);
}

void main() {
    vec4 slot = gather(slots, stream_index() / POINTS);
    int item = int(slot.x), electron = item % electron_count;
    vec4 node = gather(grid, first_point + stream_index() % POINTS);
    vec3 direction = rotated(node.xyz, gather(turns, stream_index() / POINTS));
    vec3 apart = gather(spheres, item).xyz;
    vec4 here = gather(electrons, item);
    vec3 there = here.xyz + (length(apart) * direction - apart);

#for Q in CHANNEL_PACKS
    vec4 v_Q = gather(channels_Q, item);
#end
    // Legendre's polynomials, by Bonnet's recursion. A pair holds the one before and this one.
    float cosine = dot(direction, normalize(apart)), potential = 0.0;
    vec2 legendre = vec2(0, 1);
#for L in CHANNELS
    potential += v_PACK[CHANNEL] * legendre.y;
    legendre = vec2(legendre.y, (float(2 * L + 1) * cosine * legendre.y - float(L) * legendre.x) / float(L + 1));
#end

    float change = jastrow_at(first_electron + item - electron, electron, there) - gather(shares, item).y;
    points = vec4(there, here.w);
    factors = vec4(slot.y == 0.0 ? 0.0 : slot.y * node.w * potential * exp(change), slot.x, 0, 0);
}
