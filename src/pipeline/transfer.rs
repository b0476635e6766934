//! Arrays to textures and back, a strip at a time, so that neither is ever copied whole.

use anyhow::{Context, Result};
use ndarray::ArrayD;
use num_complex::Complex32;

use super::{Array, Layout};
use crate::pass::{AnyTexture, Region, Scalar, Storage, Texel, zeros};

/// Fills `texture` with `array`, whose texels have `channels` numbers.
pub(super) fn upload(texture: &mut AnyTexture, array: &Array, channels: usize) -> Result<()> {
    // What OpenGL gives for a missing channel. The last row of a list ends in these too.
    const MISSING: [f64; 4] = [0.0, 0.0, 0.0, 1.0];
    let stored = texture.format().channels();
    if let Array::Float(array) = array
        && let Some(floats) = array.as_slice()
        && (texture.format().storage(), stored) == (Storage::Float32, channels)
        && floats.len() == Region::whole(texture.size()).texels() * channels
    {
        return texture.write_as(Region::whole(texture.size()), floats);
    }
    let (mut numbers, mut texels) = (array.numbers(), Vec::new());
    for strip in texture.strips() {
        texels.clear();
        for _ in 0..strip.texels() {
            texels.extend((0..stored).map(|channel| {
                let given = (channel < channels).then(|| numbers.next()).flatten();
                given.unwrap_or(MISSING[channel])
            }));
        }
        texture.write_numbers(strip, &texels)?;
    }
    Ok(())
}

/// What `texture` holds, without the texels and channels that are not in use.
pub(super) fn download(texture: &AnyTexture, layout: Layout) -> Result<Array> {
    let mut shape = layout.extent.shape();
    if layout.is_complex {
        let parts = numbers(texture, layout, |number| number as f32)?;
        let pairs = parts.as_chunks().0.iter();
        let elements = pairs.map(|&[re, im]| Complex32::new(re, im)).collect();
        return Ok(ArrayD::from_shape_vec(shape, elements)?.into());
    }
    shape.extend((layout.channels > 1).then_some(layout.channels));
    macro_rules! array_of {
        ($element:ty) => {
            ArrayD::from_shape_vec(shape, numbers(texture, layout, |n| n as $element)?)?.into()
        };
    }
    Ok(match texture.format().storage().scalar() {
        Scalar::Int => array_of!(i32),
        Scalar::Uint => array_of!(u32),
        _ => array_of!(f32),
    })
}

fn numbers<T>(texture: &AnyTexture, layout: Layout, narrow: impl Fn(f64) -> T) -> Result<Vec<T>>
where
    T: Texel + Into<f64>,
{
    let (format, kept) = (texture.format(), layout.channels);
    let mut numbers =
        zeros(layout.extent.length() * kept).context("there is not enough memory for its array")?;
    let mut rest = &mut numbers[..];
    for strip in texture.strips() {
        let stored: Vec<T> = if format.storage() == T::FORMAT.storage() {
            texture.read_as(strip)?
        } else {
            Vec::from_iter(texture.read_numbers(strip)?.into_iter().map(&narrow))
        };
        let part;
        (part, rest) = rest.split_at_mut((strip.texels() * kept).min(rest.len()));
        if kept == format.channels() {
            part.copy_from_slice(&stored[..part.len()]);
        } else {
            for (place, texel) in part.chunks_mut(kept).zip(stored.chunks(format.channels())) {
                place.copy_from_slice(&texel[..kept]);
            }
        }
    }
    Ok(numbers)
}

/// Copies `source` to a texture of its size. Between formats, that goes by way of the host.
pub(super) fn copy(source: &AnyTexture, target: &mut AnyTexture) -> Result<()> {
    if source.format() == target.format() {
        return target.copy_from(source);
    }
    let channels = source.format().channels().min(target.format().channels());
    let layout = Layout {
        extent: super::Extent::Grid(source.size()),
        size: source.size(),
        channels,
        is_complex: false,
    };
    upload(target, &download(source, layout)?, channels)
}
