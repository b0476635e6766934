// Places the three or four corners of a shape, and feeds the fragment shader's varyings.
uniform vec4 fragmath_corners_x, fragmath_corners_y; // in clip space
uniform vec4 fragmath_texels_x, fragmath_texels_y;   // the same corners, in texels
uniform vec2 fragmath_target_size;
#for D in DECLARATIONS
DECLARATION;
#end
#for V in VARYINGS
uniform TYPE fragmath_given_V;
uniform bool fragmath_is_given_V;
#end

void main() {
    gl_Position = vec4(fragmath_corners_x[gl_VertexID], fragmath_corners_y[gl_VertexID], 0.0, 1.0);
    vec4 fragmath_texel = vec4(fragmath_texels_x[gl_VertexID], fragmath_texels_y[gl_VertexID], 0.0, 1.0);
    vec4 fragmath_position = fragmath_texel / vec4(fragmath_target_size, 1.0, 1.0);
#for V in VARYINGS
    VARYING = fragmath_given_V;
#for U in USUALS
    if (!fragmath_is_given_V) VARYING = TYPE(USUAL);
#end
#end
}
