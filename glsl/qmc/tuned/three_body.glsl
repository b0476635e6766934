// An electron-electron-nucleus term of the Jastrow exponent. `a` leads from the nucleus to the electron.
//
// f = (x - 1)^power (y - 1)^power sum of gamma x^l y^m z^n, where x and y are the distances of this
// electron and a partner from the nucleus, and z their distance apart, in units of the cutoff.
void NAME(vec3 position, vec3 a, Partners partners, inout float sum, inout vec4 slopes) {
    vec3 a_unit = normalize(a);
    float x = min(length(a) * INVERSE_CUTOFF, 1.0);

    // The sum over l is the same for every partner. A vec3 holds a value and two derivatives by x.
    vec3 power = vec3(x < 1.0, 0, 0);
#for I in POWER
    power = times_linear(power, x - 1.0);
#end
#for L in X_POWERS
    vec3 x_L = power;
    power = times_linear(power, x);
#end
#for N in Z_POWERS
#for M in Y_POWERS
    vec3 c_N_M = vec3(0)
#for L in GAMMAS
        + x_L * GAMMA
#end
    ;
#end
#end

    for (int k = 0; k < partners.count; k++) {
        vec3 c = position - partner(k, partners);
        float over_c = inversesqrt(dot(c, c));
        float y = min(length(a - c) * INVERSE_CUTOFF, 1.0);
        float z = min(dot(c, c) * over_c * INVERSE_CUTOFF, 2.0);

        // Horner's rule, highest powers first, in y and then in z.
        vec3 f = vec3(0), f_z = vec3(0), f_zz = vec3(0), in_y;
#for N in Z_POWERS
        in_y = vec3(0);
#for M in Y_POWERS
        in_y = in_y * y + c_N_M;
#end
        f_zz = f_zz * z + 2.0 * f_z;
        f_z = f_z * z + f;
        f = f * z + in_y;
#end
        float taper = float(y < 1.0);
#for I in POWER
        taper *= y - 1.0;
#end
        sum += taper * f.x;
        taper *= INVERSE_CUTOFF;
        slopes += taper * radial(a, inversesqrt(dot(a, a)), f.y, f.z * INVERSE_CUTOFF);
        slopes += taper * radial(c, over_c, f_z.x, f_zz.x * INVERSE_CUTOFF);
        slopes.w += taper * (2.0 * INVERSE_CUTOFF) * f_z.y * dot(a_unit, c) * over_c;
    }
}
