//! The energy error of a star cluster against the time step.

use anyhow::Result;
use nalgebra::Vector3;
use ndarray::Array2;
use rand::{RngExt, SeedableRng};
use rand_distr::{Distribution, UnitSphere};
use rand_pcg::Pcg64Mcg;

use super::{numbers, start};
use crate::Gpu;
use crate::experiments::claim::figure;
use crate::experiments::finding::Study;
use crate::experiments::inputs::worst;
use crate::experiments::studies::Setup;
use crate::experiments::{Cell, Check, Claim, Table};
use crate::pipeline::Settings;

type Vector = Vector3<f64>;

const SOFTENING: f64 = 0.05;
/// The energy is measured this often in the one unit of time.
const SNAPSHOTS: usize = 8;
const PUBLISHED: f64 = 1e-6;
/// The figure is an order of magnitude, so a floor within this factor is near it.
const NEAR: f64 = 10.0;

pub(in crate::experiments) fn run(gpu: &Gpu, setup: &Setup) -> Result<Study> {
    let stars = setup.choose(50, 250);
    let cluster = Cluster::plummer(stars, setup.seed);
    let mut table = Table::new(
        "Largest relative error of the energy",
        &["steps", "rendered", "f64"],
    )
    .plotted(1..3, "relative energy error", [true, true])
    .level("published floor", PUBLISHED);
    let (energy, mut apart) = (cluster.energy(), f64::NAN);
    for steps in (0..8).map(|doublings| (3 * SNAPSHOTS) << doublings) {
        let paths = [cluster.rendered(gpu, steps)?, cluster.integrated(steps)];
        let errors = paths.each_ref().map(|path| {
            worst(
                path.iter()
                    .map(|later| (later.energy() / energy - 1.0).abs()),
            )
        });
        table.add([Cell::Count(steps)], errors);
        let [found, exact] = paths.each_ref().map(|path| &path[0].positions);
        apart = worst(
            found
                .iter()
                .zip(exact)
                .map(|(found, exact)| (found - exact).norm()),
        );
    }
    // Sixteen times the steps would cut an error of fourth order by 65,536.
    let last_five = &table.column(1)[3..];
    let (floor, fall) = (
        worst(last_five[2..].iter().copied()),
        last_five[0] / last_five[4],
    );
    let has_stopped = last_five[2] < NEAR * last_five[4];
    let reason = format!(
        "With 16 times the steps the error falls {} times. It ends at {:.1} times float32's rounding of \
         6e-8, averaged over {stars} stars of our own choosing.",
        figure(fall),
        floor / f64::from(f32::EPSILON / 2.0)
    );
    let claim = Claim::new("With float32 forces, the energy error stops falling.", "near 1e-6, against 1e-11 on special hardware")
        .ours(format!("at {}", figure(floor)))
        .against(format!("the same steps in f64, which reach {}", figure(table.last(2))))
        .judged(
            format!(
                "the last three errors fall by less than {NEAR} times, where fourth order would give 256, \
                 and the largest is within {NEAR} times of the figure"
            ),
            has_stopped && (PUBLISHED / NEAR..=PUBLISHED * NEAR).contains(&floor),
            reason,
        );
    let measure = "Largest distance of a star from its place in f64, an eighth of the way";
    Ok(Study {
        title: "A star cluster",
        source: "Portegies Zwart, Belleman and Geldof, “High-performance direct gravitational N-body \
            simulations on graphics processing units”, New Astronomy (2007); from the abstract",
        method: format!(
            "examples/pipelines/nbody takes fourth-order Hermite steps, all in float32, through one unit of \
             time. The initial conditions are ours: a Plummer sphere of {stars} equal stars, with a \
             softening of {SOFTENING}. Energies are summed in f64."
        ),
        tables: vec![table],
        claims: vec![claim],
        checks: vec![Check::at_most(measure, apart, 1e-3)],
    })
}

/// Stars of equal mass, 1 in all.
#[derive(Clone)]
struct Cluster {
    positions: Vec<Vector>,
    velocities: Vec<Vector>,
}

impl Cluster {
    /// By the recipe of Aarseth, Hénon and Wielen, in units that make the energy about −1/4.
    fn plummer(stars: usize, seed: u64) -> Self {
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        let scale = 3.0 * std::f64::consts::PI / 16.0;
        let star = |_| {
            let radius = (random.random_range(0.001..0.99_f64).powf(-2.0 / 3.0) - 1.0).powf(-0.5);
            // The speed as a share of the escape speed, by rejection sampling.
            let share = loop {
                let q: f64 = random.random();
                if 0.1 * random.random::<f64>() < q * q * (1.0 - q * q).powf(3.5) {
                    break q;
                }
            };
            let escape = (2.0 / scale / radius.hypot(1.0)).sqrt();
            // Both precisions start from the same numbers.
            let mut any_way = |length: f64| {
                (length * Vector::from(UnitSphere.sample(&mut random)))
                    .cast::<f32>()
                    .cast()
            };
            (any_way(scale * radius), any_way(share * escape))
        };
        let (positions, velocities) = (0..stars).map(star).unzip();
        Self {
            positions,
            velocities,
        }
    }

