//! Uploads and read-backs: moving texels between the host and a texture.

use std::mem::MaybeUninit;

use anyhow::{Context as _, Result, ensure};
use glow::{HasContext, PixelPackData, PixelUnpackData};

use super::framebuffer::Object;
use super::{AnyTexture, History, Region, Storage, Texel, Writer, staging, zeros};
use crate::parallel;

impl AnyTexture {
    /// Replaces a rectangle with `numbers`: row by row, and every channel of each texel.
    /// A number that does not fit is an error, except that 8 bits clamp.
    pub fn write_numbers(&mut self, region: Region, numbers: &[f64]) -> Result<()> {
        const FIRST_INFINITE_HALF: f64 = 65520.0;
        let scalar = self.format.scalar();
        scalar.check(numbers)?;
        if self.format.storage == Storage::Unorm8 {
            let levels: Vec<u8> = numbers.iter().map(|n| (n * 255.0).round() as u8).collect();
            return self.write(region, &levels);
        }
        if self.format.storage == Storage::Float16 {
            let overflows = |n: &&f64| n.is_finite() && n.abs() >= FIRST_INFINITE_HALF;
            if let Some(number) = numbers.iter().find(overflows) {
                anyhow::bail!("{number:?} does not fit a 16-bit float");
            }
        }
        let words: Vec<u32> = numbers.iter().map(|&n| scalar.encode(n)).collect();
        self.write(region, bytemuck::cast_slice(&words))
    }

    /// Waits for the passes that draw to this texture, and copies a rectangle to the host, in the
    /// order of [`write_numbers`](Self::write_numbers).
    pub fn read_numbers(&self, region: Region) -> Result<Vec<f64>> {
        let scalar = self.format.scalar();
        Ok(if self.format.storage == Storage::Unorm8 {
            let levels = self.read::<u8>(region)?.into_iter();
            levels.map(|level| f64::from(level) / 255.0).collect()
        } else {
            let words = self.read(region)?.into_iter();
            words.map(|bits| scalar.decode(bits)).collect()
        })
    }

    /// As [`write_numbers`](Self::write_numbers) with no conversion, for a texture that stores the
    /// same kind of 32-bit number as `T`.
    pub fn write_as<T: Texel>(&mut self, region: Region, numbers: &[T]) -> Result<()> {
        self.check_stores(T::FORMAT.storage)?;
        self.write(region, bytemuck::cast_slice(numbers))
    }

    /// The same for [`read_numbers`](Self::read_numbers). `T` is `f32`, `i32` or `u32`.
    pub fn read_as<T: Texel + Into<f64>>(&self, region: Region) -> Result<Vec<T>> {
        self.check_stores(T::FORMAT.storage)?;
        self.read(region)
    }

    fn check_stores(&self, storage: Storage) -> Result<()> {
        let own = self.format.storage;
        ensure!(own == storage, "{self:?} stores {own}, not {storage}");
        Ok(())
    }

    pub(super) fn write(&mut self, region: Region, bytes: &[u8]) -> Result<()> {
        self.check_holds(region)?;
        let texel_bytes = self.format.transfer_bytes();
        ensure!(
            bytes.len() == region.texels() * texel_bytes,
            "{} texels were given for {region} of texture `{}`",
            bytes.len() as f64 / texel_bytes as f64,
            self.name
        );
        self.call(|gl| {
            // SAFETY: the bytes fill the region exactly.
            unsafe { self.unpack(gl, region, PixelUnpackData::Slice(Some(bytes))) };
            Ok(())
        })
    }

    /// Whether [`write_staged`](Self::write_staged) is the faster way to fill it. A browser maps no
    /// buffers, and a software renderer keeps its textures on the host anyway.
    pub(super) fn is_worth_staging(&self) -> bool {
        let bytes = self.size[0] * self.size[1] * self.format.transfer_bytes();
        !cfg!(target_family = "wasm") && !self.context.device.software && bytes >= staging::BYTES
    }

