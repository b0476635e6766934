//! One draw, as the inspector is told of it. `web/types.js` describes the fields.

use serde::Serialize;

use super::Drawn;
use super::finding::Finding;
use super::store::Store;
use crate::gl::{Blend, History, Primitive, Region, Shape, Writer};

const MOST_REGIONS: usize = 256;
const MOST_UNIFORM_BYTES: usize = 400;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Step {
    pub(super) draw: u64,
    pub(super) name: String,
    pub(super) pass: Option<usize>,
    pub(super) repetition: u64,
    pub(super) inputs: Vec<Binding>,
    pub(super) outputs: Vec<Binding>,
    pub(super) findings: Vec<Finding>,
    pub(super) failure: Option<String>,
    seconds: f64,
    uniforms: Vec<(String, String)>,
    shape: String,
    blend: Option<String>,
    regions: Vec<Covered>,
    region_count: usize,
    /// Whether it stays once it is no longer among the last draws.
    #[serde(skip)]
    pub(super) is_kept: bool,
}

/// A texture, and the sampler or output that a draw gave it to.
#[derive(Serialize)]
pub(super) struct Binding {
    pub(super) variable: String,
    pub(super) name: String,
    /// Which of the textures of this name and size it is, counting from 1.
    pub(super) side: Option<usize>,
    /// The key of its snapshot, unless it could not be read.
    pub(super) texture: Option<u64>,
    /// What wrote an input, or the texels of a target that the draw may have left.
    pub(super) origin: Option<Origin>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Origin {
    kind: &'static str,
    /// The draw that wrote it, or else the first that read it.
    draw: Option<u64>,
    pass: Option<usize>,
    is_copy: bool,
}

#[derive(Serialize)]
struct Covered {
    rectangle: [usize; 4],
    corners: Vec<[f32; 2]>,
}

impl Origin {
    /// `forgotten` draws came before the one that the trace calls 1.
    pub(super) fn new(history: History, forgotten: u64) -> Self {
        let (kind, draw, pass) = match history.writer {
            Writer::Fill => ("fill", history.first_read, None),
            Writer::Upload => ("upload", history.first_read, None),
            Writer::Draw { number, pass } => ("draw", Some(number), pass),
        };
        let draw = draw.filter(|&draw| draw > forgotten);
        Self {
            kind,
            draw: draw.map(|draw| draw - forgotten),
            pass: draw.and(pass),
            is_copy: history.is_copy,
        }
    }
}

impl Step {
    /// All but its place in the run and its textures.
    pub(super) fn new(drawn: &Drawn, draw: u64) -> Self {
        let call = drawn.call;
        let mut uniforms: Vec<_> = (call.uniforms.iter())
            .map(|(name, value)| (name.to_string(), shortened(value.to_string())))
            .collect();
        let attributes = call.mesh.iter().flat_map(|mesh| &mesh.attributes);
        uniforms.extend(attributes.map(|(name, numbers)| {
            let value = format!("an attribute of {} numbers", numbers.len());
            (name.to_string(), value)
        }));
        let is_dispatch = drawn.pass.program.is_compute;
        let shape = match (call.mesh, call.shape) {
            (Some(mesh), _) => match mesh.primitive {
                Primitive::Points => format!("{} points", mesh.vertices),
                Primitive::Lines => format!("{} lines", mesh.vertices / 2),
                Primitive::Triangles => format!("{} triangles", mesh.vertices / 3),
                Primitive::TriangleStrip => format!("a strip of {} vertices", mesh.vertices),
            },
            _ if is_dispatch => "compute dispatch".to_owned(),
            (_, Shape::OversizedTriangle) => "oversized triangle".to_owned(),
            (_, Shape::Quad) => "quad".to_owned(),
            (_, Shape::PairTriangle) => "pair triangle".to_owned(),
        };
        let cover = |&region: &Region| Covered {
            rectangle: [region.x, region.y, region.width, region.height],
            corners: match is_dispatch || call.mesh.is_some() {
                true => Vec::new(),
                false => call.shape.corners(region),
            },
        };
        Self {
            draw,
            name: drawn.pass.name().to_owned(),
            pass: None,
            repetition: 1,
            inputs: Vec::new(),
            outputs: Vec::new(),
            findings: Vec::new(),
            failure: None,
            seconds: drawn.seconds,
            uniforms,
            shape,
            blend: (call.blend != Blend::Replace).then(|| call.blend.to_string()),
            regions: call.regions.iter().take(MOST_REGIONS).map(cover).collect(),
            region_count: call.regions.len(),
            is_kept: false,
        }
    }

    /// The keys of its snapshots, inputs first.
    pub(super) fn keys(&self) -> impl Iterator<Item = u64> {
        (self.inputs.iter().chain(&self.outputs)).filter_map(|binding| binding.texture)
    }

    /// Its own share of a page.
    pub(super) fn text_bytes(&self) -> usize {
        serde_json::to_string(self).map_or(0, |text| text.len())
    }

    /// The same with the smallest pictures of its textures.
    pub(super) fn least_bytes(&self, store: &Store) -> usize {
        self.text_bytes() + self.keys().map(|key| store.least_bytes(key)).sum::<usize>()
    }
}

fn shortened(mut text: String) -> String {
    if text.len() > MOST_UNIFORM_BYTES {
        text.truncate(text[..MOST_UNIFORM_BYTES].rfind(' ').unwrap_or(0));
        text.push_str(" …");
    }
    text
}
