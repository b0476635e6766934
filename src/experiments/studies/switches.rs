//! The switches of the 2005 product, one at a time, against the ceilings.

use anyhow::Result;

use super::{Setup, product};
use crate::experiments::claim::figure;
use crate::experiments::finding::Study;
use crate::experiments::table::text;
use crate::experiments::{Ceilings, Cell, Claim, Table};
use crate::matmul::{MatmulOptions, Mrt};
use crate::{Gpu, GpuOptions};

const FIGURES: [&str; 3] = ["GFLOP/s", "% of arithmetic ceiling", "% of fetch ceiling"];
/// A product that waits for its cache is this many times as near that ceiling as the other, and gains
/// this much from half the fetches.
const NEARER: f64 = 2.0;
const GAIN: f64 = 1.25;

/// Variants of the product to compare, each with the cells that name it.
type Variants<'a> = Vec<(Vec<Cell>, &'a Gpu, MatmulOptions)>;

pub(super) fn run(gpu: &Gpu, setup: &Setup) -> Result<Study> {
    let ceilings = Ceilings::measure(gpu)?;
    let walkers = product::walkers(gpu, setup);
    let compare = |title: &str, labels: &[&str], variants: Variants| {
        let speeds = product::speeds(
            gpu,
            setup,
            variants.iter().map(|&(_, gpu, options)| (gpu, options)),
        )?;
        let mut table = Table::new(title, &[labels, &FIGURES].concat());
        for (flops, (labels, _, options)) in speeds.into_iter().zip(variants) {
            // A step fetches a texel for each row and column of targets, and does 16 flops for each target.
            let Mrt { width, height } = options.mrt;
            let fetches = flops * (width + height) as f64 / (16 * width * height) as f64;
            let shares = [flops / ceilings.flops, fetches / ceilings.fetches];
            table.add(labels, [flops / 1e9, 100.0 * shares[0], 100.0 * shares[1]]);
        }
        anyhow::Ok(table)
    };
    let looped = product::looped();

    let grids = [[1, 1], [2, 1], [2, 2], [2, 4]].into_iter();
    let grids = grids.filter(|[width, height]| width * height <= gpu.limits().render_targets);
    let variants = grids.map(|[width, height]| {
        let mrt = Mrt { width, height };
        (
            vec![Cell::Count(width * height), text(mrt)],
            gpu,
            MatmulOptions { mrt, ..looped },
        )
    });
    let by_targets = compare("Render targets", &["targets", "grid"], variants.collect())?.plotted(
        3..5,
        "% of the ceiling",
        [false, false],
    );

    let loops = setup.to_time(gpu, &[4, 16, 150][..], &[4, 16, 64, 150, 258]);
    let variants = loops.iter().map(|&loops| {
        let loops_per_pass = Some(loops);
        (
            vec![Cell::Count(loops)],
            gpu,
            MatmulOptions {
                loops_per_pass,
                ..looped
            },
        )
    });
    let by_loops = compare("Loops in a pass", &["loops"], variants.collect())?.plotted(
        [1],
        "GFLOP/s",
        [true, false],
    );

    let quads = Gpu::new(GpuOptions {
        use_triangles: false,
        ..gpu.options().clone()
    })?;
    let mut variants = vec![
        (vec![text("loop, triangle")], gpu, looped),
        (vec![text("loop, quad")], &quads, looped),
    ];
    if setup.to_time(gpu, false, true) {
        let unrolled = MatmulOptions {
            unroll: true,
            ..looped
        };
        variants.push((vec![text("unrolled, triangle")], gpu, unrolled));
    }
    let others = compare("Geometry and unrolling", &["setting"], variants)?;

    let [arithmetic, fetches] = [3, 4].map(|column| by_targets.column(column)[0]);
    let rates = by_targets.column(2);
    let gain = rates.get(2).map_or(f64::NAN, |four| four / rates[0]);
    let statement = "A GPU's dense product is limited by its cache, not by arithmetic.";
    let claim = Claim::new(statement, "no figure is taken")
        .ours(format!("{fetches:.0}% of the fetch ceiling, {arithmetic:.0}% of the arithmetic one"))
        .against(format!(
            "this device's {} G fetches/s and {} GFLOP/s",
            figure(ceilings.fetches / 1e9),
            figure(ceilings.flops / 1e9)
        ))
        .judged(
            format!(
                "with one target the first share is {NEARER} times the second, and four targets, with \
                 half the fetches, are {GAIN} times as fast"
            ),
            fetches >= NEARER * arithmetic && gain >= GAIN,
            format!(
                "The first share is {} times the second, and half the fetches give {} times the speed.",
                figure(fetches / arithmetic),
                figure(gain)
            ),
        );
    Ok(Study {
        title: "What limits the matrix product",
        source: "Fatahalian, Sugerman and Hanrahan, “Understanding the efficiency of GPU algorithms \
            for matrix-matrix multiplication”, Graphics Hardware 2004",
        method: format!(
            "The 2005 layout for {walkers} walkers of HMX, with 2 × 2 targets and a loop of 150 steps a \
             pass, but for the switch that is varied. The ceilings are measured with shaders that \
             only fetch, or only multiply and add."
        ),
        tables: vec![by_targets, by_loops, others],
        claims: vec![claim.about_a_gpu(gpu)],
        checks: Vec::new(),
    })
}
