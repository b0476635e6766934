//! S = Σ d det(up) det(down), and the weights that turn derivatives of orbitals into those of S.

use anyhow::{Result, ensure};

use super::inverse::{self, Inverter, Matrices};
use super::layout::Layout;
use super::rows::{RowPass, Stacker};
use crate::pass::{Draw, Source, Template, glsl};
use crate::qmc::Wavefunction;
use crate::{Pass, PingPong, Texture};

pub(super) struct Slater {
    /// The rows of each matrix.
    size: usize,
    /// The matrices of each walker.
    matrices: usize,
    pub orbital_packs: usize,
    /// The loop iterations of the longest shader.
    iterations: usize,
    /// GLSL that defines `slater_sum(walker)`, given [`with_expansion`](Self::with_expansion).
    pub expansion: Source,
    matrices_of_terms: Vec<[usize; 2]>,
    terms: Texture,
    orbital_of_column: Texture<[i32; 4]>,
    column_of_orbital: Texture<[i32; 4]>,
    stacker: Stacker,
    /// There is none for one closed shell, whose orbitals are its two matrices as they stand.
    pick: Option<Pass>,
    inverter: Inverter,
    weigh: RowPass,
}

/// The textures of one batch.
pub(super) struct SlaterTextures {
    /// By pack: the orbitals going in, and their weights coming out.
    pub orbitals: PingPong<Vec<Texture>>,
    stack: Texture,
    matrices: Matrices,
}

impl Slater {
    /// `orbitals` are those that are occupied, in the order of their textures.
    pub fn new(layout: &Layout, psi: &Wavefunction, orbitals: &[usize]) -> Result<Self> {
        let ([ups, downs], terms) = psi.distinct_matrices();
        let up_matrices = ups.len();
        let matrices_of_terms: Vec<_> = (terms.iter())
            .map(|&([up, down], _)| [up, up_matrices + down])
            .collect();
        let terms = term_texels(&matrices_of_terms, terms.iter().map(|&(_, weight)| weight));
        let occupations = [ups, downs].concat();
        let is_closed_shell = up_matrices == 1 && occupations == [orbitals; 2];

        let size = psi.spins.up.max(psi.spins.down);
        let (row_packs, orbital_packs) = (size.div_ceil(4), orbitals.len().div_ceil(4));
        let iterations = (terms.len() * (row_packs + 3))
            .max(terms.len() + 2 * layout.electrons())
            .max(4 * size);
        let most = layout.gpu.limits().loop_iterations;
        ensure!(
            iterations <= most,
            "{} determinants of {size} orbitals need loops of {iterations} iterations, but the limit is {most}",
            terms.len()
        );

        // For each matrix, where each entry of one list stands in the other.
        let table = |name, packs, lists: &dyn Fn(&'_ [usize], usize) -> Option<usize>| {
            let entries = occupations.iter().flat_map(|occupied| {
                (0..4 * packs)
                    .map(move |index| lists(occupied, index).map_or(-1, |found| found as i32))
            });
            let entries: Vec<i32> = entries.collect();
            layout
                .stream
                .upload(&layout.gpu, name, entries.as_chunks().0)
        };
        let find = |from: &[usize], index: usize, among: &[usize]| {
            among.binary_search(from.get(index)?).ok()
        };

        let shape = |text| {
            Template::new(text)
                .replace("MATRICES", occupations.len())
                .replace("ROW_PACKS", row_packs)
        };
        let expansion = shape(glsl!("qmc/tuned/expansion.glsl"))
            .replace("TERMS", terms.len())
            .finish()?;
        let inverter = Inverter::new(layout, size)?;
        let pick = shape(glsl!("qmc/tuned/matrices.frag"))
            .replace("PACKS", inverter.width())
            .replace("SIZE", size)
            .replace("UP_MATRICES", up_matrices);
        let weigh = shape(glsl!("qmc/tuned/weights.frag"))
            .replace("SWAPS", inverse::swaps()?)
            .replace("EXPANSION", &expansion)
            .replace("IS_CLOSED_SHELL", is_closed_shell)
            .replace("SIZE", size)
            .replace("TERMS", terms.len())
            .replace("ORBITAL_PACKS", orbital_packs);
        Ok(Self {
            size,
            matrices: occupations.len(),
            orbital_packs,
            iterations,
            expansion,
            matrices_of_terms,
            terms: layout.stream.upload(&layout.gpu, "terms", &terms)?,
            orbital_of_column: table("orbital of column", row_packs, &|occupied, i| {
                find(occupied, i, orbitals)
            })?,
            column_of_orbital: table("column of orbital", orbital_packs, &|occupied, i| {
                find(orbitals, i, occupied)
            })?,
            stacker: Stacker::new(layout)?,
            pick: ((!is_closed_shell).then(|| layout.pass("matrices", pick))).transpose()?,
            inverter,
            weigh: RowPass::new(layout, "weights", orbital_packs, &weigh)?,
        })
    }

