//! The Fourier transform, and a picture filtered by it.

use std::f64::consts::TAU;

use anyhow::Result;
use ndarray::{Array1, Array2};
use num_complex::Complex64;

use super::{finished, runner};
use crate::Gpu;
use crate::experiments::claim::time;
use crate::experiments::finding::Study;
use crate::experiments::inputs::{double, noise, rms, spread, worst};
use crate::experiments::race::race;
use crate::experiments::studies::Setup;
use crate::experiments::table::text;
use crate::experiments::{Cell, Check, Claim, Table};
use crate::pipeline::Settings;

const SIDE: usize = 512;
const BLURS: u8 = 3;
/// In seconds.
const WELL_UNDER_A_SECOND: f64 = 0.5;
/// The sum that defines the transform is slow, so only some frequencies are compared.
const CHECKED: usize = 64;
/// Drivers' sines are good to about 1e-6, and each pass adds its own error.
const ALLOWED: f64 = 2e-5;

pub(in crate::experiments) fn run(gpu: &Gpu, setup: &Setup) -> Result<Study> {
    let transforms = transforms(gpu, setup)?;
    let mut filters = Table::new(
        "A picture there and back",
        &["picture", "passes", "largest error"],
    );
    let settings = |picture| {
        Settings::default()
            .input("picture", picture)
            .uniform("blurs", [BLURS])
    };
    for (height, width) in [(105, 150), (SIDE, SIDE)] {
        let picture = noise((height, width), setup.seed).abs();
        let expected = (0..BLURS).fold(double(&picture), |picture, _| blurred(&picture));
        let run = finished(gpu, "fft-filter", settings(picture))?;
        let error = worst((run.read("filtered")?.to_double() - expected).abs());
        filters.add(
            [
                text(format!("{width} × {height}")),
                Cell::Count(run.draws()),
            ],
            [error],
        );
    }
    let (settings, passes) = (settings(noise((SIDE, SIDE), setup.seed)), filters.last(1));
    let seconds = race(
        gpu,
        [runner(gpu, "fft-filter", &settings, Some("filtered"))],
    )?[0];
    let claim = Claim::new(
        "A picture of 512² is transformed, filtered and transformed back.",
        "well under a second",
    )
    .ours(time(seconds))
    .against("none; the time includes the read-back")
    .judged(
        format!("under {WELL_UNDER_A_SECOND} s"),
        seconds < WELL_UNDER_A_SECOND,
        format!(
            "Each of its {passes} passes takes {}.",
            time(seconds / passes)
        ),
    );
    let checks = [
        (
            "Largest relative error against the sum that defines the transform",
            &transforms,
        ),
        (
            "Largest error of a pixel, against a direct convolution",
            &filters,
        ),
    ];
    let checks =
        checks.map(|(measure, table)| Check::at_most(measure, worst(table.column(2)), ALLOWED));
    Ok(Study {
        title: "The fast Fourier transform",
        source: "Moreland and Angel, “The FFT on a GPU”, Graphics Hardware 2003; from the abstract",
        method: "examples/pipelines/fft draws a pass for each prime factor of the length, so a pass a \
            stage for a power of two. examples/pipelines/fft-filter uses the same shader to blur one \
            channel of a picture of noise."
            .to_owned(),
        tables: vec![transforms, filters],
        claims: vec![claim.about_a_gpu(gpu)],
        checks: checks.into(),
    })
}

fn transforms(gpu: &Gpu, setup: &Setup) -> Result<Table> {
    let columns = ["length", "passes", "largest error, over the RMS value"];
    let mut table = Table::new("Transforms of complex noise", &columns);
    for length in [97, 360, 1001, 4096, setup.choose(30_000, 1_000_000)] {
        let parts = double(&noise((length, 2), setup.seed));
        let signal =
            Array1::from_shape_fn(length, |i| Complex64::new(parts[(i, 0)], parts[(i, 1)]));
        let run = finished(
            gpu,
            "fft",
            Settings::default().input("signal", signal.clone()),
        )?;
        let found: Vec<_> = run.read("spectrum")?.elements().collect();
        let twiddles: Vec<_> = (0..length)
            .map(|i| Complex64::cis(-TAU * i as f64 / length as f64))
            .collect();
        let errors = spread(length, CHECKED).into_iter().map(|frequency| {
            let terms = (0..length).map(|i| signal[i] * twiddles[i * frequency % length]);
            (found[frequency] - terms.sum::<Complex64>()).norm()
        });
        let size = rms(found.iter().map(|value| value.norm()));
        table.add(
            [length, run.draws()].map(Cell::Count),
            [worst(errors) / size],
        );
    }
    Ok(table)
}

/// By (1, 2, 1) / 4 each way, around the edges.
fn blurred(picture: &Array2<f64>) -> Array2<f64> {
    let across_and_turned = |picture: &Array2<f64>| {
        let (height, width) = picture.dim();
        Array2::from_shape_fn((width, height), |(x, y)| {
            let at = |offset: usize| picture[(y, (x + offset) % width)];
            (at(width - 1) + 2.0 * at(0) + at(1)) / 4.0
        })
    };
    across_and_turned(&across_and_turned(picture))
}
