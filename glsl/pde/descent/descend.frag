// One step of conjugate gradients, given the correction z that a preconditioner proposes, and A z:
//   p ← z + β p      u ← u + α p
//   q ← A z + β q    r ← r − α q      so that q is always A p.
// The step α along the direction p leaves the least error in u, and β keeps it from undoing the last one.
uniform sampler2DRect proposal;
uniform sampler2DRect proposal_product;
uniform sampler2DRect state_0; // u
uniform sampler2DRect state_1; // r
uniform sampler2DRect state_2; // p
uniform sampler2DRect state_3; // q
uniform bool from_zero;        // whether u, p and q are stale, and zero is meant
out vec4 solution;
out vec4 residual;
out vec4 direction;
out vec4 direction_product;

uniform sampler2DRect products; // z·Az, z·q, z·r, p·q

vec2 alpha_and_beta() {
    vec4 sums = texture(products, vec2(0.5));
    // A multigrid cycle is not quite symmetric, so p is made conjugate to the last one explicitly.
    bool follows = !from_zero && sums.w > 0.0;
    float beta = follows ? -sums.y / sums.w : 0.0;
    float curvature = follows ? sums.x + beta * sums.y : sums.x;
    return vec2(curvature > 0.0 ? sums.z / curvature : 0.0, beta);
}

vec4 earlier(sampler2DRect vector) {
    return from_zero ? vec4(0.0) : texture(vector, gl_FragCoord.xy);
}

void main() {
    vec2 sizes = alpha_and_beta();
    float alpha = sizes.x, beta = sizes.y;
    direction = texture(proposal, gl_FragCoord.xy) + beta * earlier(state_2);
    direction_product = texture(proposal_product, gl_FragCoord.xy) + beta * earlier(state_3);
    solution = earlier(state_0) + alpha * direction;
    residual = texture(state_1, gl_FragCoord.xy) - alpha * direction_product;
}
