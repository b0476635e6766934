//! Anybody's GLSL, on any context, by find-and-replace.
//!
//! The driver judges a shader in the version that it declares. It then runs in a version that every
//! core and ES context has, with the names that this lacks supplied from `glsl/pass/dialects`.
//!
//! 1. `text` lifts out `#version` and `#extension`, and `version` chooses the version to run in.
//! 2. `active` and `macros` find the code that the preprocessor keeps.
//! 3. `names` declares the old or Shadertoy names that this code uses, and renames those that clash.
//! 4. `declarations` lists its uniforms, inputs and outputs.
//! 5. On OpenGL ES, `es` and `precise` imitate what is still missing.

mod active;
mod declarations;
pub(super) mod es;
mod macros;
pub(super) mod names;
mod precise;
mod text;
mod version;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use anyhow::Result;

use super::glsl;
use super::words::{Edits, Token, span, tokens, word_at};
use crate::gl::{Context, Language, Stage};
use active::{Active, Skipped};
pub(super) use declarations::{Declaration, Declared, Keyword};
use names::{OURS, Own, USERS};
pub(super) use text::Text;
pub(super) use version::Dialect;

/// The texture coordinates of the compatibility profile.
const TEXTURE_COORDINATES: usize = 8;

/// One stage of a shader, in the version that it runs in.
pub(super) struct Translation {
    pub(super) language: Language,
    /// The `#version` and `#extension` lines.
    pub(super) heading: String,
    pub(super) body: String,
    /// How many lines of the body come before the source.
    pub(super) added_lines: usize,
    pub(super) declarations: Vec<Declaration>,
    /// How often each word occurs in the code that the preprocessor keeps.
    mentions: HashMap<String, usize>,
    /// The elements in use of `gl_FragData` and of `gl_TexCoord`.
    elements: [(String, BTreeSet<usize>); 2],
    pub(super) is_ours: bool,
}

impl Translation {
    pub(super) fn new(
        context: &Rc<Context>,
        text: &Text,
        stage: Stage,
        dialect: Dialect,
        language: Language,
    ) -> Result<Self> {
        let mut heading = match &text.version {
            // The driver says what is wrong with it.
            Some((line, _)) if !text.has_sound_version() => format!("{line}\n"),
            _ => format!("{language}\n"),
        };
        heading += &text.extension_lines();
        let (mut body, mut skipped) = (text.body.clone(), Skipped::default());
        let mut added_lines = text.define_lines;
        let mut elements = [
            ("gl_FragData", context.limits.render_targets),
            ("gl_TexCoord", TEXTURE_COORDINATES),
        ]
        .map(|(name, length)| (name, length, BTreeSet::new()));
        if !text.is_ours {
            // Between desktop and ES, an extension may give back what the shader's own version has.
            if language.es
                && language.number.min(context.language().number) > 300
                && !dialect.language.es
            {
                heading += "#extension GL_EXT_shader_implicit_conversions : enable\n";
            } else if !language.es && language.number == 410 && dialect.language.es {
                heading += "#extension GL_ARB_shading_language_packing : enable\n";
            }
            let flags;
            (flags, body) = pose_as(&body, dialect, language);
            if dialect.is_shadertoy {
                body += glsl!("pass/dialects/shadertoy_main.glsl");
            }
            skipped = Skipped::ask(context, &format!("{heading}{flags}"), &body)?;
            let tokens = tokens(&body);
            let active = Active::new(&tokens, &skipped);
            for (name, length, used) in &mut elements {
                *used = active.elements(name, *length);
            }
            let draw_buffers = elements[0].2.last().map_or(1, |last| last + 1);
            let (library, edits) = supply(&tokens, &active, stage, dialect);
            let prelude = flags + &library.replace("DRAW_BUFFERS", &draw_buffers.to_string());
            added_lines += prelude.lines().count();
            body = prelude + &edits.apply(&body);
        }
        let tokens = tokens(&body);
        let active = Active::new(&tokens, &skipped);
        let mentions = active.mentions().into_iter();
        Ok(Self {
            language,
            heading,
            added_lines,
            declarations: declarations::read(&active.code),
            mentions: mentions
                .map(|(word, count)| (word.to_owned(), count))
                .collect(),
            elements: elements.map(|(name, _, used)| (format!("{OURS}{name}"), used)),
            is_ours: text.is_ours,
            body,
        })
    }

    /// How often `word` occurs in the code that the preprocessor keeps.
    pub(super) fn mentions(&self, word: &str) -> usize {
        self.mentions.get(word).copied().unwrap_or(0)
    }

