// One quantity of one basis function at four electrons. Nothing is shared between the five
// shaders made from this, so each takes every exponential again.
//
// Quantity 0 is the value, 1 to 3 are the derivatives by x, y and z, and 4 is the Laplacian.
// src/qmc/era/basis.rs draws the textures.
uniform sampler2DRect parameters;
uniform sampler2DRect electrons;
out vec4 result;

// A product of powers of x, y and z, with its slope along the quantity's axis.
struct Polynomial {
    vec4 value;
    vec4 slope;
    vec4 laplacian;
};

// p x^power by the product rule, since pow() rejects a negative base and n x^n / x fails at 0.
Polynomial times_power(Polynomial p, vec4 x, float power, bool is_along) {
    vec4 along_x = vec4(0.0);
#for I in HIGHEST_POWER
    if (power > float(I)) {
        p.laplacian = p.laplacian * x + 2.0 * along_x;
        along_x = along_x * x + p.value;
        p.slope = is_along ? along_x : p.slope * x;
        p.value *= x;
    }
#end
    return p;
}

// What a primitive c exp(-alpha r^2) adds to the sums `plain` and `derived`. The headroom is a power
// of two that keeps the row of a distant electron from underflowing. Only a function that no orbital
// uses can exceed it, and that must not overflow.
void add_primitive(float alpha, float c, vec4 factor, vec4 r_squared, vec4 headroom,
                   inout vec4 plain, inout vec4 derived) {
    vec4 gaussian = exp2(min(-1.0 / log(2.0) * alpha * r_squared + headroom, 35.0));
    plain += c * gaussian;
    // Without `precise`, the compiler would multiply these four in another order.
    precise vec4 weight = factor * alpha * c;
    derived += weight * gaussian;
}

void main() {
    ivec2 here = ivec2(gl_FragCoord.xy);
    ivec2 walker = here / ivec2(FUNCTIONS, 5 * BAND_HEIGHT);
    int function = here.x - walker.x * FUNCTIONS;
    int quartet = here.y % BAND_HEIGHT;

    ivec2 first = ivec2(4 * walker.x, BAND_HEIGHT * walker.y + quartet);
    vec4 minus_centre = texelFetch(parameters, ivec2(function, 0));
    vec4 powers = texelFetch(parameters, ivec2(function, 1));
    // A column for each electron, and then a row for each.
    mat4 offsets = mat4(
        texelFetch(electrons, first),
        texelFetch(electrons, first + ivec2(1, 0)),
        texelFetch(electrons, first + ivec2(2, 0)),
        texelFetch(electrons, first + ivec2(3, 0)));
    vec4 r_squared;
    for (int e = 0; e < 4; e++) {
        offsets[e].xyz += minus_centre.xyz;
        r_squared[e] = dot(offsets[e].xyz, offsets[e].xyz);
    }
    offsets = transpose(offsets);
    vec4 x = offsets[0], y = offsets[1], z = offsets[2], headroom = offsets[3];

    // The quantity of a Gaussian is the Gaussian times alpha times this factor.
#if QUANTITY == 4
    float l = powers.x + powers.y + powers.z;
#define factor(alpha) (-4.0 * (l - r_squared * alpha) - 6.0)
#else
#define factor(alpha) (-2.0 * (QUANTITY == 1 ? x : QUANTITY == 2 ? y : z))
#endif
    vec4 plain = vec4(0.0), derived = vec4(0.0);
    for (int row = 0; row < int(powers.w); row++) {
        vec4 pair = texelFetch(parameters, ivec2(function, 2 + row));
        add_primitive(pair.x, pair.y, factor(pair.x), r_squared, headroom, plain, derived);
        add_primitive(pair.z, pair.w, factor(pair.z), r_squared, headroom, plain, derived);
    }

    Polynomial p = Polynomial(vec4(1.0), vec4(0.0), vec4(0.0));
    p = times_power(p, x, powers.x, QUANTITY == 1);
    p = times_power(p, y, powers.y, QUANTITY == 2);
    p = times_power(p, z, powers.z, QUANTITY == 3);
#if QUANTITY == 0
    result = plain * p.value;
#elif QUANTITY == 4
    result = derived * p.value + plain * p.laplacian;
#else
    result = derived * p.value + plain * p.slope;
#endif
}
