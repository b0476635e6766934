// The gradient for one electron. A block holds each pair's part of the gradient for its electron y,
// and the part for x is the opposite. So this electron's row is added, and its column subtracted.
#for B in BLOCKS
uniform sampler2DRect block_B;
#end
out vec4 gradient;

void main() {
    // A tile of the target has both spins, and this pass is scissored to the rows of one.
    ivec2 here = ivec2(gl_FragCoord.xy);
    ivec2 walker = here / ivec2(1, ELECTRONS);
    int electron = here.y % ELECTRONS - FIRST;
    vec4 sum = vec4(0.0);
    ivec2 corner;
#for B in BLOCKS
    corner = walker * ivec2(WIDTH, HEIGHT);
#if ALONG_ROW
    for (int x = 0; x < (bool(TRIANGLE) ? electron : WIDTH); x++) {
        sum += texelFetch(block_B, corner + ivec2(x, electron));
    }
#endif
#if ALONG_COLUMN
    for (int y = bool(TRIANGLE) ? electron + 1 : 0; y < HEIGHT; y++) {
        sum -= texelFetch(block_B, corner + ivec2(electron, y));
    }
#endif
#end
    gradient = sum;
}
