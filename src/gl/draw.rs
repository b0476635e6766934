//! One draw. It sets all the state that it depends on, so none is left over from the last.

use std::rc::Rc;

use anyhow::{Context as _, Result, bail, ensure};
use glow::HasContext;

use super::program::Frame;
use super::{AnyTexture, Blend, Given, Mesh, Program, Region, Sampling, Scalar, Shape, Slot, Wrap};

/// A texture, and the sampler that reads it.
pub(crate) struct Input<'a> {
    pub(crate) name: String,
    pub(crate) texture: &'a AnyTexture,
    pub(crate) sampling: Sampling,
}

/// Everything that a draw depends on.
pub(crate) struct DrawCall<'a> {
    pub(crate) inputs: &'a [Input<'a>],
    pub(crate) uniforms: &'a [(&'a str, Given)],
    pub(crate) targets: &'a [&'a AnyTexture],
    pub(crate) shape: Shape,
    /// What a user's vertex shader draws, in place of the shape.
    pub(crate) mesh: Option<&'a Mesh<'a>>,
    pub(crate) blend: Blend,
    pub(crate) regions: &'a [Region],
    /// The most fragments to hand to the driver at once.
    pub(crate) fragments_per_submission: usize,
}

impl DrawCall<'_> {
    pub(crate) fn run(&self, program: &Program) -> Result<()> {
        let inputs = self.inputs.iter().map(|input| &input.texture);
        for texture in inputs.chain(self.targets) {
            ensure!(
                Rc::ptr_eq(&texture.context, &program.context),
                "texture `{}` belongs to another `Gpu`",
                texture.name
            );
        }
        // A context either draws or dispatches, and a dispatch orders itself.
        program.context.call_draw(|gl| {
            let mut samplers = Vec::new();
            let drawn = self.bind_and_draw(gl, program, &mut samplers);
            for sampler in samplers {
                // SAFETY: the sampler is ours. Deleting it also unbinds it.
                unsafe { gl.delete_sampler(sampler) };
            }
            drawn
        })
    }

    fn bind_and_draw(
        &self,
        gl: &glow::Context,
        program: &Program,
        samplers: &mut Vec<glow::Sampler>,
    ) -> Result<()> {
        // Changing a texture's kind binds it, so that comes before the inputs are bound.
        if program.is_compute {
            for target in self.targets {
                target.as_kind(gl, glow::TEXTURE_RECTANGLE)?;
            }
        }
        // SAFETY: the program is linked and belongs to this context, which is current.
        unsafe { gl.use_program(Some(program.handle)) };
        let mut blocks = program.blocks.zeros();
        let mut read = Vec::new();
        let mut unit = 0;
        for slot in &program.slots {
            if let Some(input) = self.inputs.iter().rfind(|input| input.name == slot.name) {
                let handle = input.bind(gl, slot, unit, samplers)?;
                read.extend(program.is_compute.then_some(handle));
                unit += 1;
            } else {
                let given = self.uniforms.iter().rfind(|(name, _)| *name == slot.name);
                slot.set(gl, given.map(|(_, value)| value), &mut blocks)?;
            }
        }
        program.blocks.upload(gl, &blocks);
        match &program.frame {
            Frame::Dispatch { region, group } => {
                self.dispatch(gl, program, &read, region.as_ref(), *group);
                Ok(())
            }
            Frame::Raster { corners, positions } => self.blend.around(gl, self.targets, || {
                self.bind_targets(gl, program)?;
                match self.mesh {
                    Some(mesh) => self.draw_mesh(gl, program, mesh),
                    None => {
                        self.draw_shape(gl, corners, positions);
                        Ok(())
                    }
                }
            }),
        }
    }

    fn bind_targets(&self, gl: &glow::Context, program: &Program) -> Result<()> {
        let target = |index: &Option<usize>| Some(self.targets[(*index)?].to_write(gl));
        let objects: Vec<_> = program.target_at_location.iter().map(target).collect();
        let mut framebuffers = program.context.framebuffers.borrow_mut();
        framebuffers.bind(gl, &objects).map(drop)
    }

    fn draw_shape(
        &self,
        gl: &glow::Context,
        corners: &[Option<glow::UniformLocation>; 2],
        positions: &[Option<glow::UniformLocation>; 2],
    ) {
        self.for_each_strip(gl, |region, strip| {
            let viewport = self
                .shape
                .viewport(region, self.targets[0].context.limits.texture_side);
            let [x, y, width, height] = viewport.for_gl();
            let points = self.shape.corners(region);
            for (axis, (start, length)) in [(x, width), (y, height)].into_iter().enumerate() {
                let texels: [f32; 4] = std::array::from_fn(|i| points[i % points.len()][axis]);
                let clip = texels.map(|texel| 2.0 * (texel - start as f32) / length as f32 - 1.0);
                // SAFETY: each call passes one whole vector.
                unsafe {
                    gl.uniform_4_f32_slice(corners[axis].as_ref(), &clip);
                    if let Some(location) = &positions[axis] {
                        gl.uniform_4_f32_slice(Some(location), &texels);
                    }
                }
            }
            clip_to(gl, viewport, strip);
            // SAFETY: the vertex shader reads no vertex data, so no index can be out of range.
            unsafe { gl.draw_arrays(glow::TRIANGLE_STRIP, 0, points.len() as i32) };
        });
    }

    fn draw_mesh(&self, gl: &glow::Context, program: &Program, mesh: &Mesh) -> Result<()> {
        let whole = Region::whole(self.targets[0].size);
        mesh.bound(gl, program, |draw| {
            self.for_each_strip(gl, |_, strip| {
                clip_to(gl, whole, strip);
                draw();
            });
        })
    }

    fn dispatch(
        &self,
        gl: &glow::Context,
        program: &Program,
        read: &[glow::Texture],
        region: Option<&glow::UniformLocation>,
        group: [usize; 2],
    ) {
        let written: Vec<_> = (self.targets.iter().map(|t| t.to_write(gl).handle)).collect();
        let mut hazards = program.context.hazards.borrow_mut();
        hazards.admit(gl, read, &written);
        let formats = self.targets.iter().map(|target| target.format.internal());
        let images: Vec<_> = written.into_iter().zip(formats).collect();
        program.context.images.bind(gl, &images);
        self.for_each_strip(gl, |_, strip| {
            let across = strip.width.div_ceil(group[0]) as u32;
            let up = strip.height.div_ceil(group[1]) as u32;
            // SAFETY: a compute program is in use, so the context has OpenGL 4.3.
            unsafe {
                gl.uniform_4_i32_slice(region, &strip.for_gl());
                gl.dispatch_compute(across, up, 1);
            }
        });
    }

    /// Cuts the regions into strips of rows, and submits often enough to keep watchdogs away.
    fn for_each_strip(&self, gl: &glow::Context, mut draw: impl FnMut(Region, Region)) {
        let (context, mut unsubmitted) = (&self.targets[0].context, 0);
        for &region in self.regions.iter().filter(|region| region.texels() > 0) {
            let rows = (self.fragments_per_submission / region.width).max(1);
            let top = region.y + region.height;
            for y in (region.y..top).step_by(rows) {
                let strip = Region::new([region.x, y], [region.width, rows.min(top - y)]);
                unsubmitted += strip.texels();
                if unsubmitted > self.fragments_per_submission {
                    context.has_drawn(gl);
                    // SAFETY: the context is current.
                    unsafe { gl.flush() };
                    unsubmitted = strip.texels();
                }
                draw(region, strip);
            }
        }
        context.has_drawn(gl);
    }
}

