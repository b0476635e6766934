// The right-hand side of a coarse cell: the sum of the residual f − A u over the fine cells in it.
// The residual is never stored, and the fine blocks under one fragment share their fetches.
OPERATOR

uniform sampler2DRect guess;
uniform sampler2DRect rhs;
uniform vec4 coarse_tiling;
uniform vec3 halved; // 1 along each axis where a coarse cell is two fine ones, and else 0
out vec4 coarse_rhs;
out vec4 squares;    // of the residual and of u, which tell the host when to stop

// `is_covered` says whether the block lies under this fragment.
vec4 residual(vec3 block, bool is_covered) {
    vec4 r = block_at(rhs, tiling, block) - apply(couplings(block), star_at(guess, block), block);
    r = only_if(is_covered, without_padding(r, block));
    vec4 u = only_if(is_covered, without_padding(block_at(guess, tiling, block), block));
    squares.xy += vec2(dot(r, r), dot(u, u));
    return r;
}

vec4 sum_along_x(vec3 first, bool is_covered) {
    vec4 a = residual(first, is_covered);
    vec4 b = residual(first + vec3(1, 0, 0), is_covered && halved.x == 1.0);
    return halved.x == 1.0 ? vec4(a.x + a.y, b.x + b.y, a.z + a.w, b.z + b.w) : a;
}

vec4 sum_in_slice(vec3 first, bool is_covered) {
    vec4 a = sum_along_x(first, is_covered);
    vec4 b = sum_along_x(first + vec3(0, 1, 0), is_covered && halved.y == 1.0);
    return halved.y == 1.0 ? vec4(a.xy + a.zw, b.xy + b.zw) : a;
}

void main() {
    vec3 first = own_block(coarse_tiling) * (1.0 + halved);
    squares = vec4(0.0);
    coarse_rhs = sum_in_slice(first, true);
#if VOLUME
    coarse_rhs += sum_in_slice(first + vec3(0, 0, 1), halved.z == 1.0);
#endif
}
