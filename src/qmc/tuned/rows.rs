//! Passes over rows that are too wide for one draw.
//!
//! A row of numbers is an item in each of several streams, four columns (a pack) to a stream.

use std::ops::Range;

use anyhow::Result;

use super::layout::Layout;
use crate::pass::{Draw, Template, glsl, spans};
use crate::{Pass, Texture};

/// A pass that draws as many packs at a time as there are render targets. Its template repeats over
/// `PACKS`, and learns which they are from `uniform int first_pack`.
pub(super) struct RowPass {
    spans: Vec<Range<usize>>,
    /// Spans differ in length by at most one. The longer comes first.
    passes: Vec<Pass>,
}

impl RowPass {
    pub fn new(layout: &Layout, name: &str, packs: usize, template: &Template) -> Result<Self> {
        let spans: Vec<_> = spans(packs, layout.gpu.limits().render_targets).collect();
        let lengths = (packs / spans.len()..=packs.div_ceil(spans.len())).rev();
        let pass = |length| {
            layout.pass(
                &format!("{name} of {length}"),
                template.clone().replace("PACKS", length),
            )
        };
        Ok(Self {
            passes: lengths.map(pass).collect::<Result<_>>()?,
            spans,
        })
    }

    /// Draws all of `targets`, with the inputs that `supply` adds for each span of them.
    pub fn draw<'a>(
        &'a self,
        targets: &mut [Texture],
        supply: impl Fn(Draw<'a>, Range<usize>) -> Draw<'a>,
    ) -> Result<()> {
        self.spans.iter().try_for_each(|span| {
            let pass = &self.passes[self.spans[0].len() - span.len()];
            supply(pass.uniform("first_pack", span.start), span.clone())
                .draw(&mut targets[span.clone()])
        })
    }
}

/// Copies the packs of rows into the sections of one texture. A shader cannot choose among textures
/// while it runs, but it can choose a section.
pub(super) struct Stacker(Pass);

impl Stacker {
    pub fn new(layout: &Layout) -> Result<Self> {
        let source = Template::new(glsl!("qmc/tuned/stack.frag")).finish()?;
        Ok(Self(layout.gpu.pass("stack", &source)?))
    }

    pub fn draw<'a>(
        &self,
        layout: &Layout,
        packs: impl IntoIterator<Item = &'a Texture>,
        items: usize,
        stack: &mut Texture,
    ) -> Result<()> {
        packs
            .into_iter()
            .enumerate()
            .try_for_each(|(section, pack)| {
                let around = layout.section(items, section);
                self.0
                    .input("pack", pack)
                    .uniform("first_row", around.region.y)
                    .within(around)
                    .draw(stack)
            })
    }
}
