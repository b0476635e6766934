// Chooses the next four pivots of one matrix, by partial pivoting down its next four columns.
COMMON
SWAPS
uniform sampler2DRect panel;
uniform sampler2DRect earlier_determinants;
uniform isampler2DRect origins_0;
uniform int panel_pack;
uniform int first_pack; // of the block
uniform int section_rows;
// A device with too few targets draws this twice, for the factors and for the rest.
FIRST_OUT ivec4 row_swaps;
FIRST_OUT vec4 determinants; // a mantissa, a power of two, and 1 if the matrix is singular
#for B in HAS_OTHER_BLOCKS
FIRST_OUT ivec4 pivot_origins; // the items that the pivot rows were before the first step in this block
#end
// The 4 x 4 pivot block is L U, with ones on the diagonal of U. A row of the factors holds L before
// the diagonal, one over the pivot on it, and U after it.
#for T in 4
OTHER_OUT vec4 factors_T;
#end

// In place of a pivot of zero, this leaves determinant * inverse right, and a sum of several
// determinants needs that product for its derivatives.
const float almost_zero = 1e-18;
const ivec4 columns = ivec4(0, 1, 2, 3);

// The row, not among those `taken`, whose product with `probe` is largest.
int best_row(int matrix, int first, vec4 probe, ivec4 taken) {
    int best = -1;
    float largest = -1.0;
    // There are few fragments here, so each asks for several rows before it waits for one.
    for (int next = first; next < SIZE; next += 4) {
#for R in 4
        int row_R = min(next + R, SIZE - 1);
        float size_R = abs(dot(probe, gather(panel, matrix * SIZE + row_R)));
        bool is_better_R = !any(equal(taken, ivec4(row_R))) && (best < 0 || size_R > largest);
        best = is_better_R ? row_R : best;
        largest = is_better_R ? size_R : largest;
#end
    }
    return best;
}

void main() {
    int matrix = stream_index() - panel_pack * section_rows * WIDTH;
    int first = 4 * panel_pack;
    ivec4 swaps = first + columns, taken = ivec4(-1);
    vec4 upper[4]; // the rows of U, without its diagonal
    vec3 so_far = gather_in(earlier_determinants, max(panel_pack - 1, 0), section_rows, matrix).xyz;
    if (panel_pack == 0) so_far = vec3(1, 0, 0);
#for T in 4

    // What the earlier pivots leave of a row in this column is linear in the row.
    vec4 probe_T = vec4(equal(columns, ivec4(T)));
#for S in T
    probe_T[T - 1 - S] = -dot(probe_T, upper[T - 1 - S]);
#end
    taken[T] = best_row(matrix, first, probe_T, taken);
    vec4 best_T = gather(panel, matrix * SIZE + max(taken[T], 0));
#for S in T
    best_T -= best_T[S] * upper[S];
#end
    // Past its last row, a matrix goes on as the identity.
    if (taken[T] < 0) best_T = vec4(equal(columns, ivec4(T)));
    else swaps[T] = row_after(taken[T], first, swaps);

    float pivot_T = best_T[T] == 0.0 ? almost_zero : best_T[T];
    upper[T] = mix(vec4(0), best_T / pivot_T, greaterThan(columns, ivec4(T)));
    factors_T = mix(best_T, upper[T], greaterThan(columns, ivec4(T)));
    factors_T[T] = 1.0 / pivot_T;

    int power_T;
    so_far.x = frexp(so_far.x * (swaps[T] == first + T ? pivot_T : -pivot_T), power_T);
    so_far.y += float(power_T);
    so_far.z = max(so_far.z, float(best_T[T] == 0.0));
#end
#for B in HAS_OTHER_BLOCKS
#for T in 4
    int item_T = matrix * SIZE + max(taken[T], 0);
    pivot_origins[T] = panel_pack == first_pack ? item_T : gather(origins_0, item_T).x;
#end
#end
    row_swaps = swaps;
    determinants = vec4(so_far, 0);
}
