//! Giving a pass its inputs and drawing it.

use std::borrow::Cow;
use std::ops::Range;

use anyhow::{Context, Result, ensure};

use super::cover::{Cover, Extent};
use super::{
    AnyTexture, Blend, Pass, Primitive, Region, Role, Sampling, Shape, Targets, Texel, Texture,
    Uniform,
};
use crate::gl::{DrawCall, Given, Input, Mesh};

/// A [`Pass`] on its way to being drawn, collecting what its shader reads.
///
/// Each draw must supply every uniform that the shader uses and does not initialise; nothing
/// carries over from the last.
#[must_use = "nothing happens until `draw` is called"]
pub struct Draw<'a> {
    pass: &'a Pass,
    inputs: Vec<Input<'a>>,
    uniforms: Vec<(&'a str, Given)>,
    attributes: Vec<(&'a str, &'a [f64])>,
    vertices: Option<(Primitive, usize)>,
    blend: Blend,
    shape: Shape,
    cover: Cover,
    operations_per_fragment: usize,
}

impl Pass {
    /// Starts a draw with no inputs yet.
    pub fn begin(&self) -> Draw<'_> {
        // Straight-line GLSL runs to about one operation in eight characters.
        let operations_per_fragment = self.source.text().len() / 8;
        Draw {
            pass: self,
            inputs: Vec::new(),
            uniforms: Vec::new(),
            attributes: Vec::new(),
            vertices: None,
            blend: Blend::Replace,
            shape: self.supervisor.covering_shape(),
            cover: Cover(Extent::Whole),
            operations_per_fragment,
        }
    }

    /// Starts a draw with [`Draw::input`].
    pub fn input<'a, T: Texel>(&'a self, name: &str, texture: &'a Texture<T>) -> Draw<'a> {
        self.begin().input(name, texture)
    }

    /// Starts a draw with [`Draw::inputs`].
    pub fn inputs<'a, T: Texel>(&'a self, name: &str, textures: &'a [Texture<T>]) -> Draw<'a> {
        self.begin().inputs(name, textures)
    }

    /// Starts a draw with [`Draw::uniform`].
    pub fn uniform<'a>(&'a self, name: &'a str, value: impl Into<Uniform>) -> Draw<'a> {
        self.begin().uniform(name, value)
    }
}

impl<'a> Draw<'a> {
    /// Lets the shader read `texture` through the sampler called `name`.
    pub fn input<T: Texel>(self, name: &str, texture: &'a Texture<T>) -> Self {
        self.sample(name, texture.as_any(), Sampling::default())
    }

    /// Lets it read `textures` through the samplers `name_0`, `name_1` and so on.
    pub fn inputs<T: Texel>(mut self, name: &str, textures: &'a [Texture<T>]) -> Self {
        let input = |(index, texture): (usize, &'a Texture<T>)| Input {
            name: format!("{name}_{index}"),
            texture: texture.as_any(),
            sampling: Sampling::default(),
        };
        self.inputs.extend(textures.iter().enumerate().map(input));
        self
    }

    /// As [`input`](Self::input), for a texture of any format, with a choice of filter and wrapping.
    pub fn sample(mut self, name: &str, texture: &'a AnyTexture, sampling: Sampling) -> Self {
        let name = name.to_owned();
        self.inputs.push(Input {
            name,
            texture,
            sampling,
        });
        self
    }

    /// Sets a `uniform`, or gives a varying one value everywhere.
    pub fn uniform(mut self, name: &'a str, value: impl Into<Uniform>) -> Self {
        self.uniforms.push((name, Given::Typed(value.into())));
        self
    }

    /// As [`uniform`](Self::uniform), for any type. An array goes element by element, a matrix column
    /// by column, and a `bool` is 0 or 1. The draw fails if a number does not fit.
    pub fn numbers(mut self, name: &'a str, numbers: impl Into<Vec<f64>>) -> Self {
        self.uniforms.push((name, Given::Numbers(numbers.into())));
        self
    }

    /// Combines each output with what its texel already holds. The targets must hold floats.
    pub fn blend(mut self, blend: Blend) -> Self {
        self.blend = blend;
        self
    }

    /// Draws `count` points, wherever the pass's [vertex shader](super::Shader::vertex) puts them.
    /// The whole target runs from −1 to 1 in `gl_Position`.
    pub fn points(self, count: usize) -> Self {
        self.vertices(Primitive::Points, count)
    }

    /// As [`points`](Self::points), for lines and triangles too.
    ///
    /// Without either, a vertex shader gets the four corners of the target. An attribute that is
    /// called as a position is then runs from −1 to 1, and texture coordinates from 0 to 1.
    pub fn vertices(mut self, primitive: Primitive, count: usize) -> Self {
        self.vertices = Some((primitive, count));
        self
    }

    /// Gives an input of the vertex shader the same count of numbers for each vertex. Components that
    /// are left out are 0, except that a fourth is 1.
    pub fn attribute(mut self, name: &'a str, numbers: &'a [f64]) -> Self {
        self.attributes.push((name, numbers));
        self
    }

    /// Draws only inside these scissor rectangles. The rest of the target keeps its values.
    pub fn within(mut self, regions: impl Into<Cover>) -> Self {
        self.cover = regions.into();
        self
    }

