// The whole Jastrow term for four electrons of one walker, one in each lane of a vec4.
// A ring is the electrons of one spin in a row that goes round twice (src/jastrow/rings.rs draws
// one). Sliding a window of four along it brings every lane to every other electron once.
#for R in 2
uniform sampler2DRect x_R, y_R, z_R; // 0 is these electrons' own ring, and 1 the other
#end
out vec4 gradient_x;
out vec4 gradient_y;
out vec4 gradient_z;
out vec4 scalars;

STREAM

// Four vectors, with one texel for each coordinate.
struct Four {
    vec4 x, y, z;
};

#define four(x, y, z, index) Four(gather(x, index), gather(y, index), gather(z, index))

// These electrons, the window, and the four that will slide into it next.
Four self, partners, upcoming;
Four gradient = Four(vec4(0.0), vec4(0.0), vec4(0.0));
vec4 sum_u = vec4(0.0), sum_half_laplacian = vec4(0.0);

// Moves every lane on to the next electron of the ring.
void turn() {
    partners.x = vec4(partners.x.yzw, upcoming.x.x);
    partners.y = vec4(partners.y.yzw, upcoming.y.x);
    partners.z = vec4(partners.z.yzw, upcoming.z.x);
    upcoming = Four(upcoming.x.yzwx, upcoming.y.yzwx, upcoming.z.yzwx);
}

#for N in RINGS
CORRELATION

// Slides the window by one, and adds the term u(r) of each lane and its partner to the sums.
void add_pairs_N() {
    turn();
    Four apart = Four(self.x - partners.x, self.y - partners.y, self.z - partners.z);
    // The tiny start keeps r from being 0 / 0 for electrons that coincide.
    vec4 r_squared = 1e-36 + apart.x * apart.x + apart.y * apart.y + apart.z * apart.z;
    vec4 over_r = inversesqrt(r_squared);
    vec4 u, slope_over_r, half_laplacian;
    correlation_N(r_squared * over_r, over_r, u, slope_over_r, half_laplacian);
    gradient.x += slope_over_r * apart.x;
    gradient.y += slope_over_r * apart.y;
    gradient.z += slope_over_r * apart.z;
    sum_u += u;
    sum_half_laplacian += half_laplacian;
}
#end

void main() {
    int walker = stream_index() / QUARTETS;
    int quartet = stream_index() - walker * QUARTETS;
    int at = walker * OWN_TEXELS + quartet;
    self = four(x_0, y_0, z_0, at);

#for N in RINGS
    // Its own ring starts from the fragment itself, and stops one short of a full turn.
    at = walker * TEXELS + (RING == 0 ? quartet : 0);
    partners = four(x_RING, y_RING, z_RING, at);
    for (int fetch = 1; fetch <= PARTNERS / 4; fetch++) {
        upcoming = four(x_RING, y_RING, z_RING, at + fetch);
        add_pairs_N(); add_pairs_N(); add_pairs_N(); add_pairs_N();
    }
    upcoming = four(x_RING, y_RING, z_RING, at + PARTNERS / 4 + 1);
#for I in LEFTOVER
    add_pairs_N();
#end
#end

    gradient_x = gradient.x;
    gradient_y = gradient.y;
    gradient_z = gradient.z;
    // Lanes past the last electron repeat the first ones. Every pair is met from both ends, so each
    // end counts half of u, and its own Laplacian.
    vec4 counts = vec4(lessThan(4 * quartet + ivec4(0, 1, 2, 3), ivec4(ELECTRONS)));
    scalars = vec4(0.5 * dot(counts, sum_u), 2.0 * dot(counts, sum_half_laplacian), 0.0, 0.0);
}
