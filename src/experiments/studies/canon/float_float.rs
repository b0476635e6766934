//! How many bits a number made of two floats keeps.

use anyhow::Result;
use ndarray::{Array1, Array2, Axis};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::finished;
use crate::Gpu;
use crate::experiments::finding::Study;
use crate::experiments::inputs::{double, rms, worst};
use crate::experiments::studies::Setup;
use crate::experiments::table::text;
use crate::experiments::{Claim, Table};
use crate::pipeline::Settings;

pub(in crate::experiments) fn run(gpu: &Gpu, setup: &Setup) -> Result<Study> {
    let count = setup.choose(100_003, 3_000_017);
    let mut random = Pcg64Mcg::seed_from_u64(setup.seed);
    let [a, b] = [(); 2].map(|()| {
        let pair = |_| {
            let x = random.random_range(-1.0..1.0) * random.random_range(-8.0..8.0_f64).exp2();
            [x as f32, (x - f64::from(x as f32)) as f32]
        };
        Array2::from((0..count).map(pair).collect::<Vec<_>>())
    });
    let settings = Settings::default()
        .input("a", a.clone())
        .input("b", b.clone());
    let run = finished(gpu, "float-float", settings)?;
    let [a, b] = [a, b].map(|pairs| double(&pairs).sum_axis(Axis(1)));

    let columns = ["operation", "at worst", "RMS", "one float, at worst"];
    let mut table = Table::new("Correct bits", &columns);
    for (name, exact) in [("sum", &a + &b), ("product", &a * &b)] {
        let found = run.read(name)?.to_double().sum_axis(Axis(1));
        let errors = |found: Array1<f64>| ((found - &exact) / &exact).abs();
        let (pairs, single) = (
            errors(found.into_dimensionality()?),
            errors(double(&exact.mapv(|x| x as f32))),
        );
        let errors = [worst(pairs.clone()), rms(pairs), worst(single)];
        table.add([text(name)], errors.map(|error| -error.log2()));
    }
    let claim = |statement, published, column, least: f64| {
        let bits = table.column(column);
        // By way of the errors, so that a NaN is not passed over.
        let fewest = -worst(bits.iter().map(|bits| (-bits).exp2())).log2();
        let reason = format!(
            "Sums keep {:.1} bits and products {:.1}. A driver that reorders `precise` arithmetic leaves 24.",
            bits[0], bits[1]
        );
        Claim::new(statement, published)
            .ours(format!("{fewest:.1} bits"))
            .against(format!("f64; one float keeps {:.0}", table.last(3)))
            .judged(format!("at least {least} bits"), fewest >= least, reason)
    };
    let claims = vec![
        claim(
            "Sums and products of two floats keep 44 bits at worst.",
            "44 bits",
            1,
            44.0,
        ),
        claim("They typically keep about 48.", "about 48 bits", 2, 47.0),
    ];
    Ok(Study {
        title: "Float-float arithmetic",
        source: "Da Graça and Defour, “Implementation of float-float operators on graphics hardware” (2006), \
            for 44 bits; Thall, “Extended-precision floating-point numbers for GPU computation” (2006), for \
            48; from the abstracts",
        method: format!(
            "examples/pipelines/float-float adds and multiplies {count} pairs of numbers of both signs and \
             many sizes. Bits are −log₂ of the relative error. We read the first figure as a bound, and \
             the second as the RMS."
        ),
        tables: vec![table],
        claims,
        checks: Vec::new(),
    })
}
