// One step of conjugate gradients, given s = A p. The solution x moves along the direction p by the
// amount alpha that leaves the least error, and the residual r follows. The next direction is the new
// residual plus beta times p, which keeps later steps from undoing this one.
STEP

uniform sampler2DRect x, r, p, s;
uniform sampler2DRect dots; // p·s, r·s, s·s, r·r
out vec4 next_x;
out vec4 next_r;
out vec4 next_p;

void main() {
    vec4 sums = scalars(dots);
    float p_s = sums.x, r_s = sums.y, s_s = sums.z, r_r = sums.w;
    next_x = own(x);
    next_r = own(r);
    next_p = own(p);
    float alpha = r_r / p_s;
    if (!goes_on(r_r, alpha)) return;

    // Beta needs the next r·r. Expanding |r - alpha s|² predicts it, which saves a reduction and a
    // pass. Each step measures r·r afresh, so the errors of the prediction do not pile up.
    float beta = max(r_r + alpha * (alpha * s_s - 2.0 * r_s), 0.0) / r_r;
    next_x += alpha * next_p;
    next_r -= alpha * own(s);
    next_p = next_r + beta * next_p;
}
