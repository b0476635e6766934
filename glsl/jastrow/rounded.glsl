DEFINITION

// That function without its cusp: within a radius, u = a + b r^2 + c r^4.
void NAME(REAL r, REAL over_r, out REAL u, out REAL slope_over_r, out REAL half_laplacian) {
    // Each side is kept to its own range, so that nothing huge enters the mix.
    OUTER(max(r, RADIUS), min(over_r, 1.0 / RADIUS), u, slope_over_r, half_laplacian);
    REAL r2 = min(r * r, RADIUS * RADIUS), inside = 1.0 - step(RADIUS, r);
    u = mix(u, A + r2 * (B + C * r2), inside);
    slope_over_r = mix(slope_over_r, 2.0 * B + 4.0 * C * r2, inside);
    half_laplacian = mix(half_laplacian, 3.0 * B + 10.0 * C * r2, inside);
}
