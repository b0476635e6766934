//! `precise` without the keyword, which OpenGL ES 3.0 lacks.
//!
//! In an assignment to a `precise` variable, the value and each bracket of arithmetic go through
//! `fragmath_pin`, which the compiler cannot see through and so cannot rearrange.

use anyhow::{Result, ensure};

use super::names::OURS;
use crate::pass::words::{Edits, Token, after_group, find_outside, nesting, word_at};

/// Adds the edits that remove `precise`, and that pin each assignment to such a variable.
pub(super) fn pin(text: &str, tokens: &[Token], edits: &mut Edits) -> Result<()> {
    // Each `precise` variable in scope, and the depth of brackets where it was declared.
    let mut variables: Vec<(&str, i32)> = Vec::new();
    let mut depth = 0;
    for (at, token) in tokens.iter().enumerate() {
        depth += nesting(token.text);
        variables.retain(|&(_, declared_at)| declared_at <= depth);
        let before = word_at(tokens, at.wrapping_sub(1));
        if token.text == "precise" && before != "define" {
            let end = find_outside(tokens, at, &[";"]);
            ensure!(
                ["float", "vec2", "vec3", "vec4"].contains(&word_at(tokens, at + 1))
                    && ["=", ";"].contains(&word_at(tokens, at + 3))
                    && find_outside(tokens, at, &[","]) >= end,
                "OpenGL ES 3.0 has no `precise`, and it can be imitated only for one float or \
                 vector at a time, as in `precise float sum = a + b;`"
            );
            edits.replace(token.place(), "");
            variables.push((tokens[at + 2].text, depth));
        } else if before != "." && variables.iter().any(|&(name, _)| name == token.text) {
            pin_assignment(text, &tokens[at..], edits);
        }
    }
    Ok(())
}

/// Pins what is assigned to the variable that `tokens` start with, if anything is.
fn pin_assignment(text: &str, tokens: &[Token], edits: &mut Edits) {
    let operator = match word_at(tokens, 1) {
        "." => 3,
        "[" => after_group(tokens, 1),
        _ => 1,
    };
    let is_compound = ["+", "-", "*", "/"].contains(&word_at(tokens, operator));
    let equals = operator + usize::from(is_compound);
    if word_at(tokens, equals) != "=" || word_at(tokens, equals + 1) == "=" {
        return;
    }
    let end = find_outside(tokens, equals, &[";", ",", ")"]);
    let Some(last) = tokens.get(end) else { return };
    let mut close = ")".to_owned();
    let mut open = format!("= {OURS}pin(");
    if is_compound {
        let variable = &text[tokens[0].start..tokens[operator].start];
        open += &format!("{variable}{} {OURS}pin(", tokens[operator].text);
        close += ")";
    }
    edits.replace(tokens[operator].start..tokens[equals].place().end, open);
    for at in (equals..end).filter(|&at| tokens[at].text == "(") {
        let inside = &tokens[at + 1..after_group(tokens, at) - 1];
        let has = |marks: &[&str]| find_outside(inside, 0, marks) < inside.len();
        if has(&["+", "-", "*"]) && !has(&[",", "<", ">", "=", "&", "|"]) {
            edits.insert(tokens[at].place().end, format!("{OURS}pin("));
            edits.insert(tokens[at + 1 + inside.len()].start, ")");
        }
    }
    edits.insert(last.start, close);
}
