//! Wrapping the one text of a shader for drawing or for dispatching.

use anyhow::{Result, bail, ensure};

use super::dialect::names::{self, OURS, as_written};
use super::dialect::{Declaration, Declared, Keyword, Translation, es};
use super::words::{Edits, Token, tokens};
use super::{Template, Values, canary, glsl};
use crate::gl::{Numeric, Scalar, Stage};

/// The size of a work group, in texels.
pub(super) const WORK_GROUP: [usize; 2] = [16, 8];

/// Words that mean nothing without the rasteriser.
const RASTER_WORDS: [&str; 10] = [
    "discard",
    "dFdx",
    "dFdy",
    "fwidth",
    "gl_FragDepth",
    "gl_FrontFacing",
    "gl_PointCoord",
    "gl_PrimitiveID",
    "gl_SampleID",
    "gl_HelperInvocation",
];

/// An output, or an element of an array of them, as the shader refers to it.
pub(super) struct Output {
    pub(super) name: String,
    pub(super) glsl_type: String,
    pub(super) has_layout: bool,
}

/// The outputs in the order of their declaration.
pub(super) fn outputs(shader: &Translation) -> Vec<Output> {
    let mut outputs: Vec<Output> = Vec::new();
    for (declaration, variable) in shader.declared(Keyword::Out) {
        for name in (shader.built_in_elements(variable)).unwrap_or_else(|| variable.element_names())
        {
            if !name.starts_with("gl_") && outputs.iter().all(|output| output.name != name) {
                outputs.push(Output {
                    name,
                    glsl_type: variable.glsl_type.clone(),
                    has_layout: declaration.has_layout,
                });
            }
        }
    }
    outputs
}

/// The complete text of a stage.
pub(super) struct Wrapped {
    pub(super) text: String,
    /// How many lines come before the source.
    pub(super) added_lines: usize,
}

/// What is added around a shader's text, and changed in it.
struct Wrapper<'a> {
    shader: &'a Translation,
    tokens: Vec<Token<'a>>,
    edits: Edits,
    heading: String,
    prelude: String,
    /// The statements before and after the shader's own `main`.
    before: Vec<String>,
    after: Vec<String>,
}

/// The text for `stage`. With `is_watched`, it has the canary. With `is_bindless`, a dispatch gets
/// its outputs by handle.
pub(super) fn wrap(
    shader: &Translation,
    stage: Stage,
    is_watched: bool,
    is_bindless: bool,
) -> Result<Wrapped> {
    if let Some((_, buffer)) = shader.declared(Keyword::Buffer).next() {
        bail!(
            "`{}` is in a storage buffer, but a pass reads only textures and uniforms",
            buffer.name
        );
    }
    let mut wrapper = Wrapper {
        shader,
        tokens: tokens(&shader.body),
        edits: Edits::default(),
        heading: shader.heading.clone(),
        prelude: String::new(),
        before: Vec::new(),
        after: Vec::new(),
    };
    wrapper.supply_portable_functions();
    wrapper.put_doubles_in_blocks();
    match stage {
        // OpenGL ES has no default for it.
        Stage::Vertex => wrapper.before.push("gl_PointSize = 1.0;".to_owned()),
        Stage::Fragment => wrapper.number_outputs(),
        Stage::Compute => wrapper.dispatch(is_bindless)?,
    }
    if stage != Stage::Vertex && !shader.is_ours {
        // An output that the shader leaves alone would hold whatever was in the register.
        let zero = |output: &Output| format!("{} = {}(0);", output.name, output.glsl_type);
        wrapper.before.extend(outputs(shader).iter().map(zero));
    }
    if is_watched {
        wrapper.heading += canary::extension(shader.language);
        wrapper.prelude += glsl!("pass/canary.glsl");
        wrapper.rename("discard", canary::DISCARD);
        wrapper.after.push(canary::CALL.to_owned());
    }
    wrapper.finish()
}

