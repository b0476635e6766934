//! What OpenGL ES 3.0 and WebGL2 lack: rectangles, `precise`, and some functions.

use std::collections::HashSet;

use anyhow::{Result, bail};

use super::active::{Active, Skipped};
use super::names::{self, OURS};
use super::precise;
use crate::pass::glsl;
use crate::pass::words::{Edits, Token, directive, is_name, lines, tokens, word_at};

/// The functions whose first argument may be a rectangle texture.
const LOOKUPS: [&str; 8] = [
    "texture",
    "textureProj",
    "textureOffset",
    "textureGrad",
    "textureGather",
    "textureSize",
    "texelFetch",
    "texelFetchOffset",
];

/// The prelude that `body` needs, and the body with the prelude's names.
pub(in crate::pass) fn adapt(body: &str) -> Result<(String, String)> {
    let tokens = tokens(body);
    let mut edits = Edits::default();
    precise::pin(body, &tokens, &mut edits)?;
    address_in_texels(&tokens, &mut edits)?;
    let library = names::entries(glsl!("pass/dialects/es.glsl"));
    let declared = names::Own::of(&Active::new(&tokens, &Skipped::default())).all;
    for (at, token) in tokens.iter().enumerate() {
        // llvmpipe and phones take `mediump` to mean 16 bits, where a desktop gives 32.
        if ["lowp", "mediump"].contains(&token.text)
            && word_at(&tokens, at.wrapping_sub(1)) != "define"
        {
            edits.replace(token.place(), "highp");
        } else if library.iter().any(|entry| entry.name == token.text)
            && !declared.contains(token.text)
        {
            edits.insert(token.start, OURS);
        }
    }
    let body = edits.apply(body);
    let used = super::tokens(&body).into_iter();
    let used: HashSet<_> = used
        .filter_map(|token| token.text.strip_prefix(OURS))
        .collect();
    let declarations = names::declare(&library, |name| used.contains(name));
    let prelude = glsl!("pass/dialects/precision.glsl").to_owned() + &declarations;
    Ok((prelude, body))
}

fn is_rectangle(word: &str) -> bool {
    word.ends_with("sampler2DRect") || word.to_lowercase().ends_with("samplerrect")
}

/// Turns each rectangle into a `sampler2D`, and each look-up in one into a function that scales.
fn address_in_texels(tokens: &[Token], edits: &mut Edits) -> Result<()> {
    let (mut rectangles, mut others) = (HashSet::new(), HashSet::new());
    for (at, token) in tokens.iter().enumerate() {
        let names = match token.text {
            word if !word.contains("sampler") => continue,
            word if is_rectangle(word) => &mut rectangles,
            word if word.trim_start_matches(['i', 'u']) == "sampler2D" => &mut others,
            _ => continue,
        };
        if token.text.ends_with("sampler2DRect") {
            edits.replace(token.place(), token.text.trim_end_matches("Rect"));
        }
        // As in `sampler2D a, b;`, but not in `(sampler2D a, vec2 b)`.
        let mut at = at + 1;
        while is_name(word_at(tokens, at)) && !is_name(word_at(tokens, at + 1)) {
            names.insert(tokens[at].text);
            if word_at(tokens, at + 1) != "," {
                break;
            }
            at += 2;
        }
    }
    for line in lines(tokens).filter(|_| !rectangles.is_empty()) {
        for at in (0..line.len()).filter(|&at| LOOKUPS.contains(&line[at].text)) {
            let sampler = word_at(line, at + 2);
            let alias = word_at(line, 2)
                .strip_prefix(OURS)
                .filter(|_| directive(line).is_some());
            let in_texels = match (rectangles.contains(sampler), others.contains(sampler)) {
                _ if let Some(alias) = alias => alias.to_lowercase().contains("rect"),
                (true, false) => true,
                (false, true) => false,
                _ if others.is_empty() => true,
                _ => bail!(
                    "this device has no rectangle textures, and they cannot be imitated where \
                     `{}({sampler}` may mean a sampler2DRect or a sampler2D",
                    line[at].text
                ),
            };
            if in_texels {
                edits.insert(line[at].start, format!("{OURS}rectangle_"));
            }
        }
    }
    Ok(())
}
