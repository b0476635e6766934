//! What `run` reads and writes: deep pictures, complex arrays, films, and expected results.

use std::fs;
use std::io::BufReader;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use fragmath::formats::{array, npy};
use fragmath::num_complex::{Complex32, Complex64};
use image::AnimationDecoder;
use image::codecs::gif::GifDecoder;
use ndarray::array;

use super::{folder, run};
use crate::support::{self, failure, json};

const COPY: &str = "uniform sampler2DRect x; out vec4 y;
    void main() { y = texture(x, gl_FragCoord.xy); }";
const DOUBLE: &str = "uniform sampler2DRect x; out float y;
    void main() { y = 2.0 * texture(x, gl_FragCoord.xy).r; }";

fn example(folder: &Path, name: &str, arguments: &str) -> Result<Command> {
    let mut command = support::fragmath(folder, &format!("run {arguments}"));
    command.arg(fs::canonicalize(format!(
        "examples/pipelines/{name}/pipeline.toml"
    ))?);
    Ok(command)
}

#[test]
fn a_picture_of_sixteen_bits_keeps_them() -> Result<()> {
    let folder = folder(COPY)?;
    let level = |x, y| (y * 256 + x) as u16;
    let pixel = |x, y| image::Rgba([level(x, y), level(y, x), 1, 65534]);
    let photo = image::ImageBuffer::from_fn(256, 256, pixel);
    photo.save(folder.path().join("photo.png"))?;
    json(&mut run(
        &folder,
        "-i photo.png -o copy.png --expect photo.png",
    ));
    let copy = image::open(folder.path().join("copy.png"))?;
    assert!(copy.as_rgba16() == Some(&photo));
    Ok(())
}

#[test]
fn complex_arrays_go_in_and_come_out() -> Result<()> {
    let folder = folder(
        "uniform sampler2DRect z; out vec2 w;
        void main() { w = texture(z, gl_FragCoord.xy).gr * vec2(-1.0, 1.0); }",
    )?;
    let z = array![[Complex64::new(1.0, 2.0)], [Complex64::new(-3.0, 0.5)]];
    array::write(folder.path().join("z.npy"), &z.into())?;
    json(&mut run(&folder, "-i z.npy -o w.npy"));
    let w = array![[Complex32::new(-2.0, 1.0)], [Complex32::new(-0.5, -3.0)]];
    assert_eq!(array::read(folder.path().join("w.npy"))?, w.into());
    Ok(())
}

#[test]
fn a_failed_expectation_names_the_texel_and_draws_the_difference() -> Result<()> {
    let folder = folder(DOUBLE)?;
    let path = |name| folder.path().join(name);
    npy::write(path("near.npy"), &array![2.0, 4.25, 7.0])?;
    npy::write(path("nan.npy"), &array![2.0, 4.0, f64::NAN])?;
    npy::write(path("row.npy"), &array![[2.0, 4.0, 7.0]])?;
    let passed = json(&mut run(
        &folder,
        "-i x.npy --expect near.npy --tolerance 0.25",
    ));
    assert_eq!(passed["expected"][0]["worst"]["difference"], 0.25);
    assert!(!path("y-difference.png").exists());

    let strict = "-i x.npy -o y.npy --expect y=near.npy --tolerance 0.2";
    let message = failure(&mut run(&folder, strict));
    assert!(message.contains("at [1]: 4.0 where 4.25"), "{message}");
    assert!(path("y.npy").exists());
    let picture = image::open(path("y-difference.png"))?.into_rgb8();
    assert_eq!(
        [picture[(0, 1)].0, picture[(1, 1)].0],
        [[0; 3], [255, 255, 0]]
    );
    for (file, cause) in [("nan.npy", "NaN"), ("row.npy", "[1, 3] was expected")] {
        let lax = format!("-i x.npy --expect {file} --tolerance inf");
        assert!(failure(&mut run(&folder, &lax)).contains(cause));
    }
    Ok(())
}

