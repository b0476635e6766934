// The matrix is cut into panels, which are strips of its columns.
// A panel is a stream of 4 x 4 blocks, BLOCKS to a row. Each of its four textures holds one row of
// every block. So block[r] is row r, and the product A B of two blocks is written B * A.
STREAM

const ivec4 four = ivec4(0, 1, 2, 3); // the rows or the columns of a block

int block_row() { return stream_index() / BLOCKS; }
int block_column() { return stream_index() % BLOCKS; }
vec2 centre(int row, int column) { return stream_centre(row * BLOCKS + column); }
#for P in PANELS

#for R in 4
uniform sampler2DRect rows_NAME_R;
#end

mat4 block_of_NAME(vec2 at) {
    mat4 block;
#for R in 4
    block[R] = texture(rows_NAME_R, at);
#end
    return block;
}

// A shader cannot choose its texture, so this reads the whole block that the row is in.
vec4 row_of_NAME(int row, int column) {
    mat4 block = block_of_NAME(centre(row >> 2, column));
    bvec4 odd = bvec4((row & 1) != 0), second_pair = bvec4((row & 2) != 0);
    return mix(mix(block[0], block[1], odd), mix(block[2], block[3], odd), second_pair);
}

// A block made of any four rows, which is how rows are swapped.
mat4 gathered_NAME(ivec4 rows, int column) {
    mat4 block;
#for R in 4
    block[R] = row_of_NAME(rows[R], column);
#end
    return block;
}
#end

// Takes from `row` the multiple of `pivot_row` that clears entry t, and keeps the multiplier there.
// A pivot of zero has only zeros below it.
vec4 eliminated(vec4 row, vec4 pivot_row, int t) {
    float multiplier = pivot_row[t] == 0.0 ? 0.0 : row[t] / pivot_row[t];
    row = mix(row, row - multiplier * pivot_row, greaterThan(four, ivec4(t)));
    row[t] = multiplier;
    return row;
}
