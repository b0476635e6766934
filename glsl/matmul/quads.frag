// One pass of C = A B^T in the layout of packed.frag, with half as many fetches.
//
// The larger the part of C that a fragment sums, the more use it has of each fetch, but its outputs
// hold only so much. Fragments are shaded in quads of 2 x 2, though. Here each one sums the blocks
// of its whole quad, over every fourth step, and at the end the four add up what they have.
// In the names below, H counts the quad's rows of blocks, W its columns, and S the steps of a run.
#extension GL_ARB_derivative_control : require
uniform sampler2DRect left;
uniform sampler2DRect coefficients;
uniform int first_step; // where in the rows of A and B this pass begins
#for T in EARLIER
uniform sampler2DRect earlier_T; // the outputs of the last pass
#end
#for T in TARGETS
out vec4 block_T;
#end

ARITHMETIC

// A derivative is the value in the right or upper fragment of a quad, minus that in its neighbour.
// If the neighbour negates its value first, both of them get the sum.
#define sum_across(x) dFdxFine(signs.s * x)
#define sum_upward(x) dFdyFine(signs.t * x)

void main() {
    // This fragment's place in its quad, and the quad's in its matrix of the grid.
    ivec2 seat = ivec2(gl_FragCoord.xy) & 1;
    ivec2 quad = ivec2(gl_FragCoord.xy) - seat;
    ivec2 matrix = quad / ivec2(DELTA_W, DELTA_H);
    ivec2 place = quad - matrix * ivec2(DELTA_W, DELTA_H);
    vec2 b_start = vec2(first_step + seat.x + 2 * seat.y, place.x) + 0.5;
    vec2 a_start = vec2(matrix * ivec2(LEFT_WIDTH, LEFT_HEIGHT)) + vec2(b_start.x, float(place.y) + 0.5);
#for H in ROWS
#for W in COLUMNS
    vec4 total_H_W = vec4(0.0);
#end
#end

    // A turn of the loop is one run of terms for each of the four fragments.
    vec4 sum = vec4(0.0);
    for (int done = 0; done < LOOPS; done += 4 * RUN_STEPS) {
#for W in COLUMNS
#for S in RUN_STEPS
        vec4 b_W_S = texture(coefficients, b_start + vec2(4 * S, W / 2 * DELTA_W + W % 2));
#end
#end
#for H in ROWS
#for S in RUN_STEPS
        vec4 a_H_S = texture(left, a_start + vec2(4 * S, H / 2 * DELTA_H + H % 2));
#end
#for W in COLUMNS
#for S in RUN_STEPS
        add_blocks(sum, unused, a_H_S, b_W_S);
#end
        end_run(total_H_W, sum);
#end
#end
        a_start.x += float(4 * RUN_STEPS);
        b_start.x += float(4 * RUN_STEPS);
    }

    // Of each target's four blocks, a fragment keeps the one in its own column and row.
    vec2 signs = vec2(2 * seat - 1);
    bvec4 is_right = bvec4(seat.x == 1), is_upper = bvec4(seat.y == 1);
    vec4 lower, upper;
#for T in TARGETS
    lower = mix(sum_across(total_LOW_WEST), sum_across(total_LOW_EAST), is_right);
    upper = mix(sum_across(total_HIGH_WEST), sum_across(total_HIGH_EAST), is_right);
    block_T = mix(sum_upward(lower), sum_upward(upper), is_upper);
#end
#for T in EARLIER
    after_terms(block_T, earlier_T);
#end
}
