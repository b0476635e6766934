//! The speed-up of the paper's three kernels and of its whole program, as molecules grow.

use anyhow::Result;
use ndarray::linalg::general_mat_mul;
use ndarray::{Array2, ArrayView3, s};

use super::{ANDERSON, Setup};
use crate::experiments::claim::{figure, time};
use crate::experiments::finding::Study;
use crate::experiments::inputs::{noise, worst};
use crate::experiments::race::{Runner, race};
use crate::experiments::table::text;
use crate::experiments::{Cell, Claim, Table};
use crate::jastrow::{self, Jastrow};
use crate::matmul::{Matmul, MatmulOptions};
use crate::qmc::{BasisPasses, CpuBuild, Walk, Wavefunction};
use crate::{Gpu, Preset};

/// The electrons and basis functions of QMcBeaver's seven benchmark inputs.
const SIZES: [(&str, [usize; 2]); 7] = [
    ("acetic acid", [32, 80]),
    ("benzaldehyde", [56, 150]),
    ("[10]annulene", [70, 200]),
    ("diazobenzene", [96, 326]),
    ("lysine", [102, 280]),
    ("arginine", [116, 387]),
    ("HMX", [152, 516]),
];

/// The paper's best speed-ups.
const OF_A_KERNEL: f64 = 30.0;
const OF_THE_PROGRAM: f64 = 6.0;

/// The CPU takes the same time for each walker, so it is given only a few.
const HOST_WALKERS: usize = 4;
/// The three kernels, and then the program.
const JOBS: [&str; 4] = ["basis", "multiply", "Jastrow", "whole step"];

/// The seconds that each of the [`JOBS`] takes for one walker.
struct Times {
    rendered: [f64; 4],
    host: [f64; 4],
}

pub(super) fn run(gpu: &Gpu, setup: &Setup) -> Result<Study> {
    let mut molecules = molecules(setup)?;
    if setup.molecules.is_empty() {
        molecules.truncate(setup.to_time(gpu, 3, SIZES.len()));
    }
    let walkers = setup.to_time(gpu, 9, setup.choose(49, 256));
    // The tuned preset pastes its coefficients, which a software renderer is slow to compile.
    let with_tuned = setup.to_time(gpu, false, true);
    let labels = ["electrons", "molecule", "basis functions"];
    let columns = [
        &labels[..],
        &JOBS,
        &["whole step, tuned"][..usize::from(with_tuned)],
    ]
    .concat();
    let mut speed_ups = Table::new("Speed-up over one CPU core", &columns)
        .plotted(3..columns.len(), "speed-up", [false, true])
        .level("published, kernel", OF_A_KERNEL)
        .level("published, program", OF_THE_PROGRAM);
    let [mut rendered, mut host] = ["by rendering", "on one CPU core"].map(|place| {
        let title = format!("Time for each walker {place}, in µs");
        Table::new(&title, &[&labels[..1], &JOBS].concat())
    });
    rendered = rendered.plotted(1..5, "µs for each walker", [false, true]);
    let start = |(_, psi): &(_, Wavefunction)| psi.starting_positions(walkers, setup.seed);
    let starts: Vec<_> = molecules.iter().map(start).collect();
    for ((name, psi), positions) in molecules.iter().zip(&starts) {
        let times = Times::measure(gpu, psi, positions.view())?;
        let electrons = Cell::Count(psi.spins.total());
        let ratios = (0..4).map(|job| times.host[job] / times.rendered[job]);
        speed_ups.add(
            [electrons.clone(), text(name), Cell::Count(psi.basis.len())],
            ratios,
        );
        rendered.add(
            [electrons.clone()],
            times.rendered.map(|seconds| 1e6 * seconds),
        );
        host.add([electrons], times.host.map(|seconds| 1e6 * seconds));
    }
    // These come last, so that compiling their large shaders disturbs no time that has a verdict.
    if with_tuned {
        for (((_, psi), positions), row) in molecules.iter().zip(&starts).zip(&mut speed_ups.rows) {
            row.push(Cell::Number(tuned_speed_up(gpu, psi, positions.view())?));
        }
    }

    let [basis, multiply, jastrow, whole] =
        [3, 4, 5, 6].map(|column| worst(speed_ups.column(column)));
    let [ours, theirs] =
        [&rendered, &host].map(|table| [1, 2, 3, 4].map(|job| table.last(job) / 1e6));
    let by_kernel = |times: [f64; 4]| {
        format!(
            "{}, {} and {}",
            time(times[0]),
            time(times[1]),
            time(times[2])
        )
    };
    let reason = format!(
        "For a walker of the largest molecule the three take {}, and today's CPU core takes {}.",
        by_kernel(ours),
        by_kernel(theirs)
    );
    let kernel = Claim::new(
        "Single kernels run faster than on the CPU.",
        "up to 30 times",
    )
    .against("the same kernel on one core")
    .judged_as_speed_up([OF_A_KERNEL, worst([basis, multiply, jastrow])], reason)
    .ours(format!(
        "basis {}, multiply {}, Jastrow {} times",
        figure(basis),
        figure(multiply),
        figure(jastrow)
    ));
    let kernels: f64 = ours[..3].iter().sum();
    let reason = format!(
        "A step of the largest molecule takes {} for each walker. The three kernels take {} of that, and \
         the rest is the read-back and the work that stays on the host.",
        time(ours[3]),
        time(kernels)
    );
    let program = Claim::new(
        "The whole Monte Carlo program runs faster.",
        "up to 6 times",
    )
    .against(format!(
        "the same step on one core, {} a walker at the largest size",
        time(theirs[3])
    ))
    .judged_as_speed_up([OF_THE_PROGRAM, whole], reason);
    let origin = match setup.molecules.is_empty() {
        true => "generated molecules of the sizes of QMcBeaver's benchmark inputs",
        false => "the molecules given",
    };
    Ok(Study {
        title: "Quantum Monte Carlo against the CPU",
        source: ANDERSON,
        method: format!(
            "The 2005 preset on {walkers} walkers of {origin}. The kernels' results stay on the device. \
             A whole step of variational Monte Carlo reads them back and inverts on the host, which \
             may use all its cores. The baseline is our own CPU build of the program on one core, with \
             the basis functions and the matrices in float32 and the Jastrow term in f64. Each claim \
             takes the best molecule."
        ),
        tables: vec![speed_ups, rendered, host],
        claims: vec![kernel.about_a_gpu(gpu), program.about_a_gpu(gpu)],
        checks: Vec::new(),
    })
}

