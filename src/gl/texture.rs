//! Textures: the arrays of 2005.

use std::marker::PhantomData;
use std::rc::Rc;

use anyhow::Result;

use super::{AnyTexture, Context, Legend, Region, Rgba, Texel};

/// A two-dimensional array on the GPU, which passes read from and draw to.
///
/// On the host its texels are listed row by row, from y = 0. It frees itself when dropped.
pub struct Texture<T: Texel = Rgba> {
    pub(crate) raw: AnyTexture,
    texel: PhantomData<T>,
}

impl<T: Texel> Texture<T> {
    /// A texture whose contents are undefined until the caller writes or clears it.
    pub(crate) fn allocate(context: &Rc<Context>, name: &str, size: [usize; 2]) -> Result<Self> {
        Ok(Self {
            raw: AnyTexture::allocate(context, name, size, T::FORMAT)?,
            texel: PhantomData,
        })
    }

    /// The same texture, for code that takes any kind of texel.
    pub fn as_any(&self) -> &AnyTexture {
        &self.raw
    }

    /// Another texture of this name, legend and size, full of zeros.
    pub fn zeros_like(&self) -> Result<Self> {
        Ok(Self {
            raw: self.raw.zeros_like()?,
            texel: PhantomData,
        })
    }

    /// The name that errors and traces use.
    pub fn name(&self) -> &str {
        &self.raw.name
    }

    /// Gives it another name.
    pub fn rename(&mut self, name: &str) {
        self.raw.rename(name);
    }

    /// Says what its texels mean, and which of them are padding.
    pub fn explain(&mut self, legend: Legend) {
        self.raw.explain(legend);
    }

    /// The same, in passing.
    pub fn explained(mut self, legend: Legend) -> Self {
        self.explain(legend);
        self
    }

    /// Exchanges contents with `other`, at no cost. Unlike `std::mem::swap`, it leaves each its name.
    pub fn trade(&mut self, other: &mut Self) {
        self.raw.trade(&mut other.raw);
    }

    /// Takes the name and legend of `other`, with which it is about to take turns.
    pub(crate) fn stand_in_for(&mut self, other: &Self) {
        if self.name() != other.name() {
            self.rename(other.name());
            self.explain(other.raw.notes.legend.clone());
        }
    }

    /// Width and height, in texels.
    pub fn size(&self) -> [usize; 2] {
        self.raw.size
    }

    /// Sets every texel to zero.
    pub fn clear(&mut self) -> Result<()> {
        self.raw.clear()
    }

    /// Replaces every texel.
    pub fn write(&mut self, texels: &[T]) -> Result<()> {
        self.write_region(Region::whole(self.size()), texels)
    }

    /// Replaces the texel at each (x, y) with `texel(x, y)`.
    pub fn write_with(&mut self, mut texel: impl FnMut(usize, usize) -> T) -> Result<()> {
        self.write_rows(|y, row| {
            for (x, slot) in row.iter_mut().enumerate() {
                *slot = texel(x, y);
            }
        })
    }

    /// Replaces each row with what `fill(y, row)` leaves in `row`. It must set every texel.
    pub fn write_rows(&mut self, mut fill: impl FnMut(usize, &mut [T])) -> Result<()> {
        let mut texels = Vec::new();
        for strip in self.raw.strips() {
            texels.resize(strip.texels(), T::zeroed());
            for (y, row) in (strip.y..).zip(texels.chunks_exact_mut(strip.width)) {
                fill(y, row);
            }
            self.write_region(strip, &texels)?;
        }
        Ok(())
    }

    /// The same, on all the host's cores where that is faster.
    pub(crate) fn write_rows_in_parallel(
        &mut self,
        fill: impl Fn(usize, &mut [T]) + Sync,
    ) -> Result<()>
    where
        T: Send,
    {
        match self.raw.is_worth_staging() {
            true => self.raw.write_staged(fill),
            false => self.write_rows(fill),
        }
    }

    /// Replaces the texels of one rectangle.
    pub fn write_region(&mut self, region: Region, texels: &[T]) -> Result<()> {
        self.raw.write(region, bytemuck::cast_slice(texels))
    }

    /// Waits for the passes that draw to this texture, and copies it to the host.
    pub fn read(&self) -> Result<Vec<T>> {
        self.read_region(Region::whole(self.size()))
    }

    /// Like [`read`](Self::read), for one rectangle.
    pub fn read_region(&self, region: Region) -> Result<Vec<T>> {
        self.raw.read(region)
    }

    /// The same, in the memory of `texels`. Fresh pages would cost as much as the copy does.
    pub(crate) fn read_into(&self, region: Region, texels: &mut Vec<T>) -> Result<()> {
        self.raw.read_into(region, texels)
    }
}

impl<T: Texel> std::fmt::Debug for Texture<T> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.raw.fmt(formatter)
    }
}
