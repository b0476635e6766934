//! The channels of pseudopotentials, whose energy is an integral of Ψ over spheres.
//!
//! ```text
//!   spheres ─→ thresholds ─→ slots ─→ points ─→ orbitals ─→ terms ─→ sums
//!   electron     walker      slot     └────── point of a slot ───┘   walker
//! ```
//!
//! At any moment most electrons are outside the cores. But a shader cannot make a list of any length,
//! so each walker has a fixed number of slots, which go to the electrons that matter most.
//!
//! The random choices are a scrambling of the positions, and not of the step. So the local energy is
//! still a function of the positions alone, and a run resumes exactly.

mod plan;

use std::ops::Range;

use anyhow::{Result, ensure};

use super::electrons::{potential_term, terms};
use super::layout::Layout;
use super::orbitals::Orbitals;
use crate::pass::{Template, Values, glsl, spans};
use crate::qmc::{Point, Wavefunction};
use crate::{Pass, PingPong, Texture};
pub(super) use plan::Quadrature;
use plan::{Core, Plan};

/// More rounds than this hardly lower a threshold.
const MOST_THRESHOLD_LAPS: usize = 5;

pub(super) struct Nonlocal {
    layout: Layout,
    groups: usize,
    slot_count: usize,
    /// The points of a slot that are drawn at once, and those of the whole grid.
    point_counts: [usize; 2],
    channel_packs: usize,
    orbital_packs: usize,
    grid: Texture,
    spheres: Pass,
    thresholds: Pass,
    slots: Pass,
    points: Pass,
    /// One for each span of the orbitals' packs.
    terms: Vec<(Range<usize>, Pass)>,
    sums: Pass,
}

/// What each pass draws, for one batch.
pub(super) struct NonlocalTextures {
    spheres: Texture,
    channels: Vec<Texture>,
    thresholds: Texture,
    slots: [Texture; 2],
    points: [Texture; 2],
    orbitals: PingPong<Vec<Texture>>,
    terms: PingPong<Texture<f32>>,
}

/// A batch of walkers whose Ψ has been evaluated. All but `positions` begin at its first walker.
pub(super) struct Evaluated<'a> {
    pub walkers: Range<usize>,
    pub positions: &'a Texture,
    pub electrons: &'a Texture,
    pub jastrow_shares: &'a Texture,
    pub weights: &'a [Texture],
}

impl Nonlocal {
    /// There is none if no pseudopotential has a channel.
    pub fn new(
        layout: &Layout,
        psi: &Wavefunction,
        quadrature: Quadrature,
    ) -> Result<Option<Self>> {
        let plan = Plan::new(psi, quadrature);
        plan.map(|plan| Self::planned(layout, psi, &plan))
            .transpose()
    }

    fn planned(layout: &Layout, psi: &Wavefunction, plan: &Plan) -> Result<Self> {
        let limits = layout.gpu.limits();
        let terms_of_walker = plan.slots * plan.points;
        let iterations = (2 * terms_of_walker).max(MOST_THRESHOLD_LAPS * layout.electrons());
        ensure!(
            iterations <= limits.loop_iterations,
            "the pseudopotentials need loops of {iterations} iterations, but the limit is {}",
            limits.loop_iterations
        );
        let (channel_packs, orbital_packs) = (
            plan.channels.div_ceil(4),
            psi.occupied_orbitals().len().div_ceil(4),
        );
        let random = Template::new(glsl!("qmc/tuned/random.glsl")).finish()?;
        let with_random = |text| Template::new(text).replace("RANDOM", &random);
        let spheres = with_random(glsl!("qmc/tuned/nonlocal/spheres.frag"))
            .replace("POTENTIAL_TERM", potential_term()?)
            .replace("CHANNEL_PACKS", channel_packs)
            .list("CORES", plan.cores.iter().map(|c| core_values(layout, c)));
        let thresholds = with_random(glsl!("qmc/tuned/nonlocal/thresholds.frag"))
            .replace("LAPS", plan.slots.min(MOST_THRESHOLD_LAPS))
            .replace("SLOTS", plan.slots);
        let slots =
            with_random(glsl!("qmc/tuned/nonlocal/slots.frag")).replace("SLOTS", plan.slots);
        let points = Template::new(glsl!("qmc/tuned/nonlocal/points.frag"))
            .replace("JASTROW", &layout.jastrow.source)
            .replace("POINTS", plan.points)
            .replace("CHANNEL_PACKS", channel_packs)
            .list(
                "CHANNELS",
                (0..plan.channels).map(|l| in_pack(Values::new(), l)),
            );
        let terms = spans(orbital_packs, (limits.inputs - 2) / 2).map(|packs| {
            let template =
                Template::new(glsl!("qmc/tuned/nonlocal/terms.frag")).replace("PACKS", packs.len());
            let name = format!("terms from orbital {}", 4 * packs.start);
            Ok((packs, layout.pass(&name, template)?))
        });
        let sums =
            with_random(glsl!("qmc/tuned/nonlocal/sums.frag")).replace("TERMS", terms_of_walker);
        let node = |&(direction, share): &(Point, f64)| direction.push(share).cast().into();
        let grid: Vec<[f32; 4]> = plan.grid.points.iter().map(node).collect();
        Ok(Self {
            layout: layout.clone(),
            groups: plan.cores.iter().fold(0, |most, c| most.max(c.group + 1)),
            slot_count: plan.slots,
            point_counts: [plan.points, grid.len()],
            channel_packs,
            orbital_packs,
            grid: layout.stream.upload(&layout.gpu, "grid", &grid)?,
            spheres: layout.pass("spheres", spheres)?,
            thresholds: layout.pass("thresholds", thresholds)?,
            slots: layout.pass("slots", slots)?,
            points: layout.pass("points", points)?,
            terms: terms.collect::<Result<_>>()?,
            sums: layout.pass("non-local sums", sums)?,
        })
    }

