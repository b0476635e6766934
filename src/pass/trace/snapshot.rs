//! A look at a texture of any size. Every sample is one texel, exactly, and says which.

use std::collections::BTreeMap;

use anyhow::Result;

use super::colour::{PADDING, palette, shade};
use super::finding::NonFinite;
use crate::gl::{AnyTexture, Format, Legend, Region};

/// A copy of a texture on the host. Of a large one, it holds one texel of each block: the first NaN
/// there, or else the first infinity, or else the first texel.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Snapshot {
    /// The texture's name.
    pub name: String,
    /// The texture's width and height, in texels.
    pub size: [usize; 2],
    /// The texels that one sample stands for.
    pub block: [usize; 2],
    /// One, two or four of them.
    pub channels: Vec<Channel>,
    pub(super) format: Format,
    pub(super) legend: Legend,
    /// The part of the texture that it shows.
    pub(super) region: Region,
    /// The samples that were chosen for a NaN or an infinity, and their texels.
    pub(super) chosen: BTreeMap<usize, (NonFinite, [usize; 2])>,
    /// The width and height outside which there is only padding.
    pub(super) used: [usize; 2],
    /// The first NaN and the first infinity, each with its channel.
    pub(super) firsts: [Option<([usize; 2], usize)>; 2],
    /// How many NaNs and infinities lie in the padding.
    pub(super) odd_padding: usize,
    /// Every texel of a few small regions.
    pub(super) close_ups: Vec<Self>,
}

/// One channel of a [`Snapshot`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Channel {
    /// The samples, row by row from y = 0.
    pub values: Vec<f64>,
    pub(super) is_padding: Vec<bool>,
    /// The least and greatest finite value of every texel in use, sampled or not.
    pub(super) range: Option<[f64; 2]>,
    /// How many of those texels are NaN, and how many infinite.
    pub(super) non_finite: [usize; 2],
    /// Whether all the samples are alike, so that a page needs only one.
    pub(super) is_constant: bool,
}

impl Snapshot {
    /// Waits for the passes that draw to `texture`, and copies up to `most_texels` of it.
    pub fn of(texture: &AnyTexture, most_texels: usize) -> Result<Self> {
        Self::take(texture, Region::whole(texture.size), most_texels, |_| true)
    }

    /// Only a texel that `counts` can be one of the [`firsts`](Self::firsts).
    pub(super) fn take(
        texture: &AnyTexture,
        region: Region,
        most_texels: usize,
        counts: impl Fn([usize; 2]) -> bool,
    ) -> Result<Self> {
        let history = texture.notes.history.get();
        let mut legend = texture.notes.legend.clone();
        legend.in_use = history.in_use.or(legend.in_use);
        let legend = legend.channels(history.channels.unwrap_or(usize::MAX));
        let mut snapshot = Self {
            name: texture.name.clone(),
            size: texture.size,
            block: [1, 1],
            channels: vec![Channel::default(); texture.format.channels],
            format: texture.format,
            legend,
            region,
            chosen: BTreeMap::new(),
            used: [0, 0],
            firsts: [None; 2],
            odd_padding: 0,
            close_ups: Vec::new(),
        };
        snapshot.block = snapshot.block_for(most_texels);
        snapshot.reserve();
        // A strip at a time, so that a huge texture needs no huge copy.
        for strip in region.strips() {
            let numbers = texture.read_numbers(strip)?;
            let rows = numbers.chunks_exact(strip.width * texture.format.channels);
            for (y, row) in (strip.y..).zip(rows) {
                for (x, values) in (strip.x..).zip(row.chunks_exact(texture.format.channels)) {
                    snapshot.add([x, y], values, &counts);
                }
            }
        }
        for channel in &mut snapshot.channels {
            let first = (channel.values[0].to_bits(), channel.is_padding[0]);
            let mut samples = channel.values.iter().zip(&channel.is_padding);
            channel.is_constant = samples.all(|(value, &pads)| (value.to_bits(), pads) == first);
        }
        if snapshot.legend.array.is_some() {
            // The channels of one array share a colour scale.
            let ranges = snapshot.channels.iter().flat_map(|channel| channel.range);
            let both = |[a, b]: [f64; 2], [c, d]: [f64; 2]| [a.min(c), b.max(d)];
            let range = ranges.reduce(both).unwrap_or_default();
            return Ok(snapshot.with_range(range));
        }
        Ok(snapshot)
    }

    /// Fixes the colour scale of every channel, so that snapshots can be compared.
    pub fn with_range(mut self, [low, high]: [f64; 2]) -> Self {
        for range in self.channels.iter_mut().flat_map(|c| &mut c.range) {
            *range = [low.min(high), low.max(high)];
        }
        self
    }

    /// How many samples there are, across and up.
    pub fn samples(&self) -> [usize; 2] {
        self.samples_with(self.block)
    }

    /// The texel that the sample at `index` of [`Channel::values`] was taken from.
    pub fn texel_of(&self, index: usize) -> [usize; 2] {
        if let Some(&(_, texel)) = self.chosen.get(&index) {
            return texel;
        }
        let across = self.samples()[0];
        [
            self.region.x + index % across * self.block[0],
            self.region.y + index / across * self.block[1],
        ]
    }

    pub(super) fn samples_with(&self, block: [usize; 2]) -> [usize; 2] {
        let Region { width, height, .. } = self.region;
        [width.div_ceil(block[0]), height.div_ceil(block[1])]
    }

