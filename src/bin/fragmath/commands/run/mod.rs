//! `fragmath run`: anybody's shader, or a pipeline of them, on arrays and pictures.

mod expect;
mod options;
mod pictures;
mod results;

use std::path::Path;

use anyhow::{Context, Result, ensure};
use fragmath::formats::picture::Picture;
use fragmath::formats::{Disk, array};
use fragmath::pipeline::{Array, Extent, Pipeline, Run};

use crate::outputs::{Files, all_written, has_extension};
use crate::report::{self, Report};
use crate::session::Session;
use crate::{interrupt, progress};
use expect::Expectations;
use options::{Binding, Drawing};
use pictures::{Camera, Pictures};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  fragmath run heat.frag -i heat=start.npy -D RATE=0.2 --steps 100 -o end.png
  fragmath run examples/pipelines/life/pipeline.toml -o life.gif --zoom 6
  fragmath run sort.toml -i keys.npy --expect sorted.npy
  fragmath run exercise/pipeline.toml --expect marks.toml")]
pub struct Arguments {
    /// A fragment shader in GLSL or Cg, or a pipeline that ends in .toml
    file: String,
    /// A .npy or PNG file for a sampler or texture; without NAME, for the next one
    #[arg(short, long = "input", value_name = "[NAME=]FILE", value_parser = Binding::parse_input)]
    inputs: Vec<Binding>,
    /// A .npy, PNG or GIF file for an output, by name or location; without NAME, for the next one
    /// [default: print it]
    #[arg(short, long = "output", value_name = "[NAME=]FILE", value_parser = Binding::parse)]
    outputs: Vec<Binding>,
    #[command(flatten)]
    drawing: Drawing,
    #[command(flatten, next_help_heading = "Pictures")]
    pictures: Pictures,
    #[command(flatten, next_help_heading = "Checking")]
    expectations: Expectations,
}

/// A file, and the texture that it is for.
type Assigned<'a> = (String, &'a Path);

impl Arguments {
    pub fn run(self, session: &Session) -> Result<()> {
        let disk = Disk::default();
        let pipeline = Pipeline::load(&self.file, &disk)?;
        // Now, to fail at once, and again when the shaders and what they include are known.
        let files = || -> Files {
            let inputs = self.inputs.iter().map(|input| &input.path);
            let outputs = self.outputs.iter().map(|output| &output.path);
            let files = session.files().inputs(disk.opened()).inputs(inputs);
            (files.inputs(self.expectations.paths())).outputs(outputs, &["npy", "png", "gif"])
        };
        files().check()?;
        let mut settings = self.drawing.settings()?;
        let mut has_deep_input = false;
        for Binding { name, path } in &self.inputs {
            let contents = Contents::read(path)?;
            has_deep_input |= matches!(&contents, Contents::Picture(picture) if picture.is_deep());
            settings.inputs.push((name.clone(), contents.into_array()));
        }

        let mut run = pipeline.start(session.gpu()?, settings)?;
        let is_film = |output: &&Binding| has_extension(&output.path, "gif");
        let (films, stills): (Vec<_>, Vec<_>) = self.outputs.iter().partition(is_film);
        let (films, stills) = (assign(&run, films)?, assign(&run, stills)?);
        let exposure = self.pictures.exposure(has_deep_input);
        let checks = self.expectations.prepare(&run, &disk)?;
        let files = checks.with_pictures(files());
        self.pictures.with_frames(&run, files)?.check()?;
        let mut camera = self.pictures.camera(&run, films, exposure)?;
        announce(&run);

        interrupt::catch()?;
        draw(&mut run, &mut camera)?;
        let mut attempts = Vec::new();
        let shows_values =
            self.outputs.is_empty() && checks.is_empty() && !self.pictures.has_frames();
        let mut report = camera.finish(&run, heading(session, &run)?, &mut attempts);
        report = results::save(&run, &stills, exposure, shows_values, report, &mut attempts);
        match run.is_finished() {
            true => report = checks.judge(&run, report, &mut attempts),
            false => attempts.push(Err(anyhow::anyhow!(
                "interrupted after {} draws; the outputs hold what was drawn until then",
                run.draws()
            ))),
        }
        attempts.push(session.print(&report));
        all_written(attempts)
    }
}

/// Says what was decided for the user, and would be hard to guess from a wrong result.
fn announce(run: &Run) {
    for (output, sampler) in run.feeds() {
        report::note(format_args!("output `{output}` feeds sampler `{sampler}`"));
    }
    let wrapped = run.textures().find_map(|name| {
        let layout = run.layout(name).ok()?;
        let is_wrapped = matches!(layout.extent, Extent::List(_)) && layout.size[1] > 1;
        is_wrapped.then_some((name, layout.size))
    });
    if let Some((name, [width, rows])) = wrapped {
        report::note(format_args!(
            "`{name}` is wrapped into {rows} rows of {width}"
        ));
    }
}

fn draw(run: &mut Run, camera: &mut Camera) -> Result<()> {
    while !interrupt::is_requested()
        && let Some(drawn) = run.step()?
    {
        camera.shoot(run, &drawn)?;
        match run.progress() {
            Some([done, total]) => progress::steps(done, total, || drawn.pass),
            None => progress::status(|| drawn.pass),
        }
    }
    Ok(())
}

fn heading(session: &Session, run: &Run) -> Result<Report> {
    let feeds = (run.feeds()).map(|(output, sampler)| (sampler.to_owned(), output.into()));
    let mut report = session.report()?;
    if let Some([done, _]) = run.steps() {
        report = report.field("steps", done);
    }
    Ok(report
        .field("draws", run.draws())
        .data("finished", run.is_finished())
        .data("fed_by", serde_json::Map::from_iter(feeds)))
}

/// Files with a name choose first, and the others take the remaining outputs in order. A run's only
/// output may go to any number of files.
fn assign<'a>(
    run: &Run,
    bindings: impl IntoIterator<Item = &'a Binding>,
) -> Result<Vec<Assigned<'a>>> {
    let bindings: Vec<_> = bindings.into_iter().collect();
    let named = bindings.iter().filter_map(|binding| binding.name.as_ref());
    let named = (named.map(|name| run.find(name))).collect::<Result<Vec<_>>>()?;
    let outputs: Vec<_> = run.outputs().collect();
    let mut remaining = outputs.iter().filter(|output| !named.contains(output));
    let mut texture_for = |Binding { name, path }: &Binding| match (name, &outputs[..]) {
        (Some(name), _) => run.find(name),
        (None, &[only]) => Ok(only),
        (None, _) => remaining.next().copied().with_context(|| {
            let (path, all) = (path.display(), outputs.join("`, `"));
            format!("no output is left for {path}; there are `{all}`")
        }),
    };
    (bindings.into_iter())
        .map(|binding| Ok((texture_for(binding)?.to_owned(), binding.path.as_path())))
        .collect()
}

enum Contents {
    Array(Array),
    Picture(Picture),
}

impl Contents {
    fn read(path: &Path) -> Result<Self> {
        if has_extension(path, "png") {
            return Picture::read(path).map(Self::Picture);
        }
        ensure!(
            path.extension().is_none() || has_extension(path, "npy"),
            "{} must end in .npy or .png",
            path.display()
        );
        array::read(path).map(Self::Array)
    }

    fn into_array(self) -> Array {
        match self {
            Self::Array(array) => array,
            Self::Picture(picture) => picture.to_array(),
        }
    }
}
