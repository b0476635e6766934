// The first half of a BiCGSTAB step, given v = A p. It steps along p, as conjugate gradients does, until
// the residual s is at right angles to a fixed vector h, the shadow residual.
STEP

uniform sampler2DRect r, v;
uniform sampler2DRect first_dots; // v·h, r·h, h·h, r·r
out vec4 s;

void main() {
    vec4 sums = scalars(first_dots);
    float alpha = sums.y / sums.x;
    s = own(r) - alpha * own(v);
}
