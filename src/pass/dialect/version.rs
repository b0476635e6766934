//! Which version a shader is written in, and which it runs in.

use anyhow::Result;

use super::Text;
use super::text::SUPPLIED_EXTENSIONS;
use crate::gl::{Context, Language, Program, Stage};
use crate::pass::glsl;
use crate::pass::words::tokens;

/// A way to read a shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::pass) struct Dialect {
    pub(super) language: Language,
    /// Whether it defines `mainImage`, and expects Shadertoy's uniforms.
    pub(in crate::pass) is_shadertoy: bool,
}

/// The version of our own kernels, and of a modern shader that declares none.
const KERNEL: Language = Language::desktop(410);

fn exists(language: Language) -> bool {
    match language.es {
        true => [100, 300, 310, 320].contains(&language.number),
        false => {
            matches!(language.number, 110..=150 | 330 | 400..=460)
                && language.number.is_multiple_of(10)
        }
    }
}

impl Text {
    /// The dialects that it may be in, the likeliest first.
    pub(in crate::pass) fn dialects(&self) -> Vec<Dialect> {
        let tokens = if self.is_ours {
            Vec::new()
        } else {
            tokens(&self.body)
        };
        let has = |word: &str| tokens.iter().any(|token| token.text == word);
        let is_shadertoy = has("mainImage") && !has("main");
        let old_words = [
            "gl_FragColor",
            "gl_FragData",
            "gl_Vertex",
            "attribute",
            "varying",
        ];
        let languages = match self.version {
            Some((_, language)) => vec![language],
            None if is_shadertoy => vec![Language::es(300), Language::es(100)],
            None if old_words.into_iter().any(has) => {
                vec![Language::desktop(110), Language::es(100), KERNEL]
            }
            None => vec![KERNEL],
        };
        let dialect = |language| Dialect {
            language,
            is_shadertoy,
        };
        languages.into_iter().map(dialect).collect()
    }

    /// The driver's verdict on the text as it stands, where it will run in another version than it
    /// declares and the driver knows the one that it declares. It fails with the lines before the source.
    pub(in crate::pass) fn judge(
        &self,
        context: &Context,
        stage: Stage,
    ) -> Result<(), (anyhow::Error, usize)> {
        let Some((line, language)) = &self.version else {
            return Ok(());
        };
        // The newer desktop versions run as they are. An ES context is no judge of any desktop version,
        // though NVIDIA's takes them for ES.
        let needs_no_judge = !language.es && (language.number >= 330 || context.language().es);
        if needs_no_judge || self.dialects()[0].is_shadertoy {
            return Ok(());
        }
        let mut heading = format!("{line}\n{}", self.extension_lines());
        for (name, _) in &self.extensions {
            if SUPPLIED_EXTENSIONS.contains(&name.as_str()) {
                heading += &format!("#extension {name} : require\n");
            }
        }
        let Err(verdict) = Program::judge(context, stage, &format!("{heading}{}", self.body))
        else {
            return Ok(());
        };
        // A core context may lack an old version, or its built-in variables. A misspelt line is no such case.
        let sample = format!("{heading}{}", glsl!("pass/dialects/sample.frag"));
        let is_known = Program::judge(context, Stage::Fragment, &sample).is_ok();
        match is_known || !self.has_sound_version() {
            true => Err((verdict, heading.lines().count() + self.define_lines)),
            false => Ok(()),
        }
    }

    /// Whether its `#version` line, if it has one, names a version and a profile that exist.
    pub(super) fn has_sound_version(&self) -> bool {
        self.version.as_ref().is_none_or(|(line, language)| {
            let profile = line.splitn(3, ' ').nth(2).unwrap_or_default();
            exists(*language) && ["", "core", "compatibility", "es"].contains(&profile)
        })
    }
}

impl Dialect {
    /// The version to run in, where the context's newest is `newest`. It has `in`, `out` and
    /// `layout(location)`, which every core and ES context takes.
    pub(in crate::pass) fn runs_in(self, newest: Language) -> Language {
        let Language { number, es } = self.language;
        match (newest.es, es, number) {
            (true, true, _) => Language::es(number.max(300)),
            (true, false, _) => Language::es(300),
            (false, true, ..300) => Language::desktop(330),
            (false, true, 300) => Language::desktop(newest.number.min(430)),
            (false, true, _) => Language::desktop(newest.number.min(450)),
            (false, false, _) => Language::desktop(number.max(330)),
        }
    }
}
