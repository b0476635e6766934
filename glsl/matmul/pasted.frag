// One pass of C = A B^T, with B written into the source as constants.
//
// A fragment reads ROWS rows of A, four numbers a fetch. Each output is four columns of one of those
// rows of C. In the names below, R counts the rows, Q the quartets of columns, and F the fetches.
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
    // A tile of C is LANES fragments wide. In its tile of A, each fetch takes up ROWS * LANES texels.
    ivec2 here = ivec2(gl_FragCoord.xy);
    vec2 start = vec2(here.x / LANES * LEFT_WIDTH + here.x % LANES, here.y) + 0.5;
#for T in TARGETS
    vec4 sum_QUARTET_ROW = vec4(0.0), excess_QUARTET_ROW = vec4(0.0), total_QUARTET_ROW = vec4(0.0);
#end
#for T in EARLIER
    before_terms(sum_QUARTET_ROW, earlier_T);
#end

    // Every row uses two vectors of constants before the next two are loaded, as more would not fit
    // a CPU's registers.
    // Each test is true, but the compiler cannot know that. So it cannot move the fetches of later
    // runs up, where they would crowd a GPU's registers.
#for N in RUNS
    if (!bool(FENCED) || unknown_zero != float(1 + N)) {
#for F in FETCHES
#for R in ROWS
        vec4 a_F_R = rounded(texture(left, start + vec2((FETCH * ROWS + R) * LANES, 0)));
#end
#end
#for Q in QUARTETS
#for F in PRODUCTS
#for R in ROWS
        add(sum_Q_R, excess_Q_R, a_F_R.x * factors(B0), a_F_R.y * factors(B1));
#end
#for R in ROWS
        add(sum_Q_R, excess_Q_R, a_F_R.z * factors(B2), a_F_R.w * factors(B3));
#end
#end
#for R in ROWS
        end_run(total_Q_R, sum_Q_R);
#end
#end
    }
#end

#for T in TARGETS
    columns_T = rounded(total_QUARTET_ROW + (sum_QUARTET_ROW - excess_QUARTET_ROW));
#end
#for T in EARLIER
    after_terms(columns_T, earlier_T);
#end
}
