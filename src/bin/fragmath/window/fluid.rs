//! The fluid, which the pointer stirs.

use anyhow::Result;
use clap::ValueEnum;
use fragmath::Gpu;
use fragmath::pde::fluid::{Fluid, View};

use super::{Key, Picture, SIDE, Scene};

/// The velocity that a drag adds, for each height of the picture that it crosses.
const STRENGTH: f64 = 30.0;
/// The most that it adds in one frame.
const STRONGEST: f64 = 2.0;

/// What stays from one frame to the next.
pub struct Stirrer {
    view: View,
    texture_side: usize,
}

struct Frame<'a> {
    stirrer: &'a mut Stirrer,
    fluid: &'a mut Fluid,
}

impl Stirrer {
    pub fn new(gpu: &Gpu, view: View) -> Self {
        let texture_side = gpu.limits().texture_side;
        Self { view, texture_side }
    }

    /// Counts one step of `fluid`, if the window is open for it.
    pub fn show(&mut self, fluid: &mut Fluid) -> Result<()> {
        let stirrer = self;
        super::show(&mut Frame { stirrer, fluid })
    }
}

impl Scene for Frame<'_> {
    const STEPS_PER_SECOND: f64 = 256.0;
    const HELP: &'static str = "Drag to stir; Tab changes what is shown";

    fn picture(&mut self) -> Result<Picture> {
        // Two pixels a cell are enough to hide the cells, and the window enlarges the rest.
        let cells = self.fluid.cells();
        let width = (2 * cells[0])
            .clamp(SIDE / 2, SIDE)
            .min(self.stirrer.texture_side);
        let size = [width, (width * cells[1]).div_ceil(cells[0])];
        let pixels = self.fluid.picture(self.stirrer.view, size)?.read()?;
        Ok(Picture { size, pixels })
    }

    fn caption(&self, _: [f64; 2]) -> String {
        format!("{} at time {:.3}", self.stirrer.view, self.fluid.time())
    }

    fn drag(&mut self, place: [f64; 2], [across, up]: [f64; 2]) -> Result<()> {
        let [columns, rows] = self.fluid.cells();
        let shift = [across * columns as f64 / rows as f64, up];
        let scale = STRENGTH.min(STRONGEST / shift[0].hypot(shift[1]));
        self.fluid.stir(place, shift.map(|length| length * scale))
    }

    fn is_interrupted(&self) -> bool {
        crate::interrupt::is_requested()
    }

    fn press(&mut self, key: Key) {
        let views = View::value_variants().iter().cycle();
        let mut later = views.skip_while(|&&view| view != self.stirrer.view);
        if let (Key::Tab, Some(&next)) = (key, later.nth(1)) {
            self.stirrer.view = next;
        }
    }
}
