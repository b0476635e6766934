    // Horner's rule, ((a x + b) x + c) x + ..., written out for each polynomial.
#for P in POLYNOMIALS
    REAL VARIABLE = REAL(LEADING);
#for C in OTHERS
    VARIABLE = VARIABLE * x + COEFFICIENT;
#end
#end
