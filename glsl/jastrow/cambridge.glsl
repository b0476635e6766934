// u = (x - 1)^power p(x) below x = 1, and 0 beyond. Here p1 is p' and p2 is p''.
void NAME(REAL r, REAL over_r, out REAL u, out REAL slope_over_r, out REAL half_laplacian) {
    REAL x = r * INVERSE_CUTOFF;
    REAL inside = 1.0 - step(1.0, x);
    x *= inside;
HORNER
    // One factor at a time, because pow() is undefined for a negative base.
#for I in POWER
    p2 = p2 * (x - 1.0) + 2.0 * p1;
    p1 = p1 * (x - 1.0) + p0;
    p0 = p0 * (x - 1.0);
#end
    u = p0 * inside;
    slope_over_r = p1 * inside * INVERSE_CUTOFF * over_r;
    half_laplacian = slope_over_r + p2 * inside * (0.5 * INVERSE_CUTOFF * INVERSE_CUTOFF);
}
