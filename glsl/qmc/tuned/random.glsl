// Philox4x32-10, of Salmon, Moraes, Dror and Shaw (2011). A fragment has no memory, so its random
// numbers are a scrambling of who asks, and when.
uniform uvec2 seed;
uniform uvec2 step_index;

uvec4 philox(uvec4 counter, uvec2 key) {
#for R in 10
    {
        uvec2 high, low;
        umulExtended(uvec2(0xD2511F53u, 0xCD9E8D57u), counter.xz, high, low);
        counter = uvec4(high.y ^ counter.y ^ key.x, low.y, high.x ^ counter.w ^ key.y, low.x);
        key += uvec2(0x9E3779B9u, 0xBB67AE85u);
    }
#end
    return counter;
}

// Four numbers between 0 and 1, and never either.
vec4 fractions(uvec4 bits) {
    return vec4(ivec4(bits >> 8 | 1u)) / 16777216.0;
}

// Four uniform numbers for one item in this step. Each use has its own `purpose`, to be independent.
vec4 uniforms_of(int item, uint purpose) {
    return fractions(philox(uvec4(item, purpose, step_index), seed));
}

vec4 uniforms(uint purpose) {
    return uniforms_of(stream_index(), purpose);
}

// Four that depend only on a place, and so are the same in every step.
vec4 uniforms_at(vec3 place, uint purpose) {
    return fractions(philox(uvec4(floatBitsToUint(place), purpose), uvec2(0)));
}
