// Casula's T-moves. In DMC, the terms of the non-local energy that are below zero make electrons hop,
// which keeps the energy above the exact one and the weights tame.
//
// A step is a T-move or a diffusion, at odds of tau * rate to 1, so either way psi is evaluated once.
uniform sampler2DRect nonlocal_0; // by walker: the outputs of sums.frag
uniform sampler2DRect nonlocal_1;
uniform float hop_time; // tau in DMC, and 0 in VMC

float hop_odds(int walker) {
    return hop_time * gather(nonlocal_0, walker).y;
}

bool is_hopping(int walker) {
    return uniforms_of(walker, 3u).x * (1.0 + hop_odds(walker)) > 1.0;
}
