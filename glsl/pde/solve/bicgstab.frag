// The second half of a BiCGSTAB step, given s = r - alpha v and t = A s. It steps along s by the
// amount omega that leaves the shortest residual, and adds both halves to x.
STEP

uniform sampler2DRect x, r, p, v, s, t;
uniform sampler2DRect first_dots;  // v·h, r·h, h·h, r·r
uniform sampler2DRect second_dots; // h·t, s·t, t·t, s·s
out vec4 next_x;
out vec4 next_r;
out vec4 next_p;

void main() {
    vec4 first = scalars(first_dots), second = scalars(second_dots);
    next_x = own(x);
    next_r = own(r);
    next_p = own(p);
    float alpha = first.y / first.x;
    // t is zero when the first half has solved the system.
    float omega = second.z > 0.0 ? second.y / second.z : 0.0;
    // This is the usual (h·next_r / h·r) (alpha / omega), because h·s = 0.
    float beta = -second.x / first.x;
    if (!goes_on(first.w, alpha) || !is_usable(omega) || !is_usable(beta)) return;

    vec4 half_way = own(s);
    next_x += alpha * next_p + omega * half_way;
    next_r = half_way - omega * own(t);
    next_p = next_r + beta * (next_p - omega * own(v));
}