    fn points_of(&self, walkers: usize) -> usize {
        walkers * self.slot_count * self.point_counts[0]
    }

    /// All the points at which one walker needs the orbitals.
    pub fn points_per_walker(&self) -> usize {
        self.groups * self.slot_count * self.point_counts[1]
    }

    /// The most walkers whose points fit a texture, and a fair share of memory.
    pub fn batch(&self) -> usize {
        let share = self.layout.gpu.limits().batch_texels / self.orbital_packs;
        (self.layout.stream.capacity().min(share) / self.points_of(1)).max(1)
    }

    pub fn textures(&self, walkers: usize) -> Result<NonlocalTextures> {
        let layout = &self.layout;
        let electrons = walkers * layout.electrons();
        let (slots, points) = (walkers * self.slot_count, self.points_of(walkers));
        let orbitals = layout.several("orbitals at points", points, self.orbital_packs)?;
        Ok(NonlocalTextures {
            spheres: layout.zeros("spheres", electrons)?,
            channels: layout.several("channels", electrons, self.channel_packs)?,
            thresholds: layout.zeros("thresholds", walkers)?,
            slots: [layout.zeros("slots", slots)?, layout.zeros("turns", slots)?],
            points: [
                layout.zeros("points", points)?,
                layout.zeros("factors", points)?,
            ],
            orbitals: PingPong::of_targets(orbitals)?,
            terms: PingPong::new(layout.zeros("non-local terms", points)?)?,
        })
    }

    /// Draws the two outputs of `sums.frag` to the walkers' places in `results`.
    pub fn draw(
        &self,
        batch: &Evaluated,
        orbitals: &Orbitals,
        textures: &mut NonlocalTextures,
        results: &mut [Texture],
    ) -> Result<()> {
        let region = self.layout.around(self.points_of(batch.walkers.len()));
        let [at_once, in_all] = self.point_counts;
        let mut continues = false;
        for group in 0..self.groups {
            self.fill_slots(batch, group, textures)?;
            for first_point in (0..in_all).step_by(at_once) {
                self.place_points(batch, first_point, textures)?;
                let [points, factors] = &textures.points;
                orbitals.draw_values(points, region, &mut textures.orbitals)?;
                for (packs, pass) in &self.terms {
                    textures.terms.step(|earlier, next| {
                        pass.input("factors", factors)
                            .inputs("weights", &batch.weights[packs.clone()])
                            .inputs("orbitals", &textures.orbitals.current()[packs.clone()])
                            .input("earlier", earlier)
                            .uniform("continues", i32::from(continues))
                            .within(region)
                            .draw(next)
                    })?;
                    continues = true;
                }
            }
        }
        self.sums
            .input("terms", textures.terms.current())
            .input("points", &textures.points[0])
            .input("factors", &textures.points[1])
            .uniform("first_walker", batch.walkers.start)
            .items(batch.walkers.clone())
            .cost(20 * self.points_of(1))
            .draw(results)
    }

    fn fill_slots(
        &self,
        batch: &Evaluated,
        group: usize,
        textures: &mut NonlocalTextures,
    ) -> Result<()> {
        let (layout, walkers) = (&self.layout, batch.walkers.len());
        self.spheres
            .input("electrons", batch.electrons)
            .uniform("group", group)
            .within(layout.around(walkers * layout.electrons()))
            .draw(&mut (&mut textures.spheres, &mut textures.channels))?;
        self.thresholds
            .input("electrons", batch.electrons)
            .input("spheres", &textures.spheres)
            .within(layout.around(walkers))
            .cost(10 * MOST_THRESHOLD_LAPS * layout.electrons())
            .draw(&mut textures.thresholds)?;
        self.slots
            .input("electrons", batch.electrons)
            .input("spheres", &textures.spheres)
            .input("thresholds", &textures.thresholds)
            .within(layout.around(walkers * self.slot_count))
            .cost(10 * layout.electrons())
            .draw(&mut textures.slots)
    }

    fn place_points(
        &self,
        batch: &Evaluated,
        first_point: usize,
        textures: &mut NonlocalTextures,
    ) -> Result<()> {
        let layout = &self.layout;
        (layout.jastrow.parameters().supply(self.points.begin()))
            .input("positions", batch.positions)
            .uniform("first_electron", batch.walkers.start * layout.electrons())
            .input("slots", &textures.slots[0])
            .input("turns", &textures.slots[1])
            .input("electrons", batch.electrons)
            .input("shares", batch.jastrow_shares)
            .input("spheres", &textures.spheres)
            .inputs("channels", &textures.channels)
            .input("grid", &self.grid)
            .uniform("first_point", first_point)
            .within(layout.around(self.points_of(batch.walkers.len())))
            .cost(50 * layout.jastrow.iterations)
            .draw(&mut textures.points)
    }
}

fn core_values(layout: &Layout, core: &Core) -> Values {
    let [centre, rest] = layout.centre_and_rest(core.nucleus);
    let channels = core.potential.channels.iter().enumerate();
    let terms = channels.flat_map(|(l, channel)| {
        terms(channel).map(move |term| in_pack(term, l).replace("MULTIPLICITY", (2 * l + 1) as f64))
    });
    Values::new()
        .replace("CENTRE", centre)
        .replace("REST", rest)
        .replace("REACH", core.reach)
        .replace("GROUP", core.group)
        .list("TERMS", terms)
}

/// Says where channel `l` lies among the packs.
fn in_pack(values: Values, l: usize) -> Values {
    values.replace("PACK", l / 4).replace("CHANNEL", l % 4)
}
