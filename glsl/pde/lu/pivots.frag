// Partial pivoting: one fragment chooses the pivots of the next four columns of a panel.
// A column's pivot is its largest entry among the rows that are not yet `taken`. The output says which
// row each of the four steps swaps into place.
PANEL_LAYOUT
SWAPS
uniform int diagonal; // the block row that the pivots move to
uniform int block_rows;
out ivec4 row_swaps;

void main() {
    int first = 4 * diagonal, column = diagonal % BLOCKS;
    ivec4 swaps = first + four, taken = ivec4(-1);
    mat4 pivot_rows = mat4(0.0);
#for T in 4

    float largest_T = -1.0;
    int best_T = first + T;
    for (int i = diagonal; i < block_rows; i++) {
        mat4 block = block_of_panel(centre(i, column));
#for R in 4
        // The row is judged by what the earlier pivots leave of it.
#for S in T
        block[R] = eliminated(block[R], pivot_rows[S], S);
#end
        if (abs(block[R][T]) > largest_T && !any(equal(taken, ivec4(4 * i + R)))) {
            largest_T = abs(block[R][T]);
            best_T = 4 * i + R;
            pivot_rows[T] = block[R];
        }
#end
    }
    taken[T] = best_T;
    // The earlier swaps may have moved that row.
    swaps[T] = row_after(best_T, first, swaps);
#end
    row_swaps = swaps;
}
