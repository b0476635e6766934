// Adds up the shares of one walker's electrons, to give ln |psi| and the local energy.
COMMON
EXPANSION
uniform sampler2DRect gradients;
uniform sampler2DRect shares;
uniform sampler2DRect potentials;
uniform sampler2DRect nonlocal_0; // the outputs of sums.frag
uniform sampler2DRect nonlocal_1;
uniform int first_walker;
out vec4 values; // ln |psi|, its sign, the kinetic and the potential energy

void main() {
    int walker = stream_index() - first_walker;
    vec2 slater = slater_sum(walker);

    // Kahan's summation. Thousands of hartree cancel here, and so do the logarithms.
    precise vec3 sum = vec3(log(abs(slater.x)) + slater.y * log(2.0), 0, REPULSION);
    precise vec3 lost = vec3(0);
    for (int electron = 0; electron < electron_count; electron++) {
        float jastrow = gather(shares, walker * electron_count + electron).x;
        vec2 potential_and_scale = gather(potentials, walker * electron_count + electron).xy;
        vec2 share = vec2(jastrow - potential_and_scale.y, potential_and_scale.x);
        float kinetic = gather(gradients, stream_index() * electron_count + electron).w;
        precise vec3 term = vec3(share.x, kinetic, share.y) - lost;
        precise vec3 next = sum + term;
        lost = (next - sum) - term;
        sum = next;
    }
#if IS_NONLOCAL
    sum.z += own(nonlocal_0).x;
#endif
    vec2 undefined = uintBitsToFloat(uvec2(0xff800000u, 0x7fc00000u)); // minus infinity, NaN
    values = slater.x == 0.0 ? vec4(undefined.x, 0, undefined.y, sum.z) : vec4(sum.x, sign(slater.x), sum.yz);
}
