//! Textures whose kind of texel is chosen at run time, and the GL objects behind every texture.

use std::cell::Cell;
use std::rc::Rc;

use anyhow::{Context as _, Result, ensure};
use glow::{HasContext, PixelUnpackData};

use super::framebuffer::Object;
use super::{Context, Format, History, Legend, Notes, Region, Scalar, Writer};

/// A texture of any [`Format`]. On the host its numbers are `f64`s, which hold every kind exactly.
///
/// ```
/// use fragmath::pass::{Format, Storage};
///
/// let gpu = fragmath::Gpu::headless()?;
/// let mut levels = gpu.any_texture("levels", [3, 1], Format::new(Storage::Unorm8, 1)?)?;
/// for strip in levels.strips() {
///     levels.write_numbers(strip, &[0.0, 0.2, 7.0])?;
///     assert_eq!(levels.read_numbers(strip)?, [0.0, 0.2, 1.0]);
/// }
/// # anyhow::Ok(())
/// ```
pub struct AnyTexture {
    pub(super) context: Rc<Context>,
    /// Of the kind that was last sampled, so that an iteration changes kind only once.
    object: Cell<Object>,
    /// The same texels in the other kind, until the next write.
    twin: Cell<Option<Object>>,
    /// Likewise, as a `TEXTURE_1D`, which is only ever read.
    line: Cell<Option<Object>>,
    pub(crate) name: String,
    pub(crate) size: [usize; 2],
    pub(crate) format: Format,
    /// Boxed, so that a texture stays cheap to move.
    pub(crate) notes: Box<Notes>,
}

impl AnyTexture {
    /// A texture whose contents are undefined until the caller writes or clears it.
    pub(crate) fn allocate(
        context: &Rc<Context>,
        name: &str,
        size: [usize; 2],
        format: Format,
    ) -> Result<Self> {
        let [width, height] = size;
        let side = context.limits.texture_side;
        ensure!(
            size.iter().all(|length| (1..=side).contains(length)),
            "texture `{name}` would be {width} × {height}, but a side must be 1 to {side} texels"
        );
        let kind = match context.device.es {
            true => glow::TEXTURE_2D,
            false => glow::TEXTURE_RECTANGLE,
        };
        let make = |gl: &glow::Context| {
            Ok(Self {
                context: Rc::clone(context),
                object: Cell::new(create(gl, kind, size, format)?),
                twin: Cell::new(None),
                line: Cell::new(None),
                name: name.to_owned(),
                size,
                format,
                notes: Box::default(),
            })
        };
        // Outside the call, a texture that the driver had no room for is dropped and deleted.
        let mut texture = None;
        let made = context.call(|gl| make(gl).map(|made| &*texture.insert(made)).map(drop));
        (made.and(texture.context("there is no context")))
            .with_context(|| format!("cannot make texture `{name}` of {width} × {height}"))
    }

    /// Another texture of this name, legend, size and format, full of zeros.
    pub fn zeros_like(&self) -> Result<Self> {
        let mut twin = Self::allocate(&self.context, &self.name, self.size, self.format)?;
        twin.notes.legend = self.notes.legend.clone();
        twin.clear()?;
        Ok(twin)
    }

    /// The name that errors and traces use.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Gives it another name.
    pub fn rename(&mut self, name: &str) {
        name.clone_into(&mut self.name);
    }

    /// Says what its texels mean, and which of them are padding.
    pub fn explain(&mut self, legend: Legend) {
        self.notes.legend = legend;
    }

    /// Exchanges contents with `other`, at no cost. Unlike `std::mem::swap`, it leaves each its name.
    pub fn trade(&mut self, other: &mut Self) {
        std::mem::swap(self, other);
        std::mem::swap(&mut self.name, &mut other.name);
        std::mem::swap(&mut self.notes.legend, &mut other.notes.legend);
    }

    /// Width and height, in texels.
    pub fn size(&self) -> [usize; 2] {
        self.size
    }

    /// What a texel holds.
    pub fn format(&self) -> Format {
        self.format
    }

    /// Strips of whole rows from y = 0 up. Moving one at a time needs no large copy on the host.
    pub fn strips(&self) -> impl Iterator<Item = Region> + use<> {
        Region::whole(self.size).strips()
    }

    /// Sets every texel to zero.
    pub fn clear(&mut self) -> Result<()> {
        self.fill([0.0; 4])
    }

    /// Sets every texel to as much of `texel` as it has channels for.
    pub fn fill(&mut self, texel: [f64; 4]) -> Result<()> {
        let scalar = self.format.scalar();
        scalar.check(&texel[..self.format.channels])?;
        self.notes.history.set(History::by(Writer::Fill));
        let bits = texel.map(|number| scalar.encode(number));
        self.call(|gl| {
            self.bind_framebuffer(gl, self.to_write(gl))?;
            let colour = glow::COLOR;
            // SAFETY: each call reads four values, of the type that the texture holds.
            unsafe {
                gl.disable(glow::SCISSOR_TEST);
                match scalar {
                    Scalar::Int => gl.clear_buffer_i32_slice(colour, 0, &bits.map(|b| b as i32)),
                    Scalar::Uint => gl.clear_buffer_u32_slice(colour, 0, &bits),
                    _ => gl.clear_buffer_f32_slice(colour, 0, &bits.map(f32::from_bits)),
                }
            }
            self.context.has_drawn(gl);
            Ok(())
        })
    }

