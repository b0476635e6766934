//! Names that one version of GLSL has and another lacks.
//!
//! A library is a file of `glsl/pass/dialects` that declares `fragmath_X` for each missing name `X`.
//! A shader gets the declarations that it uses, and its `X` becomes `fragmath_X`.

use std::collections::HashSet;

use super::active::Active;
use crate::gl::Language;
use crate::pass::words::{is_name, nesting, tokens, word_at};

/// What our own names begin with.
pub(in crate::pass) const OURS: &str = "fragmath_";

/// What is put before a name of the user's that would clash with one of GLSL's.
pub(in crate::pass) const USERS: &str = "fragmath_user_";

/// The uniform that takes the size of the target.
pub(in crate::pass) const TARGET_SIZE: &str = "fragmath_target_size";

/// `text` with the names as the user wrote them.
pub(in crate::pass) fn as_written(text: &str) -> String {
    (text.replace(USERS, "").replace(OURS, "")).replace("gl_FrontColor", "gl_Color")
}

/// A declaration: a line that starts at the margin, and the indented lines and brace after it.
pub(in crate::pass) struct Entry {
    /// Without [`OURS`].
    pub(super) name: &'static str,
    text: &'static str,
}

/// The declarations of `library`, in its order.
pub(in crate::pass) fn entries(library: &'static str) -> Vec<Entry> {
    let (mut entries, mut rest) = (Vec::new(), library);
    while !rest.is_empty() {
        let mut lines = rest.split_inclusive('\n');
        let first = lines.next().map_or(0, str::len);
        let more = lines.take_while(|line| line.starts_with([' ', '}']));
        let text;
        (text, rest) = rest.split_at(first + more.map(str::len).sum::<usize>());
        let name = tokens(text)
            .iter()
            .find_map(|token| token.text.strip_prefix(OURS));
        entries.extend(name.map(|name| Entry { name, text }));
    }
    entries
}

/// The entries that are `wanted`, and the earlier ones that they need.
pub(in crate::pass) fn declare(entries: &[Entry], wanted: impl Fn(&str) -> bool) -> String {
    let (mut chosen, mut needed) = (Vec::new(), HashSet::new());
    for entry in entries.iter().rev() {
        if wanted(entry.name) || needed.contains(entry.name) {
            let words = tokens(entry.text).into_iter();
            needed.extend(words.filter_map(|token| token.text.strip_prefix(OURS)));
            chosen.push(entry.text);
        }
    }
    chosen.into_iter().rev().collect()
}

/// The names that a shader gives a meaning of its own.
#[derive(Default)]
pub(super) struct Own<'a> {
    pub(super) all: HashSet<&'a str>,
    /// Those of functions, structs and macros.
    pub(super) callable: HashSet<&'a str>,
    /// Those that are declared outside all brackets.
    pub(super) global: HashSet<&'a str>,
}

impl<'a> Own<'a> {
    pub(super) fn of(active: &Active<'a>) -> Self {
        let mut own = Self::default();
        own.all.extend(&active.macro_names);
        own.callable.extend(&active.macro_names);
        let mut open = Vec::new();
        for (at, token) in active.code.iter().enumerate() {
            match nesting(token.text) {
                1 => open.push(token.text),
                -1 => drop(open.pop()),
                _ => {}
            }
            let [before, after] = [at.wrapping_sub(1), at + 1].map(|at| word_at(&active.code, at));
            let follows_type =
                is_name(before) && !["return", "else", "do", "case"].contains(&before);
            let is_in_list = before == "," && open.last() != Some(&"(") && after != "(";
            let ends_a_name = [";", ",", "=", "(", "[", ")", "{"].contains(&after);
            if is_name(token.text) && (follows_type || is_in_list) && ends_a_name {
                own.all.insert(token.text);
                own.callable
                    .extend(["(", "{"].contains(&after).then_some(token.text));
                own.global.extend(open.is_empty().then_some(token.text));
            }
        }
        own
    }
}

/// Whether `word` was free for a shader in `language` to declare, and is taken in later versions.
pub(super) fn is_newer_than(word: &str, language: Language) -> bool {
    const NEVER: u32 = u32::MAX;
    // The desktop version and the ES version that took each group of words.
    #[rustfmt::skip]
    const ADDED: [(u32, u32, &str); 7] = [
        (120, 300, "centroid transpose outerProduct mat2x2 mat3x3 mat4x4"),
        (130, 300, "flat smooth case uint uvec2 uvec3 uvec4 round roundEven trunc modf isnan isinf \
            sinh cosh tanh asinh acosh atanh texture textureLod textureProj textureGrad textureSize \
            textureOffset texelFetch filter common partition active superp noperspective"),
        (140, 300, "layout inverse"),
        (150, 300, "determinant"),
        (400, 300, "sample patch subroutine resource"),
        (400, 320, "precise fma"),
        (430, 310, "buffer shared coherent restrict readonly writeonly frexp ldexp bitCount"),
    ];
    let on_desktop_only = (110, NEVER, "noise1 noise2 noise3 noise4 packed row_major");
    (ADDED.iter().chain([&on_desktop_only])).any(|&(desktop, es, words)| {
        !language.reaches(desktop, es) && words.split(' ').any(|added| added == word)
    })
}
