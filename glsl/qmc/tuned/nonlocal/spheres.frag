// The sphere that one electron's non-local energy is an integral over, and how much it matters.
//
// An electron that several cores reach takes one, with odds in proportion to their strengths.
COMMON
RANDOM
POTENTIAL_TERM
uniform sampler2DRect electrons;
uniform int group; // only the cores of this group count
out vec4 spheres;  // from the nucleus to the electron, and the strength of all the cores together
#for Q in CHANNEL_PACKS
out vec4 channels_Q; // (2l + 1) V_l for four l, over the strength of the core that was taken
#end

void main() {
    vec3 position = own(electrons).xyz;
    float strength = 0.0;
#for A in CORES

    vec3 apart_A = from_nucleus(position, CENTRE, REST);
    float r2_A = dot(apart_A, apart_A), strength_A = 0.0;
#for Q in CHANNEL_PACKS
    vec4 v_A_Q = vec4(0);
#end
#for T in TERMS
    v_A_PACK[CHANNEL] += MULTIPLICITY * potential_term(r2_A, POWER, RATE, COEFFICIENT);
#end
#for Q in CHANNEL_PACKS
    strength_A += dot(abs(v_A_Q), vec4(1));
#end
    strength_A = group == GROUP && r2_A < REACH * REACH ? strength_A : 0.0;
    strength += strength_A;
#end

    // The last core that starts at or below a random mark is the one that holds it.
    float mark = CORES > 1 ? strength * uniforms_at(position, 0u).x : 0.0, start = 0.0;
    vec3 apart = vec3(1, 0, 0);
#for Q in CHANNEL_PACKS
    vec4 taken_Q = vec4(0);
#end
#for A in CORES
    if (strength_A > 0.0 && start <= mark) {
        apart = apart_A;
#for Q in CHANNEL_PACKS
        taken_Q = v_A_Q / strength_A;
#end
    }
    start += strength_A;
#end
    spheres = vec4(apart, strength);
#for Q in CHANNEL_PACKS
    channels_Q = taken_Q;
#end
}