#[test]
fn no_output_replaces_what_the_run_reads() -> Result<()> {
    let folder = folder(DOUBLE)?;
    let toml = "textures.x = { file = 'x.npy' }\n[[pass]]\nshader = 'my.frag'\nwrite = 'x'";
    fs::write(folder.path().join("p.toml"), toml)?;
    fs::copy(folder.path().join("x.npy"), folder.path().join("e.npy"))?;
    image::GrayImage::new(3, 1).save(folder.path().join("x-difference.png"))?;
    for arguments in [
        "-o ./x.npy",
        "-o e.npy --expect e.npy",
        "--expect x-difference.png",
        "-o a.png -o ./a.png",
    ] {
        let mut command = support::fragmath(folder.path(), &format!("run p.toml {arguments}"));
        assert!(
            failure(&mut command).contains("two purposes"),
            "{arguments}"
        );
    }
    assert_eq!(npy::read(folder.path().join("x.npy"))?.sum(), 6.5);
    Ok(())
}

#[cfg(unix)]
#[test]
fn somebody_elses_folder_writes_nowhere_else() -> Result<()> {
    let (theirs, mine) = (folder(DOUBLE)?, tempfile::tempdir()?);
    let precious = mine.path().join("precious");
    fs::write(&precious, "mine")?;
    std::os::unix::fs::symlink(&precious, theirs.path().join("x-difference.png"))?;
    let toml = "textures.x = { file = 'x.npy' }
        [[pass]]\nshader = 'my.frag'\nwrite = 'x'\nname = '../escaped'";
    fs::write(theirs.path().join("p.toml"), toml)?;
    let mut command = support::fragmath(theirs.path(), "run p.toml --expect x.npy --cache-dir");
    let message = failure(command.arg(mine.path().join("cache")));
    assert!(message.contains("it is a link"), "{message}");
    assert_eq!(fs::read_to_string(precious)?, "mine");
    assert_eq!(fs::read_dir(mine.path())?.count(), 2);
    Ok(())
}

#[test]
fn a_film_has_a_frame_for_each_interval_and_ends_with_the_result() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let path = |name| folder.path().join(name);
    let film = "--steps 7 --every 3 --frames frames -o life.gif -o end.png";
    json(&mut example(folder.path(), "life", film)?);
    json(&mut example(
        folder.path(),
        "life",
        "--steps 3 -o third.png",
    )?);
    let open = |name| image::open(path(name)).map(|picture| picture.into_rgba8());
    assert!(open("frames/frame-0001.png")? == open("third.png")?);
    assert!(open("frames/frame-0003.png")? == open("end.png")?);
    assert!(open("third.png")? != open("end.png")?);
    let gif = GifDecoder::new(BufReader::new(fs::File::open(path("life.gif"))?))?;
    let frames = gif.into_frames().collect_frames()?;
    assert!(frames.len() == 3 && *frames[2].buffer() == open("end.png")?);
    let shorter = failure(&mut example(
        folder.path(),
        "life",
        "--steps 2 --frames frames",
    )?);
    assert!(shorter.contains("left from a longer run"), "{shorter}");

    // Without steps, each draw is a frame, and a shrinking texture fills the first one's size.
    let shrinking = "--frames sums --zoom 2 --range 0,5050";
    json(&mut example(folder.path(), "reduction", shrinking)?);
    let white = image::RgbaImage::from_pixel(50, 2, [255; 4].into());
    assert!(open("sums/frame-0004.png")? == white);
    Ok(())
}

#[cfg(unix)]
#[test]
fn an_interrupted_run_saves_what_it_has_and_fails() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let endless = "--steps 4000000 --every 500 --frames frames -o heat.npy";
    let mut command = example(folder.path(), "heat", endless)?;
    let piped = std::process::Stdio::piped;
    let mut child = command.stdout(piped()).stderr(piped()).spawn()?;
    while !folder.path().join("frames/frame-0001.png").exists() && child.try_wait()?.is_none() {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    support::send_signal(&child, "TERM");
    let output = child.wait_with_output()?;
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8(output.stderr)?.contains("interrupted after"));
    assert_eq!(npy::read(folder.path().join("heat.npy"))?.shape(), [60, 80]);
    Ok(())
}