    /// The smallest block that leaves at most `most_texels`. Its sides only ever double, so that a
    /// snapshot can be thinned again without the texture.
    pub(super) fn block_for(&self, most_texels: usize) -> [usize; 2] {
        let mut block = self.block;
        loop {
            let [across, up] = self.samples_with(block);
            if across * up <= most_texels.max(1) {
                return block;
            }
            block[usize::from(up > across)] *= 2;
        }
    }

    /// The same with larger blocks, from [`block_for`](Self::block_for).
    pub(super) fn thinned(&self, block: [usize; 2]) -> Self {
        let without_samples = |channel: &Channel| Channel {
            values: Vec::new(),
            is_padding: Vec::new(),
            ..*channel
        };
        let mut thin = Self {
            name: self.name.clone(),
            block,
            channels: self.channels.iter().map(without_samples).collect(),
            legend: self.legend.clone(),
            chosen: BTreeMap::new(),
            close_ups: self.close_ups.clone(),
            ..*self
        };
        thin.reserve();
        let [across, up] = thin.samples();
        let corners = (0..across * up).map(|index| (None, thin.texel_of(index)));
        let mut chosen: Vec<_> = (self.chosen.values())
            .map(|&(kind, texel)| (Some(kind), texel))
            .collect();
        chosen.sort_by_key(|&(_, [x, y])| (y, x));
        // A whole snapshot has chosen nothing, since it had no need to.
        if self.block == [1, 1] && self.has_non_finite() {
            let odd = |index| Some((Some(self.non_finite_at(index)?), self.texel_of(index)));
            chosen.extend((0..self.region.texels()).filter_map(odd));
        }
        for (kind, texel) in corners.collect::<Vec<_>>().into_iter().chain(chosen) {
            let from = self.index_of(texel);
            if let Some(to) = thin.place(texel, kind) {
                for (new, old) in thin.channels.iter_mut().zip(&self.channels) {
                    (new.values[to], new.is_padding[to]) = (old.values[from], old.is_padding[from]);
                }
            }
        }
        thin
    }

    fn has_non_finite(&self) -> bool {
        self.channels
            .iter()
            .any(|channel| channel.non_finite != [0, 0])
    }

    /// The worst that a sample holds in any channel in use.
    fn non_finite_at(&self, index: usize) -> Option<NonFinite> {
        let in_use = self.channels.iter().filter(|c| !c.is_padding[index]);
        in_use.filter_map(|c| NonFinite::of(c.values[index])).min()
    }

    fn reserve(&mut self) {
        let count = self.samples().iter().product();
        for channel in &mut self.channels {
            (channel.values, channel.is_padding) = (vec![0.0; count], vec![false; count]);
        }
    }

    #[inline]
    fn index_of(&self, [x, y]: [usize; 2]) -> usize {
        let [right, up] = self.block.map(usize::trailing_zeros);
        let across = ((self.region.width - 1) >> right) + 1;
        ((y - self.region.y) >> up) * across + ((x - self.region.x) >> right)
    }

    /// The sample that `texel` becomes, if it has the best claim in its block so far.
    #[inline]
    fn place(&mut self, texel: [usize; 2], kind: Option<NonFinite>) -> Option<usize> {
        let Some(kind) = kind.filter(|_| self.block != [1, 1]) else {
            let across = (texel[0] - self.region.x) & (self.block[0] - 1);
            let up = (texel[1] - self.region.y) & (self.block[1] - 1);
            return (across + up == 0).then(|| self.index_of(texel));
        };
        let index = self.index_of(texel);
        let is_worse = (self.chosen.get(&index)).is_none_or(|&(known, _)| kind < known);
        is_worse.then(|| {
            self.chosen.insert(index, (kind, texel));
            index
        })
    }

    #[inline]
    fn add(&mut self, texel: [usize; 2], values: &[f64], counts: impl Fn([usize; 2]) -> bool) {
        let mut is_padding = [true; 4];
        let mut worst = None;
        for (index, (&value, channel)) in values.iter().zip(&mut self.channels).enumerate() {
            if self.legend.element(texel, index, self.size[0]).is_none() {
                self.odd_padding += usize::from(!value.is_finite());
                continue;
            }
            is_padding[index] = false;
            let Some(kind) = NonFinite::of(value) else {
                let [low, high] = channel.range.unwrap_or([value; 2]);
                channel.range = Some([low.min(value), high.max(value)]);
                continue;
            };
            channel.non_finite[kind as usize] += 1;
            worst = Some(kind.min(worst.unwrap_or(kind)));
            let first = &mut self.firsts[kind as usize];
            if first.is_none() && counts(texel) {
                *first = Some((texel, index));
            }
        }
        if is_padding != [true; 4] {
            self.used = [self.used[0].max(texel[0] + 1), texel[1] + 1];
        }
        if let Some(sample) = self.place(texel, worst) {
            for (index, channel) in self.channels.iter_mut().enumerate() {
                channel.values[sample] = values[index];
                channel.is_padding[sample] = is_padding[index];
            }
        }
    }
}

impl Channel {
    /// The colour of each sample. Zero is white, negative numbers are blue, and positive ones yellow
    /// to red. A NaN is magenta, an infinity green, and padding grey.
    pub fn colours(&self) -> impl Iterator<Item = [u8; 3]> {
        let palette = palette();
        (self.shades(self.range)).map(move |shade| palette[usize::from(shade)])
    }

    pub(super) fn shades(&self, range: Option<[f64; 2]>) -> impl Iterator<Item = u8> {
        let samples = self.values.iter().zip(&self.is_padding);
        samples.map(move |(&value, &pads)| if pads { PADDING } else { shade(value, range) })
    }
}
