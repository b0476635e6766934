// u = c r / (1 + b r). With t = 1 / (1 + b r), u' is c t^2, and the Laplacian collapses to 2 c t^3 / r.
void NAME(REAL r, REAL over_r, out REAL u, out REAL slope_over_r, out REAL half_laplacian) {
    REAL t = 1.0 / (1.0 + B * r), c_t = C * t;
    u = r * c_t;
    slope_over_r = c_t * t * over_r;
    half_laplacian = slope_over_r * t;
}