    /// Takes the texels of `source`, which has the same size and format. They stay on the GPU.
    pub fn copy_from(&mut self, source: &Self) -> Result<()> {
        ensure!(
            Rc::ptr_eq(&self.context, &source.context)
                && (self.size, self.format) == (source.size, source.format),
            "{source:?} cannot be copied to {self:?}: the size, format and `Gpu` must be the same"
        );
        self.notes.history.set(source.notes.history.get().copied());
        self.call(|gl| self.copy(gl, source.object(), self.to_write(gl)))
    }

    pub(crate) fn check_holds(&self, region: Region) -> Result<()> {
        let [width, height] = self.size;
        ensure!(
            region.x.saturating_add(region.width) <= width
                && region.y.saturating_add(region.height) <= height,
            "{region} lies outside texture `{}`, which is {width} × {height}",
            self.name
        );
        Ok(())
    }

    pub(super) fn object(&self) -> Object {
        self.object.get()
    }

    /// The texels as a GL texture of `kind`, copied there if need be.
    pub(super) fn as_kind(&self, gl: &glow::Context, kind: u32) -> Result<Object> {
        let old = self.object();
        if old.kind == kind {
            return Ok(old);
        }
        let is_line = kind == glow::TEXTURE_1D;
        ensure!(
            !is_line || self.size[1] == 1,
            "{self:?} has more than the one row of a sampler1D"
        );
        let kept = if is_line { &self.line } else { &self.twin };
        let new = match kept.get() {
            Some(known) => known,
            None => {
                self.context.hazards.borrow_mut().settle(gl);
                let new = create(gl, kind, self.size, self.format)?;
                let copied = self.copy(gl, old, new);
                copied.inspect_err(|_| self.delete(gl, new))?;
                new
            }
        };
        kept.set(Some(new));
        if !is_line {
            self.twin.set(Some(self.object.replace(new)));
        }
        Ok(new)
    }

    /// The GL texture to change. Its copies would go stale, and are deleted.
    pub(super) fn to_write(&self, gl: &glow::Context) -> Object {
        for copy in [self.twin.take(), self.line.take()].into_iter().flatten() {
            self.delete(gl, copy);
        }
        self.object()
    }

    fn copy(&self, gl: &glow::Context, from: Object, to: Object) -> Result<()> {
        let source = self.bind_framebuffer(gl, from)?;
        self.bind_framebuffer(gl, to)?;
        let [_, _, right, top] = Region::whole(self.size).for_gl();
        let (colour, filter) = (glow::COLOR_BUFFER_BIT, glow::NEAREST);
        // SAFETY: both framebuffers are complete, and no host memory is touched.
        unsafe {
            gl.bind_framebuffer(glow::READ_FRAMEBUFFER, Some(source));
            gl.disable(glow::SCISSOR_TEST);
            gl.blit_framebuffer(0, 0, right, top, 0, 0, right, top, colour, filter);
        }
        self.context.has_drawn(gl);
        Ok(())
    }

    pub(super) fn bind_framebuffer(
        &self,
        gl: &glow::Context,
        object: Object,
    ) -> Result<glow::Framebuffer> {
        let mut framebuffers = self.context.framebuffers.borrow_mut();
        framebuffers.bind(gl, &[Some(object)])
    }

    fn delete(&self, gl: &glow::Context, object: Object) {
        self.context.framebuffers.borrow_mut().forget(gl, object);
        self.context.images.forget(object.handle);
        // SAFETY: the texture is ours, and this is the last use of its name.
        unsafe { gl.delete_texture(object.handle) };
    }

    pub(super) fn call(&self, calls: impl FnOnce(&glow::Context) -> Result<()>) -> Result<()> {
        (self.context.call(calls)).with_context(|| format!("cannot reach texture `{}`", self.name))
    }
}

fn create(gl: &glow::Context, kind: u32, size: [usize; 2], format: Format) -> Result<Object> {
    let [width, height] = size.map(|length| length as i32);
    let (internal, (layout, scalar)) = (format.internal() as i32, format.transfer());
    let no_data = PixelUnpackData::Slice(None);
    // SAFETY: the context is current, the texture is ours, and no host memory is read.
    unsafe {
        let handle = gl.create_texture().map_err(anyhow::Error::msg)?;
        gl.bind_texture(kind, Some(handle));
        for (name, value) in super::Sampling::default().parameters() {
            gl.tex_parameter_i32(kind, name, value as i32);
        }
        match kind {
            glow::TEXTURE_1D => {
                gl.tex_image_1d(kind, 0, internal, width, 0, layout, scalar, no_data)
            }
            _ => gl.tex_image_2d(kind, 0, internal, width, height, 0, layout, scalar, no_data),
        }
        Ok(Object { kind, handle })
    }
}

impl Drop for AnyTexture {
    fn drop(&mut self) {
        self.context
            .release(|gl| self.delete(gl, self.to_write(gl)));
    }
}

impl std::fmt::Debug for AnyTexture {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let [width, height] = self.size;
        write!(formatter, "Texture `{}` of {width} × {height}", self.name)
    }
}
