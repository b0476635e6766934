//! What Kahan's summation gains in the products of the paper, and what it costs.

use anyhow::Result;
use ndarray::Array2;

use super::molecules::shapes;
use super::product::{looped, speeds};
use super::{ANDERSON, Setup};
use crate::Gpu;
use crate::experiments::bench::product_error;
use crate::experiments::claim::figure;
use crate::experiments::finding::Study;
use crate::experiments::inputs::{double, noise, worst};
use crate::experiments::table::text;
use crate::experiments::{Cell, Claim, Table};
use crate::matmul::{Matmul, MatmulOptions, Sum};

const SUMS: [Sum; 3] = [Sum::Separate, Sum::Together, Sum::Kahan];
/// Two errors within this factor match.
const MATCH: f64 = 1.5;
/// A smaller ratio of times may be noise.
const PRICE: f64 = 1.1;

/// The largest relative error of each way of adding, and of the CPU's float32, against the terms.
pub(super) fn errors(
    gpu: &Gpu,
    options: MatmulOptions,
    shapes: impl IntoIterator<Item = (usize, usize)>,
    seed: u64,
) -> Result<Table> {
    let columns = [
        "terms",
        "separate",
        "together",
        "Kahan",
        "CPU, blocked",
        "CPU, running sum",
    ];
    let table = Table::new("Largest relative error of each way of adding", &columns);
    let mut table = table.plotted(1..6, "largest relative error", [true, true]);
    for (rows, terms) in shapes {
        // Terms of one sign make the sum grow, and its rounding with it.
        let [a, b] = [0, 1].map(|i| noise((rows, terms), seed.wrapping_add(i)).abs());
        let mut products = Vec::new();
        for sum in SUMS {
            let mut matmul = Matmul::new(gpu, b.view(), MatmulOptions { sum, ..options })?;
            products.push(matmul.multiply(a.view())?.into_double());
        }
        let running =
            Array2::from_shape_fn((rows, rows), |(i, j)| (&a.row(i) * &b.row(j)).iter().sum());
        products.extend([a.dot(&b.t()), running].map(|product| double(&product).into_dyn()));
        let error = |found| product_error(a.view(), b.view(), found);
        let row: Result<Vec<_>> = products.iter().map(error).collect();
        table.add([Cell::Count(terms)], row?);
    }
    Ok(table)
}

fn cost(gpu: &Gpu, setup: &Setup) -> Result<Table> {
    let variants = SUMS.map(|sum| (gpu, MatmulOptions { sum, ..looped() }));
    let mut table = Table::new("Speed at the size of HMX", &["way of adding", "GFLOP/s"]);
    for (sum, flops) in SUMS.into_iter().zip(speeds(gpu, setup, variants)?) {
        table.add([text(sum)], [flops / 1e9]);
    }
    Ok(table)
}

pub(super) fn run(gpu: &Gpu, setup: &Setup) -> Result<Study> {
    let shapes = shapes().into_iter().step_by(setup.choose(2, 1));
    let (errors, cost) = (
        errors(gpu, looped(), shapes, setup.seed)?,
        cost(gpu, setup)?,
    );
    let [plain, kahan] = [1, 3].map(|column| worst(errors.ratios(column, 4)));
    let accuracy = Claim::new(
        "Kahan summation matches the CPU's single precision.",
        "the same error",
    )
    .ours(format!("at most {} times the CPU's error", figure(kahan)))
    .against(format!(
        "matrixmultiply in float32, {} at the largest size",
        figure(errors.last(4))
    ))
    .judged(
        format!("at most {MATCH} times at every size"),
        kahan <= MATCH,
        format!(
            "Without compensation the error is up to {} times the CPU's.",
            figure(plain)
        ),
    );
    let [separate, compensated] = [0, 2].map(|row| cost.column(1)[row]);
    let price = Claim::new("Kahan summation costs speed.", "slower")
        .ours(format!("{} times as long", figure(separate / compensated)))
        .against(format!("separate multiply-adds, {} GFLOP/s", figure(separate)))
        .judged(
            format!("at least {PRICE} times as long"),
            separate >= PRICE * compensated,
            format!(
                "With four times the operations and the same fetches it still runs at {} GFLOP/s, so \
                 arithmetic is not what limits the product.",
                figure(compensated)
            ),
        );
    Ok(Study {
        title: "Kahan summation",
        source: ANDERSON,
        method: "The 2005 product at the shapes of the benchmark molecules, with terms from 0 to 1, \
            against f64. “Separate” adds each of a step's two products to the sum, and “together” \
            adds them to each other first. The CPU's float32 is the matrixmultiply crate, which adds \
            in blocks, and a plain running sum."
            .to_owned(),
        tables: vec![errors, cost],
        claims: vec![accuracy, price.about_a_gpu(gpu)],
        checks: Vec::new(),
    })
}
