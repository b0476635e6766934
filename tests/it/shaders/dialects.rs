//! Each version of GLSL means what it meant.

use anyhow::Result;
use fragmath::pass::{Role, Shader};
use fragmath::{Backend, Gpu, GpuOptions, Template};

use super::{assert_near, assert_refused, compile, drawing_gpu, drawn, on_each_api, row, value};
use crate::support::options;

#[test]
fn every_dialect_doubles_a_texture() -> Result<()> {
    let old = "void main() { gl_FragColor = 2.0 * texture2D(texture, uv); }";
    let new = "in vec2 uv; uniform sampler2D image; out vec4 o; void main() { o = 2.0 * texture(image, uv); }";
    let texts = [
        "uniform sampler2DRect a; void main() { gl_FragColor = 2.0 * texture2DRect(a, gl_TexCoord[0].st) * gl_Color; }".to_owned(),
        "#version 110\n#extension GL_ARB_texture_rectangle : require\nuniform sampler2DRect a;
        void main() { gl_FragData[0] = 2.0 * texture2DRect(a, floor((gl_TextureMatrix[0] * gl_TexCoord[1]).xy)); }".to_owned(),
        "#version 120\nuniform sampler2D a; void main() { gl_FragColor = 2.0 * texture2DProj(a, gl_TexCoord[0]); }".to_owned(),
        format!("varying vec2 uv; uniform sampler2D texture; {old}"),
        format!("#version 100\nprecision mediump float; varying lowp vec2 uv; uniform sampler2D texture; {old}"),
        format!("#version 130\nvarying vec2 uv; uniform sampler2D image; {}", old.replace("(texture,", "(image,")),
        "#version 120\n#extension GL_EXT_gpu_shader4 : enable\nvarying vec2 uv; uniform sampler2D a; varying out vec4 o;
        void main() { unsigned int two = 2u; o = float(two) * texture2D(a, uv); }".to_owned(),
format!("#version 140\n{new}"),
        format!("#version 150 core\n{new}"),
        format!("// A licence, © somebody.\n  #  version 330 core // and a remark\n{new}"),
        format!("#version 400\n{new}"),
        format!("#version 300 es\nprecision mediump float;\n{new}"),
        "#version 330\nin Stage { vec2 uv; } fs_in; uniform sampler2D a; out vec4 o;
        void main() { o = 2.0 * texture(a, fs_in.uv); }".to_owned(),
        "#define iTime (iTime + 2.0)\nvec2 scaled(vec2 p, vec3 iResolution) { return p / iResolution.xy; }
        void mainImage(out vec4 c, in vec2 p) { vec4 texture = texture(iChannel2, scaled(p, iResolution)); c = iTime * texture; }".to_owned(),
    ];
    on_each_api(|gpu| {
        // These need more than the 11 bits that `mediump` promises.
        let numbers: Vec<f32> = (0..21).map(|index| 4097.0 + index as f32).collect();
        let input = gpu.texture_from("input", [7, 3], &numbers)?;
        for text in texts
            .iter()
            .filter(|text| !gpu.device().es || !text.contains("fs_in"))
        {
            let pass = compile(gpu, text)?;
            let sampler = pass
                .variables(Role::Sampler)
                .find(|sampler| sampler.active)
                .unwrap();
            let doubled = drawn(gpu, [7, 3], pass.input(&sampler.name, &input))?;
            let halves = doubled.iter().map(|texel| texel[0] / 2.0);
            assert!(halves.eq(numbers.iter().copied()), "{text}\n{doubled:?}");
        }
        Ok(())
    })
}

#[test]
fn a_shader_sees_the_version_that_it_declares() -> Result<()> {
    let body =
        "#ifdef GL_ES\nprecision highp float;\n#define SIGN -1.0\n#else\n#define SIGN 1.0\n#endif
        #if __VERSION__ >= 130\nout vec4 colour;\n#else\n#define colour gl_FragColor\n#endif
        void main() { colour = vec4(SIGN * float(__VERSION__)); }";
    on_each_api(|gpu| {
        for (version, seen) in [
            ("110", 110.0),
            ("100", -100.0),
            ("150", 150.0),
            ("300 es", -300.0),
            ("330", 330.0),
        ] {
            assert_eq!(
                value(gpu, &Shader::new(&format!("#version {version}\n{body}")))?,
                seen
            );
        }
        Ok(())
    })
}