impl Wrapper<'_> {
    fn rename(&mut self, word: &str, replacement: &str) {
        for token in self.tokens.iter().filter(|token| token.text == word) {
            self.edits.replace(token.place(), replacement);
        }
    }

    fn supply_portable_functions(&mut self) {
        const MIX: &str = "mix_integers";
        if self.shader.mentions(MIX) > 0 {
            let library = names::entries(glsl!("pass/dialects/everywhere.glsl"));
            self.prelude += &names::declare(&library, |name| name == MIX);
            self.rename(MIX, &format!("{OURS}{MIX}"));
        }
    }

    /// glow cannot set a double by itself, but it can fill the buffer of a block.
    fn put_doubles_in_blocks(&mut self) {
        for declaration in &self.shader.declarations {
            let variables = &declaration.variables;
            if declaration.keyword == Keyword::Uniform
                && declaration.block.is_none()
                && !declaration.qualifiers.is_empty()
                && variables.iter().all(|variable| !variable.has_initialiser)
                && let Some(double) = variables.iter().find(|v| {
                    Scalar::of(&v.glsl_type) == Scalar::Double
                        && Numeric::of(&v.glsl_type).is_some()
                })
            {
                let name = double
                    .name
                    .replace(|c: char| !c.is_ascii_alphanumeric(), "");
                self.edits.replace(
                    declaration.qualifiers.clone(),
                    format!("uniform {OURS}block_{name} {{ "),
                );
                self.edits.insert(declaration.end, "; }");
            }
        }
    }

    /// Gives plain outputs their locations, which OpenGL ES does not choose by itself.
    fn number_outputs(&mut self) {
        let declarations = (self.shader.declarations.iter()).filter(|d| d.keyword == Keyword::Out);
        let is_plain = |d: &Declaration| {
            !d.has_layout && !d.qualifiers.is_empty() && d.variables.iter().all(|v| !v.is_array)
        };
        if !declarations.clone().all(is_plain) {
            return;
        }
        let outputs = outputs(self.shader);
        let layout = |name: &str| {
            let location = outputs.iter().position(|output| output.name == name);
            location.map_or(String::new(), |n| format!("layout(location = {n}) "))
        };
        for declaration in declarations {
            let start = declaration.qualifiers.start;
            match &declaration.variables[..] {
                [only] => self.edits.insert(start, layout(&only.name)),
                several => {
                    let own =
                        |v: &Declared| format!("{}out {} {}", layout(&v.name), v.glsl_type, v.name);
                    let statements: Vec<_> = several.iter().map(own).collect();
                    self.edits
                        .replace(start..declaration.end, statements.join("; "));
                }
            }
        }
    }

    fn dispatch(&mut self, is_bindless: bool) -> Result<()> {
        let shader = self.shader;
        let varyings = shader
            .declared(Keyword::In)
            .map(|(_, varying)| varying.name.as_str());
        // A kernel's other branches may be for the fragment backend alone.
        let words = RASTER_WORDS
            .into_iter()
            .filter(|word| !shader.is_ours && shader.mentions(word) > 0);
        if let Some(word) = varyings.chain(words).next() {
            bail!(
                "`{}` needs the rasteriser, which the compute backend does not use; choose the fragment backend",
                as_written(word)
            );
        }
        for declaration in shader
            .declarations
            .iter()
            .filter(|d| d.keyword == Keyword::Out)
        {
            ensure!(
                declaration
                    .variables
                    .iter()
                    .all(|output| !output.is_array || output.length.is_some()),
                "the compute backend needs a plain number as the length of an array of outputs"
            );
            self.edits.replace(declaration.qualifiers.clone(), "");
        }
        self.rename("gl_FragCoord", &format!("{OURS}gl_FragCoord"));
        let outputs = outputs(shader);
        let image = |output: &Output| {
            let image = format!("{}image2DRect", Scalar::of(&output.glsl_type).prefix());
            Values::new().replace("IMAGE", image)
        };
        let prelude = Template::new(glsl!("pass/dispatch.comp"))
            .replace("GROUP_WIDTH", WORK_GROUP[0])
            .replace("GROUP_HEIGHT", WORK_GROUP[1])
            .replace("BINDLESS", is_bindless)
            .list("OUTPUTS", outputs.iter().map(image))
            .finish()?;
        if is_bindless {
            self.heading += "#extension GL_ARB_bindless_texture : require\n";
        }
        self.prelude += prelude.text();
        self.before.push(format!("if ({OURS}is_outside) return;"));
        for (
            index,
            Output {
                name, glsl_type, ..
            },
        ) in outputs.iter().enumerate()
        {
            let channels = Numeric::of(glsl_type).map_or(1, |numeric| numeric.rows);
            let swizzle = ["xxxx", "xyyy", "xyzz", "xyzw"][channels - 1];
            let store = format!("imageStore({OURS}target_{index}, {OURS}texel, {name}.{swizzle});");
            self.after.push(store);
        }
        Ok(())
    }

    fn finish(mut self) -> Result<Wrapped> {
        let mut epilogue = String::new();
        if !self.before.is_empty() || !self.after.is_empty() {
            self.rename("main", &format!("{OURS}main"));
            let main = Template::new(glsl!("pass/main.glsl"))
                .replace("BEFORE", self.before.join("\n    "))
                .replace("AFTER", self.after.join("\n    "))
                .expand()?;
            epilogue = self.shader.undefine_macros() + main.text();
        }
        let mut body = self.edits.apply(&self.shader.body);
        if self.shader.language.es {
            let prelude;
            (prelude, body) = es::adapt(&body)?;
            self.heading += &prelude;
        }
        let head = self.heading + &self.prelude;
        Ok(Wrapped {
            added_lines: head.lines().count() + self.shader.added_lines,
            text: head + &body + &epilogue,
        })
    }
}
