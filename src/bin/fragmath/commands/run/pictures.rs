//! How numbers become pictures, and when a run's frames are taken.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use clap::value_parser;
use fragmath::formats::picture::{Exposure, Picture};
use fragmath::pipeline::{Drawn, Run};
use image::imageops::{FilterType, resize};

use super::options::{Binding, range};
use super::{Assigned, assign};
use crate::film::{self, Animation, Frames};
use crate::outputs::Files;
use crate::report::{self, Report};

const USUAL_FRAMES: usize = 100;
const MOST_PIXELS: usize = 1 << 28;

#[derive(clap::Args)]
pub struct Pictures {
    /// A folder for an output's PNG frames: frame-0001.png and so on
    #[arg(long, value_name = "[NAME=]DIR", value_parser = Binding::parse)]
    frames: Option<Binding>,
    /// Take a frame, for that folder or a GIF, after every N steps [default: for at most 100 frames]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    every: Option<u32>,
    /// Show each texel of a frame as N × N pixels
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u16).range(1..))]
    zoom: u16,
    /// The values that pictures show as black and as white
    #[arg(long, value_name = "LOW,HIGH", default_value = "0,1", allow_hyphen_values = true, value_parser = range)]
    range: [f64; 2],
    /// The bits of each channel of a PNG [default: 16 if an input has 16, or else 8]
    #[arg(long, value_parser = ["8", "16"])]
    bits: Option<String>,
}

impl Pictures {
    pub fn exposure(&self, has_deep_input: bool) -> Exposure {
        Exposure {
            range: self.range,
            is_deep: (self.bits.as_ref()).map_or(has_deep_input, |bits| bits == "16"),
        }
    }

    pub fn has_frames(&self) -> bool {
        self.frames.is_some()
    }

    fn interval(&self, run: &Run) -> usize {
        let usual = run.steps().map_or(1, |[_, all]| all.div_ceil(USUAL_FRAMES));
        self.every.map_or(usual.max(1), |every| every as usize)
    }

    /// Adds the numbered frames to the command's `files`.
    pub fn with_frames(&self, run: &Run, files: Files) -> Result<Files> {
        let count = (run.steps()).map(|[_, all]| all.div_ceil(self.interval(run)).max(1));
        match &self.frames {
            Some(frames) => Frames::list(&frames.path, count, files),
            None => Ok(files),
        }
    }

    pub fn camera<'a>(
        &'a self,
        run: &Run,
        animations: Vec<Assigned<'a>>,
        exposure: Exposure,
    ) -> Result<Camera<'a>> {
        let reel = |(texture, path), medium| Reel {
            texture,
            path,
            medium,
            size: None,
            ticks: 0,
            shot_at: None,
            clipped: 0,
        };
        let gif = |file| reel(file, Medium::Gif(Animation::default()));
        let mut reels: Vec<_> = animations.into_iter().map(gif).collect();
        for (texture, folder) in assign(run, &self.frames)? {
            reels.push(reel((texture, folder), Medium::Pngs(Frames::new(folder)?)));
        }
        Ok(Camera {
            reels,
            interval: self.interval(run),
            zoom: self.zoom.into(),
            exposure,
        })
    }
}

pub struct Camera<'a> {
    reels: Vec<Reel<'a>>,
    interval: usize,
    zoom: usize,
    exposure: Exposure,
}

/// The frames of one texture.
struct Reel<'a> {
    texture: String,
    path: &'a Path,
    medium: Medium<'a>,
    /// That of the first frame, to which a shrinking texture is stretched.
    size: Option<[usize; 2]>,
    /// The steps so far. In a pipeline without steps, the draws to this texture.
    ticks: usize,
    shot_at: Option<usize>,
    clipped: usize,
}

enum Medium<'a> {
    Gif(Animation),
    Pngs(Frames<'a>),
}

impl Camera<'_> {
    /// Takes the frames that are due after a draw.
    pub fn shoot(&mut self, run: &Run, drawn: &Drawn) -> Result<()> {
        for reel in &mut self.reels {
            let before = reel.ticks;
            reel.ticks = match run.steps() {
                Some([done, _]) => done,
                None => before + usize::from(drawn.targets.contains(&reel.texture)),
            };
            // The last step's frame waits for any passes that follow the steps.
            let is_last = run.steps().is_some_and(|[done, all]| done == all);
            if reel.ticks / self.interval > before / self.interval && !is_last {
                reel.shoot(run, self.zoom, self.exposure)?;
            }
        }
        Ok(())
    }

    /// Takes the last frames. It adds each film to `report`, or its failure to `attempts`.
    pub fn finish(self, run: &Run, mut report: Report, attempts: &mut Vec<Result<()>>) -> Report {
        let finish = |mut reel: Reel| {
            if reel.shot_at != Some(reel.ticks) {
                reel.shoot(run, self.zoom, self.exposure)?;
            }
            warn_of_clipping(reel.clipped, reel.path);
            match reel.medium {
                Medium::Gif(animation) => film::save(reel.path, &animation.finish()?),
                Medium::Pngs(frames) => frames.finish(run.is_finished()),
            }
        };
        for reel in self.reels {
            let (name, path) = (reel.texture.clone(), reel.path.display());
            match finish(reel) {
                Ok(()) => report = report.line(&name, format_args!("frames in {path}")),
                failure => attempts.push(failure),
            }
        }
        report
    }
}

impl Reel<'_> {
    fn shoot(&mut self, run: &Run, zoom: usize, exposure: Exposure) -> Result<()> {
        let path = self.path;
        let mut shoot = || {
            let (array, size) = (run.read(&self.texture)?, run.layout(&self.texture)?.size);
            self.clipped += exposure.clipped(&array);
            self.shot_at = Some(self.ticks);
            let mut picture = Picture::of(&array, size, exposure)?;
            let [width, height] = *self.size.get_or_insert(size.map(|side| side * zoom));
            if [width, height] != size {
                ensure!(
                    width.saturating_mul(height) <= MOST_PIXELS,
                    "a frame of {width} × {height} pixels is too large; lower --zoom"
                );
                let (pixels, sharp) = (picture.into_rgba8(), FilterType::Nearest);
                picture = resize(&pixels, width as u32, height as u32, sharp).into();
            }
            match &mut self.medium {
                Medium::Gif(animation) => animation.add(&picture.into_rgba8())?,
                Medium::Pngs(frames) => frames.add(&picture),
            }
            Ok(())
        };
        shoot().with_context(|| format!("cannot take a frame for {}", path.display()))
    }
}

pub fn warn_of_clipping(clipped: usize, path: &Path) {
    if clipped > 0 {
        report::note(format_args!(
            "warning: {clipped} values are clipped in {}; widen --range, or keep them in a .npy file",
            path.display()
        ));
    }
}
