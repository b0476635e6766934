// S is a sum of terms d det(up) det(down). Determinants leave float32's range, so each is a
// mantissa and a power of two.
uniform sampler2DRect terms;        // the matrix of spin up, that of spin down, and the two parts of d
uniform sampler2DRect determinants; // by walker and matrix
uniform int section_rows;

struct Term {
    ivec2 matrices;
    float mantissa;
    float power;
    bool is_singular;
};

Term term_of(int walker, int index) {
    vec4 term = gather(terms, index);
    ivec2 matrices = ivec2(term.xy);
    vec4 up = gather_in(determinants, ROW_PACKS - 1, section_rows, walker * MATRICES + matrices.x);
    vec4 down = gather_in(determinants, ROW_PACKS - 1, section_rows, walker * MATRICES + matrices.y);
    return Term(matrices, term.z * up.x * down.x, term.w + up.y + down.y, up.z + down.z > 0.0);
}

// S, as a factor and a power of two.
vec2 slater_sum(int walker) {
    vec2 sum = vec2(0, -1e9);
    for (int index = 0; index < TERMS; index++) {
        Term term = term_of(walker, index);
        float power = max(sum.y, term.power);
        float added = term.is_singular ? 0.0 : term.mantissa * exp2(term.power - power);
        sum = vec2(sum.x * exp2(sum.y - power) + added, power);
    }
    return sum;
}
