//! From a shader's text to a pass: translate, link or load from the cache, and ask the program.

use std::rc::Rc;

use anyhow::{Context, Result, anyhow};

use super::backend::{self, WORK_GROUP, Wrapped};
use super::cache::Key;
use super::dialect::{Dialect, Text, Translation};
use super::kept::Recipe;
use super::log::{Complaint, explain};
use super::shader::Prepared;
use super::{Backend, Gpu, Pass, Shader, Source, Variable, automatic, canary, variables, varyings};
use crate::gl::{Canary, Language, Log, Program, Stage, Stages};

impl Gpu {
    /// Compiles a finished [`Template`](super::Template), or loads it from the cache.
    ///
    /// With no `#version` line, the source is GLSL 4.10; it may also be in any dialect that a
    /// [`Shader`] may. Its `out` variables go to the targets in the order of their declaration. The
    /// first word of `name` is the pass's stage in [timings](Gpu::time); the rest tells it from
    /// others of that stage.
    ///
    /// llvmpipe ends long loops early and says nothing. There, each draw of a source with a loop
    /// waits for the result, and fails if that has happened.
    pub fn pass(&self, name: &str, source: &Source) -> Result<Pass> {
        self.pass_around(name, source, source)
    }

    /// As [`pass`](Self::pass), for a shader that needs no template.
    pub fn compile(&self, name: &str, shader: &Shader) -> Result<Pass> {
        let compile = || {
            let fragment = shader.prepare(Stage::Fragment)?;
            let vertex = shader.prepare_vertex().context(IN_VERTEX_SHADER)?;
            let mut stages = [Some(&fragment), vertex.as_ref()].into_iter().flatten();
            let is_watched = stages.any(|stage| canary::is_needed(&stage.source, &self.0.context));
            self.build(name, &fragment, vertex.as_ref(), false, is_watched)
        };
        compile().with_context(|| format!("pass `{name}` does not compile"))
    }

    /// As [`pass`](Self::pass), where only `part` of the source can be a user's.
    pub(super) fn pass_around(&self, name: &str, source: &Source, part: &Source) -> Result<Pass> {
        let (is_ours, is_watched) = (
            part.file().is_some(),
            canary::is_needed(part, &self.0.context),
        );
        self.build(name, &source.clone().into(), None, is_ours, is_watched)
            .with_context(|| format!("pass `{name}` does not compile"))
    }

    fn build(
        &self,
        name: &str,
        fragment: &Prepared,
        vertex: Option<&Prepared>,
        is_ours: bool,
        is_watched: bool,
    ) -> Result<Pass> {
        self.check_not_stopped()?;
        if let Some(listener) = &*self.0.listener.borrow() {
            listener(name, &fragment.source);
        }
        let recipe = Recipe {
            fragment,
            vertex,
            is_ours,
            is_watched,
        };
        let capacity = self.options().kept_passes;
        if capacity == 0 {
            return self.follow(name, &recipe);
        }
        let mut kept = self.0.kept.borrow_mut();
        let pass = kept.get_or(&recipe, capacity, || self.follow(name, &recipe))?;
        pass.revive(name, Rc::new(self.clone()), &self.0.context)
    }

    fn follow(&self, name: &str, recipe: &Recipe) -> Result<Pass> {
        let &Recipe {
            fragment,
            vertex,
            is_ours,
            is_watched,
        } = recipe;
        let job = Job {
            gpu: self,
            name,
            fragment: Part::new(self, fragment, Stage::Fragment, is_ours)?,
            vertex: (vertex
                .map(|vertex| Part::new(self, vertex, Stage::Vertex, false))
                .transpose())
            .context(IN_VERTEX_SHADER)?,
            is_watched,
        };
        // Of several readings that fail, the one that gets furthest is the likeliest to be meant.
        let mut furthest: Option<Complaint> = None;
        for reading in job.readings() {
            match job.attempt(reading) {
                Ok(pass) => return Ok(pass),
                Err(complaint) if furthest.as_ref().is_some_and(|f| f.line >= complaint.line) => {}
                Err(complaint) => furthest = Some(complaint),
            }
        }
        Err(furthest.context("it is in no known dialect")?.error)
    }

