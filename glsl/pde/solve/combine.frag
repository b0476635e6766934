// A weighted sum of vectors.
#for I in TERMS
uniform sampler2DRect vector_I;
#end
uniform float weights[TERMS];
out vec4 sum;

void main() {
    sum = vec4(0.0);
#for I in TERMS
    sum += weights[I] * texture(vector_I, gl_FragCoord.xy);
#end
}
