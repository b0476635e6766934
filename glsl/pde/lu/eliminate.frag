// Four steps of Gaussian elimination inside a panel, with their row swaps. The multipliers, which
// are L, take the place of the entries that they clear. A fragment is one block of 4 x 4:
//
//   ┌───────┬───────┐
//   │ pivot │ upper │    the four pivot rows
//   ├───────┼───────┤
//   │ lower │  own  │    the fragment's four rows
//   └───────┴───────┘
//
// It needs the other three blocks finished, and cannot wait for their fragments. So it works them out too.
PANEL_LAYOUT
SWAPS
uniform int diagonal; // the block row that the pivots move to
uniform isampler2DRect row_swaps;
#for R in 4
out vec4 next_R;
#end

void main() {
    int i = block_row(), j = block_column();
    int first = 4 * diagonal, column = diagonal % BLOCKS;
    // Nothing is moved in advance: each row is read from where it was before the swaps.
    ivec4 swaps = gather(row_swaps, column), own_rows, pivot_rows;
#for R in 4
    own_rows[R] = row_before(4 * i + R, first, swaps);
    pivot_rows[R] = row_before(first + R, first, swaps);
#end
    // Each row has its own variable. NVIDIA's compiler gets these steps wrong on the columns of a mat4.
#for R in 4
    vec4 pivot_R = row_of_panel(pivot_rows[R], column), upper_R = row_of_panel(pivot_rows[R], j);
    vec4 lower_R = row_of_panel(own_rows[R], column), own_R = row_of_panel(own_rows[R], j);
    // Each pivot row loses its multiples of the pivot rows above it.
#for T in R
    pivot_R = eliminated(pivot_R, pivot_T, T);
    upper_R -= pivot_R[T] * upper_T;
#end
#end
    // The fragment's own rows lose their multiples of all four. Blocks above or to the left stay as they are.
#for R in 4
#for T in 4
    lower_R = eliminated(lower_R, pivot_T, T);
#end
    next_R = own_R;
    if (i == diagonal && j == column) next_R = pivot_R;
    if (i == diagonal && j > column) next_R = upper_R;
    if (i > diagonal && j == column) next_R = lower_R;
    if (i > diagonal && j > column) next_R = own_R - mat4(upper_0, upper_1, upper_2, upper_3) * lower_R;
#end
}
