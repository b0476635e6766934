// All the row swaps of a panel as one permutation: where each of four rows was before them.
STREAM
SWAPS
uniform int top; // the first block row of the panel's triangle
uniform isampler2DRect row_swaps;
out ivec4 origins;

void main() {
    origins = 4 * stream_index() + ivec4(0, 1, 2, 3);
    // Undoing the swaps, from the last to the first, leads a row back to where it began.
    for (int step = BLOCKS - 1; step >= 0; step--) {
        ivec4 swaps = gather(row_swaps, step);
#for R in 4
        origins[R] = row_before(origins[R], 4 * (top + step), swaps);
#end
    }
}