    /// Draws only the first `count` texels, row by row: the part of a stream that is in use.
    /// A trace shows the rest as padding.
    pub fn first(mut self, count: usize) -> Self {
        self.cover = Cover(Extent::First(count));
        self
    }

    /// Draws only these items of a stream.
    pub fn items(mut self, items: Range<usize>) -> Self {
        self.cover = Cover(Extent::Items(items));
        self
    }

    /// Draws `shape` over the target, or over each of its regions.
    pub fn shape(mut self, shape: Shape) -> Self {
        self.shape = shape;
        self
    }

    /// Says roughly how many operations a fragment's loops run, so that a long draw can be cut into
    /// several before a watchdog ends it.
    pub fn cost(mut self, operations_per_fragment: usize) -> Self {
        self.operations_per_fragment += operations_per_fragment;
        self
    }

    /// Runs the shader once for each texel of `targets`. It returns without waiting for the GPU.
    pub fn draw(mut self, targets: &mut (impl Targets + ?Sized)) -> Result<()> {
        let mut textures = Vec::new();
        Targets::list(&*targets, &mut textures);
        self.run(&textures)
            .with_context(|| format!("cannot draw pass `{}`", self.pass.name))
    }

    fn run(&mut self, targets: &[&AnyTexture]) -> Result<()> {
        let pass = self.pass;
        let ((mesh, regions), checked) = match self.geometry(targets) {
            Ok(geometry) => (geometry, Ok(())),
            Err(error) => (Default::default(), Err(error)),
        };
        let call = DrawCall {
            inputs: &self.inputs,
            uniforms: &self.uniforms,
            targets,
            shape: self.shape,
            mesh: mesh.as_ref(),
            blend: self.blend,
            regions: &regions,
            fragments_per_submission: pass.program.limits().draw_operations
                / self.operations_per_fragment.max(1),
        };
        pass.supervisor
            .submit(pass, &call, self.cover.in_use(), checked)
    }

    /// Checks the draw, and gives what it covers.
    fn geometry(&mut self, targets: &[&AnyTexture]) -> Result<(Option<Mesh<'a>>, Vec<Region>)> {
        self.check_names()?;
        self.check_targets(targets)?;
        if self.pass.program.is_compute {
            ensure!(
                self.shape != Shape::PairTriangle,
                "the compute backend covers rectangles only"
            );
            ensure!(
                self.blend == Blend::Replace,
                "the compute backend cannot blend"
            );
        }
        let size = targets[0].size;
        (self.pass.automatic).add_uniforms(&mut self.uniforms, &self.inputs, size);
        let mesh = self.mesh(size)?;
        let regions = self.cover.regions(size);
        (regions.iter()).try_for_each(|&region| targets[0].check_holds(region))?;
        Ok((mesh, regions))
    }

    fn mesh(&self, size: [usize; 2]) -> Result<Option<Mesh<'a>>> {
        let pass = self.pass;
        if !pass.has_vertex_shader {
            ensure!(
                self.vertices.is_none(),
                "there is no vertex shader to place the vertices"
            );
            return Ok(None);
        }
        ensure!(
            self.shape != Shape::PairTriangle,
            "a vertex shader places its own shapes"
        );
        let (primitive, vertices) = self.vertices.unwrap_or((Primitive::TriangleStrip, 4));
        let quad = self.vertices.is_none().then_some(size);
        let mut attributes = pass.automatic.attributes(&pass.program, quad, vertices);
        attributes
            .extend((self.attributes.iter()).map(|&(name, numbers)| (name, Cow::from(numbers))));
        Ok(Some(Mesh {
            primitive,
            vertices,
            attributes,
        }))
    }

    /// Refuses names that the shader lacks, and spells the others as the program does.
    fn check_names(&mut self) -> Result<()> {
        let pass = self.pass;
        let uniform = |name: &str| {
            let found = pass
                .variable(name)
                .filter(|v| !matches!(v.role, Role::Attribute | Role::Output));
            found.with_context(|| format!("the shader declares no uniform `{name}`"))
        };
        for input in &self.inputs {
            uniform(&input.name)?;
        }
        for (name, _) in &mut self.uniforms {
            *name = &uniform(name)?.name;
        }
        for (name, _) in &self.attributes {
            ensure!(
                pass.variables(Role::Attribute)
                    .any(|attribute| attribute.name == *name),
                "the shader declares no attribute `{name}`"
            );
        }
        Ok(())
    }

    fn check_targets(&self, targets: &[&AnyTexture]) -> Result<()> {
        let outputs = self.pass.variables(Role::Output);
        let count = outputs.clone().count();
        ensure!(
            targets.len() == count,
            "the shader has {count} outputs, but {} targets were given",
            targets.len()
        );
        for (target, output) in targets.iter().zip(outputs) {
            // No texel has three channels, so a `vec3` goes to four and leaves the last undefined.
            let channels = output.components().next_power_of_two();
            ensure!(
                target.size == targets[0].size,
                "targets `{}` and `{}` differ in size",
                targets[0].name,
                target.name
            );
            ensure!(
                target.format.scalar() == output.scalar() && target.format.channels <= channels,
                "output `{}` does not have the type of a texel of `{}`",
                output.name,
                target.name
            );
        }
        Ok(())
    }
}
