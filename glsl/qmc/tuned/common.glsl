// What the passes of the tuned preset share. src/qmc/tuned/mod.rs draws their order.
//
// A walker is one set of positions for all the electrons. The wavefunction is psi = S exp(U), where S
// is a sum of Slater determinants and U is the Jastrow exponent. An "item" is an index into a stream,
// and a "pack" is four orbitals, or four columns of a matrix, in the channels of one texel.
STREAM
const int electron_count = ELECTRONS;
const int up_count = UP_ELECTRONS;

// Several streams can share a texture, one above another, in sections of `rows` rows.
#define gather_in(stream, section, rows, index) \
    texture(stream, vec2(stream_texel(index) + ivec2(0, (section) * (rows))) + 0.5)

// One float cannot place a heavy nucleus well enough, so `rest` holds what `centre` rounded away.
vec3 from_nucleus(vec3 position, vec3 centre, vec3 rest) {
    precise vec3 apart = (position - centre) - rest;
    return apart;
}
