//! Rectangles of texels, and the shapes that cover them.

/// A rectangle of texels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    /// Its first column.
    pub x: usize,
    /// Its first row.
    pub y: usize,
    /// Its number of columns.
    pub width: usize,
    /// Its number of rows.
    pub height: usize,
}

impl Region {
    /// The rectangle of `size` whose first texel is `origin`.
    pub fn new([x, y]: [usize; 2], [width, height]: [usize; 2]) -> Self {
        Self {
            x,
            y,
            width,
            height,
        }
    }

    /// All of a texture of `size`.
    pub fn whole(size: [usize; 2]) -> Self {
        Self::new([0, 0], size)
    }

    /// How many texels it covers.
    pub fn texels(self) -> usize {
        self.width * self.height
    }

    /// Strips of whole rows from the bottom up, each small enough to stay in the CPU's cache.
    pub(crate) fn strips(self) -> impl Iterator<Item = Self> {
        const STRIP_TEXELS: usize = 1 << 15;
        self.strips_of(STRIP_TEXELS + self.width - 1)
    }

    /// Strips of at most `texels`, or of one row if that is more.
    pub(super) fn strips_of(self, texels: usize) -> impl Iterator<Item = Self> {
        let (rows, top) = ((texels / self.width).max(1), self.y + self.height);
        let strip = move |y| Self::new([self.x, y], [self.width, rows.min(top - y)]);
        (self.y..top).step_by(rows).map(strip)
    }

    pub(super) fn for_gl(self) -> [i32; 4] {
        [self.x, self.y, self.width, self.height].map(|value| value as i32)
    }
}

impl std::fmt::Display for Region {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(
            formatter,
            "{} × {} at ({}, {})",
            self.width, self.height, self.x, self.y
        )
    }
}

/// The geometry that is drawn to make the fragments of a region run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Shape {
    /// One triangle of twice the region's width and height, which has no seam (`USE_TRIANGLES`).
    #[default]
    OversizedTriangle,
    /// Two triangles that meet along the diagonal.
    Quad,
    /// The texels of a square region with x < y: each pair of items once, and none with itself.
    PairTriangle,
}

impl Shape {
    /// A viewport for the shape over `region`, which ends within `side` texels if the region does.
    ///
    /// A driver may clip a triangle that leaves the viewport, and draw the rest as two. Then there is
    /// a seam after all, and llvmpipe shades each block of 4 × 4 fragments along it twice.
    pub(super) fn viewport(self, region: Region, side: usize) -> Region {
        let Region {
            x,
            y,
            width,
            height,
        } = region;
        let is_room = x + 2 * width <= side && y + 2 * height <= side;
        match self {
            Self::OversizedTriangle if is_room => Region::new([x, y], [2 * width, 2 * height]),
            _ => region,
        }
    }

    /// The corners over `region`, as a triangle strip in texels of the target.
    pub fn corners(self, region: Region) -> Vec<[f32; 2]> {
        let [x, y, width, height] = region.for_gl().map(|value| value as f32);
        let (right, top) = (x + width, y + height);
        match self {
            Self::OversizedTriangle => vec![[x, y], [right + width, y], [x, top + height]],
            Self::Quad => vec![[x, y], [right, y], [x, top], [right, top]],
            // Half a texel up, the long edge passes between centres and no fill rule has a say.
            Self::PairTriangle => vec![[x, y + 0.5], [right, top + 0.5], [x, top + 0.5]],
        }
    }
}
