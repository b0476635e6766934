// Adds the coarse level's correction to the guess, interpolated from the 4 × 4 coarse cells around.
// The host has tabulated what each fine column, row and slice takes from the coarse ones near it.
SLICES

uniform sampler2DRect guess;
uniform sampler2DRect correction;
uniform sampler2DRect weights_0; // for each block along x: its left column, and above that its right
uniform sampler2DRect weights_1; // the same along y
#if VOLUME
uniform sampler2DRect weights_2; // for each tile
#endif
uniform vec4 tiling;
uniform vec4 coarse_tiling;
uniform vec3 halved; // 1 along each axis where a coarse cell is two fine ones, and else 0
out vec4 corrected;

vec4 interpolated_in_slice(vec2 block, vec3 first) {
    vec4 south_west = block_at(correction, coarse_tiling, first);
    vec4 south_east = block_at(correction, coarse_tiling, first + vec3(1, 0, 0));
    vec4 north_west = block_at(correction, coarse_tiling, first + vec3(0, 1, 0));
    vec4 north_east = block_at(correction, coarse_tiling, first + vec3(1, 1, 0));
    mat4 rows = mat4(south_west.xy, south_east.xy, south_west.zw, south_east.zw,
                     north_west.xy, north_east.xy, north_west.zw, north_east.zw);
    vec4 lower = rows * texture(weights_1, vec2(block.y + 0.5, 0.5));
    vec4 upper = rows * texture(weights_1, vec2(block.y + 0.5, 1.5));
    vec4 left = texture(weights_0, vec2(block.x + 0.5, 0.5));
    vec4 right = texture(weights_0, vec2(block.x + 0.5, 1.5));
    return vec4(dot(lower, left), dot(lower, right), dot(upper, left), dot(upper, right));
}

void main() {
    vec3 block = own_block(tiling);
    vec3 first = floor((block - halved * vec3(1, 1, 2)) * (1.0 - 0.5 * halved));
    corrected = texture(guess, gl_FragCoord.xy);
#if VOLUME
    vec4 shares = texture(weights_2, tile_of(tiling, block.z) + 0.5);
#for SLICE in 3
    corrected += shares[SLICE] * interpolated_in_slice(block.xy, first + vec3(0, 0, SLICE));
#end
#else
    corrected += interpolated_in_slice(block.xy, first);
#endif
}
