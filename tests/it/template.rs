//! Find-and-replace.

use anyhow::Result;
use fragmath::pass::Values;
use fragmath::{Template, Texture};

use crate::support::{gpu, message};

#[test]
fn only_whole_words_are_replaced_and_in_any_order() -> Result<()> {
    let source = Template::new("N + N_MAX + sum_N; // N")
        .replace("N", "float N_MAX")
        .replace("N_MAX", 3)
        .finish()?;
    assert_eq!(source.text(), "float N_MAX + 3 + sum_float N_MAX; // N");
    Ok(())
}

#[test]
fn blocks_nest_and_see_the_values_around_them() -> Result<()> {
    let row = |count: usize| Values::new().replace("COUNT", count);
    let source = Template::new("#for R in ROWS\n#for C in COUNT\nx_R_C = ROWS;\n#end\n#end\n")
        .list("ROWS", [row(1), row(0), row(2)])
        .finish()?;
    assert_eq!(source.text(), "x_0_0 = 3;\nx_2_0 = 3;\nx_2_1 = 3;\n");
    Ok(())
}

#[test]
fn a_leftover_placeholder_or_an_unused_key_is_an_error() {
    let leftover = message(Template::new("float a;\nfloat b = RATE;").finish());
    assert!(leftover.contains("`RATE` was not replaced"), "{leftover}");
    assert!(leftover.contains(">    2 | float b = RATE;"), "{leftover}");
    assert!(message(Template::new("// RATE").replace("RATE", 1).finish()).contains("`RATE`"));
    assert!(message(Template::new("#for I in 2\nx;").finish()).contains("no `#end`"));
}

#[test]
fn a_repeated_line_is_quoted_once_in_an_error() -> Result<()> {
    let text = "out float x;\nvoid main() {\n#for I in TERMS\nx += float(I);\nTERM\n#end\n}\n";
    let term = |index| match index {
        5 => "x += 1.0;\nx += oops;\nx += 2.0;",
        _ => "x += 3.0;",
    };
    let terms = (0..9).map(|index| Values::new().replace("TERM", term(index)));
    let template = Template::new(text).list("TERMS", terms);
    let error = message(gpu().pass("sum", &template.finish()?));
    let quoted: Vec<_> = error.lines().skip(1).collect();
    let expected = [
        "     2 | void main() {",
        "     4 | x += float(5);",
        "     5 | x += 1.0;",
        ">    5 | x += oops;",
        "     5 | x += 2.0;",
        "     7 | }",
    ];
    assert_eq!(quoted, expected, "{error}");
    Ok(())
}

#[test]
fn capitals_that_the_shader_declares_are_no_placeholders() {
    let text = "#define TWICE(X) (2.0 * X)\nconst float PI = 3.0;\nuniform sampler2DRect A, B;
        float f() { return TWICE(PI) * texture(B, vec2(0)).x; }";
    assert!(Template::new(text).finish().is_ok());
}

#[test]
fn pasted_floats_reach_the_shader_bit_for_bit() -> Result<()> {
    let gpu = gpu();
    let values = [
        std::f32::consts::PI,
        -1.234_567_9e-30,
        f32::MAX,
        f32::NEG_INFINITY,
    ];
    let template = Template::new("out vec4 values; void main() { values = VALUES; }");
    let mut target: Texture = gpu.texture("values", [1, 1])?;
    let pass = gpu.pass("paste", &template.replace("VALUES", values).finish()?)?;
    pass.begin().draw(&mut target)?;
    assert_eq!(target.read()?, [values]);
    Ok(())
}

#[test]
fn an_unused_key_in_a_list_is_an_error_too() {
    let items = [Values::new().replace("TERM", 1).replace("TREM", 2)];
    let template = Template::new("#for I in TERMS\nx += TERM;\n#end").list("TERMS", items);
    assert!(message(template.finish()).contains("no placeholder `TREM`"));
}

#[test]
fn blocks_that_would_never_end_are_refused() {
    let nested = "#for I in 1000\n#for J in 1000\n#for K in 1000\n#end\n#end\n#end";
    let wide = format!("#for I in 100000\n// {}\n#end", "x".repeat(1000));
    for text in ["#for I in 10000000000\nx;\n#end", nested, &wide] {
        assert!(
            message(Template::new(text).finish()).contains("write a loop"),
            "{text}"
        );
    }
}
