// Takes the product of `factors` and the rows just `solved` from the rows of `panel` that are still
// to come. Nearly all the arithmetic of LU is here, with 128 operations for every 8 fetches.
PANEL_LAYOUT
uniform int top; // the block row of `panel` at which `solved` belongs
uniform bool backward;
uniform isampler2DRect origins;
#for R in 4
out vec4 next_R;
#end

void main() {
    int i = block_row(), j = block_column();
    bool is_above = i < top, is_below = i >= top + BLOCKS;
    // Rows on the finished side of the solved ones are only copied.
    int terms = (backward ? is_above : is_below) ? BLOCKS : 0;
    vec2 start = centre(i, 0);
    mat4 sum = mat4(0.0);
    for (int k = 0; k < terms; k += STRIDE) {
#for S in STRIDE
        mat4 left_S = block_of_factors(start + vec2(k + S, 0));
        mat4 right_S = block_of_solved(centre(k + S, j));
#for R in 4
#for T in 4
        sum[R] += left_S[R][T] * right_S[T];
#end
#end
#end
    }
    // The forward solve also applies the panel's row swaps.
    mat4 block = gathered_panel(backward ? 4 * i + four : gather(origins, i), j) - sum;
    if (!is_above && !is_below) block = block_of_solved(centre(i - top, j));
#for R in 4
    next_R = block[R];
#end
}