    fn program(&self, name: &str, stages: &Stages) -> Result<Program> {
        let context = &self.0.context;
        let key = Key::new(name, stages, self.device());
        let cache = self.options().cache.as_ref();
        let mut counts = self.program_counts();
        let cached = cache
            .filter(|_| self.options().reuse_shaders)
            .and_then(|cache| cache.load(&key))
            .and_then(|binary| Program::load(context, stages, binary).ok());
        let program = if let Some(program) = cached {
            counts.cached += 1;
            program
        } else {
            let program = Program::compile(context, stages)?;
            if let Some(cache) = cache {
                cache.store(&key, program.binary());
            }
            counts.compiled += 1;
            program
        };
        self.0.programs.set(counts);
        Ok(program)
    }
}

const IN_VERTEX_SHADER: &str = "in the vertex shader";

/// One stage of a [`Job`].
struct Part<'a> {
    prepared: &'a Prepared,
    text: Text,
    dialects: Vec<Dialect>,
}

impl<'a> Part<'a> {
    fn new(gpu: &Gpu, prepared: &'a Prepared, stage: Stage, is_ours: bool) -> Result<Self> {
        let text = Text::new(prepared.source.text(), &prepared.defines, is_ours);
        (text.judge(&gpu.0.context, stage))
            .map_err(|(log, added)| explain(&log.to_string(), &prepared.source, added).error)?;
        let dialects = text.dialects();
        Ok(Self {
            prepared,
            text,
            dialects,
        })
    }
}

/// For the fragment shader and then the vertex shader, a dialect and the version to run it in.
type Reading = [(Dialect, Language); 2];

struct Job<'a> {
    gpu: &'a Gpu,
    name: &'a str,
    fragment: Part<'a>,
    vertex: Option<Part<'a>>,
    is_watched: bool,
}

