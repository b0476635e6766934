FORM

// u, its slope and its Laplacian, for a form that the shaders of 2005 did not have.
vec3 correlation(float r) {
    float u, slope_over_r, half_laplacian;
    form(r, 1.0 / r, u, slope_over_r, half_laplacian);
    return vec3(u, slope_over_r * r, 2.0 * half_laplacian);
}
