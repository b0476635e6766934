// Fills one slot with an electron, and rotates its quadrature grid at random.
//
// This is systematic sampling: the electrons' odds lie end to end, and the slots are the teeth of a
// comb laid over them, one apart. Dividing by the odds then makes the mean of the sum exact.
COMMON
RANDOM
uniform sampler2DRect electrons;
uniform sampler2DRect spheres;
uniform sampler2DRect thresholds;
out vec4 slots; // the electron's item, and its strength over its odds: 0 for an empty slot
out vec4 turns; // a unit quaternion

void main() {
    int walker = stream_index() / SLOTS;
    float slot = float(stream_index() % SLOTS);
    vec4 shared_by_slots = gather(thresholds, walker);
    float threshold = shared_by_slots.x, offset = shared_by_slots.y;

    int taken = walker * electron_count;
    float weight = 0.0, end = 0.0;
    for (int item = walker * electron_count; item < (walker + 1) * electron_count; item++) {
        float strength = gather(spheres, item).w;
        end += strength >= threshold ? 1.0 : strength / threshold;
        if (weight == 0.0 && end - slot > offset) {
            taken = item;
            weight = max(strength, threshold);
        }
    }
    slots = vec4(taken, weight, 0, 0);

    // Shoemake's way to make every rotation as likely as any other.
    vec4 u = uniforms_at(gather(electrons, taken).xyz, 2u);
    vec2 angles = (2.0 * u.yz - 1.0) * 3.14159265, sizes = sqrt(vec2(u.x, 1.0 - u.x));
    turns = normalize(vec4(sin(angles), cos(angles)) * sizes.xyxy);
}
