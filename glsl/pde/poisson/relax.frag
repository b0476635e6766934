// One sweep of weighted Jacobi:  u ← u + weight · (f − A u) / diagonal.
// It wipes out the rough part of the error, and leaves the smooth part to coarser levels.
OPERATOR

uniform sampler2DRect guess;
uniform sampler2DRect rhs;
uniform float weight;
out vec4 relaxed;

void main() {
    vec3 block = own_block(tiling);
    Star u = star_at(guess, block);
    vec4 f = texture(rhs, gl_FragCoord.xy);
    Couplings c = couplings(block);
    relaxed = without_padding(u.own + weight * (f - apply(c, u, block)) / diagonal(c), block);
#if WALLS
    // A cell that is walled in has no equation.
    relaxed = mix(vec4(0.0), relaxed, greaterThan(diagonal(c), vec4(0.0)));
#endif
}
