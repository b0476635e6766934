// What OpenGL ES 3.0 lacks. A shader gets the functions that it uses.

// A rectangle becomes a sampler2D. The nudge keeps rounding from moving a whole coordinate, such
// as 3.0, into the texel before it. It is this large because GPUs round coordinates to fixed point.
vec2 fragmath_scaled(vec2 place, ivec2 size) { return place / vec2(size) + 1e-6; }
vec4 fragmath_rectangle_texture(sampler2D s, vec2 place) {
    return textureLod(s, fragmath_scaled(place, textureSize(s, 0)), 0.0);
}
ivec4 fragmath_rectangle_texture(isampler2D s, vec2 place) {
    return textureLod(s, fragmath_scaled(place, textureSize(s, 0)), 0.0);
}
uvec4 fragmath_rectangle_texture(usampler2D s, vec2 place) {
    return textureLod(s, fragmath_scaled(place, textureSize(s, 0)), 0.0);
}
vec4 fragmath_rectangle_textureOffset(sampler2D s, vec2 place, ivec2 offset) {
    return fragmath_rectangle_texture(s, place + vec2(offset));
}
ivec4 fragmath_rectangle_textureOffset(isampler2D s, vec2 place, ivec2 offset) {
    return fragmath_rectangle_texture(s, place + vec2(offset));
}
uvec4 fragmath_rectangle_textureOffset(usampler2D s, vec2 place, ivec2 offset) {
    return fragmath_rectangle_texture(s, place + vec2(offset));
}
vec4 fragmath_rectangle_texelFetch(sampler2D s, ivec2 texel) {
    return texelFetch(s, texel, 0);
}
ivec4 fragmath_rectangle_texelFetch(isampler2D s, ivec2 texel) {
    return texelFetch(s, texel, 0);
}
uvec4 fragmath_rectangle_texelFetch(usampler2D s, ivec2 texel) {
    return texelFetch(s, texel, 0);
}
vec4 fragmath_rectangle_texelFetchOffset(sampler2D s, ivec2 texel, ivec2 offset) {
    return texelFetch(s, texel + offset, 0);
}
ivec4 fragmath_rectangle_texelFetchOffset(isampler2D s, ivec2 texel, ivec2 offset) {
    return texelFetch(s, texel + offset, 0);
}
uvec4 fragmath_rectangle_texelFetchOffset(usampler2D s, ivec2 texel, ivec2 offset) {
    return texelFetch(s, texel + offset, 0);
}
ivec2 fragmath_rectangle_textureSize(sampler2D s) {
    return textureSize(s, 0);
}
ivec2 fragmath_rectangle_textureSize(isampler2D s) {
    return textureSize(s, 0);
}
ivec2 fragmath_rectangle_textureSize(usampler2D s) {
    return textureSize(s, 0);
}
vec4 fragmath_rectangle_textureProj(sampler2D s, vec3 place) {
    return fragmath_rectangle_texture(s, place.xy / place.z);
}
vec4 fragmath_rectangle_textureProj(sampler2D s, vec4 place) {
    return fragmath_rectangle_texture(s, place.xy / place.w);
}
// Gradients choose among mipmaps, and a rectangle has none.
vec4 fragmath_rectangle_textureGrad(sampler2D s, vec2 place, vec2 across, vec2 upward) {
    return fragmath_rectangle_texture(s, place);
}
// One channel of the four texels around a place, clockwise from the upper left.
vec4 fragmath_rectangle_textureGather(sampler2D s, vec2 place, int channel) {
    vec2 low = floor(place - 0.5) + 0.5, high = low + 1.0;
    return vec4(fragmath_rectangle_texture(s, vec2(low.x, high.y))[channel],
                fragmath_rectangle_texture(s, high)[channel],
                fragmath_rectangle_texture(s, vec2(high.x, low.y))[channel],
                fragmath_rectangle_texture(s, low)[channel]);
}
vec4 fragmath_rectangle_textureGather(sampler2D s, vec2 place) {
    return fragmath_rectangle_textureGather(s, place, 0);
}

// In place of `precise`. The uniform is always zero, but the compiler cannot know that, so it must
// round the number and may not rearrange the arithmetic around it. Two exclusive ors would cancel.
uniform uint fragmath_zero;
float fragmath_pin(float x) { return uintBitsToFloat(floatBitsToUint(x) | fragmath_zero); }
vec2 fragmath_pin(vec2 x) { return uintBitsToFloat(floatBitsToUint(x) | fragmath_zero); }
vec3 fragmath_pin(vec3 x) { return uintBitsToFloat(floatBitsToUint(x) | fragmath_zero); }
vec4 fragmath_pin(vec4 x) { return uintBitsToFloat(floatBitsToUint(x) | fragmath_zero); }
int fragmath_pin(int n) { return n; }
ivec2 fragmath_pin(ivec2 n) { return n; }
uint fragmath_pin(uint n) { return n; }

// It rounds twice, as llvmpipe's own does.
#define fragmath_fma(a, b, c) ((a) * (b) + (c))

// Subnormal numbers count as zero.
float fragmath_frexp(float x, out int exponent) {
    int bits = floatBitsToInt(x);
    int biased = (bits >> 23) & 255;
    exponent = biased == 0 ? 0 : biased - 126;
    return biased == 0 || biased == 255 ? x : intBitsToFloat((bits & ~(255 << 23)) | (126 << 23));
}
vec2 fragmath_frexp(vec2 x, out ivec2 exponent) {
    x.x = fragmath_frexp(x.x, exponent.x);
    x.y = fragmath_frexp(x.y, exponent.y);
    return x;
}
vec3 fragmath_frexp(vec3 x, out ivec3 exponent) {
    x.x = fragmath_frexp(x.x, exponent.x);
    x.y = fragmath_frexp(x.y, exponent.y);
    x.z = fragmath_frexp(x.z, exponent.z);
    return x;
}
vec4 fragmath_frexp(vec4 x, out ivec4 exponent) {
    x.x = fragmath_frexp(x.x, exponent.x);
    x.y = fragmath_frexp(x.y, exponent.y);
    x.z = fragmath_frexp(x.z, exponent.z);
    x.w = fragmath_frexp(x.w, exponent.w);
    return x;
}

// Long multiplication, in digits of 16 bits.
uvec4 fragmath_high_word(uvec4 a, uvec4 b) {
    uvec4 a0 = a & 0xffffu, a1 = a >> 16, b0 = b & 0xffffu, b1 = b >> 16;
    uvec4 middle = a1 * b0 + (a0 * b0 >> 16);
    return a1 * b1 + (middle >> 16) + ((a0 * b1 + (middle & 0xffffu)) >> 16);
}
void fragmath_umulExtended(uint a, uint b, out uint high, out uint low) {
    high = fragmath_high_word(uvec4(a), uvec4(b)).x;
    low = a * b;
}
void fragmath_umulExtended(uvec2 a, uvec2 b, out uvec2 high, out uvec2 low) {
    high = fragmath_high_word(a.xyxy, b.xyxy).xy;
    low = a * b;
}
void fragmath_umulExtended(uvec3 a, uvec3 b, out uvec3 high, out uvec3 low) {
    high = fragmath_high_word(a.xyzx, b.xyzx).xyz;
    low = a * b;
}
void fragmath_umulExtended(uvec4 a, uvec4 b, out uvec4 high, out uvec4 low) {
    high = fragmath_high_word(a, b);
    low = a * b;
}
