// Picks the orbitals of one row of one Slater matrix. The spin with fewer electrons is padded with
// the identity, so that all matrices have one size.
COMMON
uniform sampler2DRect orbitals;
uniform int orbital_rows;
uniform isampler2DRect orbital_of_column; // by matrix and pack; -1 for padding
uniform int first_pack;
#for Q in PACKS
out vec4 entries_Q;
#end

void main() {
    int row = stream_index() % SIZE;
    int matrix = stream_index() / SIZE % MATRICES;
    int walker = stream_index() / SIZE / MATRICES;
    bool is_up = matrix < UP_MATRICES;
    int electron = walker * electron_count + row + (is_up ? 0 : up_count);
    bool is_padding = row >= (is_up ? up_count : electron_count - up_count);
#for Q in PACKS
    {
        int pack = first_pack + Q;
        ivec4 orbital = pack < ROW_PACKS ? gather(orbital_of_column, matrix * ROW_PACKS + pack) : ivec4(-1);
        vec4 picked;
#for C in 4
        picked[C] = channel_of(gather_in(orbitals, max(orbital[C], 0) >> 2, orbital_rows, electron), orbital[C]);
#end
        picked = mix(picked, vec4(0), lessThan(orbital, ivec4(0)));
        entries_Q = is_padding ? vec4(equal(4 * pack + ivec4(0, 1, 2, 3), ivec4(row))) : picked;
    }
#end
}
