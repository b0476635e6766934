        // One atom's Gaussians, times the electron's scale, and then each shell's sum of them.
        vec3 d = from_nucleus(electron.xyz, CENTRE, REST);
        float r2 = dot(d, d);
#for K in EXPONENTS
        float e_K = exp2(electron.w - RATE * r2);
#for O in MAY_OVERFLOW
        e_K = min(e_K, 1.0); // only at an electron whose spin has no use for it
#end
#end
#for S in SHELLS
        REAL g_S = REAL(0)
#for P in PRIMITIVES
            + e_EXPONENT * WEIGHT
#end
        ;
#end
