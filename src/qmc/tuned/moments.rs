//! The matrices of the linear method, summed over walkers.
//!
//! ```text
//!   term changes ──┐                       ┌─→ moments: Σ f fᵀ      f: Ψ and its derivatives, over Ψ
//!                  ├─→ expansion basis ────┤
//!   weight changes ┘                       └─→ moments: Σ f hᵀ      h: H − E applied to those, over Ψ
//! ```
//!
//! Until the last pass, a texture has a column for each walker, and a row for each function or each
//! four. Row 0 is Ψ itself.

use std::ops::Range;

use anyhow::{Result, ensure};
use nalgebra::DMatrix;

use super::TunedEnsemble;
use super::jastrow::{self, JastrowCode, ParameterRows};
use super::layout::Layout;
use crate::pass::{Region, Template, glsl, spans};
use crate::qmc::Wavefunction;
use crate::qmc::jastrow::Space;
use crate::{Pass, PingPong, Texture};

/// The walkers are summed in groups, to give the last pass about this many fragments.
const SOFTWARE_FRAGMENTS: usize = 1 << 10;
const HARDWARE_FRAGMENTS: usize = 1 << 13;
/// Local energies this many standard deviations from their mean begin to fade out.
const FARTHEST: f64 = 8.0;

/// Sums over samples, in the basis of Ψ and its derivatives.
#[derive(Clone)]
pub(in crate::qmc) struct Moments {
    /// Σ f fᵀ.
    pub overlap: DMatrix<f64>,
    /// Σ f hᵀ.
    pub hamiltonian: DMatrix<f64>,
    /// The multiple of Ψ that was taken from each derivative.
    pub offsets: Vec<f64>,
    /// E, and the standard deviation of the local energy.
    energy: [f64; 2],
}

impl Moments {
    /// No samples yet. For accuracy, the arguments should be near the means that will be found.
    pub fn new(offsets: Vec<f64>, energy: f64, deviation: f64) -> Self {
        let zeros = DMatrix::zeros(offsets.len() + 1, offsets.len() + 1);
        Self {
            overlap: zeros.clone(),
            hamiltonian: zeros,
            offsets,
            energy: [energy, deviation],
        }
    }

    /// The mean of each derivative of ln Ψ.
    pub fn means(&self) -> Vec<f64> {
        let found = (1..).map(|k| self.overlap[(0, k)] / self.overlap[(0, 0)]);
        self.offsets
            .iter()
            .zip(found)
            .map(|(offset, found)| offset + found)
            .collect()
    }
}

pub(in crate::qmc) struct MomentPasses {
    layout: Layout,
    walkers: usize,
    packs: usize,
    groups: usize,
    /// A pass for each term, with its rows.
    term_changes: Vec<(Pass, Range<usize>)>,
    /// The most loop iterations that one of those spends on an electron.
    iterations: usize,
    weight_changes: Option<Pass>,
    expansion_basis: Pass,
    moments: Pass,
    directions: ParameterRows,
    means: Texture,
    changes: PingPong,
    basis: Vec<Texture>,
    /// The four rows of the blocks of each matrix.
    sums: [Vec<Texture>; 2],
}

impl MomentPasses {
    pub fn new(
        ensemble: &TunedEnsemble,
        psi: &Wavefunction,
        space: &Space,
        walkers: usize,
    ) -> Result<Self> {
        let layout = ensemble.layout();
        let (gpu, packs) = (&layout.gpu, (space.len() + 1).div_ceil(4));
        let side = gpu.limits().texture_side;
        ensure!(
            4 * packs <= side,
            "{} parameters do not fit a texture size limit of {side}",
            space.len()
        );
        let (mut term_changes, mut iterations, mut rows) = (Vec::new(), 0, vec![Vec::new()]);
        for (term, directions) in &space.terms {
            let code = JastrowCode::adjustable(gpu, psi, std::slice::from_ref(term))?;
            let template =
                Template::new(glsl!("qmc/tuned/term_changes.frag")).replace("TERMS", &code.source);
            let pass = layout.pass(&format!("changes of term {}", term_changes.len()), template)?;
            term_changes.push((pass, rows.len()..rows.len() + directions.len()));
            iterations = code.iterations.max(iterations);
            for direction in directions {
                rows.push(jastrow::row_of([direction])?);
            }
        }

        let fragments = if gpu.device().software {
            SOFTWARE_FRAGMENTS
        } else {
            HARDWARE_FRAGMENTS
        };
        let most_groups = (fragments / (packs * packs))
            .min(walkers / 32)
            .min(side / packs);
        let groups = (1..=most_groups)
            .rfind(|&groups| walkers.is_multiple_of(groups))
            .unwrap_or(1);
        let sums = |name| gpu.textures(name, [packs, packs * groups], 4);
        let pass = |name, text| layout.pass(name, Template::new(text));
        let weight_changes = || pass("changes of weights", glsl!("qmc/tuned/weight_changes.frag"));
        Ok(Self {
            layout: layout.clone(),
            walkers,
            packs,
            groups,
            term_changes,
            iterations,
            weight_changes: (!space.weights.is_empty())
                .then(weight_changes)
                .transpose()?,
            expansion_basis: pass("expansion basis", glsl!("qmc/tuned/expansion_basis.frag"))?,
            moments: gpu.pass(
                "moments",
                &Template::new(glsl!("qmc/tuned/moments.frag")).finish()?,
            )?,
            directions: ParameterRows::new(gpu, &rows)?,
            means: layout.zeros("mean changes", packs)?,
            changes: PingPong::new(gpu.texture("changes", [walkers, 4 * packs])?)?,
            basis: gpu.textures("expansion basis", [walkers, packs], 2)?,
            sums: [sums("overlap")?, sums("Hamiltonian")?],
        })
    }

