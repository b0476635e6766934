//! `fragmath matmul`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Context, Result};
use fragmath::formats::npy::{self, Numbers};
use fragmath::matmul::{Coefficients, Matmul, MatmulOptions, Mrt, Sum};

use crate::outputs::all_written;
use crate::session::Session;

#[derive(clap::Args)]
pub struct Arguments {
    /// The left operand, [..., m, k]
    #[arg(value_name = "A.npy")]
    a: PathBuf,
    /// The coefficients: [n, k], or [d, n, k] for d determinants
    #[arg(value_name = "B.npy")]
    b: PathBuf,
    /// Where to write A·Bᵀ: [..., m, n], or [d, ..., m, n]
    #[arg(short, long, value_name = "C.npy")]
    output: PathBuf,
    #[command(flatten)]
    switches: Switches,
    /// Draw the passes N more times, and report how long they take (TIMING_REPS)
    #[arg(long, value_name = "N")]
    repeat: Option<NonZeroUsize>,
}

/// Each of these overrides the preset.
#[derive(clap::Args)]
pub struct Switches {
    /// How B reaches the shader [2005: texture; tuned: auto]
    #[arg(long, value_enum)]
    coefficients: Option<Coefficients>,
    /// The grid of render targets (MRT_W, MRT_H) [2005: 2x2; tuned: 2x4]
    #[arg(long, value_name = "WxH")]
    mrt: Option<Mrt>,
    /// The most steps in a pass, each of two terms (LOOPS_PER_PASS) [2005: 150]
    #[arg(long, value_name = "N")]
    loops_per_pass: Option<NonZeroUsize>,
    /// How terms are added (HOW_TO_ADD) [default: separate]
    #[arg(long, value_enum)]
    sum: Option<Sum>,
    /// Write out every step of a pass (UNROLL_LOOP) [2005: true; tuned: false]
    #[arg(long, value_name = "BOOL")]
    unroll: Option<bool>,
    /// Round everything to half precision, to see what that loses (ALL_HALF)
    #[arg(long, value_name = "BOOL", num_args = 0..=1, default_missing_value = "true")]
    half: Option<bool>,
}

impl Switches {
    pub fn options(&self, session: &Session) -> MatmulOptions {
        let preset = MatmulOptions::preset(session.preset());
        MatmulOptions {
            coefficients: self.coefficients.unwrap_or(preset.coefficients),
            mrt: self.mrt.unwrap_or(preset.mrt),
            loops_per_pass: self
                .loops_per_pass
                .map(usize::from)
                .or(preset.loops_per_pass),
            sum: self.sum.unwrap_or(preset.sum),
            unroll: self.unroll.unwrap_or(preset.unroll),
            half: self.half.unwrap_or(preset.half),
            ..preset
        }
    }
}

impl Arguments {
    pub fn run(self, session: &Session) -> Result<()> {
        let files = session.files().inputs([&self.a, &self.b]);
        files.output(&self.output, &["npy"]).check()?;
        let read = || Ok((npy::read_numbers(&self.a)?, npy::read_numbers(&self.b)?));
        let (gpu, (a, b)) = session.gpu_while(read)?;
        let repeats = self.repeat.map(usize::from);
        let options = MatmulOptions {
            expected_runs: repeats.unwrap_or(0).saturating_add(1),
            ..self.switches.options(session)
        };
        let multiply = || {
            let mut matmul = match b {
                Numbers::Single(b) => Matmul::new(gpu, b.view(), options),
                Numbers::Double(b) => Matmul::new(gpu, b.view(), options),
            }?;
            let product = match a {
                Numbers::Single(a) => matmul.multiply(a.view()),
                Numbers::Double(a) => matmul.multiply(a.view()),
            }?;
            anyhow::Ok((product, matmul))
        };
        let (product, mut matmul) = multiply().with_context(|| {
            format!(
                "cannot multiply {} by {}",
                self.a.display(),
                self.b.display()
            )
        })?;
        let timing = repeats
            .map(|repeats| gpu.time(repeats, || matmul.run()))
            .transpose()?;
        let saved = npy::write_numbers(&self.output, &product);

        let mut report = session
            .report()?
            .field("coefficients", matmul.coefficients().to_string())
            .shown("shape", product.shape(), format!("{:?}", product.shape()))
            .timing(timing.as_ref());
        if let Some(timing) = timing {
            let rate = matmul.operations() / timing.seconds / 1e9;
            report = report.shown("gflops", rate, format!("{rate:.1}"));
        }
        all_written([saved, session.print(&report)])
    }
}
