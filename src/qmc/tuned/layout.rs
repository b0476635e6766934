//! Where things lie in the textures of the tuned engine, and what all its shaders share.

use std::rc::Rc;

use anyhow::Result;
use ndarray::{Array3, ArrayView3};

use super::jastrow::JastrowCode;
use crate::jastrow::Spins;
use crate::pass::{Legend, Region, Rgba, Section, Source, Stream, Template, Texel, glsl};
use crate::qmc::{Nucleus, Point, Wavefunction};
use crate::{Gpu, Pass, Texture};

/// Every texture is a [`Stream`] of one width, whatever the number of walkers, so that a shader is
/// compiled once for a molecule. Electron `e` of walker `w` is item `w × electrons + e`.
#[derive(Clone)]
pub(super) struct Layout {
    pub gpu: Gpu,
    pub stream: Stream,
    pub spins: Spins,
    pub jastrow: Rc<JastrowCode>,
    /// Positions are stored relative to this, so a molecule far from 0 loses no digits.
    origin: Point,
    common: Source,
}

/// llvmpipe shades four rows at a time, so a narrow stream wastes less on a few walkers.
const SOFTWARE_WIDTH: usize = 128;
const HARDWARE_WIDTH: usize = 1024;

impl Layout {
    pub fn new(gpu: &Gpu, psi: &Wavefunction) -> Result<Self> {
        Self::with_jastrow(gpu, psi, JastrowCode::pasted(gpu, psi)?)
    }

    pub fn with_jastrow(gpu: &Gpu, psi: &Wavefunction, jastrow: JastrowCode) -> Result<Self> {
        let width = if gpu.device().software {
            SOFTWARE_WIDTH
        } else {
            HARDWARE_WIDTH
        };
        let stream = Stream::with_width(width, gpu.limits());
        let common = Template::new(glsl!("qmc/tuned/common.glsl"))
            .replace("STREAM", stream.glsl()?)
            .replace("ELECTRONS", psi.spins.total())
            .replace("UP_ELECTRONS", psi.spins.up)
            .finish()?;
        Ok(Self {
            gpu: gpu.clone(),
            stream,
            spins: psi.spins,
            jastrow: Rc::new(jastrow),
            origin: psi.origin(),
            common,
        })
    }

    pub fn electrons(&self) -> usize {
        self.spins.total()
    }

    pub fn finish(&self, template: Template) -> Result<Source> {
        template.replace("COMMON", &self.common).finish()
    }

    pub fn pass(&self, name: &str, template: Template) -> Result<Pass> {
        self.gpu.pass(name, &self.finish(template)?)
    }

    pub fn zeros<T: Texel>(&self, name: &str, items: usize) -> Result<Texture<T>> {
        // llvmpipe compiles a shader again for textures whose height is a power of two.
        let rows = self.rows(items);
        let padded = (rows + usize::from(rows.is_power_of_two())).max(3) * self.stream.width();
        let length = padded.min(self.stream.capacity()).max(items);
        let texture = self.stream.zeros(&self.gpu, name, length)?;
        Ok(texture.explained(Legend::default().first(items)))
    }

    pub fn several<T: Texel>(
        &self,
        name: &str,
        items: usize,
        count: usize,
    ) -> Result<Vec<Texture<T>>> {
        (0..count)
            .map(|index| self.zeros(&format!("{name} {index}"), items))
            .collect()
    }

    /// The rows that `items` take.
    pub fn rows(&self, items: usize) -> usize {
        self.stream.texture_size(items)[1]
    }

    /// The items in `sections` streams of `items`, when each starts on a new row.
    pub fn stacked(&self, items: usize, sections: usize) -> usize {
        self.rows(items) * self.stream.width() * sections
    }

    /// One rectangle around such a section. Whatever is drawn past its last item is never read.
    pub fn section(&self, items: usize, section: usize) -> Section {
        let rows = self.rows(items);
        let region = Region::new([0, section * rows], [items.min(self.stream.width()), rows]);
        Section { region, items }
    }

    /// One rectangle around a stream of `items`.
    pub fn around(&self, items: usize) -> Section {
        self.section(items, 0)
    }

    /// A nucleus's place as the sum of two floats.
    pub fn centre_and_rest(&self, nucleus: &Nucleus) -> [[f32; 3]; 2] {
        nucleus.centre_and_rest(self.origin)
    }

    pub fn write_positions(&self, texture: &mut Texture, positions: ArrayView3<f64>) -> Result<()> {
        let texel = |electron: ndarray::ArrayView1<f64>| {
            let [x, y, z] = [0, 1, 2].map(|axis| (electron[axis] - self.origin[axis]) as f32);
            [x, y, z, 0.0]
        };
        let texels: Vec<Rgba> = positions.rows().into_iter().map(texel).collect();
        self.stream.write(texture, &texels)
    }

    pub fn read_positions(&self, texture: &Texture, walkers: usize) -> Result<Array3<f64>> {
        Ok(self.read_vectors(texture, walkers)? + ndarray::aview1(self.origin.as_slice()))
    }

    /// Three numbers for each electron, as `[walkers, electrons, 3]`.
    pub fn read_vectors(&self, texture: &Texture, walkers: usize) -> Result<Array3<f64>> {
        let texels = self.stream.read(texture, walkers * self.electrons())?;
        let numbers = texels
            .iter()
            .flat_map(|&[x, y, z, _]| [x, y, z].map(f64::from));
        Ok(Array3::from_shape_vec(
            (walkers, self.electrons(), 3),
            numbers.collect(),
        )?)
    }
}
