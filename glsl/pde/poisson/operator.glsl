// The operator of any level:  (A u)(cell) = Σ coupling · (u(cell) − u(neighbour)),
// where a coupling is the area of the shared face over the distance between the centres.
// On the finest level that is the usual five or seven points.
BLOCKS
SLICES

uniform vec4 tiling;
uniform vec3 last_cell;
// The couplings along x, y and z: of the first cell with the boundary, of two cells, and of the
// last cell with the boundary. They differ because coarse cells do not fit the grid exactly.
uniform vec3 first_coupling;
uniform vec3 inner_coupling;
uniform vec3 last_coupling;
#if WALLS
uniform isampler2DRect openings;
#endif

struct Couplings {
    vec4 west, east, south, north, below, above;
};

// Where the four cells of a block lie.
vec4 columns(vec3 block) { return 2.0 * block.x + vec4(0.0, 1.0, 0.0, 1.0); }
vec4 rows(vec3 block) { return 2.0 * block.y + vec4(0.0, 0.0, 1.0, 1.0); }

vec4 only_if(bool condition, vec4 values) { return mix(vec4(0.0), values, bvec4(condition)); }

// Padding has to stay zero, because it is the boundary for the cell next to it.
vec4 without_padding(vec4 values, vec3 block) {
    values = mix(vec4(0.0), values, lessThanEqual(columns(block), last_cell.xxxx));
    values = mix(vec4(0.0), values, lessThanEqual(rows(block), last_cell.yyyy));
#if VOLUME
    values = only_if(block.z <= last_cell.z, values);
#endif
    return values;
}

// Through one face of each of four cells. The cell at `edge` has the boundary there.
vec4 coupling(vec4 cells, float edge, float inner, float outer) {
    return mix(vec4(inner), vec4(outer), equal(cells, vec4(edge)));
}

Couplings couplings(vec3 block) {
    vec4 x = columns(block), y = rows(block), z = block.zzzz;
    Couplings c;
    c.west = coupling(x, 0.0, inner_coupling.x, first_coupling.x);
    c.east = coupling(x, last_cell.x, inner_coupling.x, last_coupling.x);
    c.south = coupling(y, 0.0, inner_coupling.y, first_coupling.y);
    c.north = coupling(y, last_cell.y, inner_coupling.y, last_coupling.y);
#if VOLUME
    c.below = coupling(z, 0.0, inner_coupling.z, first_coupling.z);
    c.above = coupling(z, last_cell.z, inner_coupling.z, last_coupling.z);
#else
    c.below = c.above = vec4(0.0);
#endif
#if WALLS
    // One byte for each face says how many 64ths of it are open.
    ivec4 open = texture(openings, block.xy + 0.5);
    c.west *= vec4(open & 255) / 64.0;
    c.east *= vec4((open >> 8) & 255) / 64.0;
    c.south *= vec4((open >> 16) & 255) / 64.0;
    c.north *= vec4(open >> 24) / 64.0;
#endif
    return c;
}

vec4 diagonal(Couplings c) {
    return c.west + c.east + c.south + c.north + c.below + c.above;
}

// A block, and those that share a face with it.
struct Star {
    vec4 own, west, east, south, north, below, above;
};

// In a plane nothing uses `below` and `above`, so the compiler leaves out their fetches.
Star star_at(sampler2DRect grid, vec3 block) {
    return Star(block_at(grid, tiling, block),
        block_at(grid, tiling, block - vec3(1, 0, 0)), block_at(grid, tiling, block + vec3(1, 0, 0)),
        block_at(grid, tiling, block - vec3(0, 1, 0)), block_at(grid, tiling, block + vec3(0, 1, 0)),
        block_at(grid, tiling, block - vec3(0, 0, 1)), block_at(grid, tiling, block + vec3(0, 0, 1)));
}

// A u at a block. Beyond the grid u is zero, which is the boundary condition.
vec4 apply(Couplings c, Star u, vec3 block) {
    vec4 west = from_west(u.own, only_if(block.x > 0.0, u.west));
    vec4 east = from_east(u.own, only_if(columns(block).y < last_cell.x, u.east));
    vec4 south = from_south(u.own, only_if(block.y > 0.0, u.south));
    vec4 north = from_north(u.own, only_if(rows(block).z < last_cell.y, u.north));
#if DIFFERENCES
    // Neighbours are nearly equal, so float32 subtracts them exactly.
    vec4 base = u.own;
    vec4 sum = vec4(0.0);
#else
    // As textbooks have it, 4u − Σ neighbours, which rounds before it cancels.
    vec4 base = vec4(0.0);
    vec4 sum = diagonal(c) * u.own;
#endif
    sum += c.west * (base - west) + c.east * (base - east);
    sum += c.south * (base - south) + c.north * (base - north);
#if VOLUME
    sum += c.below * (base - only_if(block.z > 0.0, u.below));
    sum += c.above * (base - only_if(block.z < last_cell.z, u.above));
#endif
    return sum;
}