    /// Has every core `fill(y, row)` some of the rows. `T` is a whole texel.
    pub(super) fn write_staged<T: Texel + Send>(
        &mut self,
        fill: impl Fn(usize, &mut [T]) + Sync,
    ) -> Result<()> {
        let width = self.size[0];
        for strip in Region::whole(self.size).strips_of(staging::BYTES / size_of::<T>()) {
            let fill_row = |line: usize, mapped: &mut [MaybeUninit<T>]| {
                // Mapped memory may bypass the cache, and is then slow unless it is written in order.
                let mut row = vec![T::zeroed(); width];
                fill(strip.y + line, &mut row);
                mapped.write_copy_of_slice(&row);
            };
            staging::upload(
                &self.context,
                strip.texels(),
                |mapped| drop(parallel::fill_chunks(mapped, width, fill_row)),
                // SAFETY: the source is a buffer, whose bounds the driver checks.
                |gl| unsafe { self.unpack(gl, strip, PixelUnpackData::BufferOffset(0)) },
            )?;
        }
        Ok(())
    }

    /// # Safety
    /// A `source` on the host must fill the region, in rows that are not padded.
    unsafe fn unpack(&self, gl: &glow::Context, region: Region, source: PixelUnpackData) {
        let [x, y, width, height] = region.for_gl();
        let (layout, scalar) = self.format.transfer();
        let Object { kind, handle } = self.to_write(gl);
        self.notes.history.set(History::by(Writer::Upload));
        // SAFETY: the texture is ours, and the caller answers for the source.
        unsafe {
            gl.pixel_store_i32(glow::UNPACK_ALIGNMENT, 1);
            gl.bind_texture(kind, Some(handle));
            gl.tex_sub_image_2d(kind, 0, x, y, width, height, layout, scalar, source);
        }
    }

    pub(super) fn read<T: bytemuck::Pod>(&self, region: Region) -> Result<Vec<T>> {
        let mut elements = Vec::new();
        self.read_into(region, &mut elements)?;
        Ok(elements)
    }

    /// Replaces `elements` with a rectangle, as whole texels or as their numbers.
    pub(super) fn read_into<T: bytemuck::Pod>(
        &self,
        region: Region,
        elements: &mut Vec<T>,
    ) -> Result<()> {
        self.check_holds(region)?;
        // OpenGL ES promises to read back four channels, and no fewer.
        let mut format = self.format;
        if self.context.device.es {
            format.channels = 4;
        }
        let [kept, read] = [self.format, format].map(|f| f.transfer_bytes() / size_of::<T>());
        let length = region.texels() * read;
        if elements.len() < length {
            *elements = zeros(length).context("the texels do not fit in memory")?;
        }
        elements.truncate(length);
        let [x, y, width, height] = region.for_gl();
        let (layout, scalar) = format.transfer();
        let destination = PixelPackData::Slice(Some(bytemuck::cast_slice_mut(elements)));
        self.call(|gl| {
            self.bind_framebuffer(gl, self.object())?;
            // SAFETY: the destination has room for the region, and its rows are not padded.
            unsafe {
                gl.pixel_store_i32(glow::PACK_ALIGNMENT, 1);
                gl.read_pixels(x, y, width, height, layout, scalar, destination);
            }
            Ok(())
        })?;
        if kept < read {
            let texels = elements.chunks_exact(read);
            *elements = texels.flat_map(|texel| &texel[..kept]).copied().collect();
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::rc::Rc;

    use super::*;
    use crate::gl::open;

    #[test]
    fn a_staged_upload_fills_every_row_and_leaves_plain_ones_working() -> Result<()> {
        // Three strips, so that one buffer is used again and the last is not full.
        let size = [1001, 2 * staging::BYTES / (1001 * 16) + 5];
        let context = Rc::new(open(None, None)?);
        let mut texture = AnyTexture::allocate(&context, "rows", size, <[u32; 4]>::FORMAT)?;
        texture.write_staged(|y, row| row.fill([y as u32; 4]))?;
        texture.write_as(Region::whole([size[0], 1]), &vec![[7_u32; 4]; size[0]])?;
        let found: Vec<u32> = texture.read_as(Region::whole(size))?;
        let expected = [7].into_iter().chain(1..);
        let mut rows = found.chunks(4 * size[0]).zip(expected);
        assert!(rows.all(|(row, y)| row.iter().all(|&number| number == y)));
        Ok(())
    }
}