    fn mass(&self) -> f64 {
        f64::from(1.0 / self.positions.len() as f32)
    }

    fn energy(&self) -> f64 {
        let kinetic: f64 = self.velocities.iter().map(|v| v.norm_squared() / 2.0).sum();
        let inverse_distances = self.positions.iter().enumerate().flat_map(|(i, a)| {
            (self.positions[..i].iter()).map(move |b| (a - b).norm().hypot(SOFTENING).recip())
        });
        self.mass() * (kinetic - self.mass() * inverse_distances.sum::<f64>())
    }

    /// The cluster at each snapshot, as the example moves it.
    fn rendered(&self, gpu: &Gpu, steps: usize) -> Result<Vec<Self>> {
        let positions: Vec<_> = self
            .positions
            .iter()
            .map(|x| [x.x, x.y, x.z, self.mass()])
            .collect();
        let velocities: Vec<_> = self.velocities.iter().map(|v| [v.x, v.y, v.z]).collect();
        let settings = Settings::default()
            .input("position", Array2::from(positions))
            .input("velocity", Array2::from(velocities))
            .uniform("softening", [SOFTENING])
            .uniform("dt", [1.0 / steps as f64]);
        let mut run = start(gpu, "nbody", settings.steps(steps))?;
        let mut path = Vec::new();
        while run.step()?.is_some() {
            if run
                .steps()
                .is_some_and(|[done, _]| done == (path.len() + 1) * steps / SNAPSHOTS)
            {
                let vectors = |name, channels| {
                    let numbers = numbers(&run, name)?;
                    anyhow::Ok(
                        numbers
                            .chunks(channels)
                            .map(|row| Vector::new(row[0], row[1], row[2]))
                            .collect(),
                    )
                };
                path.push(Self {
                    positions: vectors("position", 4)?,
                    velocities: vectors("velocity", 3)?,
                });
            }
        }
        anyhow::ensure!(
            path.len() == SNAPSHOTS,
            "the example did not take its {steps} steps"
        );
        Ok(path)
    }

    /// The same in f64.
    fn integrated(&self, steps: usize) -> Vec<Self> {
        let (dt, mut now, mut path) = (1.0 / steps as f64, self.clone(), Vec::new());
        let mut derivatives = now.derivatives();
        for step in 1..=steps {
            let mut trial = now.clone();
            for (i, [a, j]) in derivatives.iter().enumerate() {
                trial.positions[i] += dt * (now.velocities[i] + dt / 2.0 * (a + dt / 3.0 * j));
                trial.velocities[i] += dt * (a + dt / 2.0 * j);
            }
            let before = std::mem::replace(&mut derivatives, trial.derivatives());
            for (i, ([a0, j0], [a1, j1])) in before.iter().zip(&derivatives).enumerate() {
                let v0 = now.velocities[i];
                now.velocities[i] += dt / 2.0 * (a0 + a1) + dt * dt / 12.0 * (j0 - j1);
                now.positions[i] +=
                    dt / 2.0 * (v0 + now.velocities[i]) + dt * dt / 12.0 * (a0 - a1);
            }
            if step % (steps / SNAPSHOTS) == 0 {
                path.push(now.clone());
            }
        }
        path
    }

    /// The acceleration and the jerk of each star.
    fn derivatives(&self) -> Vec<[Vector; 2]> {
        let (mass, mut derivatives) = (
            self.mass(),
            vec![[Vector::zeros(); 2]; self.positions.len()],
        );
        for i in 0..derivatives.len() {
            for k in 0..i {
                let (r, u) = (
                    self.positions[k] - self.positions[i],
                    self.velocities[k] - self.velocities[i],
                );
                let square = r.norm_squared() + SOFTENING * SOFTENING;
                let strength = mass / (square * square.sqrt());
                let (a, j) = (strength * r, strength * (u - 3.0 * r.dot(&u) / square * r));
                derivatives[i] = [derivatives[i][0] + a, derivatives[i][1] + j];
                derivatives[k] = [derivatives[k][0] - a, derivatives[k][1] - j];
            }
        }
        derivatives
    }
}
