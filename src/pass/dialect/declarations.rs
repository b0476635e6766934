//! The variables through which a shader meets the host, as its tokens declare them.
//!
//! The linked program says what is in use. It cannot say in what order variables were declared,
//! which were dropped or which have initialisers, and before OpenGL 4.3 it lists no varyings.

use std::collections::HashMap;
use std::ops::Range;

use crate::pass::words::{Token, after_group, find_outside, is_name, word_at};

const QUALIFIERS: [&str; 12] = [
    "lowp",
    "mediump",
    "highp",
    "flat",
    "smooth",
    "noperspective",
    "centroid",
    "invariant",
    "precise",
    "const",
    "readonly",
    "writeonly",
];

/// Arrays of structs are listed element by element, up to this many members.
const MOST_MEMBERS: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::pass) enum Keyword {
    Uniform,
    In,
    Out,
    Buffer,
}

/// One statement, such as `flat in int a, b;` or a block.
#[derive(Debug)]
pub(in crate::pass) struct Declaration {
    pub(in crate::pass) keyword: Keyword,
    pub(in crate::pass) variables: Vec<Declared>,
    /// The bytes before its type. There are none if one macro holds both.
    pub(in crate::pass) qualifiers: Range<usize>,
    /// The byte after its last token.
    pub(in crate::pass) end: usize,
    pub(in crate::pass) has_layout: bool,
    /// The name of the block, and that of its instance.
    pub(in crate::pass) block: Option<(String, Option<String>)>,
    /// For an `in`, the statement that declares the same as an `out`.
    pub(in crate::pass) as_output: String,
}

/// A variable, or a member of a struct or block, named as the shader would refer to it.
#[derive(Clone, Debug)]
pub(in crate::pass) struct Declared {
    pub(in crate::pass) name: String,
    pub(in crate::pass) glsl_type: String,
    pub(in crate::pass) is_array: bool,
    /// That of an array, if it is a plain number or a constant that is one.
    pub(in crate::pass) length: Option<usize>,
    pub(in crate::pass) has_initialiser: bool,
}

#[derive(Default)]
struct Reader<'a> {
    structs: HashMap<&'a str, Vec<Declared>>,
    constants: HashMap<&'a str, usize>,
}

/// The declarations in `code`, whose macros have been expanded.
pub(super) fn read(code: &[Token]) -> Vec<Declaration> {
    let mut reader = Reader::default();
    let statements = statements(code).into_iter();
    statements
        .filter_map(|statement| reader.declaration(statement))
        .collect()
}

/// What ends in `;` outside all brackets, without the definitions of functions.
fn statements<'a, 'b>(code: &'b [Token<'a>]) -> Vec<&'b [Token<'a>]> {
    let (mut statements, mut start, mut at) = (Vec::new(), 0, 0);
    while at < code.len() {
        let next = after_group(code, at);
        match code[at].text {
            ";" => statements.push(&code[std::mem::replace(&mut start, next)..at]),
            "{" if word_at(code, at.wrapping_sub(1)) == ")" => start = next,
            _ => {}
        }
        at = next;
    }
    statements
}

/// The index of the first token from `at` on that is no qualifier.
fn after_qualifiers(statement: &[Token], mut at: usize) -> usize {
    loop {
        match word_at(statement, at) {
            "layout" => at = after_group(statement, at + 1),
            word if QUALIFIERS.contains(&word) => at += 1,
            _ => return at,
        }
    }
}

