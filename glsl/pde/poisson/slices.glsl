// The slices of a volume are tiles of a flat texture, placed column by column. A `tiling` is the
// blocks along x, the blocks along y, the slices, and the tiles in a column.
// Blocks are counted in floats, which texture() takes with no conversion.

// The column and the row of a slice's tile. The half keeps the division clear of rounding.
vec2 tile_of(vec4 tiling, float slice) {
    float column = floor((slice + 0.5) / tiling.w);
    return vec2(column, slice - column * tiling.w);
}

vec3 own_block(vec4 tiling) {
    vec2 texel = floor(gl_FragCoord.xy);
#if VOLUME
    vec2 tile = floor(gl_FragCoord.xy / tiling.xy);
    return vec3(texel - tile * tiling.xy, tile.x * tiling.w + tile.y);
#else
    return vec3(texel, 0.0);
#endif
}

// Beyond the grid this gives some other block, which the caller must ignore.
vec4 block_at(sampler2DRect grid, vec4 tiling, vec3 block) {
#if VOLUME
    return texture(grid, tile_of(tiling, block.z) * tiling.xy + (block.xy + 0.5));
#else
    return texture(grid, block.xy + 0.5);
#endif
}
