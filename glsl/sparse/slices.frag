// An irregular product. Each turn of the loop adds one nonzero to each of four rows.
FOUR_ROWS

uniform isampler2DRect extents; // where this fragment's entries begin and end
// Four texels of values, as the bits of floats, then four of their columns, and so on. Each four serve
// four neighbouring fragments, so a fragment's next values lie eight texels on.
uniform isampler2DRect entries;
uniform int entry_width_bits;   // that texture is 2 to this power wide

float x_at(int column) {
    return channel_of(gather(x, column >> 2), column);
}

void main() {
    ivec2 extent = own(extents).xy;
    y = vec4(0.0);
    for (int index = extent.x; index < extent.y; index += 8) {
        vec2 entry = vec2(index & ((1 << entry_width_bits) - 1), index >> entry_width_bits) + 0.5;
        vec4 values = intBitsToFloat(texture(entries, entry));
        ivec4 columns = texture(entries, entry + vec2(4.0, 0.0));
        y += times(values, vec4(x_at(columns.x), x_at(columns.y), x_at(columns.z), x_at(columns.w)));
    }
}
