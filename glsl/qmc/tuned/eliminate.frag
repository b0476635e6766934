// Four steps of Gauss-Jordan elimination in place, on one row of the block of columns that they are in.
//
// With B the pivot block and a the row's entries in the pivot columns, the row gains x times the
// pivot rows, where x B = -a. A pivot row is replaced, with x a row of the inverse of B. The pivot
// columns are then of no more use, and x takes their place as part of the inverse.
COMMON
SWAPS
uniform sampler2DRect panel;
uniform isampler2DRect row_swaps;
#for T in 4
uniform sampler2DRect factors_T;
#end
uniform int panel_pack;
uniform int section_rows;
uniform int first_pack;
#for B in HAS_OTHER_BLOCKS
uniform isampler2DRect earlier_origins_0;
out int origins; // the item that this row was before the first step in this block
#end
out vec4 multipliers;
#for Q in OTHER_PACKS
uniform sampler2DRect entries_Q;
out vec4 updated_Q;
#end

void main() {
    int matrix = stream_index() / SIZE;
    int row = stream_index() % SIZE;
    int first = 4 * panel_pack;
    ivec4 swaps = gather_in(row_swaps, panel_pack, section_rows, matrix);
    int item = matrix * SIZE + row_before(row, first, swaps);
    vec2 source = stream_centre(item);
#for B in HAS_OTHER_BLOCKS
    origins = panel_pack == first_pack ? item : texture(earlier_origins_0, source).x;
#end
    bool is_pivot = row >> 2 == panel_pack;

    vec4 x = is_pivot ? vec4(equal(ivec4(0, 1, 2, 3), ivec4(row & 3))) : -texture(panel, source);
#for T in 4
    vec4 f_T = gather_in(factors_T, panel_pack, section_rows, matrix);
    vec2 pivot_T = stream_centre(matrix * SIZE + min(row_before(first + T, first, swaps), SIZE - 1));
#end
    // B = L U, so x takes two triangular solves. First y U = -a, from the left; U has a unit diagonal.
    x.yzw -= x.x * f_0.yzw;
    x.zw -= x.y * f_1.zw;
    x.w -= x.z * f_2.w;
    // Then x L = y, from the right. The factors hold one over the diagonal of L.
    x.w *= f_3.w;
    x.xyz -= x.w * f_3.xyz;
    x.z *= f_2.z;
    x.xy -= x.z * f_2.xy;
    x.y *= f_1.y;
    x.x = (x.x - x.y * f_1.x) * f_0.x;
    multipliers = x;
#for Q in OTHER_PACKS

    vec4 sum_Q = is_pivot ? vec4(0) : texture(entries_Q, source);
#for T in 4
    sum_Q += x[T] * texture(entries_Q, pivot_T);
#end
    updated_Q = sum_Q;
#end
}
