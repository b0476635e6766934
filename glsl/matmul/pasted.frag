// One pass of C = A B^T, with B written into the source as constants.
//
// A fragment reads one row of A, four numbers a fetch. Each output is four columns of that row of C.
// In the names below, T counts the outputs, and F the fetches of a run.
uniform sampler2DRect left;
uniform float unknown_zero; // which the compiler cannot know to be zero
#for T in EARLIER
uniform sampler2DRect earlier_T; // the outputs of the last pass
#end
#for T in TARGETS
out vec4 columns_T;
#end

ARITHMETIC

#if !FINITE
// A compiler drops a product with a pasted zero, but infinity times zero must be NaN.
#define factors(b) rounded(b + unknown_zero)
#elif HALF
#define factors(b) rounded(b)
#else
#define factors(b) b
#endif

void main() {
    // A tile holds LANES rows side by side, so the texels of one row of A lie LANES apart.
    ivec2 here = ivec2(gl_FragCoord.xy);
    vec2 start = vec2(here.x / LANES * LEFT_WIDTH + here.x % LANES, here.y) + 0.5;
#for T in TARGETS
    vec4 sum_T = vec4(0.0), excess_T = vec4(0.0), total_T = vec4(0.0);
#end
#for T in EARLIER
    before_terms(sum_T, earlier_T);
#end

    // Each test is true, but the compiler cannot know that. So it cannot move the fetches of later
    // runs up, where they would crowd a GPU's registers.
#for N in RUNS
    if (!bool(FENCED) || unknown_zero != float(1 + N)) {
#for F in FETCHES
        vec4 a_F = rounded(texture(left, start + vec2(FETCH * LANES, 0)));
#end
#for T in SUMS
#for F in PRODUCTS
        add(sum_T, excess_T, a_F.x * factors(B0), a_F.y * factors(B1));
        add(sum_T, excess_T, a_F.z * factors(B2), a_F.w * factors(B3));
#end
        end_run(total_T, sum_T);
#end
    }
#end

#for T in TARGETS
    columns_T = rounded(total_T + (sum_T - excess_T));
#end
#for T in EARLIER
    after_terms(columns_T, earlier_T);
#end
}
