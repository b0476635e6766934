// A 4 x 4 block of the sum of left * right^T over one group of walkers. The groups' matrices are
// drawn one above another.
uniform sampler2DRect left;  // by walker (x) and pack (y)
uniform sampler2DRect right;
uniform int packs;
uniform int walkers_in_group;
#for R in 4
out vec4 row_R;
#end

void main() {
    int group = int(gl_FragCoord.y) / packs;
    float left_y = gl_FragCoord.y - float(group * packs), right_y = gl_FragCoord.x;
#for R in 4
    row_R = vec4(0);
#end
    for (int index = 0; index < walkers_in_group; index++) {
        float x = float(group * walkers_in_group + index) + 0.5;
        vec4 a = texture(left, vec2(x, left_y)), b = texture(right, vec2(x, right_y));
#for R in 4
        row_R += a[R] * b;
#end
    }
}
