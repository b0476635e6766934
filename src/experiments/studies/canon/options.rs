//! What the two ways of pricing options share: the published inputs, and three claims about each.

use anyhow::Result;
use ndarray::{Array1, Array2};

use super::{finished, numbers, runner};
use crate::Gpu;
use crate::experiments::claim::{figure, time};
use crate::experiments::finding::Study;
use crate::experiments::inputs::{rms, worst};
use crate::experiments::race::{Runner, race};
use crate::experiments::studies::Setup;
use crate::experiments::table::text;
use crate::experiments::{Cell, Check, Claim, Table};
use crate::pipeline::Settings;

/// The risk-free interest rate, for a year.
pub(super) const RATE: f64 = 0.02;
/// A rounding error bears out a published one if it is at most this many times as large.
const SIMILAR: f64 = 2.0;
/// This many options are also priced by themselves, and compared with f64.
const CHECKED: usize = 201;

/// The price of the asset, the strike, the years to expiry and the volatility.
pub(super) type Terms<T> = [T; 4];

/// One job of the chapter, and what its README reports.
pub(super) struct Pricing {
    pub(super) title: &'static str,
    pub(super) method: &'static str,
    /// The example's folder, and the texture of its prices.
    pub(super) example: [&'static str; 2],
    pub(super) count: usize,
    /// The host's price, in each precision.
    pub(super) single: fn(Terms<f32>) -> f32,
    pub(super) double: fn(Terms<f64>) -> f64,
    /// The published mean, as it is printed, and how far ours may be from it.
    pub(super) mean: (f64, f64),
    pub(super) rms_difference: f64,
    pub(super) speed_up: f64,
}

/// The chapter's options, from the `rand` of Microsoft's C library with its first seed.
fn published_options(count: usize) -> Vec<Terms<f32>> {
    let mut state = 1_u32;
    let mut between = |low: f64, high: f64| {
        state = state.wrapping_mul(214_013).wrapping_add(2_531_011);
        low + (high - low) * f64::from(state >> 16 & 0x7fff) / 32767.0
    };
    let option = |_| {
        let price = between(1.0, 30.0);
        [
            price,
            price * between(0.5, 2.0),
            between(0.25, 4.0),
            between(0.2, 0.8),
        ]
        .map(|x| x as f32)
    };
    (0..count).map(option).collect()
}

fn settings(options: &[Terms<f32>]) -> Settings {
    let settings = Settings::default().uniform("rate", [RATE]);
    settings.input("options", Array2::from(options.to_vec()))
}

impl Pricing {
    pub(super) fn run(&self, gpu: &Gpu, setup: &Setup) -> Result<Study> {
        let options = published_options(self.count);
        let rendered = |options| {
            let run = finished(gpu, self.example[0], settings(options))?;
            numbers(&run, self.example[1]).map(Array1::from)
        };
        let found = rendered(&options)?;
        let single =
            Array1::from_iter(options.iter().map(|&terms| f64::from((self.single)(terms))));
        let few = &options[..CHECKED];
        let exact = Array1::from_iter(few.iter().map(|terms| (self.double)(terms.map(f64::from))));
        let error = worst((rendered(few)? - exact).abs());

        let [mean, host_mean] = [&found, &single].map(|prices| prices.mean().unwrap_or(f64::NAN));
        let difference = rms(&found - &single);
        let mut prices = Table::new("Prices", &["source", "mean", "RMS difference from the CPU"]);
        prices.add(
            [text("published"), text(self.mean.0)],
            [self.rms_difference],
        );
        prices.add([text("rendered"), text(format!("{mean:.6}"))], [difference]);
        let (published, near) = self.mean;
        let statement = format!(
            "The mean price of the {} options is as printed.",
            self.count
        );
        let same_mean = Claim::new(&statement, published)
            .ours(format!("{mean:.6}"))
            .against(format!("the CPU's float32, {host_mean:.6}"))
            .judged(
                format!("within {near}"),
                (mean - published).abs() <= near,
                format!("Single prices are up to {} from f64's.", figure(error)),
            );
        let same_error = Claim::new(
            "The prices are close to the CPU's.",
            format!("{:e} RMS", self.rms_difference),
        )
        .ours(format!("{} RMS", figure(difference)))
        .against("the same method in float32 on the CPU")
        .judged(
            format!("at most {SIMILAR} times the figure"),
            difference <= SIMILAR * self.rms_difference,
            format!(
                "With this driver's exp and log, prices are up to {} from f64's.",
                figure(error)
            ),
        );

        let times = self.times(gpu, setup, &options)?;
        let [draws, whole, host] = [1, 2, 3].map(|column| times.last(column) / 1e3);
        let reason = format!(
            "The draws take {}, and {} with the read-back.",
            time(draws),
            time(whole)
        );
        let speed = Claim::new(
            "The GPU prices them faster.",
            format!("{} times", self.speed_up),
        )
        .against(format!(
            "float32 on one core, {} for {} options",
            time(host),
            times.last(0)
        ))
        .judged_as_speed_up([self.speed_up, host / whole], reason);
        let measure = format!("Largest difference from f64, among {CHECKED} prices");
        Ok(Study {
            title: self.title,
            source: "Kolb and Pharr, “Options pricing on the GPU”, GPU Gems 2 (2005), chapter 45; from \
                the code and README on the book's CD",
            method: format!(
                "{} The options are the chapter's own, whatever the seed. The speed-up counts the draws \
                 and the read-back, but not the upload.",
                self.method
            ),
            tables: vec![prices, times],
            claims: vec![same_mean, same_error, speed.about_a_gpu(gpu)],
            checks: vec![Check::at_most(measure, error, 2e-4)],
        })
    }

    fn times(&self, gpu: &Gpu, setup: &Setup, options: &[Terms<f32>]) -> Result<Table> {
        let columns = ["options", "draws", "draws and read-back", "CPU"];
        let table = Table::new("Time to price them, in ms", &columns);
        let mut table = table.plotted(1..4, "ms", [true, true]);
        let [folder, result] = self.example;
        for share in setup.to_time(gpu, &[256, 32][..], &[64, 16, 4, 1]) {
            let options = &options[..options.len() / share];
            let (settings, mut prices) = (settings(options), vec![0.0; options.len()]);
            let on_host = Runner::on_host(|| {
                for (price, &terms) in prices.iter_mut().zip(options) {
                    *price = (self.single)(terms);
                }
                Ok(std::hint::black_box(&prices).len())
            });
            let [draws, whole] =
                [None, Some(result)].map(|result| runner(gpu, folder, &settings, result));
            let seconds = race(gpu, [draws, whole, on_host])?;
            table.add(
                [Cell::Count(options.len())],
                seconds.iter().map(|seconds| 1e3 * seconds),
            );
        }
        Ok(table)
    }
}