impl Job<'_> {
    fn stage(&self) -> Stage {
        match self.gpu.options().backend {
            Backend::Fragment => Stage::Fragment,
            Backend::Compute => Stage::Compute,
        }
    }

    fn readings(&self) -> Vec<Reading> {
        let newest = self.gpu.0.context.language();
        let least = match self.stage() {
            Stage::Compute => 430,
            _ if self.is_watched => Canary::least_version(&self.gpu.0.context).unwrap_or(0),
            _ => 0,
        };
        let mut floors = vec![least];
        // From ES 3.1 on, an extension converts integers to floats as the desktop does.
        if newest.es && newest.number > least.max(300) && !self.fragment.text.is_ours {
            floors.push(newest.number);
        }
        let vertex = self.vertex.as_ref().unwrap_or(&self.fragment);
        let attempts = self.fragment.dialects.len().max(vertex.dialects.len());
        let reading = |floor: u32, attempt: usize| {
            let dialects = [&self.fragment, vertex]
                .map(|part| part.dialects[attempt.min(part.dialects.len() - 1)]);
            // The stages of an ES program must have one version.
            let shared = dialects.map(|dialect| dialect.runs_in(newest).number);
            let floor = floor.max(if newest.es {
                shared[0].max(shared[1])
            } else {
                0
            });
            dialects.map(|dialect| {
                let number = dialect.runs_in(newest).number.max(floor);
                (dialect, Language { number, ..newest })
            })
        };
        (floors.into_iter())
            .flat_map(|floor| (0..attempts).map(move |attempt| reading(floor, attempt)))
            .collect()
    }

    fn attempt(&self, reading: Reading) -> Result<Pass, Complaint> {
        let context = &self.gpu.0.context;
        let translate = |part: &Part, stage, (dialect, language)| {
            Translation::new(context, &part.text, stage, dialect, language)
        };
        let fragment = translate(&self.fragment, Stage::Fragment, reading[0])?;
        let vertex = self
            .vertex
            .as_ref()
            .map(|part| translate(part, Stage::Vertex, reading[1]));
        let vertex = vertex.transpose()?;
        let (mut program, mut variables) = self.link(&fragment, vertex.as_ref())?;

        let stages = [Some(&self.fragment), self.vertex.as_ref()]
            .into_iter()
            .flatten();
        let given = stages.flat_map(|part| &part.prepared.defaults);
        for (name, numbers) in given {
            variables::set_default(&mut program, &mut variables, name, numbers);
        }
        let is_shadertoy = reading[0].0.is_shadertoy;
        if is_shadertoy {
            for (name, number) in automatic::SHADERTOY {
                variables::set_default(&mut program, &mut variables, name, &[number]);
            }
        }
        Ok(Pass {
            supervisor: Rc::new(self.gpu.clone()),
            name: self.name.to_owned(),
            source: self.fragment.prepared.source.clone(),
            automatic: automatic::Automatic::new(
                &program,
                is_shadertoy,
                varyings::counts_texels(&fragment),
            ),
            has_vertex_shader: vertex.is_some(),
            discards: fragment.mentions("discard") > 0,
            canary: self.is_watched.then(|| Canary::new(context)).transpose()?,
            program: program.into(),
            variables,
        })
    }

    fn link(
        &self,
        fragment: &Translation,
        vertex: Option<&Translation>,
    ) -> Result<(Program, Vec<Variable>), Complaint> {
        let outputs = backend::outputs(fragment);
        let most = self.gpu.limits().outputs;
        if fragment.mentions("main") == 0 && !fragment.body.contains("main") {
            return Err(anyhow!("there is no `void main()`").into());
        } else if outputs.len() > most {
            let count = outputs.len();
            return Err(anyhow!(
                "it has {count} outputs, but the device has {most} render targets"
            )
            .into());
        } else if vertex.is_some() && self.stage() == Stage::Compute {
            return Err(anyhow!(
                "the compute backend runs no vertex shader; choose the fragment backend"
            )
            .into());
        }
        let is_bindless = self.gpu.0.context.images.are_bindless(outputs.len());
        let wrapped = backend::wrap(fragment, self.stage(), self.is_watched, is_bindless)?;
        let users =
            vertex.map(|vertex| backend::wrap(vertex, Stage::Vertex, self.is_watched, false));
        let users = users.transpose()?;
        let varyings = if vertex.is_none() {
            varyings::list(fragment)?
        } else {
            Vec::new()
        };
        let stages = match (self.stage(), &users) {
            (Stage::Compute, _) => Stages::Compute(wrapped.text.clone()),
            (_, users) => Stages::Raster {
                vertex: match users {
                    Some(users) => users.text.clone(),
                    None => varyings::vertex_shader(fragment, &varyings)?,
                },
                fragment: wrapped.text.clone(),
            },
        };
        let program = self.gpu.program(self.name, &stages);
        let mut program =
            program.map_err(|error| self.complain(error, &wrapped, users.as_ref()))?;

        let both: Vec<_> = [Some(fragment), vertex].into_iter().flatten().collect();
        let mut variables = variables::uniforms(&mut program, &both)?;
        if self.stage() == Stage::Compute {
            program.place_region("fragmath_region", WORK_GROUP);
            variables.extend(variables::images(&outputs)?);
            return Ok((program, variables));
        }
        match vertex {
            Some(vertex) => {
                varyings::check_fed(fragment, vertex)?;
                variables.extend(variables::attributes(&mut program, vertex));
            }
            None => variables.extend(varyings::connect(&mut program, &varyings)),
        }
        variables.extend(variables::outputs(&mut program, fragment, &outputs)?);
        Ok((program, variables))
    }

    fn complain(
        &self,
        error: anyhow::Error,
        fragment: &Wrapped,
        vertex: Option<&Wrapped>,
    ) -> Complaint {
        let Some(log) = error.downcast_ref::<Log>() else {
            return error.into();
        };
        match (log.stage, self.vertex.as_ref().zip(vertex)) {
            (Some(Stage::Vertex), Some((part, vertex))) => {
                let Complaint { error, line } =
                    explain(&log.text, &part.prepared.source, vertex.added_lines);
                let line = line + self.fragment.prepared.source.text().lines().count();
                Complaint {
                    error: error.context(IN_VERTEX_SHADER),
                    line,
                }
            }
            (Some(Stage::Vertex) | None, _) => Complaint {
                line: usize::MAX,
                ..explain(&log.text, &self.fragment.prepared.source, usize::MAX)
            },
            _ => explain(
                &log.text,
                &self.fragment.prepared.source,
                fragment.added_lines,
            ),
        }
    }
}
