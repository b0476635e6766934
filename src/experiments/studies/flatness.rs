//! Whether Kahan's error grows with the length of the sum.

use anyhow::Result;

use super::{Setup, kahan, product};
use crate::Gpu;
use crate::experiments::Claim;
use crate::experiments::claim::figure;
use crate::experiments::finding::Study;
use crate::matmul::MatmulOptions;

const SIDE: usize = 30;
/// An error that grows as a lower power of the length is flat. A running sum's grows as its root.
const FLAT: f64 = 0.1;

pub(super) fn run(gpu: &Gpu, setup: &Setup) -> Result<Study> {
    let options = MatmulOptions {
        loops_per_pass: None,
        ..product::looped()
    };
    let lengths = setup.choose(
        &[21, 150, 1000, 6000][..],
        &[21, 60, 150, 400, 1000, 2500, 6000, 15_000],
    );
    let shapes = lengths.iter().map(|&terms| (SIDE, terms));
    let errors = kahan::errors(gpu, options, shapes, setup.seed)?;
    let [plain, kahan] = [1, 3].map(|column| errors.exponent(column));
    let claim = Claim::new(
        "Kahan's error does not grow with the length of the sum.",
        "no growth",
    )
    .ours(format!("grows as the power {kahan:.2} of the length"))
    .against(format!("a running sum, as the power {plain:.2}"))
    .judged(
        format!("a power below {FLAT}"),
        kahan < FLAT,
        format!(
            "The longest sum has an error of {}, and of {} without compensation.",
            figure(errors.last(3)),
            figure(errors.last(1))
        ),
    );
    Ok(Study {
        title: "The flatness of Kahan's error",
        source: "QMcBeaver's GPU matrix multiply (2005); from a comment on KAHAN_SUMS",
        method: format!(
            "Products of {SIDE} × {SIDE} with terms from 0 to 1, against f64. Each is summed in one \
             pass, since the compensation does not outlive a pass. The power is fitted to all lengths."
        ),
        tables: vec![errors],
        claims: vec![claim],
        checks: Vec::new(),
    })
}