fn clip_to(gl: &glow::Context, viewport: Region, scissor: Region) {
    let ([x, y, width, height], [left, bottom, across, up]) = (viewport.for_gl(), scissor.for_gl());
    // SAFETY: the context is current.
    unsafe {
        gl.viewport(x, y, width, height);
        gl.enable(glow::SCISSOR_TEST);
        gl.scissor(left, bottom, across, up);
    }
}

impl Input<'_> {
    fn bind(
        &self,
        gl: &glow::Context,
        slot: &Slot,
        unit: u32,
        samplers: &mut Vec<glow::Sampler>,
    ) -> Result<glow::Texture> {
        let (name, glsl_type, texture) = (&slot.name, &slot.glsl_type, self.texture);
        let Some(kind) = slot.texture_kind else {
            bail!(
                "`{name}` is declared {glsl_type}, but a texture needs sampler2DRect or sampler2D"
            );
        };
        let scalar = texture.format.scalar();
        ensure!(
            Scalar::of(glsl_type) == scalar,
            "`{name}` is declared {glsl_type}, but texture `{}` needs {}{}",
            texture.name,
            scalar.prefix(),
            glsl_type.trim_start_matches(['i', 'u'])
        );
        // SAFETY: the linker has checked the number of units.
        unsafe { gl.active_texture(glow::TEXTURE0 + unit) };
        let handle = texture.as_kind(gl, kind)?.handle;
        if self.sampling != Sampling::default() {
            ensure!(
                self.sampling.wrap == Wrap::Clamp || !glsl_type.ends_with("Rect"),
                "`{name}` is a {glsl_type}, which can only clamp; to {}, declare a sampler2D",
                self.sampling.wrap
            );
            let sampler = self.sampling.create(gl, &texture.name, texture.format)?;
            samplers.push(sampler);
            // SAFETY: the sampler is live.
            unsafe { gl.bind_sampler(unit, Some(sampler)) };
        }
        let location = slot.location().context("a sampler cannot be in a block")?;
        // SAFETY: the texture is live, and the location is a sampler's.
        unsafe {
            gl.bind_texture(kind, Some(handle));
            gl.uniform_1_i32(Some(location), unit as i32);
        }
        Ok(handle)
    }
}
