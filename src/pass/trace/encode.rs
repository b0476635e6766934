//! Snapshots and shaders in the form that the scripts read, which `web/types.js` describes.

use std::ops::Range;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::colour::{palette, shade};
use super::{Channel, Snapshot, page};
use crate::gl::Scalar;
use crate::pass::Source;

const MOST_SOURCE_BYTES: usize = 24_000;

impl Snapshot {
    /// The data for `mountTexture`, the viewer in `src/pass/trace/web`.
    pub fn to_json(&self) -> String {
        json!({ "palette": palette(), "texture": self.encode() }).to_string()
    }

    /// The viewer and this snapshot, as one element that can stand in any page or notebook.
    pub fn to_embedded_html(&self) -> String {
        page::embedded(&self.to_json(), page::TEXTURE_HEIGHT)
    }

    pub(super) fn encode(&self) -> Value {
        let summary = |channel: &Channel| {
            json!({
                "range": channel.range,
                "rangeShades": channel.range.map(|ends| ends.map(|end| shade(end, channel.range))),
                "nan": channel.non_finite[0],
                "infinity": channel.non_finite[1],
            })
        };
        let texels = self.firsts.map(|first| first.map(|(texel, _)| texel));
        let close_ups = self.close_ups.iter().filter(|_| self.block != [1, 1]);
        let patches = std::iter::once(self).chain(close_ups);
        json!({
            "name": self.name,
            "size": self.size,
            "storage": self.format.storage.to_string(),
            "about": self.legend.about,
            "tile": self.legend.tile,
            "array": self.legend.array,
            "used": self.used,
            "firsts": { "nan": texels[0], "infinity": texels[1] },
            "oddPadding": self.odd_padding,
            "channels": self.channels.iter().map(summary).collect::<Value>(),
            "patches": patches.map(|patch| patch.encode_samples(&self.channels)).collect::<Value>(),
        })
    }

    /// The samples, coloured by the ranges of `scales`.
    fn encode_samples(&self, scales: &[Channel]) -> Value {
        let bits = |&value: &f64| match self.format.scalar() {
            Scalar::Float => (value as f32).to_bits(),
            _ => value as i64 as u32,
        };
        let describe = |(index, (channel, scale)): (usize, (&Channel, &Channel))| {
            let all = channel.values.len();
            let count = if channel.is_constant { 1 } else { all };
            let shades: Vec<u8> = channel.shades(scale.range).take(count).collect();
            let elements = self.legend.array.as_ref().map(|&(_, axes)| {
                let element = |i| self.legend.element(self.texel_of(i), index, self.size[0]);
                let indices =
                    (0..all).flat_map(|i| element(i).unwrap_or_default().into_iter().take(axes));
                words(indices.map(|index| index as u32))
            });
            json!({
                "values": words(channel.values[..count].iter().map(bits)),
                "shades": BASE64_STANDARD.encode(shades),
                "elements": elements,
            })
        };
        let chosen = self.chosen.values().flat_map(|&(_, texel)| texel);
        json!({
            "origin": [self.region.x, self.region.y],
            "block": self.block,
            "samples": self.samples(),
            "chosen": words(chosen.map(|place| place as u32)),
            "channels": self.channels.iter().zip(scales).enumerate().map(describe).collect::<Value>(),
        })
    }

    /// At least the length of [`encode`](Self::encode)'s text, once thinned to `block`.
    pub(super) fn encoded_bytes(&self, block: [usize; 2]) -> usize {
        let samples: usize = self.samples_with(block).iter().product();
        let axes = self.legend.array.as_ref().map_or(0, |&(_, axes)| axes);
        let each = |channel: &Channel| 4 * axes + if channel.is_constant { 0 } else { 5 };
        let mut bytes = samples * self.channels.iter().map(each).sum::<usize>();
        let mut text = 400 + 200 * self.channels.len() + self.name.len() + self.legend.about.len();
        if block != [1, 1] {
            let non_finite: usize = self.channels.iter().flat_map(|c| c.non_finite).sum();
            bytes += 8 * non_finite.min(samples);
            text += (self
                .close_ups
                .iter()
                .map(|patch| patch.encoded_bytes([1, 1])))
            .sum::<usize>();
        }
        text + bytes * 4 / 3
    }
}

fn words(words: impl Iterator<Item = u32>) -> String {
    BASE64_STANDARD.encode(words.flat_map(u32::to_le_bytes).collect::<Vec<_>>())
}

/// Both texts, with each substitution marked by the place of its placeholder in the template.
pub(super) fn source(source: &Source) -> Value {
    let substitutions = source.substitutions().iter();
    let pasted = (substitutions.clone()).map(|s| (s.pasted.clone(), s.placeholder.start));
    let mut placeholders: Vec<_> = substitutions
        .map(|s| (s.placeholder.clone(), s.placeholder.start))
        .collect();
    placeholders.sort_by_key(|&(_, mark)| mark);
    placeholders.dedup();
    let is_template = source.template() != source.text();
    json!({
        "file": source.file(),
        "template": is_template.then(|| marked(source.template(), placeholders)),
        "text": marked(source.text(), pasted),
    })
}

/// The start of `text` in pieces, each plain or with its mark, and how many bytes are left out.
fn marked(text: &str, marks: impl IntoIterator<Item = (Range<usize>, usize)>) -> Value {
    let end = text.floor_char_boundary(MOST_SOURCE_BYTES);
    let mut pieces = Vec::new();
    let mut done = 0;
    for (range, mark) in marks.into_iter().take_while(|(range, _)| range.start < end) {
        pieces.push(json!(text[done..range.start]));
        done = range.end.min(end);
        pieces.push(json!([&text[range.start..done], mark]));
    }
    pieces.push(json!(text[done..end]));
    json!({ "pieces": pieces, "leftOut": text.len() - end })
}
