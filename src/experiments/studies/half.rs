//! The matrix product in half precision.

use anyhow::Result;

use super::molecules::shapes;
use super::{Setup, product};
use crate::Gpu;
use crate::experiments::claim::figure;
use crate::experiments::finding::Study;
use crate::experiments::inputs::{double, noise, rms, worst};
use crate::experiments::{Cell, Claim, Table};
use crate::matmul::{self, Matmul, MatmulOptions};

const PUBLISHED: f64 = 0.1;
/// The comment gives an order of magnitude, so an error within this factor is near it.
const NEAR: f64 = 5.0;

pub(super) fn run(gpu: &Gpu, setup: &Setup) -> Result<Study> {
    let columns = [
        "basis functions",
        "half, largest",
        "half, RMS",
        "single, largest",
    ];
    let mut table = Table::new("Absolute error of the product", &columns)
        .plotted(1..4, "absolute error", [true, true])
        .level("published", PUBLISHED);
    for shape in shapes().into_iter().step_by(setup.choose(2, 1)) {
        let [a, b] = [0, 1].map(|i| noise(shape, setup.seed.wrapping_add(i)));
        let (exact, _) = matmul::reference(double(&a).view(), double(&b).view());
        let errors = |half| {
            let mut matmul = Matmul::new(
                gpu,
                b.view(),
                MatmulOptions {
                    half,
                    ..product::looped()
                },
            )?;
            anyhow::Ok((matmul.multiply(a.view())?.into_double() - &exact).abs())
        };
        let (half, single) = (errors(true)?, errors(false)?);
        table.add(
            [Cell::Count(shape.1)],
            [worst(half.clone()), rms(half), worst(single)],
        );
    }
    let [half, typical, single] = [1, 2, 3].map(|column| worst(table.column(column)));
    let near = PUBLISHED / NEAR..=PUBLISHED * NEAR;
    let claim = Claim::new(
        "Half precision ruins the product.",
        format!("an error near {PUBLISHED}"),
    )
    .ours(format!("up to {}", figure(half)))
    .against(format!("single precision, up to {}", figure(single)))
    .judged(
        format!(
            "the largest error is from {} to {}",
            near.start(),
            near.end()
        ),
        near.contains(&half),
        format!(
            "The RMS error is {}, and the comment names no measure.",
            figure(typical)
        ),
    );
    Ok(Study {
        title: "Half precision",
        source: "QMcBeaver's GPU matrix multiply (2005); from a comment on ALL_HALF",
        method: "Products at the shapes of the benchmark molecules, with entries from −1 to 1, against \
            f64. Every operand and sum is rounded to binary16. The comment names no operands and no \
            measure, so this takes the largest absolute error."
            .to_owned(),
        tables: vec![table],
        claims: vec![claim],
        checks: Vec::new(),
    })
}
