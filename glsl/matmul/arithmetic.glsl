// How the product rounds and adds. Each of its shaders pastes this.

// rounded(x) is x in the precision that is in use.
#if HALF
// The nearest binary16 number (ALL_HALF). Desktop GLSL has no such type, so it is emulated.
vec4 rounded(vec4 x) {
    vec4 leading_bit = uintBitsToFloat(floatBitsToUint(x) & 0x7f800000u);
    vec4 last_bit = clamp(leading_bit, exp2(-14.0), exp2(15.0)) / 1024.0;
    vec4 nearest = roundEven(x / last_bit) * last_bit;
    vec4 infinity = uintBitsToFloat((floatBitsToUint(x) & 0x80000000u) | 0x7f800000u);
    return mix(nearest, infinity, greaterThan(abs(nearest), vec4(65504.0)));
}
#else
#define rounded(x) (x)
#endif

// add(sum, excess, p, q) adds the products p and q to sum (HOW_TO_ADD).
#if KAHAN
// `excess` is how much too large rounding has made the sum. In exact arithmetic it is zero, and
// without `precise` the compiler would say so and remove it.
void compensated(inout vec4 sum, inout vec4 excess, vec4 product) {
    precise vec4 term = rounded(product) - excess;
    precise vec4 next = sum + rounded(term);
    precise vec4 added = rounded(next) - sum;
    precise vec4 error = rounded(added) - rounded(term);
    sum = rounded(next);
#if FINITE
    excess = rounded(error);
#else
    // The error of an infinite sum is NaN, which must not spoil it.
    excess = mix(vec4(0.0), rounded(error), lessThan(abs(sum), vec4(3.4e38)));
#endif
}
#define add(sum, excess, p, q) compensated(sum, excess, p); compensated(sum, excess, q)
#elif TOGETHER
// Without `precise`, the compiler would turn this into the separate multiply-adds below.
vec4 together(vec4 sum, vec4 p, vec4 q) {
    precise vec4 pair = rounded(p) + rounded(q);
    precise vec4 next = sum + rounded(pair);
    return rounded(next);
}
#define add(sum, excess, p, q) sum = together(sum, p, q)
#elif HALF
#define add(sum, excess, p, q) sum = rounded(rounded(sum + rounded(p)) + rounded(q))
#else
#define add(sum, excess, p, q) sum = sum + p + q
#endif

// One step: a 2 x 2 block of A times one of B, transposed, is two more terms of four sums.
#define add_blocks(sum, excess, a, b) add(sum, excess, a.xxzz * b.xzxz, a.yyww * b.ywyw)

// end_run(total, sum) follows each run of terms.
#if IN_RUNS
// The run joins the total, and the next starts from zero. A short sum stays small, and so rounds less.
#define end_run(total, sum) total += sum; sum = vec4(0.0)
#else
#define end_run(total, sum)
#endif

// What becomes of the sums of the last pass.
#if CARRIES_ON
// This pass goes on adding to them, so all the passes make one running sum.
#define before_terms(sum, earlier) sum = texture(earlier, gl_FragCoord.xy)
#define after_terms(sum, earlier)
#else
// This pass starts from zero and adds them last, which rounds less.
#define before_terms(sum, earlier)
#define after_terms(sum, earlier) sum = rounded(sum + texture(earlier, gl_FragCoord.xy))
#endif
