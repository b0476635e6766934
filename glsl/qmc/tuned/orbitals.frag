// Adds some atoms' share of some orbitals at one electron: phi += C chi. The basis functions chi
// are computed here and never stored.
COMMON
uniform sampler2DRect electrons;
uniform sampler2DRect constants; // the numbers that are not pasted in
#for Q in PACKS
uniform sampler2DRect earlier_Q;
out vec4 orbitals_Q;
#end

void main() {
    vec4 electron = own(electrons);
#for Q in PACKS
    vec4 sum_Q = vec4(0);
#end
#for A in ATOMS
    {
GAUSSIANS
#for F in FUNCTIONS
        float chi_F = MONOMIAL * g_SHELL;
#end
#for Q in SHARES
        {
            vec4 share = vec4(0);
#for T in SPHERICAL
            share += chi_FUNCTION * COEFFICIENTS;
#end
#for C in CUSP
            // Gaussians have no cusp, so near the nucleus exp(polynomial) replaces the spherical part.
            vec4 r = min(vec4(sqrt(r2)), RADIUS);
            vec4 p = (((P4 * r + P3) * r + P2) * r + P1) * r + P0;
            share = mix(share, (SHIFT + SIGN * exp(p)) * exp2(electron.w), lessThan(r, RADIUS));
#end
#for T in ANGULAR
            share += chi_FUNCTION * COEFFICIENTS;
#end
            sum_Q += share;
        }
#end
    }
#end
#for Q in PACKS
    orbitals_Q = IS_FIRST ? sum_Q : sum_Q + own(earlier_Q);
#end
}
