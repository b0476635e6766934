// Adds some atoms' share of the gradient and Laplacian of S, over S, for one electron.
//
// Each is a sum of weight * (derivative of an orbital). Folding the weights into the coefficients
// first, t = C^T weights, takes one product where the four derivatives of every orbital take four.
COMMON
uniform sampler2DRect electrons;
uniform sampler2DRect constants; // the numbers that are not pasted in
uniform sampler2DRect earlier;
#for Q in PACKS
uniform sampler2DRect weights_Q;
#end
out vec4 derivatives;

void main() {
    vec4 electron = own(electrons);
#for Q in PACKS
    vec4 w_Q = own(weights_Q);
#end
    vec4 sum = vec4(0);
#for A in ATOMS
    {
GAUSSIANS
        float outward = 0.0; // the part of the gradient that lies along d, over the length of d
#for C in CUSPS
        vec4 outside_PACK;
        {
            // The cusp correction, as in orbitals.frag. p1 and p2 are the derivatives of p0.
            vec4 r = min(vec4(sqrt(r2)), RADIUS);
            bvec4 inside = lessThan(r, RADIUS);
            vec4 p0 = (((P4 * r + P3) * r + P2) * r + P1) * r + P0;
            vec4 p1 = ((4.0 * P4 * r + 3.0 * P3) * r + 2.0 * P2) * r + P1;
            vec4 p2 = (12.0 * P4 * r + 6.0 * P3) * r + 2.0 * P2;
            vec4 term = mix(vec4(0), w_PACK * SIGN * exp(p0) * exp2(min(electron.w, 64.0)), inside);
            float slope_over_r = dot(term, p1) * inversesqrt(r2);
            outward += slope_over_r;
            sum.w += dot(term, p2 + p1 * p1) + 2.0 * slope_over_r;
            outside_PACK = mix(w_PACK, vec4(0), inside);
        }
#end
#for F in FUNCTION_COUNT
        float t_F = 0.0;
#end
        // Each weight serves a few functions in a row, so that it and their sums stay in registers.
#for S in STEPS
        {
#for T in TERMS
            vec4 c_T = COEFFICIENTS;
#end
#for C in 4
#for T in TERMS
            t_FUNCTION += WEIGHTS[C] * c_T[C];
#end
#end
        }
#end
#for S in SHELLS
        {
            // The shell's polynomial, and its gradient and Laplacian.
            float polynomial = 0.0;
            vec4 slopes = vec4(0);
#for F in FUNCTIONS
            polynomial += t_FUNCTION * MONOMIAL;
            slopes += t_FUNCTION * SLOPES;
#end
            // g_S holds the sums of c, c alpha and c alpha^2, each times its Gaussian.
            sum += slopes * g_S.x;
            outward -= 2.0 * polynomial * g_S.y;
            sum.w += polynomial * (4.0 * r2 * g_S.z - float(4 * ORDER + 6) * g_S.y);
        }
#end
        sum.xyz += outward * d;
    }
#end
    derivatives = IS_FIRST ? sum : sum + own(earlier);
}
