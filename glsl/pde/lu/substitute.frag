// Solves with a triangle on the diagonal of `factors`, for the rows of `panel` that lie beside it:
// forward with L, or backward with U. Fragments cannot wait for each other, so each one works
// through the rows that come before its own.
PANEL_LAYOUT
uniform int top; // the first block row of the triangle
uniform bool backward;
uniform isampler2DRect origins;
#for R in 4
out vec4 solved_R;
#end

// Rounding alone can make a pivot zero. This is within that rounding, and refinement judges the result.
const float almost_zero = 3e-8;

int in_order(int step) { return backward ? BLOCKS - 1 - step : step; }

// L has ones on its diagonal, which are not stored.
mat4 forward_in_block(mat4 lower, mat4 x) {
#for R in 4
#for T in R
    x[R] -= lower[R][T] * x[T];
#end
#end
    return x;
}

mat4 backward_in_block(mat4 upper, mat4 x) {
#for R in 4
#for T in R
    x[3 - R] -= upper[3 - R][3 - T] * x[3 - T];
#end
    x[3 - R] /= upper[3 - R][3 - R] == 0.0 ? almost_zero : upper[3 - R][3 - R];
#end
    return x;
}

void main() {
    int last = in_order(block_row() % BLOCKS);
    // Substitution, a block at a time: take away what the `known` blocks explain, and solve with the diagonal block.
    mat4 known[BLOCKS], x;
    for (int step = 0; step <= last; step++) {
        int i = in_order(step);
        mat4 sum = mat4(0.0);
        for (int earlier = 0; earlier < step; earlier++) {
            sum += known[earlier] * block_of_factors(centre(top + i, in_order(earlier)));
        }
        // The forward solve also applies the panel's row swaps.
        ivec4 rows = backward ? 4 * (top + i) + four : gather(origins, top + i);
        x = gathered_panel(rows, block_column()) - sum;
        mat4 diagonal_block = block_of_factors(centre(top + i, i));
        x = backward ? backward_in_block(diagonal_block, x) : forward_in_block(diagonal_block, x);
        known[step] = x;
    }
#for R in 4
    solved_R = x[R];
#end
}
