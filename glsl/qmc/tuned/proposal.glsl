// Where one electron may go next, after Umrigar, Nightingale and Runge (1993): a Gaussian about the
// drifted position, and for what would overshoot the nearest nucleus, a cusp about that nucleus.
uniform float tau; // the time step

const float pi = 3.14159265;
const bool has_cusps = NUCLEI > 0;

struct Proposal {
    vec3 drift;              // the gradient of ln psi, limited
    vec3 drifted;            // the centre of the Gaussian
    vec3 nucleus;            // the centre of the cusp
    float zeta;              // the cusp's density falls as exp(-2 zeta r)
    float ln_gaussian_share; // the two shares add up to 1
    float ln_cusp_share;
};

// ln(erfc(x) / 2) for x >= 0. The polynomial is a Chebyshev fit, good to 1e-7.
float ln_tail(float x) {
    float t = 2.0 / (2.0 + x), s = 2.0 * t - 1.0;
    float high = (((3.3373864e-4 * s - 2.0791427e-4) * s - 2.0487402e-3) * s + 1.7765736e-3) * s + 8.7038156e-3;
    float fit = ((((high * s - 9.8737736e-3) * s - 0.046874889) * s + 0.047343107) * s + 0.67264222) * s;
    return log(0.5 * t) + fit - 0.67179408 - x * x;
}

// The drift diverges at a node, so it is limited: by 2 / (1 + sqrt(1 + 2 a v^2 tau)).
vec3 limited(vec3 gradient, float a_v2) {
    return gradient * 2.0 / (1.0 + sqrt(1.0 + 2.0 * max(a_v2, 0.0) * tau));
}

Proposal proposal_at(vec3 position, vec3 gradient) {
    if (!has_cusps) {
        vec3 drift = limited(gradient, dot(gradient, gradient)); // a = 1, as near any node
        return Proposal(drift, position + drift * tau, vec3(0), 1.0, 0.0, -1e30);
    }
    vec4 nearest = vec4(0);
    float z2 = 1e38;
#for A in NUCLEI
    {
        vec4 nucleus = NUCLEUS;
        float r2 = dot(position - nucleus.xyz, position - nucleus.xyz);
        nearest = r2 < z2 ? nucleus : nearest;
        z2 = min(r2, z2);
    }
#end
    float z = sqrt(z2), charge = nearest.w;
    vec3 outward = (position - nearest.xyz) / z;

    float speed = length(gradient), core = charge * charge * z2;
    float a_v2 = 0.5 * speed * (speed + dot(gradient, outward)) + speed * speed * core / (40.0 + 10.0 * core);
    vec3 drift = limited(gradient, a_v2);

    // The drift stops at the nucleus.
    float radial = dot(drift, outward);
    float reach = z + radial * tau, stopped = max(reach, 0.0);
    vec3 sideways = (drift - radial * outward) * tau * 2.0 * stopped / (z + stopped);

    // The cusp gets the share of the Gaussian that would lie beyond the nucleus.
    float ln_rarer = ln_tail(abs(reach) * inversesqrt(2.0 * tau));
    vec2 ln_shares = vec2(log(1.0 - exp(ln_rarer)), ln_rarer);
    if (reach < 0.0) ln_shares = ln_shares.yx;
    vec3 drifted = nearest.xyz + stopped * outward + sideways;
    return Proposal(drift, drifted, nearest.xyz, sqrt(charge * charge + 1.0 / tau), ln_shares.x, ln_shares.y);
}
