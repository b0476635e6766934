// The weight of some orbitals at one electron: the derivative of ln S by the orbital's value there.
// For one determinant, that is the electron's column of the inverse of its matrix.
COMMON
SWAPS
EXPANSION
uniform sampler2DRect inverses;
uniform int inverse_rows;
uniform isampler2DRect row_swaps;
uniform isampler2DRect column_of_orbital; // by matrix and pack; -1 if it is not occupied
uniform int first_pack;
#for Q in PACKS
out vec4 weights_Q;
#end

void main() {
    int walker = stream_index() / electron_count;
    int electron = stream_index() % electron_count;
    bool is_up = electron < up_count;
    vec2 whole = slater_sum(walker);
#for Q in PACKS
    vec4 sum_Q = vec4(0);
#end
    for (int index = 0; index < TERMS; index++) {
        Term term = term_of(walker, index);
        float share = term.mantissa * exp2(term.power - whole.y) / whole.x;
        int occupation = is_up ? term.matrices.x : term.matrices.y;
        int matrix = walker * MATRICES + occupation;

        // Exchanging rows of a matrix exchanges columns of its inverse.
        int place = is_up ? electron : electron - up_count;
        for (int pack = 0; pack < ROW_PACKS; pack++) {
            place = row_after(place, 4 * pack, gather_in(row_swaps, pack, section_rows, matrix));
        }
#for Q in PACKS

#if IS_CLOSED_SHELL
        ivec4 row_Q = min(4 * (first_pack + Q) + ivec4(0, 1, 2, 3), SIZE - 1);
#else
        ivec4 row_Q = gather(column_of_orbital, occupation * ORBITAL_PACKS + first_pack + Q);
#endif
        vec4 picked_Q;
#for C in 4
        picked_Q[C] = channel_of(gather_in(inverses, place >> 2, inverse_rows, matrix * SIZE + max(row_Q[C], 0)), place);
#end
        sum_Q += share * mix(picked_Q, vec4(0), lessThan(row_Q, ivec4(0)));
#end
    }
#for Q in PACKS
    weights_Q = sum_Q;
#end
}
