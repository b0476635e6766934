// How likely one electron's move was to be proposed, and how likely its reverse.
COMMON
PROPOSAL
uniform sampler2DRect positions;
uniform sampler2DRect gradients;
uniform sampler2DRect trial_positions;
uniform sampler2DRect trial_gradients;
out vec4 densities; // ln forward, ln reverse, and the squared length of the move
out vec4 drifts;    // squared lengths: limited here and at the trial, then unlimited

float ln_density(Proposal proposal, vec3 point) {
    vec3 noise = point - proposal.drifted;
    float zeta = proposal.zeta;
    float gaussian = proposal.ln_gaussian_share - 1.5 * log(2.0 * pi * tau) - dot(noise, noise) / (2.0 * tau);
    if (!has_cusps) return gaussian;
    float cusp = proposal.ln_cusp_share + log(zeta * zeta * zeta / pi) - 2.0 * zeta * distance(point, proposal.nucleus);
    // ln(exp(gaussian) + exp(cusp)), in a form that cannot underflow.
    return max(gaussian, cusp) + log(1.0 + exp(-abs(gaussian - cusp)));
}

float squared(vec3 v) {
    return dot(v, v);
}

void main() {
    vec3 here = own(positions).xyz, there = own(trial_positions).xyz;
    vec3 gradient = own(gradients).xyz, trial_gradient = own(trial_gradients).xyz;
    Proposal forward = proposal_at(here, gradient), reverse = proposal_at(there, trial_gradient);
    densities = vec4(ln_density(forward, there), ln_density(reverse, here), squared(there - here), 0);
    drifts = vec4(squared(forward.drift), squared(reverse.drift), squared(gradient), squared(trial_gradient));
}
