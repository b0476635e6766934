// Runs a fragment shader without the rasteriser. Its outputs have become plain variables.
layout(local_size_x = GROUP_WIDTH, local_size_y = GROUP_HEIGHT) in;
uniform ivec4 fragmath_region; // x, y, width, height
#for T in OUTPUTS
#if BINDLESS
layout(bindless_image) layout(location = T) writeonly uniform IMAGE fragmath_target_T;
#else
layout(binding = T) writeonly uniform IMAGE fragmath_target_T;
#endif
#end

ivec2 fragmath_offset = ivec2(gl_GlobalInvocationID.xy);
ivec2 fragmath_texel = fragmath_region.xy + fragmath_offset;
bool fragmath_is_outside = any(greaterThanEqual(fragmath_offset, fragmath_region.zw));
vec4 fragmath_gl_FragCoord = vec4(vec2(fragmath_texel) + 0.5, 0.5, 1.0);
