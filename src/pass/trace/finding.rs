//! NaNs and infinities, and where a draw wrote one.

use serde::Serialize;

/// A value that is not a finite number. The worse kind sorts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
pub(super) enum NonFinite {
    #[strum(to_string = "NaN")]
    Nan,
    #[strum(to_string = "infinity")]
    Infinity,
}

impl NonFinite {
    pub(super) const ALL: [Self; 2] = [Self::Nan, Self::Infinity];

    #[inline]
    pub(super) fn of(value: f64) -> Option<Self> {
        match value.is_nan() {
            true => Some(Self::Nan),
            false => value.is_infinite().then_some(Self::Infinity),
        }
    }
}

/// The first NaN, or the first infinity, that a draw wrote outside padding.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// The draw's number, counting from 1.
    pub draw: u64,
    /// The name of its pass.
    pub pass: String,
    /// The name of the target.
    pub texture: String,
    /// `[x, y]`. Of several, it is the leftmost in the lowest row.
    pub texel: [usize; 2],
    /// 0 to 3, for r to a.
    pub channel: usize,
    /// The target's place among the outputs.
    pub(super) output: usize,
    pub(super) kind: NonFinite,
}

impl std::fmt::Display for Finding {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let ([x, y], channel) = (self.texel, ['r', 'g', 'b', 'a'][self.channel % 4]);
        write!(
            formatter,
            "draw {} (pass `{}`) wrote the first {}, to channel {channel} of texel ({x}, {y}) of `{}`",
            self.draw, self.pass, self.kind, self.texture
        )
    }
}