impl Times {
    fn measure(gpu: &Gpu, psi: &Wavefunction, positions: ArrayView3<f64>) -> Result<Self> {
        let (walkers, few) = (
            positions.dim().0,
            positions.slice(s![..HOST_WALKERS, .., ..]),
        );
        // The products of both spins are timed as two of the larger one's.
        let (electrons, functions) = (psi.spins.up.max(psi.spins.down), psi.basis.len());
        let a = noise((walkers, 5, electrons, functions), 0);
        let b = noise((psi.determinants.len(), electrons, functions), 1);

        let mut basis = BasisPasses::new(gpu, psi, positions)?;
        let mut matmul = Matmul::new(gpu, b.view(), MatmulOptions::preset(Preset::Era2005))?;
        matmul.load(a.view())?;
        let mut pairs = Jastrow::new(gpu, &psi.pair_functions, psi.spins, Preset::Era2005)?;
        pairs.evaluate(positions)?;
        let mut walk = Walk::on_gpu(gpu, psi, Preset::Era2005, positions)?;

        let mut cpu = CpuBuild::new(psi)?;
        let a = noise((5 * electrons, functions), 0);
        let b = noise((psi.determinants.len() * electrons, functions), 1);
        let mut product = Array2::zeros((a.nrows(), b.nrows()));
        let mut cpu_walk = Walk::on_one_core(psi, few)?;

        // In the order of `JOBS`, each rendered and then on one core.
        let runners = [
            Runner::on_gpu(gpu, || basis.run()),
            Runner::on_host(|| cpu.basis_functions(few)),
            Runner::on_gpu(gpu, || (0..2).try_for_each(|_| matmul.run())),
            Runner::on_host(|| {
                (0..2 * HOST_WALKERS)
                    .for_each(|_| general_mat_mul(1.0, &a, &b.t(), 0.0, &mut product));
                Ok(product.first().copied())
            }),
            Runner::on_gpu(gpu, || pairs.run()),
            Runner::on_host(|| Ok(jastrow::reference(&psi.pair_functions, psi.spins, few))),
            Runner::on_host(|| walk.step()),
            Runner::on_host(|| cpu_walk.step()),
        ];
        let mut seconds = race(gpu, runners)?;
        // A lone electron has no pairs, and drawing nothing is no speed-up.
        if psi.spins.total() < 2 {
            seconds[5] = 0.0;
        }
        Ok(Self {
            rendered: [0, 2, 4, 6].map(|runner| seconds[runner] / walkers as f64),
            host: [1, 3, 5, 7].map(|runner| seconds[runner] / HOST_WALKERS as f64),
        })
    }
}

fn tuned_speed_up(gpu: &Gpu, psi: &Wavefunction, positions: ArrayView3<f64>) -> Result<f64> {
    let mut tuned = Walk::on_gpu(gpu, psi, Preset::Tuned, positions)?;
    let mut cpu = Walk::on_one_core(psi, positions.slice(s![..HOST_WALKERS, .., ..]))?;
    let seconds = race(
        gpu,
        [
            Runner::on_host(|| tuned.step()),
            Runner::on_host(|| cpu.step()),
        ],
    )?;
    Ok(seconds[1] / HOST_WALKERS as f64 / (seconds[0] / positions.dim().0 as f64))
}

/// The rows and the terms of each molecule's product, from the shortest sum to the longest.
pub(super) fn shapes() -> [(usize, usize); 7] {
    let mut shapes = SIZES.map(|(_, [electrons, functions])| (electrons / 2, functions));
    shapes.sort_by_key(|&(_, functions)| functions);
    shapes
}

pub(super) fn molecules(setup: &Setup) -> Result<Vec<(String, Wavefunction)>> {
    let mut molecules = setup.molecules.clone();
    if molecules.is_empty() {
        for (name, [electrons, functions]) in SIZES {
            molecules.push((
                name.to_owned(),
                Wavefunction::synthetic(electrons, functions)?,
            ));
        }
    }
    molecules.sort_by_key(|(_, psi)| psi.spins.total());
    Ok(molecules)
}
