//! Banded matrices, stored by diagonals, with no indices at all.
//!
//! A texel holds one diagonal's entries in four rows. Every four texels of y have their diagonals
//! side by side, so that a fragment's reads fall on neighbouring cache lines:
//!
//! ```text
//!   y          0 1 2 3                              4 5 6 7
//!   diagonals  0 1 2 3   0 1 2 3   0 1 2 3          4 5 6 7   4 5 6 7   4 5 6 7
//!              lower     main      upper            lower     main      upper
//! ```
//!
//! A stencil with constant coefficients has one value on each diagonal, with gaps at the grid's edges.
//! Those values are uniforms, and a row keeps only a bit for each, so one fetch does for all.

use std::rc::Rc;

use anyhow::Result;
use sprs::CsMat;

use super::block::{Block, Builder};
use crate::pass::{Legend, Pass, Texture, Values, glsl};

/// More than this make a shader that is slow to compile.
const MOST_DIAGONALS: usize = 64;

/// A place on a diagonal costs a third as many fetches as a nonzero with an index, so diagonals win
/// while they have up to about this many places for each nonzero.
const MOST_PADDING: f64 = 2.5;

pub(super) struct Diagonals {
    pass: Rc<Pass>,
    entries: Entries,
}

enum Entries {
    Varying(Texture),
    /// The value of each diagonal, and for each row a bit for each diagonal that it has an entry on.
    Constant(Vec<f64>, Texture<[i32; 4]>),
}

/// Calls `visit(row, diagonal, value)` for each nonzero, and stops early if that gives `None`.
fn for_each_entry(
    matrix: &CsMat<f32>,
    offsets: &[isize],
    mut visit: impl FnMut(usize, usize, f32) -> Option<()>,
) -> Option<()> {
    for (row, entries) in matrix.outer_iterator().enumerate() {
        let mut diagonal = 0;
        for (column, &value) in entries.iter() {
            while offsets[diagonal] != column as isize - row as isize {
                diagonal += 1;
            }
            visit(row, diagonal, value)?;
        }
    }
    Some(())
}

impl Entries {
    /// `None` unless each diagonal has one finite value, and an integer has a bit for each.
    fn constant(builder: &Builder, matrix: &CsMat<f32>, offsets: &[isize]) -> Option<Result<Self>> {
        let size @ [width, height] = builder.output.size;
        let (mut values, mut bits) = (vec![0.0; offsets.len()], vec![[0; 4]; width * height]);
        for_each_entry(matrix, offsets, |row, diagonal, value| {
            let (known, value) = (&mut values[diagonal], f64::from(value));
            bits[row / 4][row % 4] |= 1_i32.checked_shl(diagonal as u32)?;
            let is_constant = value.is_finite() && (*known == 0.0 || *known == value);
            is_constant.then(|| *known = value)
        })?;
        let legend =
            Legend::new("For each of four rows, a bit for each diagonal with an entry there");
        let presence = builder.gpu.texture_from("presence", size, &bits);
        Some(presence.map(|presence| Self::Constant(values, presence.explained(legend))))
    }

    /// `None` if the diagonals do not fit side by side.
    fn varying(builder: &Builder, matrix: &CsMat<f32>, offsets: &[isize]) -> Option<Result<Self>> {
        let [width, height] = builder.output.size;
        let size = [width * offsets.len(), height];
        if size[0] > builder.gpu.limits().texture_side {
            return None;
        }
        let mut texels = vec![[0.0; 4]; size[0] * height];
        for_each_entry(matrix, offsets, |row, diagonal, value| {
            texels[(row / 16 * offsets.len() + diagonal) * 4 + row / 4 % 4][row % 4] = value;
            Some(())
        })?;
        let legend = legend(offsets.to_vec(), size[0], matrix.shape());
        let diagonals = builder.gpu.texture_from("diagonals", size, &texels);
        Some(diagonals.map(|diagonals| Self::Varying(diagonals.explained(legend))))
    }
}

/// The offsets (column − row) of the diagonals in use, in order, if they are few and well filled.
pub(super) fn offsets(matrix: &CsMat<f32>) -> Option<Vec<isize>> {
    let worthwhile = MOST_PADDING * matrix.nnz() as f64 / matrix.rows() as f64;
    let most = MOST_DIAGONALS.min(worthwhile as usize);
    let mut offsets = Vec::new();
    for (row, entries) in matrix.outer_iterator().enumerate() {
        let mut place = 0;
        for &column in entries.indices() {
            let offset = column as isize - row as isize;
            while offsets.get(place).is_some_and(|&known| known < offset) {
                place += 1;
            }
            if offsets.get(place) != Some(&offset) {
                if offsets.len() == most {
                    return None;
                }
                offsets.insert(place, offset);
            }
            place += 1;
        }
    }
    Some(offsets)
}

impl Diagonals {
    /// `None` if the matrix is not banded, or its diagonals do not fit side by side.
    pub(super) fn new(builder: &mut Builder, matrix: &CsMat<f32>) -> Result<Option<Self>> {
        let Some(offsets) = offsets(matrix) else {
            return Ok(None);
        };
        let entries = Entries::constant(builder, matrix, &offsets)
            .or_else(|| Entries::varying(builder, matrix, &offsets));
        let Some(entries) = entries.transpose()? else {
            return Ok(None);
        };

        // A diagonal's four values of x lie in one texel or across two. Each texel is fetched once.
        let shifts_of = |offset: isize| [offset.div_euclid(4), (offset + 3).div_euclid(4)];
        let mut shifts: Vec<_> = offsets.iter().copied().flat_map(shifts_of).collect();
        shifts.sort_unstable();
        shifts.dedup();
        let window = |&offset: &isize| {
            let [low, high] = shifts_of(offset).map(|shift| shifts.partition_point(|&s| s < shift));
            Values::new()
                .replace("LOW", low)
                .replace("HIGH", high)
                .replace("SKIP", offset.rem_euclid(4) as usize)
        };
        let fetch = |&shift: &isize| Values::new().replace("SHIFT", shift as i32);
        let source = builder
            .four_rows(glsl!("sparse/diagonals.frag"))?
            .replace("CONSTANT", matches!(entries, Entries::Constant(..)))
            .list("TEXELS", shifts.iter().map(fetch))
            .list("DIAGONALS", offsets.iter().map(window));
        let pass = builder.pass("diagonals", source)?;
        Ok(Some(Self { pass, entries }))
    }
}

/// Which entry of the matrix lies where, in a texture `width` wide.
fn legend(offsets: Vec<isize>, width: usize, (rows, columns): (usize, usize)) -> Legend {
    Legend::new("Four rows of one diagonal in each texel").elements("A", move |[x, y], channel| {
        let (group, lane) = ((y * width + x) / 4, (y * width + x) % 4);
        let row = group / offsets.len() * 16 + 4 * lane + channel;
        let column = row.checked_add_signed(offsets[group % offsets.len()])?;
        (row < rows && column < columns).then_some([row, column])
    })
}

impl Block for Diagonals {
    fn multiply(&mut self, x: &Texture, y: &mut Texture) -> Result<()> {
        let draw = self.pass.input("x", x);
        match &self.entries {
            Entries::Varying(diagonals) => draw.input("diagonals", diagonals),
            Entries::Constant(values, presence) => {
                (draw.numbers("entries", &values[..])).input("presence", presence)
            }
        }
        .draw(y)
    }
}
