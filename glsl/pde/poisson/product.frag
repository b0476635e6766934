// A u.
OPERATOR

uniform sampler2DRect guess;
out vec4 product;

void main() {
    vec3 block = own_block(tiling);
    product = without_padding(apply(couplings(block), star_at(guess, block), block), block);
}
