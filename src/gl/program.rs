//! Linked shader programs, from source or from a binary that the driver gave out before.

use std::rc::Rc;

use anyhow::{Result, ensure};
use glow::HasContext;

use super::attribute::Attribute;
use super::block::Blocks;
use super::{Context, Device, Limits, Slot};

/// A browser keeps compiled programs to itself.
const HAS_BINARIES: bool = !cfg!(target_arch = "wasm32");

/// The complete sources of a program.
pub(crate) enum Stages {
    Raster { vertex: String, fragment: String },
    Compute(String),
}

impl Stages {
    /// The stage that holds the kernel.
    pub(crate) fn kernel(&self) -> &str {
        match self {
            Self::Raster { fragment: text, .. } | Self::Compute(text) => text,
        }
    }
}

/// A compiled program, in a format that only its driver knows.
pub(crate) struct Binary {
    pub(crate) format: u32,
    pub(crate) bytes: Vec<u8>,
}

/// A shader that can be compiled alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stage {
    Vertex,
    Fragment,
    Compute,
}

/// What the driver said against a program.
#[derive(Debug)]
pub(crate) struct Log {
    /// The stage that does not compile. With none, they do not link.
    pub(crate) stage: Option<Stage>,
    pub(crate) text: String,
}

impl std::error::Error for Log {}

impl std::fmt::Display for Log {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(self.text.trim())
    }
}

/// The uniforms through which a draw tells the program where to run.
pub(super) enum Frame {
    /// The x and the y of up to four corners, in clip space and in texels.
    Raster {
        corners: [Option<glow::UniformLocation>; 2],
        positions: [Option<glow::UniformLocation>; 2],
    },
    /// The x, y, width and height to cover with work groups of this size.
    Dispatch {
        region: Option<glow::UniformLocation>,
        group: [usize; 2],
    },
}

pub(crate) struct Program {
    pub(super) context: Rc<Context>,
    pub(super) handle: glow::Program,
    pub(super) frame: Frame,
    pub(super) blocks: Blocks,
    /// The uniforms that the compiler kept, and that each draw sets.
    pub(crate) slots: Vec<Slot>,
    pub(crate) attributes: Vec<Attribute>,
    /// Which of a draw's targets each output location goes to.
    pub(crate) target_at_location: Vec<Option<usize>>,
    pub(crate) is_compute: bool,
}

impl Program {
    /// Compiles and links. The error is the driver's [`Log`].
    pub(crate) fn compile(context: &Rc<Context>, stages: &Stages) -> Result<Self> {
        Self::build(context, stages, |gl, program| {
            match stages {
                Stages::Raster { vertex, fragment } => {
                    attach(gl, program, Stage::Fragment, fragment)?;
                    attach(gl, program, Stage::Vertex, vertex)?;
                }
                Stages::Compute(text) => attach(gl, program, Stage::Compute, text)?,
            }
            // SAFETY: the program is ours, and the context is current.
            unsafe {
                if HAS_BINARIES {
                    gl.program_binary_retrievable_hint(program, true);
                }
                gl.link_program(program);
            }
            Ok(())
        })
    }

    /// Compiles one stage, only to hear whether the driver has anything against it.
    pub(crate) fn judge(context: &Context, stage: Stage, text: &str) -> Result<()> {
        // Mesa remembers that a text has compiled, but not under which API.
        let text = &format!("{text}\n// {}\n", context.language());
        // SAFETY: the context is current, and the program is ours from first to last.
        context.call_compiler(|gl| unsafe {
            let program = gl.create_program().map_err(anyhow::Error::msg)?;
            let verdict = attach(gl, program, stage, text);
            gl.delete_program(program);
            verdict
        })
    }

    /// Loads what [`binary`](Self::binary) gave for the same `stages`. A driver may refuse it.
    pub(crate) fn load(context: &Rc<Context>, stages: &Stages, binary: Binary) -> Result<Self> {
        ensure!(HAS_BINARIES, "this platform loads no binaries");
        let binary = glow::ProgramBinary {
            buffer: binary.bytes,
            format: binary.format,
        };
        Self::build(context, stages, |gl, program| {
            // SAFETY: the program is ours, and the length passed is the buffer's own.
            unsafe { gl.program_binary(program, &binary) };
            Ok(())
        })
    }

