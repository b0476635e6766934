// A banded product. The offsets of the diagonals are pasted in, so no index is ever fetched.
FOUR_ROWS

#if CONSTANT
uniform float entries[DIAGONALS]; // the one value of each diagonal
uniform isampler2DRect presence;  // for each row, a bit for each diagonal that it has an entry on
#else
uniform sampler2DRect diagonals;
#endif

// Four neighbouring values of x that begin `skip` channels into the texel `low`.
vec4 window(vec4 low, vec4 high, int skip) {
    return skip == 0 ? low
         : skip == 1 ? vec4(low.yzw, high.x)
         : skip == 2 ? vec4(low.zw, high.xy)
         : vec4(low.w, high.xyz);
}

void main() {
#for T in TEXELS
    vec4 x_T = gather(x, stream_index() + SHIFT);
#end
    y = vec4(0.0);
#if CONSTANT
    ivec4 bits = own(presence);
#for D in DIAGONALS
    y += entries[D] * mix(vec4(0.0), window(x_LOW, x_HIGH, SKIP), bvec4(bits & (1 << D)));
#end
#else
    int across = int(gl_FragCoord.x);
    vec2 first = vec2(float((across & ~3) * DIAGONALS + (across & 3)) + 0.5, gl_FragCoord.y);
#for D in DIAGONALS
    y += times(texture(diagonals, first + vec2(4 * D, 0)), window(x_LOW, x_HIGH, SKIP));
#end
#endif
}
