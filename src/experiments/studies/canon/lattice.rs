//! American puts on a binomial lattice.

use anyhow::Result;

use super::options::{Pricing, RATE, Terms};
use crate::Gpu;
use crate::experiments::finding::Study;
use crate::experiments::studies::Setup;

const STEPS: usize = 512;

pub(in crate::experiments) fn run(gpu: &Gpu, setup: &Setup) -> Result<Study> {
    let pricing = Pricing {
        title: "American puts on a lattice",
        method: "examples/pipelines/lattice takes 512 steps, a pass a step, with an up factor of \
            exp(σ√Δt). The published mean is the CPU's; that of the chapter's GPU is 7.45583. The \
            CPU looks up the price of each node in a table.",
        example: ["lattice", "puts"],
        count: 2048,
        single: put_f32,
        double: put_f64,
        mean: (7.45588, 0.0001),
        rms_difference: 6.75e-5,
        speed_up: 5.7,
    };
    pricing.run(gpu, setup)
}

/// The shader's arithmetic, in loops that a compiler can vectorise.
fn put_f32([price, strike, years, volatility]: Terms<f32>) -> f32 {
    let dt = years / STEPS as f32;
    let (jump, interest) = (volatility * dt.sqrt(), RATE as f32 * dt);
    let [up, down, growth, discount] = [jump, -jump, interest, -interest].map(f32::exp_m1);
    let up_probability = (growth - down) / (up - down);
    // Steps take turns between the even and the odd powers of the up factor.
    let payoffs = [0, 1].map(|odd| -> [f32; STEPS + 1] {
        std::array::from_fn(|node| {
            strike - price * (jump * ((2 * node + odd) as f32 - STEPS as f32)).exp()
        })
    });
    let (mut later, mut now) = (
        &mut payoffs[0].map(|payoff| payoff.max(0.0)),
        &mut [0.0; STEPS + 1],
    );
    for back in 1..=STEPS {
        let nodes = STEPS + 1 - back;
        let payoffs = &payoffs[back % 2][back / 2..][..nodes];
        let branches = later[..nodes].iter().zip(&later[1..]);
        for ((value, &payoff), (fall, rise)) in now.iter_mut().zip(payoffs).zip(branches) {
            let expected = fall + up_probability * (rise - fall);
            let held = expected + discount * expected;
            // Subnormal numbers, which a GPU drops, would slow a CPU down badly.
            let held = if held > 1e-20 { held } else { 0.0 };
            *value = if payoff > held { payoff } else { held };
        }
        std::mem::swap(&mut later, &mut now);
    }
    later[0]
}

/// As Cox, Ross and Rubinstein give it.
fn put_f64([price, strike, years, volatility]: Terms<f64>) -> f64 {
    let dt = years / STEPS as f64;
    let (up, growth) = ((volatility * dt.sqrt()).exp(), (RATE * dt).exp());
    let up_probability = (growth - 1.0 / up) / (up - 1.0 / up);
    let mut values = [0.0; STEPS + 2];
    for step in (0..=STEPS).rev() {
        let mut asset = price / up.powi(step as i32);
        for node in 0..=step {
            let held = (up_probability * values[node + 1] + (1.0 - up_probability) * values[node])
                / growth;
            values[node] = held.max(strike - asset);
            asset *= up * up;
        }
    }
    values[0]
}
