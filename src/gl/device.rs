//! What a device says of itself.

use glow::HasContext;

use super::Api;

/// A device that OpenGL runs on.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Device {
    /// What chooses it: a number, or `window`.
    pub id: String,
    /// Its name, such as `llvmpipe (LLVM 15.0.6, 256 bits)`.
    pub renderer: String,
    /// Who wrote the driver.
    pub vendor: String,
    /// The versions of OpenGL and of the driver.
    pub version: String,
    /// Whether that is OpenGL ES or WebGL2, which have no rectangle textures.
    pub es: bool,
    /// The major and minor version of OpenGL or OpenGL ES, or the ones that it pretends to have.
    /// WebGL2 counts as OpenGL ES 3.0.
    pub api_version: [u32; 2],
    /// Whether it has the compatibility profile, and so the built-in variables of GLSL 1.10.
    pub compatibility: bool,
    /// Whether it is the CPU, playing a GPU.
    pub software: bool,
    /// Whether it has the compute shaders of OpenGL 4.3.
    pub compute: bool,
}

impl Device {
    pub(super) fn describe(id: &str, api: Option<Api>, gl: &glow::Context) -> Self {
        // SAFETY: the context is current, and each of these names is a string.
        let get = |name| unsafe { gl.get_parameter_string(name) };
        let renderer = get(glow::RENDERER);
        let software_names = [
            "llvmpipe",
            "softpipe",
            "swiftshader",
            "software",
            "basic render",
        ];
        let lower_case = renderer.to_lowercase();
        let (es, found) = (
            gl.version().is_embedded,
            [gl.version().major, gl.version().minor],
        );
        let api_version = api.and_then(Api::pretended_version).unwrap_or(found);
        // SAFETY: this name is one integer in desktop OpenGL.
        let profile = || unsafe { gl.get_parameter_i32(glow::CONTEXT_PROFILE_MASK) } as u32;
        Self {
            es,
            api_version,
            compatibility: !es && profile() & glow::CONTEXT_COMPATIBILITY_PROFILE_BIT != 0,
            id: id.to_owned(),
            software: software_names.iter().any(|name| lower_case.contains(name)),
            compute: !es && api_version >= [4, 3],
            vendor: get(glow::VENDOR),
            version: get(glow::VERSION),
            renderer,
        }
    }
}