    /// Adds the walkers of `ensemble`, which samples `psi`, to `total`.
    pub fn add(
        &mut self,
        ensemble: &mut TunedEnsemble,
        psi: &Wavefunction,
        space: &Space,
        total: &mut Moments,
    ) -> Result<()> {
        self.draw_term_changes(ensemble)?;
        self.draw_weight_changes(ensemble, psi, space)?;

        // Nothing draws row 0 of the changes, so this mean makes its function 1.
        let mut means: Vec<f32> = [-1.0]
            .iter()
            .chain(&total.offsets)
            .map(|&m| m as f32)
            .collect();
        means.resize(4 * self.packs, 0.0);
        self.layout
            .stream
            .write(&mut self.means, means.as_chunks().0)?;
        let [energy, deviation] = total.energy;
        (self
            .expansion_basis
            .input("states", &ensemble.population().states))
        .input("changes", self.changes.current())
        .input("means", &self.means)
        .uniform("mean_energy", energy)
        .uniform("farthest_energy", FARTHEST * deviation)
        .draw(&mut self.basis)?;

        let in_group = self.walkers / self.groups;
        for (right, sums) in self.basis.iter().zip(&mut self.sums) {
            (self
                .moments
                .input("left", &self.basis[0])
                .input("right", right))
            .uniform("packs", self.packs)
            .uniform("walkers_in_group", in_group)
            .cost(50 * in_group)
            .draw(sums)?;
        }
        self.read(&self.sums[0], &mut total.overlap)?;
        self.read(&self.sums[1], &mut total.hamiltonian)
    }

    fn rows(&self, rows: &Range<usize>) -> [Region; 1] {
        [Region::new([0, rows.start], [self.walkers, rows.len()])]
    }

    fn draw_term_changes(&mut self, ensemble: &TunedEnsemble) -> Result<()> {
        let population = ensemble.population();
        let at_once = self.layout.gpu.limits().loop_iterations / (self.iterations + 1);
        let regions: Vec<_> = self
            .term_changes
            .iter()
            .map(|(_, rows)| self.rows(rows))
            .collect();
        for electrons in spans(self.layout.electrons(), at_once) {
            self.changes.step(|earlier, next| {
                self.term_changes
                    .iter()
                    .zip(&regions)
                    .try_for_each(|((pass, _), &region)| {
                        (self.directions.supply(pass.begin()))
                            .input("positions", &population.positions)
                            .input("gradients", &population.gradients)
                            .input("earlier", earlier)
                            .uniform("electrons", [electrons.start, electrons.end])
                            .within(region)
                            .cost(100 * electrons.len() * (self.iterations + 1))
                            .draw(next)
                    })
            })?;
        }
        Ok(())
    }

    fn draw_weight_changes(
        &mut self,
        ensemble: &mut TunedEnsemble,
        psi: &Wavefunction,
        space: &Space,
    ) -> Result<()> {
        let Some(pass) = &self.weight_changes else {
            return Ok(());
        };
        let weights = || psi.determinants.iter().map(|term| term.coefficient);
        for (row, direction) in (space.len() + 1 - space.weights.len()..).zip(&space.weights) {
            ensemble.set_weights(weights().zip(direction).map(|(weight, step)| weight + step))?;
            let [states, values] = ensemble.evaluate_again()?;
            let draw = pass.input("states", states).input("values", values);
            draw.within(self.rows(&(row..row + 1)))
                .draw(self.changes.current_mut())?;
        }
        ensemble.set_weights(weights())
    }

    fn read(&self, sums: &[Texture], matrix: &mut DMatrix<f64>) -> Result<()> {
        let size = matrix.nrows();
        for (row_in_block, texture) in sums.iter().enumerate() {
            for (y, texels) in texture.read()?.chunks(self.packs).enumerate() {
                let row = 4 * (y % self.packs) + row_in_block;
                if row < size {
                    for (total, &sum) in matrix.row_mut(row).iter_mut().zip(texels.as_flattened()) {
                        *total += f64::from(sum);
                    }
                }
            }
        }
        Ok(())
    }
}
