// The terms of the Jastrow exponent U that involve one electron. The others are in `positions`.

// Their parameters are pasted into the text, unless they must change while the shader stays the same.
// They are then in a row of a texture, which llvmpipe reads several times as fast as uniforms.
#if IS_ADJUSTABLE
uniform sampler2DRect parameter_rows;
vec4 parameters[PACKS];
#endif

void read_parameters(int row) {
#for Q in PACKS
    parameters[Q] = texture(parameter_rows, vec2(Q, row) + 0.5);
#end
}

struct Terms {
    float involved; // their sum
    float share;    // the same, less the half of each pair's that belongs to the partner
    vec4 slopes;    // their gradient and Laplacian
};

// Some electrons of a walker: `count` of them from the item `first`, less the one at `skipped` among
// them, so that an electron is not its own partner. In a closed shell the count is a constant, which
// lets a compiler unroll the loops and fetch each partner once.
struct Partners {
    int first, count, skipped;
};

vec3 partner(int k, Partners partners) {
    return gather(positions, partners.first + k + int(k >= partners.skipped)).xyz;
}

// The gradient and Laplacian of a function of the length of `apart`.
vec4 radial(vec3 apart, float over_r, float slope, float curvature) {
    return vec4(apart, 2.0) * (slope * over_r) + vec4(0, 0, 0, curvature);
}

// The product rule for a value and two derivatives, and a factor of slope 1.
vec3 times_linear(vec3 f, float factor) {
    return f * factor + vec3(0, f.x, 2.0 * f.y);
}

#for F in FUNCTIONS
DEFINITION
#end

// Those terms, were `electron` of the walker that begins at item `walker_start` at `position`.
// Call read_parameters() first.
Terms jastrow_terms(int walker_start, int electron, vec3 position) {
    bool is_up = electron < up_count;
    ivec2 ups = ivec2(0, up_count), downs = ivec2(up_count, electron_count - up_count); // first and count
    ivec2 same_spin = is_up ? ups : downs, other_spin = is_up ? downs : ups;
    Partners like = Partners(walker_start + same_spin[0], same_spin[1] - 1, electron - same_spin[0]);
    Partners unlike = Partners(walker_start + other_spin[0], other_spin[1], electron_count);

    float alone = 0.0, paired = 0.0, u, slope_over_r, half_laplacian;
    vec4 slopes = vec4(0);
#for P in PAIRS
    for (int k = 0; APPLIES && k < PARTNERS.count; k++) {
        vec3 apart = position - partner(k, PARTNERS);
        float over_r = inversesqrt(dot(apart, apart));
        FUNCTION(dot(apart, apart) * over_r, over_r, u, slope_over_r, half_laplacian);
        paired += u;
        slopes += vec4(apart * slope_over_r, 2.0 * half_laplacian);
    }
#end
#for A in NUCLEI
    {
        vec3 apart = from_nucleus(position, CENTRE, REST);
        float r2 = dot(apart, apart), over_r = inversesqrt(r2);
#for T in TWO_BODY
        if (APPLIES) {
            FUNCTION(r2 * over_r, over_r, u, slope_over_r, half_laplacian);
            alone += u;
            slopes += vec4(apart * slope_over_r, 2.0 * half_laplacian);
        }
#end
#for T in THREE_BODY
        if (APPLIES) FUNCTION(position, apart, PARTNERS, paired, slopes);
#end
    }
#end
    return Terms(alone + paired, alone + 0.5 * paired, slopes);
}

// Moving one electron changes U by the change in this. The compiler leaves the derivatives out.
float jastrow_at(int walker_start, int electron, vec3 position) {
    read_parameters(0);
    return jastrow_terms(walker_start, electron, position).involved;
}