    pub(super) fn words(&self) -> impl Iterator<Item = &str> {
        self.mentions.keys().map(String::as_str)
    }

    pub(super) fn declared(
        &self,
        keyword: Keyword,
    ) -> impl Iterator<Item = (&Declaration, &Declared)> {
        let declarations = self
            .declarations
            .iter()
            .filter(move |d| d.keyword == keyword);
        declarations.flat_map(|d| d.variables.iter().map(move |variable| (d, variable)))
    }

    /// The names of the elements in use, if `variable` is `gl_FragData` or `gl_TexCoord`.
    pub(super) fn built_in_elements(&self, variable: &Declared) -> Option<Vec<String>> {
        let (name, used) = self
            .elements
            .iter()
            .find(|(name, _)| *name == variable.name)?;
        Some(
            used.iter()
                .map(|index| format!("{name}[{index}]"))
                .collect(),
        )
    }

    /// Lines that end the macros of the body.
    pub(super) fn undefine_macros(&self) -> String {
        active::undefine_all(&tokens(&self.body))
    }
}

/// Makes the predefined macros answer as they would in `dialect`. It gives their `#define` lines, and the body.
fn pose_as(body: &str, dialect: Dialect, language: Language) -> (String, String) {
    let (mut flags, mut edits) = (BTreeSet::new(), Edits::default());
    let tokens = tokens(body);
    for (at, token) in tokens.iter().enumerate() {
        let next = tokens
            .get(at + 1)
            .filter(|next| next.line == token.line)
            .map_or("", |next| next.text);
        let is_set = match token.text {
            // `varying out` and `unsigned int` are EXT_gpu_shader4's words for `out` and `uint`.
            "varying"
                if ["in", "out"].contains(&next)
                    && word_at(&tokens, at.wrapping_sub(1)) != "define" =>
            {
                edits.replace(token.place(), "");
                continue;
            }
            "unsigned" if next == "int" => {
                edits.replace(span(&tokens[at..at + 2]), "uint");
                continue;
            }
            "__VERSION__" if dialect.language != language => {
                edits.replace(token.place(), dialect.language.number.to_string());
                continue;
            }
            "GL_ES" | "GL_FRAGMENT_PRECISION_HIGH" if dialect.language.es => true,
            "GL_ES" => false,
            word if text::SUPPLIED_EXTENSIONS.contains(&word) => true,
            _ => continue,
        };
        edits.insert(token.start, OURS);
        flags.extend(is_set.then(|| format!("#define {OURS}{} 1\n", token.text)));
    }
    (flags.into_iter().collect(), edits.apply(body))
}

/// The declarations that the shader lacks, and the edits that give it their names.
fn supply(tokens: &[Token], active: &Active, stage: Stage, dialect: Dialect) -> (String, Edits) {
    let (own, mentions) = (Own::of(active), active.mentions());
    let mut old = names::entries(glsl!("pass/dialects/old.glsl"));
    old.extend(names::entries(match stage {
        Stage::Vertex => glsl!("pass/dialects/old.vert"),
        _ => glsl!("pass/dialects/old.frag"),
    }));
    old.retain(|entry| !own.all.contains(entry.name));
    let mut library = names::declare(&old, |name| mentions.contains_key(name));
    // A variable called `texture` would hide the function that `texture2D` becomes.
    let needs_texture = library.contains(" texture\n");
    if dialect.is_shadertoy {
        // A parameter or a macro may have the name of one, and is renamed along with it.
        let mut uniforms = names::entries(glsl!("pass/dialects/shadertoy.glsl"));
        uniforms.retain(|entry| !own.global.contains(entry.name));
        library += &names::declare(&uniforms, |_| true);
        old.extend(uniforms);
    }
    let supplied: HashSet<_> = old.iter().map(|entry| entry.name).collect();
    let clashes = |name: &&str| {
        names::is_newer_than(name, dialect.language)
            || (*name == "texture" && needs_texture && !own.callable.contains(name))
    };
    let clashing: HashSet<_> = own.all.iter().copied().filter(clashes).collect();
    let mut edits = Edits::default();
    for (at, token) in tokens.iter().enumerate() {
        let is_built_in = || word_at(tokens, at + 1) == "(" && !own.callable.contains(token.text);
        if supplied.contains(token.text) {
            edits.insert(token.start, OURS);
        } else if clashing.contains(token.text) && !is_built_in() {
            edits.insert(token.start, USERS);
        }
    }
    (library, edits)
}
