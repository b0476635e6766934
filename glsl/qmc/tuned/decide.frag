// Accepts or rejects the move of one walker, by Metropolis and Hastings.
COMMON
RANDOM
T_MOVES
uniform sampler2DRect states;
uniform sampler2DRect trial_values;
uniform sampler2DRect trial_nonlocal_0;
uniform sampler2DRect trial_nonlocal_1;
uniform sampler2DRect densities;
uniform sampler2DRect drifts;
uniform int fixed_node;
uniform float max_age;
out vec4 next_states;  // ln |psi|, its sign, the local energy, and the age
out vec4 odds;         // the probability, the energy here and at the trial, the squared move
out vec4 drift_ratios; // the drift ratio here and at the trial, and the age

// Compilers may assume that floats are finite, but they cannot argue with the bits.
bool is_finite(float value) {
    return (floatBitsToUint(value) & 0x7f800000u) != 0x7f800000u;
}

void main() {
    vec2 moves = vec2(0); // ln (reverse density / forward density), and the squared length
    vec4 drift = vec4(0);
    for (int electron = 0; electron < electron_count; electron++) {
        vec4 density = gather(densities, stream_index() * electron_count + electron);
        moves += vec2(density.y - density.x, density.z);
        drift += gather(drifts, stream_index() * electron_count + electron);
    }
    vec4 state = own(states), values = own(trial_values);
    vec4 trial = vec4(values.xy, values.z + values.w, 0);

    float ln_odds = 2.0 * (trial.x - state.x) + moves.x;
    bool is_hop = false;
#if IS_NONLOCAL
    // The rates of T-moves balance psi^2 already. But either kind of move is chosen with odds over
    // 1 + tau * rate, which differs at its two ends.
    is_hop = is_hopping(stream_index());
    float trial_odds = hop_time * own(trial_nonlocal_0).y;
    ln_odds = (is_hop ? 0.0 : ln_odds) + log((1.0 + hop_odds(stream_index())) / (1.0 + trial_odds));
#endif
    // The age counts rejections in a row. A walker that has been stuck for long is pushed.
    ln_odds += max(state.w - max_age, 0.0) * log(1.1);
    // In fixed-node diffusion, psi may not change its sign.
    bool keeps_to_nodes = fixed_node == 0 || is_hop || trial.y == state.y;
    bool is_allowed = is_finite(trial.z) && is_finite(ln_odds) && keeps_to_nodes;
    float probability = is_allowed ? exp(min(ln_odds, 0.0)) : 0.0;

    vec4 next = uniforms(2u).x < probability ? trial : vec4(state.xyz, state.w + 1.0);
    next_states = next;
    odds = vec4(probability, state.z, trial.z, moves.y);
    // For the weights, a step that went on a T-move is a diffusion that did not happen.
    if (is_hop) odds = vec4(0, state.z, trial.z, float(3 * electron_count) * hop_time);
    drift_ratios = vec4(mix(vec2(1), sqrt(drift.xy / drift.zw), greaterThan(drift.zw, vec2(0))), next.w, 0);
}
