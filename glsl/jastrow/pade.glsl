// u = n / d and its derivatives. Here n1 is n' and n2 is n''; Horner's rule gives each.
void NAME(REAL x, REAL over_r, out REAL u, out REAL slope_over_r, out REAL half_laplacian) {
HORNER
    // Differentiate n = u d twice, and solve for the highest derivative of u each time.
    REAL over_d = 1.0 / d0;
    u = n0 * over_d;
    REAL slope = (n1 - u * d1) * over_d;
    slope_over_r = slope * over_r;
    half_laplacian = slope_over_r + (0.5 * (n2 - u * d2) - slope * d1) * over_d;
}
