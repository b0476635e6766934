//! European calls by the formula of Black and Scholes.

use anyhow::Result;

use super::options::{Pricing, RATE, Terms};
use crate::Gpu;
use crate::experiments::finding::Study;
use crate::experiments::studies::Setup;

pub(in crate::experiments) fn run(gpu: &Gpu, setup: &Setup) -> Result<Study> {
    let pricing = Pricing {
        title: "European calls by Black-Scholes",
        method: "examples/pipelines/black-scholes prices them in one pass, with a polynomial of five \
            terms for the normal distribution. The check in f64 uses the true distribution.",
        example: ["black-scholes", "calls"],
        count: 1 << 20,
        single: by_polynomial,
        double: by_erfc,
        mean: (3.909, 0.0005),
        rms_difference: 1.494e-6,
        speed_up: 6.2,
    };
    pricing.run(gpu, setup)
}

fn by_polynomial([price, strike, years, volatility]: Terms<f32>) -> f32 {
    let normal_cdf = |d: f32| {
        let k = 1.0 / (1.0 + 0.231_641_9 * d.abs());
        let series = -0.356_563_78 + k * (1.781_477_9 + k * (-1.821_255_9 + k * 1.330_274_5));
        let tail = 0.398_942_3 * (-0.5 * d * d).exp() * k * (0.319_381_54 + k * series);
        if d > 0.0 { 1.0 - tail } else { tail }
    };
    let (spread, strike_today) = (
        volatility * years.sqrt(),
        strike * (-RATE as f32 * years).exp(),
    );
    let d1 = (price / strike_today).ln() / spread + 0.5 * spread;
    price * normal_cdf(d1) - strike_today * normal_cdf(d1 - spread)
}

fn by_erfc([price, strike, years, volatility]: Terms<f64>) -> f64 {
    let normal_cdf = |sign: f64| {
        let drift = RATE + sign * volatility * volatility / 2.0;
        let d = ((price / strike).ln() + drift * years) / (volatility * years.sqrt());
        libm::erfc(-d / 2.0_f64.sqrt()) / 2.0
    };
    price * normal_cdf(1.0) - strike * (-RATE * years).exp() * normal_cdf(-1.0)
}
