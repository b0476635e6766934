// One pass of C = A B^T, with A and B in textures.
//
// Each texel holds a 2 x 2 block, (r g / b a). A fragment's outputs form a grid of MRT_W x MRT_H
// blocks of C, so a texel that has been fetched serves a whole row or column of them. In the names
// below, H counts the rows of that grid, W its columns, and T the outputs.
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

// Where this fragment's rows of A and B begin.
#for H in MRT_H
vec2 a_start_H;
#end
#for W in MRT_W
vec2 b_start_W;
#end
#for T in TARGETS
vec4 sum_T = vec4(0.0), excess_T = vec4(0.0), total_T = vec4(0.0);
#end

// Two more terms of every sum.
void advance(int steps) {
#for H in MRT_H
    vec4 a_H = rounded(texture(left, a_start_H + vec2(steps, 0)));
#end
#for W in MRT_W
    vec4 b_W = rounded(texture(coefficients, b_start_W + vec2(steps, 0)));
#end
#for T in TARGETS
    add_blocks(sum_T, excess_T, a_ROW, b_COLUMN);
#end
}

void end_runs() {
#for T in TARGETS
    end_run(total_T, sum_T);
#end
}

void main() {
    // Which matrix of the grid this fragment is part of, and which part.
    ivec2 here = ivec2(gl_FragCoord.xy);
    ivec2 matrix = here / ivec2(DELTA_W, DELTA_H);
    ivec2 place = here - matrix * ivec2(DELTA_W, DELTA_H);
    ivec2 corner = matrix * ivec2(LEFT_WIDTH, LEFT_HEIGHT);
#for H in MRT_H
    a_start_H = vec2(corner + ivec2(START, min(place.y + H * DELTA_H, LEFT_HEIGHT - 1))) + 0.5;
#end
#for W in MRT_W
    b_start_W = vec2(START, place.x + W * DELTA_W) + 0.5;
#end
#for T in EARLIER
    before_terms(sum_T, earlier_T);
#end

    // The first LOOPED steps. Each turn of a loop has its cost, so STRIDE steps are written out in it.
#if RUN_IS_A_LOOP
    for (int first = 0; first < LOOPED; first += RUN_STEPS) {
        int last = min(first + RUN_STEPS, LOOPED);
        for (int done = first; done < last; done += STRIDE) {
#for S in STRIDE
            advance(done + S);
#end
        }
        end_runs();
    }
#else
    for (int done = 0; done < LOOPED; done += STRIDE) {
#for S in STRIDE
        advance(done + S);
#end
        end_runs();
    }
#endif
    // The other steps are written out. Each test is true, but the compiler cannot know that, and so
    // it cannot move every fetch to the top, where they would not fit in the registers.
#for N in RUNS
    if (!bool(FENCED) || first_step != -1 - N) {
#for S in STEPS
        advance(FIRST + S);
#end
        end_runs();
    }
#end

#for T in TARGETS
#if CORRECTS
    sum_T -= excess_T;
#endif
    block_T = rounded(total_T + sum_T);
#end
#for T in EARLIER
    after_terms(block_T, earlier_T);
#end
}
