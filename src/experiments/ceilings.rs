//! The most that a driver can do, measured with shaders that do one thing only.

use anyhow::Result;

use super::stopwatch;
use crate::pass::{Gpu, Region, Rgba, Template, Texture, glsl};

/// The arithmetic shader runs independent chains of multiply-adds, so many steps to each lap of a loop.
const CHAINS: usize = 3;
const STEPS: usize = 32;
const LAPS: usize = 40;
const FETCHES: usize = 64;
/// The target of the arithmetic and the fetches, and the texture to stream, which no cache holds twice.
/// A CPU streams narrow textures fastest.
const HARDWARE_SIZES: [[usize; 2]; 2] = [[2048, 2048], [2048, 2048]];
const SOFTWARE_SIZES: [[usize; 2]; 2] = [[256, 256], [256, 16384]];
/// A probe grows until a round of it takes this many seconds.
const ROUND: f64 = 0.02;
/// It then runs rounds for this many seconds, and keeps the best.
const PATIENCE: f64 = 0.15;

/// Rates that no kernel on this device and backend can beat by much.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Ceilings {
    /// Floating-point operations a second, where a multiply-add is two.
    pub flops: f64,
    /// Fetches a second, of four floats each, from the cache.
    pub fetches: f64,
    /// Bytes read and written a second, in the faster of a copy and a sum of a large texture.
    pub bytes: f64,
}

impl Ceilings {
    /// Measures them, which takes about a second however fast the device is.
    pub fn measure(gpu: &Gpu) -> Result<Self> {
        let [size, large] = if gpu.device().software {
            SOFTWARE_SIZES
        } else {
            HARDWARE_SIZES
        };
        Ok(Self {
            flops: arithmetic(gpu, size)?,
            fetches: cached_fetches(gpu, size)?,
            bytes: streaming(gpu, large, 1)?.max(streaming(gpu, large, 8)?),
        })
    }
}

/// A texture that is as near to `size` as the device allows.
fn texture(gpu: &Gpu, size: [usize; 2]) -> Result<Texture> {
    gpu.texture(
        "ceiling",
        size.map(|side| side.min(gpu.limits().texture_side)),
    )
}

/// The fragments a second at which `draw` fills a target of `size`, or as much of it as there is
/// time for.
fn best_rate(
    gpu: &Gpu,
    size: [usize; 2],
    draw: impl Fn(Region, &mut Texture) -> Result<()>,
) -> Result<f64> {
    let mut target = texture(gpu, size)?;
    let [width, height] = target.size();
    let mut round = |rows: usize, repeats: usize| -> Result<f64> {
        let (_, seconds) = stopwatch::once(|| {
            gpu.seconds_each(repeats, || draw(Region::whole([width, rows]), &mut target))?;
            // On zink in Mesa 22, `glFinish` can return before the work is done. A read cannot.
            target.read_region(Region::whole([1, 1]))
        })?;
        Ok(seconds)
    };
    let (mut rows, mut repeats) = (height.div_ceil(16), 1);
    // Some drivers compile at the first draw.
    round(rows, repeats)?;
    // One slow round may be another program's doing, so it takes two to stop the growth.
    while round(rows, repeats)? < ROUND || round(rows, repeats)? < ROUND {
        if rows < height {
            rows = height.min(2 * rows);
        } else {
            repeats *= 2;
        }
    }
    let (mut best, mut spent) = (f64::INFINITY, 0.0);
    while spent < PATIENCE {
        let seconds = round(rows, repeats)?;
        (best, spent) = (best.min(seconds), spent + seconds);
    }
    Ok((width * rows * repeats) as f64 / best)
}

fn arithmetic(gpu: &Gpu, size: [usize; 2]) -> Result<f64> {
    let source = Template::new(glsl!("experiments/arithmetic.frag"))
        .replace("CHAINS", CHAINS)
        .replace("STEPS", STEPS)
        .replace("LAPS", LAPS);
    let pass = gpu.pass("ceiling arithmetic", &source.finish()?)?;
    // A step multiplies and adds in each of four channels.
    let flops = 8 * CHAINS * STEPS * LAPS;
    let rate = best_rate(gpu, size, |region, target| {
        pass.uniform("line", [0.5, 1.0])
            .cost(flops)
            .within([region])
            .draw(target)
    })?;
    Ok(rate * flops as f64)
}

/// The best that a cache can hope for: all fragments want the same few texels.
fn cached_fetches(gpu: &Gpu, size: [usize; 2]) -> Result<f64> {
    let pattern = [FETCHES, 1, FETCHES];
    Ok(fragment_rate(gpu, [size, size], pattern)? * FETCHES as f64)
}

/// Bytes a second, when each texel of a large texture is read once, and sums of `reads` are written.
fn streaming(gpu: &Gpu, size: [usize; 2], reads: usize) -> Result<f64> {
    let [width, height] = [size[0], size[1] / reads];
    let rate = fragment_rate(
        gpu,
        [[reads * width, height], [width, height]],
        [reads, width, 1],
    )?;
    Ok(rate * ((reads + 1) * size_of::<Rgba>()) as f64)
}

fn fragment_rate(
    gpu: &Gpu,
    [source_size, size]: [[usize; 2]; 2],
    [fetches, spread, sharing]: [usize; 3],
) -> Result<f64> {
    let source = Template::new(glsl!("experiments/fetches.frag"))
        .replace("FETCHES", fetches)
        .replace("SPREAD", spread)
        .replace("SHARING", sharing as f32);
    let pass = gpu.pass("ceiling fetches", &source.finish()?)?;
    let mut source = texture(gpu, source_size)?;
    // Hardware compresses a texture of zeros, and would hardly read it.
    source.write_with(|x, y| [x * y, x + y, x ^ y, x].map(|n| n as f32))?;
    best_rate(gpu, size, |region, target| {
        pass.input("source", &source).within([region]).draw(target)
    })
}
