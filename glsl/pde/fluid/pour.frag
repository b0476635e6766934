// Adds the dye of a stir.
SPLAT

uniform sampler2DRect dye;
uniform vec3 colour;
uniform int source_columns;
out vec4 poured;

void main() {
    vec4 own = texelFetch(dye, ivec2(gl_FragCoord.xy));
    float share = int(gl_FragCoord.x) < source_columns ? 0.0 : own.a * stirred(gl_FragCoord.xy);
    poured = mix(own, vec4(colour, 1.0), share);
}
