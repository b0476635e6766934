// Adds some orbitals' share of one point's term. S is linear in the orbitals at any one electron, so
// S(moved) / S is the electron's weights times the orbitals at its new place.
COMMON
uniform sampler2DRect factors;
#for Q in PACKS
uniform sampler2DRect weights_Q;
uniform sampler2DRect orbitals_Q;
#end
uniform sampler2DRect earlier;
uniform int continues;
out float terms;

void main() {
    vec4 factor = own(factors);
    float ratio = 0.0;
#for Q in PACKS
    ratio += dot(gather(weights_Q, int(factor.y)), own(orbitals_Q));
#end
    terms = (factor.x == 0.0 ? 0.0 : factor.x * ratio) + (continues == 0 ? 0.0 : own(earlier).x);
}
