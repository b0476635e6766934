// Gives part of one row all the steps that were taken in another block of columns, in one go.
//
// Those columns now say how much of each pivot row, as it was before the steps, this row has gained.
COMMON
uniform isampler2DRect origins;
uniform isampler2DRect pivot_origins;
uniform int section_rows;
uniform int first_pack; // of the block that is done
#for Q in PACKS
uniform sampler2DRect multipliers_Q;
uniform sampler2DRect entries_Q;
out vec4 updated_Q;
#end

void main() {
    int row = stream_index() % SIZE;
    int matrix = stream_index() / SIZE;
    bool is_pivot = row >> 2 >= first_pack && row >> 2 < first_pack + PACKS;
    vec2 source = stream_centre(own(origins).x);
#for Q in PACKS
    vec4 sum_Q = is_pivot ? vec4(0) : texture(entries_Q, source);
#end
#for G in PACKS

    vec4 x_G = own(multipliers_G);
    ivec4 pivots_G = gather_in(pivot_origins, min(first_pack + G, (SIZE - 1) / 4), section_rows, matrix);
#for T in 4
    source = stream_centre(pivots_G[T]);
#for Q in PACKS
    sum_Q += x_G[T] * texture(entries_Q, source);
#end
#end
#end
#for Q in PACKS
    updated_Q = sum_Q;
#end
}
