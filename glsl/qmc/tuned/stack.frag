// Copies a stream into one section of a taller texture.
uniform sampler2DRect pack;
uniform int first_row;
out vec4 stacked;

void main() {
    stacked = texture(pack, gl_FragCoord.xy - vec2(0, first_row));
}