impl<'a> Reader<'a> {
    fn declaration(&mut self, statement: &[Token<'a>]) -> Option<Declaration> {
        let at = find_outside(statement, 0, &["uniform", "in", "out", "buffer", "="]);
        let keyword = match word_at(statement, at) {
            "uniform" => Keyword::Uniform,
            "in" => Keyword::In,
            "out" => Keyword::Out,
            "buffer" if is_name(word_at(statement, at + 1)) => Keyword::Buffer,
            _ => {
                self.remember(statement);
                return None;
            }
        };
        let type_at = after_qualifiers(statement, at + 1);
        let type_token = statement.get(type_at)?;
        let block = (word_at(statement, type_at + 1) == "{").then(|| {
            let instance = statement.get(after_group(statement, type_at + 1));
            (
                type_token.text.to_owned(),
                instance.map(|name| name.text.to_owned()),
            )
        });
        let variables = match block {
            Some((_, None)) => self.members(statement, type_at + 1),
            _ => self.variables(&statement[type_at..]),
        };
        let mut as_output = String::new();
        if keyword == Keyword::In {
            let words = statement.iter().filter(|token| token.text != "invariant");
            for word in words.map(|token| {
                if token.text == "in" {
                    "out"
                } else {
                    token.text
                }
            }) {
                match self.constants.get(word) {
                    Some(number) => as_output += &format!("{number} "),
                    None => as_output += &format!("{word} "),
                }
            }
        }
        Some(Declaration {
            keyword,
            variables,
            qualifiers: statement[0].start..type_token.start,
            end: statement[statement.len() - 1].place().end,
            has_layout: statement[..type_at].iter().any(|token| token.text == "("),
            block,
            as_output,
        })
    }

    /// Notes a struct, or a constant that may be the length of an array.
    fn remember(&mut self, statement: &[Token<'a>]) {
        if let [first, .., name, equals, value] = statement
            && (first.text, equals.text) == ("const", "=")
            && let Ok(value) = value.text.parse()
        {
            self.constants.insert(name.text, value);
        } else if word_at(statement, 0) == "struct" {
            self.variables(statement);
        }
    }

    /// The variables between the braces that open at `brace`.
    fn members(&mut self, tokens: &[Token<'a>], brace: usize) -> Vec<Declared> {
        let inside = statements(&tokens[brace + 1..after_group(tokens, brace)]).into_iter();
        inside
            .flat_map(|member| self.variables(&member[after_qualifiers(member, 0)..]))
            .collect()
    }

    /// Reads a type and the names after it.
    fn variables(&mut self, tokens: &[Token<'a>]) -> Vec<Declared> {
        let mut at = usize::from(word_at(tokens, 0) == "struct");
        let glsl_type = word_at(tokens, at);
        at += usize::from(glsl_type != "{");
        if word_at(tokens, at) == "{" {
            let members = self.members(tokens, at);
            self.structs.insert(glsl_type, members);
            at = after_group(tokens, at);
        }
        let brackets_of_type = (word_at(tokens, at) == "[").then_some(at);
        at = brackets_of_type.map_or(at, |brackets| after_group(tokens, brackets));
        let mut variables = Vec::new();
        while is_name(word_at(tokens, at)) {
            let end = find_outside(tokens, at, &[","]);
            let brackets = (word_at(tokens, at + 1) == "[").then_some(at + 1);
            let brackets = brackets.or(brackets_of_type);
            let variable = Declared {
                name: tokens[at].text.to_owned(),
                glsl_type: glsl_type.to_owned(),
                is_array: brackets.is_some(),
                length: brackets.and_then(|brackets| self.length(&tokens[brackets..])),
                has_initialiser: find_outside(tokens, at, &["="]) < end,
            };
            variables.extend(self.leaves(variable));
            at = end + 1;
        }
        variables
    }

    fn length(&self, brackets: &[Token]) -> Option<usize> {
        let word = word_at(brackets, 1);
        let length = word.parse().ok().or(self.constants.get(word).copied());
        length.filter(|_| word_at(brackets, 2) == "]")
    }

    /// The members of a struct, or else the variable itself.
    fn leaves(&self, variable: Declared) -> Vec<Declared> {
        let Some(members) = self.structs.get(variable.glsl_type.as_str()) else {
            return vec![variable];
        };
        let leaf = |path: &str, member: &Declared| Declared {
            name: format!("{path}.{}", member.name),
            has_initialiser: variable.has_initialiser,
            ..member.clone()
        };
        (variable.element_names().iter())
            .flat_map(|path| members.iter().map(move |member| leaf(path, member)))
            .take(MOST_MEMBERS)
            .collect()
    }
}

impl Declared {
    /// Its own name, or for an array those of the elements that it is known to have.
    pub(in crate::pass) fn element_names(&self) -> Vec<String> {
        if !self.is_array {
            return vec![self.name.clone()];
        }
        let known = 0..self.length.unwrap_or(1).min(MOST_MEMBERS);
        known
            .map(|index| format!("{}[{index}]", self.name))
            .collect()
    }
}
