//! Our shaders before Khronos's reference compiler, which forgives less than any driver.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::rc::Rc;

use anyhow::{Context, Result};
use fragmath::experiments::{Ceilings, self_tests};
use fragmath::formats::{ckmf, input, nwchem};
use fragmath::matmul::{Matmul, MatmulOptions};
use fragmath::pass::{Combine, Reduction, ShaderCache};
use fragmath::pde::poisson::{Poisson, PoissonOptions};
use fragmath::qmc::{Energy, Optimizer, OptimizerOptions, Sampler, Wavefunction};
use fragmath::sparse::{SparseMatrix, SparseOptions, generate};
use fragmath::{Api, Backend, Gpu, Preset};
use ndarray::{Array3, ArrayD};

use crate::support::{fragmath, gpu_with, json};

/// The arguments of `fragmath shader` for each kernel, preset and switch.
fn kernels() -> Vec<String> {
    let mut all = Vec::new();
    for preset in Preset::ALL {
        for kernel in ["matmul", "jastrow", "energy", "qmc", "poisson", "fluid"] {
            all.push(format!("{kernel} --preset {preset}"));
        }
    }
    for layout in ["separate", "packed", "slices", "auto"] {
        all.push(format!("solve --layout {layout}"));
    }
    for sum in ["separate", "together", "kahan"] {
        for switches in [
            "--coefficients pasted",
            "--coefficients texture --unroll true --loops-per-pass 2",
            "--coefficients texture --unroll false --mrt 1x1",
            "--coefficients texture --half true",
        ] {
            all.push(format!("matmul --sum {sum} {switches}"));
        }
    }
    all
}

/// Makes the passes that the small problems of `fragmath shader` do not need.
fn make_the_rest(gpu: &Gpu) -> Result<()> {
    let mut molecules = vec![Wavefunction::synthetic(64, 70)?];
    for name in ["h", "h2", "he", "li", "acetic_acid"] {
        molecules.push(ckmf::read(format!("examples/data/{name}.ckmf"))?.wavefunction);
    }
    for preset in Preset::ALL {
        for molecule in &molecules {
            // Some passes are made only for the first positions, and acetic acid takes long to run.
            let mut energy = Energy::new(gpu, molecule, preset)?;
            if molecule.spins.total() < 4 {
                let scattered = |(_, electron, axis)| ((3 * electron + axis + 1) as f64).sin();
                let positions = Array3::from_shape_fn([1, molecule.spins.total(), 3], scattered);
                energy.evaluate(positions.view())?;
            }
        }
        for shape in [&[7, 7, 7][..], &[40, 9]] {
            let options = PoissonOptions {
                preset,
                ..PoissonOptions::default()
            };
            Poisson::new(gpu, shape, options)?.solve(&ArrayD::ones(shape), |_| {})?;
        }
    }
    let options = input::Options {
        pseudopotentials: Some(nwchem::read("examples/data/ccecp.nwchem")?),
        ..input::Options::default()
    };
    let water = input::read("examples/data/water_ccecp.molden", &options)?;
    Sampler::new(gpu, &water.wavefunction, &water.settings, Preset::Tuned)?;
    let everything = ckmf::read("tests/data/everything.ckmf")?.wavefunction;
    for psi in [&water.wavefunction, &everything] {
        Optimizer::new(gpu, psi, &OptimizerOptions::default(), Preset::Tuned)?;
    }
    for combine in [Combine::Sum, Combine::Min, Combine::Max, Combine::MaxAbs] {
        Reduction::new(gpu, combine, [16, 16])?;
    }
    self_tests(gpu);
    Ceilings::measure(gpu).map(drop)
}

fn files_under(folder: &Path, extension: &str) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            files.extend(files_under(&path, extension)?);
        } else if path.extension().is_some_and(|found| found == extension) {
            files.push(path);
        }
    }
    Ok(files)
}

/// Fills `cache` with the complete text of every shader, and gives the templates that were used.
fn generate_all(api: Api, cache: &Path) -> Result<BTreeSet<PathBuf>> {
    let used: Rc<RefCell<BTreeSet<PathBuf>>> = Rc::default();
    for kernel in kernels() {
        let mut command = fragmath(Path::new("."), &format!("shader {kernel} --api {api}"));
        let shown = json(command.arg("--cache-dir").arg(cache));
        let passes = shown["passes"].as_array().unwrap().iter();
        used.borrow_mut()
            .extend(passes.map(|pass| pass["file"].as_str().unwrap().into()));
    }
    let open = |api, max_texture_size| {
        let gpu = gpu_with(|options| {
            (options.api, options.backend) = (Some(api), Backend::Fragment);
            options.cache = Some(ShaderCache::at(cache));
            options.max_texture_size = max_texture_size;
        });
        let used = Rc::clone(&used);
        gpu.on_new_pass(move |_, source| used.borrow_mut().extend(source.file().map(Into::into)));
        gpu
    };
    make_the_rest(&open(api, None))?;
    // A matrix that outgrows its textures is cut into blocks.
    SparseMatrix::new(
        &open(api, Some(16)),
        &generate::poisson(&[40, 40]),
        SparseOptions::default(),
    )?;
    if api == Api::Gl41 {
        // Quads share their fetches only from OpenGL 4.5 on, but their text is still GLSL 4.10.
        let often = MatmulOptions {
            expected_runs: usize::MAX,
            ..MatmulOptions::default()
        };
        let ones = ArrayD::<f32>::ones(vec![64, 64]);
        Matmul::new(&open(Api::Gl, None), ones.view(), often)?.load(ones.view())?;
    }
    Ok(used.take())
}

fn validate(api: Api, version: &str) -> Result<()> {
    let cache = tempfile::tempdir()?;
    let used = generate_all(api, cache.path())?;

    let mut complaints = String::new();
    for file in files_under(cache.path(), "glsl")? {
        let text = fs::read_to_string(&file)?;
        assert!(
            text.starts_with(version),
            "{} is not {version}",
            file.display()
        );
        assert!(text.is_ascii(), "{} is not ASCII", file.display());
        let output = Command::new("glslangValidator")
            .args(["-S", "frag"])
            .arg(&file)
            .output()
            .context("this test needs `glslangValidator`")?;
        if !output.status.success() {
            complaints += &String::from_utf8_lossy(&output.stdout);
        }
    }
    assert!(complaints.is_empty(), "{complaints}");

    let mut missed = files_under(Path::new("glsl"), "frag")?;
    // The toolkit's other files are wrappers, which are checked as part of what they wrap.
    missed.retain(|file| !used.contains(file) && !file.starts_with("glsl/pass"));
    missed.retain(|file| api == Api::Gl41 || !file.ends_with("matmul/quads.frag"));
    assert!(missed.is_empty(), "this test must also make {missed:?}");
    Ok(())
}

#[test]
#[ignore = "needs glslangValidator"]
fn every_shader_is_valid_glsl_4_10() -> Result<()> {
    validate(Api::Gl41, "#version 410")
}

#[test]
#[ignore = "needs glslangValidator"]
fn every_shader_is_valid_glsl_es_3_00() -> Result<()> {
    validate(Api::Es30, "#version 300 es")
}
