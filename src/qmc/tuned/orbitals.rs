//! The two products with the orbital coefficients C.
//!
//! The first gives the orbitals at each electron, φ = C χ. The second takes a weight w for each
//! orbital, and gives Σ w ∇φ and Σ w ∇²φ as (Cᵀw)·∇χ and (Cᵀw)·∇²χ. Each is cut into tiles of some
//! orbitals and some atoms, one draw to a tile, which add up by ping-pong.

use std::collections::BTreeSet;
use std::ops::Range;
use std::rc::Rc;

use anyhow::Result;

use super::constants::{Constants, Supply};
use super::layout::Layout;
use super::shells::Atom;
use super::tile_source::{derivative_template, value_template};
use crate::pass::{Draw, Section, SharedPasses, Template, spans};
use crate::{Pass, PingPong, Texture};

/// Compile time grows faster than the size of a shader, and a large one falls out of the
/// instruction cache. A small one spends its time on fetches.
const CONSTANTS_PER_SHADER: usize = 4096;
/// So few coefficients compile in well under a second.
const ALWAYS_PASTED: usize = 2048;
/// The packs in a tile that fetches its constants. Few keep its shader quick to compile.
const FETCHED_PACKS: usize = 7;
/// Fetching costs a job of this many electrons a few seconds, on llvmpipe and on a GPU. Pasting takes
/// longer than that, but only once, since the shaders are cached.
const ELECTRONS_WORTH_PASTING: [u64; 2] = [200_000, 2_000_000];

pub(super) struct Orbitals {
    pub supply: Supply,
    /// By run of atoms, then by span of packs.
    values: Vec<Vec<Tile>>,
    derivatives: Vec<Tile>,
}

struct Tile {
    packs: Range<usize>,
    pass: Rc<Pass>,
    constants: Texture,
}

/// The first word of a pass's name, and the template of a tile.
type Product = (
    &'static str,
    fn(&[Atom], Range<usize>, &Constants) -> Result<Template>,
);
const VALUES: Product = ("orbitals", value_template);
const DERIVATIVES: Product = ("derivatives", derivative_template);

/// The quicker way to find the orbitals at this many electrons in all, compile time included.
pub(super) fn best_supply(layout: &Layout, atoms: &[Atom], packs: usize, electrons: u64) -> Supply {
    let constants = 4 * packs * function_count(atoms);
    let kinds: BTreeSet<_> = atoms.iter().map(|atom| atom.functions.len()).collect();
    let shared = 4 * packs.min(FETCHED_PACKS) * kinds.iter().sum::<usize>();
    // A shared shader comes in two widths, and a fetch takes twice as long to compile as a number.
    let saves_time = constants > ALWAYS_PASTED.max(4 * shared);
    let enough = ELECTRONS_WORTH_PASTING[usize::from(!layout.gpu.device().software)];
    if saves_time && electrons < enough && shared <= layout.stream.capacity() / 2 {
        Supply::Fetched
    } else {
        Supply::Pasted
    }
}

impl Orbitals {
    pub fn new(layout: &Layout, atoms: &[Atom], packs: usize, supply: Supply) -> Result<Self> {
        let mut shared = SharedPasses::default();
        let mut tile = |product: Product, run: &[Atom], packs: Range<usize>, is_first| {
            let (stage, template) = product;
            let first_atom = run.first().map_or(0, |atom| atom.nucleus);
            let name = format!("{stage} from atom {first_atom} orbital {}", 4 * packs.start);
            let constants = Constants::new(supply);
            let template = template(run, packs.clone(), &constants)?;
            let source = layout.finish(template.replace("IS_FIRST", constants.bool(is_first)))?;
            anyhow::Ok(Tile {
                packs,
                pass: shared.pass(&layout.gpu, &name, &source)?,
                constants: constants.upload(layout)?,
            })
        };
        let spans = |most: usize| match supply {
            Supply::Pasted => spans(packs, most),
            Supply::Fetched => spans(packs, most.min(FETCHED_PACKS)),
        };
        let runs = |packs: usize| match supply {
            Supply::Pasted => runs(atoms, packs),
            Supply::Fetched => atoms.chunks(1).collect(),
        };

        let limits = layout.gpu.limits();
        let target_spans = spans(limits.render_targets);
        let mut values = Vec::new();
        for run in runs(packs.div_ceil(target_spans.len())) {
            let one = |span| tile(VALUES, run, span, values.is_empty());
            values.push(target_spans.clone().map(one).collect::<Result<_>>()?);
        }

        let mut derivatives = Vec::new();
        for span in spans(limits.inputs - 3) {
            for run in runs(span.len()) {
                let is_first = derivatives.is_empty();
                derivatives.push(tile(DERIVATIVES, run, span.clone(), is_first)?);
            }
        }
        Ok(Self {
            supply,
            values,
            derivatives,
        })
    }

    /// Draws the orbitals at `electrons`, a texture for each pack.
    pub fn draw_values(
        &self,
        electrons: &Texture,
        region: Section,
        orbitals: &mut PingPong<Vec<Texture>>,
    ) -> Result<()> {
        self.values.iter().try_for_each(|tiles| {
            orbitals.step(|earlier, next| {
                tiles.iter().try_for_each(|tile| {
                    tile.begin(electrons, region)
                        .inputs("earlier", &earlier[tile.packs.clone()])
                        .draw(&mut next[tile.packs.clone()])
                })
            })
        })
    }

    /// Draws Σ w ∇φ and Σ w ∇²φ at `electrons`.
    pub fn draw_derivatives(
        &self,
        electrons: &Texture,
        weights: &[Texture],
        region: Section,
        derivatives: &mut PingPong,
    ) -> Result<()> {
        self.derivatives.iter().try_for_each(|tile| {
            derivatives.step(|earlier, next| {
                tile.begin(electrons, region)
                    .inputs("weights", &weights[tile.packs.clone()])
                    .input("earlier", earlier)
                    .draw(next)
            })
        })
    }
}

impl Tile {
    fn begin<'a>(&'a self, electrons: &'a Texture, region: Section) -> Draw<'a> {
        self.pass
            .input("electrons", electrons)
            .input("constants", &self.constants)
            .within(region)
    }
}

fn function_count(atoms: &[Atom]) -> usize {
    atoms.iter().map(|atom| atom.functions.len()).sum()
}

/// Cuts the atoms into runs of about the same number of functions, each fit for one shader.
fn runs(atoms: &[Atom], packs: usize) -> Vec<&[Atom]> {
    let functions = function_count(atoms);
    let count = (4 * packs * functions).div_ceil(CONSTANTS_PER_SHADER);
    let (mut runs, mut start, mut seen) = (Vec::new(), 0, 0);
    for (index, atom) in atoms.iter().enumerate() {
        seen += atom.functions.len();
        if seen * count >= (runs.len() + 1) * functions && index + 1 < atoms.len() {
            runs.push(&atoms[start..=index]);
            start = index + 1;
        }
    }
    runs.push(&atoms[start..]);
    runs
}