#[test]
fn words_that_later_versions_took_are_still_free() -> Result<()> {
    let text = "#version 110
        uniform float smooth, buffer;
        float round(float x) { return x + 1.0; }
        float inverse(float flat) { return 1.0 / flat; }
        void main() {
            float sample = 0.0;
            for (int i = 0; i < 2; i++) sample += round(smooth) * inverse(buffer);
            gl_FragColor = vec4(sample);
        }";
    on_each_api(|gpu| {
        let pass = compile(gpu, text)?;
        assert_eq!(
            row(gpu, 1, pass.uniform("smooth", 2.0).uniform("buffer", 4.0))?,
            [1.5]
        );
        let capitals = "#version 330\nstruct Light { float A, B; }; out float c;
            void main() { Light L; float sample = 1.E1, X; L.B = sample; c = L.B; }";
        assert_eq!(value(gpu, &Shader::new(capitals))?, 10.0);
        let as_template = gpu.pass("capitals", &Template::new(capitals).finish()?)?;
        assert_eq!(row(gpu, 1, as_template.begin())?, [10.0]);
        Ok(())
    })
}

#[test]
fn the_driver_refuses_what_the_declared_version_does() {
    let gpu = drawing_gpu();
    let body =
        "\nout vec4 c;\nvoid main() { float x = 1; double y = 1.0lf; c = vec4(x, y, 0, 0); }";
    assert_refused(
        compile(&gpu, &format!("#version 999{body}")),
        "does not compile",
    );
    assert_refused(
        compile(&gpu, &format!("#version 330 banana{body}")),
        "does not compile",
    );
    if gpu.device().api_version != [4, 1] {
        let es = format!("#version 300 es\nprecision highp float;{body}");
        assert_refused(compile(&gpu, &es), "line 4:");
    }
    assert_refused(compile(&gpu, "void main() {}"), "there is no output");
    assert_refused(compile(&gpu, "out float c;"), "there is no `void main()`");
}

#[test]
fn errors_keep_their_lines_in_every_dialect() -> Result<()> {
    on_each_api(|gpu| {
        for (heading, main) in [
            (
                "",
                "void main() { gl_FragColor = texture2D(a, gl_TexCoord[0].xy)",
            ),
            ("#version 120", "void main() { gl_FragColor = vec4(1.0)"),
            (
                "#version 330",
                "out vec4 o; void main() { for (;;) o = vec4(1.0)",
            ),
            (
                "#line 70",
                "void mainImage(out vec4 o, vec2 p) { o = iMouse",
            ),
        ] {
            let text = format!(
                "{heading}\n#define TWO \\\n  2\nuniform sampler2D a;\n{main}\n* missing;\n}}"
            );
            let refusal = gpu.compile("test", &Shader::new(&text).define("UNUSED", "1"));
            assert_refused(refusal, ">    6 | * missing;");
        }
        Ok(())
    })
}

#[test]
fn shadertoy_uniforms_have_values_until_they_are_given() -> Result<()> {
    let text = "void mainImage(out vec4 c, vec2 p) {
        c = vec4(iResolution.x + p.x, iTime + iMouse.x, iFrame, iChannelResolution[1].y * texture(iChannel1, p).x);
    }";
    on_each_api(|gpu| {
        let (pass, ones) = (
            compile(gpu, text)?,
            gpu.texture_from("ones", [1, 3], &[1.0_f32; 3])?,
        );
        assert!(pass.is_shadertoy());
        let later = pass
            .input("iChannel1", &ones)
            .uniform("iTime", 1.5)
            .uniform("iFrame", 90);
        assert_eq!(drawn(gpu, [2, 1], later)?[1], [3.5, 1.5, 90.0, 3.0]);
        assert_eq!(
            drawn(gpu, [1, 1], pass.input("iChannel1", &ones))?,
            [[1.5, 0.0, 0.0, 3.0]]
        );
        Ok(())
    })
}