    /// Takes a new weight for each determinant. Those that were 0 must still be, and no others.
    pub fn set_weights(
        &mut self,
        layout: &Layout,
        weights: impl Iterator<Item = f64>,
    ) -> Result<()> {
        let texels = term_texels(
            &self.matrices_of_terms,
            weights.filter(|&weight| weight != 0.0),
        );
        layout.stream.write(&mut self.terms, &texels)
    }

    /// The two things that are stacked, each as its items for one walker and its packs.
    pub fn stacks(&self, layout: &Layout) -> [[usize; 2]; 2] {
        [
            [layout.electrons(), self.orbital_packs],
            [self.matrices * self.size, self.size.div_ceil(4)],
        ]
    }

    pub fn textures(&self, layout: &Layout, walkers: usize) -> Result<SlaterTextures> {
        let [one, other] = self
            .stacks(layout)
            .map(|[items, packs]| layout.stacked(walkers * items, packs));
        let orbitals = layout.several(
            "orbitals or weights",
            walkers * layout.electrons(),
            self.orbital_packs,
        )?;
        Ok(SlaterTextures {
            orbitals: PingPong::of_targets(orbitals)?,
            stack: layout.zeros("stacked packs", one.max(other))?,
            matrices: self.inverter.matrices(layout, walkers * self.matrices)?,
        })
    }

    /// Replaces the orbitals of the first `walkers` by their weights.
    pub fn draw(
        &self,
        layout: &Layout,
        walkers: usize,
        textures: &mut SlaterTextures,
    ) -> Result<()> {
        let SlaterTextures {
            orbitals,
            stack,
            matrices,
        } = textures;
        let (electrons, rows) = (
            walkers * layout.electrons(),
            walkers * self.matrices * self.size,
        );

        if let Some(pick) = &self.pick {
            self.stacker
                .draw(layout, orbitals.current(), electrons, stack)?;
            for (index, block) in matrices.blocks.iter_mut().enumerate() {
                pick.input("orbitals", stack)
                    .uniform("orbital_rows", layout.rows(electrons))
                    .input("orbital_of_column", &self.orbital_of_column)
                    .uniform("first_pack", index * self.inverter.width())
                    .within(layout.around(rows))
                    .draw(block.current_mut())?;
            }
        } else {
            matrices.trade_for(orbitals.current_mut())?;
        }
        self.inverter
            .draw(layout, walkers * self.matrices, matrices)?;

        let packs = matrices.blocks.iter().flat_map(PingPong::current);
        self.stacker
            .draw(layout, packs.take(self.size.div_ceil(4)), rows, stack)?;
        self.weigh.draw(orbitals.current_mut(), |draw, _| {
            self.with_determinants(draw, layout, walkers, matrices)
                .input("inverses", stack)
                .uniform("inverse_rows", layout.rows(rows))
                .input("row_swaps", &matrices.row_swaps)
                .input("column_of_orbital", &self.column_of_orbital)
                .within(layout.around(electrons))
        })
    }

    /// Gives a draw what [`expansion`](Self::expansion) reads.
    pub fn with_expansion<'a>(
        &'a self,
        draw: Draw<'a>,
        layout: &Layout,
        walkers: usize,
        textures: &'a SlaterTextures,
    ) -> Draw<'a> {
        self.with_determinants(draw, layout, walkers, &textures.matrices)
    }

    fn with_determinants<'a>(
        &'a self,
        draw: Draw<'a>,
        layout: &Layout,
        walkers: usize,
        matrices: &'a Matrices,
    ) -> Draw<'a> {
        draw.input("terms", &self.terms)
            .input("determinants", matrices.determinants.current())
            .uniform("section_rows", layout.rows(walkers * self.matrices))
            .cost(100 * self.iterations)
    }
}

fn term_texels(matrices: &[[usize; 2]], weights: impl Iterator<Item = f64>) -> Vec<[f32; 4]> {
    let texel = |(&[up, down], weight): (&[usize; 2], f64)| {
        let (mantissa, power) = libm::frexp(weight);
        [up as f32, down as f32, mantissa as f32, power as f32]
    };
    matrices.iter().zip(weights).map(texel).collect()
}