    /// The compiled form, if the driver has one to give.
    pub(crate) fn binary(&self) -> Option<Binary> {
        if !HAS_BINARIES {
            return None;
        }
        // SAFETY: the program is ours and linked.
        let binary = self
            .context
            .call(|gl| Ok(unsafe { gl.get_program_binary(self.handle) }));
        let glow::ProgramBinary { buffer, format } = binary.ok()??;
        (!buffer.is_empty()).then_some(Binary {
            format,
            bytes: buffer,
        })
    }

    fn build(
        context: &Rc<Context>,
        stages: &Stages,
        link: impl FnOnce(&glow::Context, glow::Program) -> Result<()>,
    ) -> Result<Self> {
        // SAFETY: the context is current.
        let handle =
            context.call(|gl| unsafe { gl.create_program() }.map_err(anyhow::Error::msg))?;
        let mut program = Self {
            context: Rc::clone(context),
            handle,
            frame: Frame::Raster {
                corners: [None, None],
                positions: [None, None],
            },
            blocks: Blocks::default(),
            slots: Vec::new(),
            attributes: Vec::new(),
            target_at_location: Vec::new(),
            is_compute: matches!(stages, Stages::Compute(_)),
        };
        context.call_compiler(|gl| {
            link(gl, handle)?;
            // SAFETY: the program is ours, and the context is current.
            unsafe {
                if !gl.get_program_link_status(handle) {
                    let text = gl.get_program_info_log(handle);
                    return Err(Log { stage: None, text }.into());
                }
            }
            program.blocks.create(gl, handle)?;
            program.slots = Slot::list(gl, handle)?;
            program.attributes = Attribute::list(gl, handle);
            Ok(())
        })?;
        Ok(program)
    }

    pub(crate) fn device(&self) -> &Device {
        &self.context.device
    }

    pub(crate) fn limits(&self) -> Limits {
        self.context.limits
    }

    /// The value that the shader's initialiser gave `slot`, so long as nothing has been drawn.
    pub(crate) fn initial_value(&self, slot: &Slot) -> Result<Vec<f64>> {
        self.context.call(|gl| slot.value(gl, self.handle))
    }

    /// Where the linker put the output called `name`, if there is one.
    pub(crate) fn output_location(&self, name: &str) -> Result<Option<usize>> {
        // SAFETY: the program is ours and linked.
        self.context
            .call(|gl| Ok(unsafe { gl.get_frag_data_location(self.handle, name) }))
            .map(|location| location.try_into().ok())
    }

    /// Takes a uniform out of the slots, so that no draw need give it.
    pub(crate) fn take(&mut self, name: &str) -> Option<Slot> {
        let index = self.slots.iter().position(|slot| slot.name == name)?;
        Some(self.slots.remove(index))
    }

    /// Names the `vec4` uniforms that take the x and the y of a shape's corners, in clip space and
    /// in texels.
    pub(crate) fn place_corners(&mut self, corners: [&str; 2], positions: [&str; 2]) {
        let mut take = |name| self.take(name)?.into_location();
        self.frame = Frame::Raster {
            corners: corners.map(&mut take),
            positions: positions.map(&mut take),
        };
    }

    /// Names the `ivec4` uniform that takes the region of a dispatch, and gives the work group's size.
    pub(crate) fn place_region(&mut self, name: &str, group: [usize; 2]) {
        let region = self.take(name).and_then(Slot::into_location);
        self.frame = Frame::Dispatch { region, group };
    }
}

fn attach(gl: &glow::Context, program: glow::Program, stage: Stage, text: &str) -> Result<()> {
    let kind = match stage {
        Stage::Vertex => glow::VERTEX_SHADER,
        Stage::Fragment => glow::FRAGMENT_SHADER,
        Stage::Compute => glow::COMPUTE_SHADER,
    };
    // SAFETY: the program is ours. A deleted shader lives on for as long as it is attached.
    unsafe {
        let shader = gl.create_shader(kind).map_err(anyhow::Error::msg)?;
        gl.shader_source(shader, text);
        gl.compile_shader(shader);
        gl.attach_shader(program, shader);
        let log = (!gl.get_shader_compile_status(shader)).then(|| Log {
            stage: Some(stage),
            text: gl.get_shader_info_log(shader),
        });
        gl.delete_shader(shader);
        log.map_or(Ok(()), |log| Err(log.into()))
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        self.context.release(|gl| {
            self.blocks.delete(gl);
            // SAFETY: the program is ours, and this is the last use of its name.
            unsafe { gl.delete_program(self.handle) };
        });
    }
}