#[test]
fn a_varying_is_the_position_or_a_given_value_or_an_error() -> Result<()> {
    let text =
        "#define INPUT varying\n#define DECLARE(type, name) INPUT type name\nINPUT vec2 place; DECLARE(vec2, shift); varying float gain, unread;
        void main() { gl_FragColor = vec4(gain * place, shift); }";
    on_each_api(|gpu| {
        let pass = compile(gpu, text)?;
        let given = pass.uniform("gain", 8.0).uniform("shift", [5.0, 6.0]);
        assert_near(&drawn(gpu, [4, 2], given)?[6], &[5.0, 6.0, 5.0, 6.0]);
        let part = pass.uniform("gain", 8.0).items(6..7);
        assert_near(&drawn(gpu, [4, 2], part)?[6], &[5.0, 6.0, 0.625, 0.75]);
        assert_refused(drawn(gpu, [1, 1], pass.begin()), "`varying float gain`");

        let others = "flat in int count; in float weights[2]; out float c; void main() { c = weights[count]; }";
        let pass = compile(gpu, others)?;
        assert_near(
            &row(
                gpu,
                1,
                pass.uniform("count", 1).numbers("weights", [3.0, 4.0]),
            )?,
            &[4.0],
        );
        Ok(())
    })
}

#[test]
fn a_long_loop_is_right_or_refused_in_every_dialect() -> Result<()> {
    let gpu = drawing_gpu();
    let count = "float n = 0.0; while (n < laps) n++;";
    for text in [
        format!("uniform float laps; void main() {{ {count} gl_FragColor = vec4(n); }}"),
        format!(
            "uniform float laps; void mainImage(out vec4 c, vec2 p) {{ {count} c = vec4(n); }}"
        ),
    ] {
        let pass = compile(&gpu, &text)?;
        assert_eq!(row(&gpu, 1, pass.uniform("laps", 10.0))?, [10.0]);
        match row(&gpu, 1, pass.uniform("laps", 1e5)) {
            Ok(laps) => assert_eq!(laps, [1e5]),
            refusal => assert_refused(refusal, "a loop was cut short"),
        }
    }
    Ok(())
}

#[test]
fn the_compute_backend_is_right_or_refuses_by_name() -> Result<()> {
    let opened = Gpu::new(GpuOptions {
        backend: Backend::Compute,
        ..options()
    });
    if !drawing_gpu().device().compute {
        assert_refused(opened, "needs OpenGL 4.3");
        return Ok(());
    }
    let gpu = opened?;
    for (text, expected) in [
        ("out float offset; void main() { offset = 7.0; }", [7.0; 3]),
        (
            "#define xxxx 0\nfloat early = gl_FragCoord.x; out float any; void main() { any = early; }",
            [0.5, 1.5, 2.5],
        ),
        (
            "void main() { if (gl_FragCoord.x > 1.0) gl_FragData[0] = vec4(2.0); }",
            [0.0, 2.0, 2.0],
        ),
        (
            "void mainImage(out vec4 c, vec2 p) { c = iResolution.xxxx; }",
            [3.0; 3],
        ),
    ] {
        assert_eq!(
            row(&gpu, 3, compile(&gpu, text)?.begin())?,
            expected,
            "{text}"
        );
    }
    for (text, name) in [
        (
            "in vec2 uv; out vec2 c; void main() { c = uv; }",
            "`uv` needs the rasteriser",
        ),
        (
            "void main() { gl_FragColor = gl_TexCoord[0]; }",
            "`gl_TexCoord` needs",
        ),
        ("out float c; void main() { discard; }", "`discard` needs"),
        (
            "out float c; void main() { c = dFdx(gl_FragCoord.x); }",
            "`dFdx` needs",
        ),
    ] {
        assert_refused(compile(&gpu, text), name);
    }
    Ok(())
}

#[test]
fn the_rarer_look_ups_in_a_rectangle_work_where_there_are_no_rectangles() -> Result<()> {
    on_each_api(|gpu| {
        let image = gpu.texture_from_fn("image", [4, 3], |x, y| (10 * y + x) as f32)?;
        for (look_up, expected) in [
            ("texelFetchOffset(a, ivec2(1), ivec2(2, 1)).xxxx", [23.0; 4]),
            (
                "textureGrad(a, vec2(2.5), vec2(0), vec2(0)).xxxx",
                [22.0; 4],
            ),
            ("textureGather(a, vec2(2.2, 0.9))", [11.0, 12.0, 2.0, 1.0]),
        ] {
            let text =
                format!("uniform sampler2DRect a; out vec4 o; void main() {{ o = {look_up}; }}");
            let found = drawn(gpu, [1, 1], compile(gpu, &text)?.input("a", &image))?;
            assert_eq!(found, [expected], "{look_up}");
        }
        Ok(())
    })
}
