//! `fragmath energy` and `fragmath qmc`.

use std::fs;
use std::process::{Child, Stdio};
use std::time::Duration;

use fragmath::formats::{ckmf, input, npy};
use fragmath::qmc::reference;
use serde_json::Value;
use tempfile::TempDir;

use super::{bundled, positions, presets};
#[cfg(unix)]
use crate::support::send_signal;
use crate::support::{backend, failure, fragmath, json};

/// A folder that holds `he.ckmf`, with `flags` added to it.
fn helium(flags: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let text = fs::read_to_string("examples/data/he.ckmf").unwrap();
    let text = text.replacen("\n&\n", &format!("\n{flags}\n&\n"), 1);
    fs::write(folder.path().join("he.ckmf"), text).unwrap();
    folder
}

/// A command in the newest preset.
fn command(folder: &TempDir, arguments: &str) -> std::process::Command {
    let (preset, backend) = (presets().pop().unwrap(), backend());
    let arguments = format!("{arguments} --preset {preset} --backend {backend}");
    fragmath(folder.path(), &arguments)
}

const SHORT_RUN: &str = "qmc he.ckmf --walkers 32 --equilibration 20 --seed 5";

#[test]
fn energy_prints_json_even_for_a_file_that_cannot_be_sampled() {
    let folder = helium("one_e_per_iter 1");
    let mut at = positions(&bundled("he").wavefunction, 3);
    at.slice_mut(ndarray::s![.., 0, ..])
        .mapv_inplace(|x| x / 8.0);
    npy::write(folder.path().join("at.npy"), &at).unwrap();
    for (option, cusps) in [("--repeat 2", true), ("--cusp off", false)] {
        let output = command(&folder, &format!("energy he.ckmf at.npy {option}")).output();
        let found: Value = serde_json::from_slice(&output.unwrap().stdout).unwrap();
        let input = ckmf::read_with_cusps("examples/data/he.ckmf", Some(cusps)).unwrap();
        let expected = reference(&input.wavefunction, at.view()).unwrap();
        for (pointer, expected) in [
            ("/ln_abs_psi/2", expected.ln_abs_psi[2]),
            ("/sign/2", expected.sign[2]),
            ("/grad_ln_psi/2/1/0", expected.grad_ln_psi[[2, 1, 0]]),
            ("/kinetic/2", expected.kinetic[2]),
            ("/potential/2", expected.potential[2]),
            ("/local_energy/2", expected.local_energy[2]),
        ] {
            let found = found.pointer(pointer).and_then(Value::as_f64).unwrap();
            approx::assert_abs_diff_eq!(found, expected, epsilon = 1e-3);
        }
        assert_eq!(found["timing"]["stages"].is_array(), cusps);
    }
    assert!(failure(&mut command(&folder, SHORT_RUN)).contains("one_e_per_iter `1`"));
}

#[test]
fn qmc_reports_and_writes_its_trace() {
    let folder = helium("optimize_Psi 1");
    let arguments = format!("{SHORT_RUN} --steps 60 --csv trace.csv --plot trace.svg");
    let result = json(&mut command(&folder, &arguments));
    for name in ["error", "variance", "acceptance", "walker_steps_per_second"] {
        assert!(result[name].as_f64().unwrap() > 0.0, "{name}");
    }
    let energy = result["energy"].as_f64().unwrap();
    assert!((energy + 2.885).abs() < 0.1);
    let table = fs::read_to_string(folder.path().join("trace.csv")).unwrap();
    let last: Vec<_> = table.lines().last().unwrap().split(',').collect();
    assert_eq!((table.lines().count(), last[0]), (81, "80"));
    assert_eq!(last[2].parse(), Ok(energy));
    let plot = fs::read_to_string(folder.path().join("trace.svg")).unwrap();
    assert!(plot.starts_with("<svg") && plot.contains("running mean"));

    let output = command(&folder, &arguments).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains(" ± "));
    assert!(String::from_utf8_lossy(&output.stderr).contains("sampled as written"));
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);
}

/// Starts a run that has no end in sight, and waits for its first checkpoint.
fn endless_run(folder: &TempDir) -> Child {
    let arguments =
        format!("{SHORT_RUN} --steps 1000000000 --checkpoint run --csv steps.csv --json");
    let mut command = command(folder, &arguments);
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    while !folder.path().join("run").exists() {
        assert_eq!(child.try_wait().unwrap(), None, "it ended by itself");
        std::thread::sleep(Duration::from_millis(5));
    }
    child
}

#[test]
fn a_killed_run_resumes_to_the_same_result() {
    let folder = helium("");
    let mut child = endless_run(&folder);
    child.kill().unwrap();
    child.wait().unwrap();
    let resume = |steps| format!("{SHORT_RUN} --steps {steps} --checkpoint run");
    let steps = json(&mut command(&folder, &resume(1)))["steps"]
        .as_u64()
        .unwrap()
        + 30;
    let resumed = json(&mut command(&folder, &resume(steps)));
    let whole = json(&mut command(
        &folder,
        &format!("{SHORT_RUN} --steps {steps}"),
    ));
    for name in ["steps", "energy", "error", "variance", "acceptance"] {
        assert_eq!(resumed[name], whole[name], "{name}");
    }

    let saved = fs::read(folder.path().join("run")).unwrap();
    let refusal = failure(&mut command(&folder, &(resume(steps) + " --cusp off")));
    assert!(refusal.contains("another wavefunction"), "{refusal}");
    assert_eq!(fs::read(folder.path().join("run")).unwrap(), saved);
}

/// Starts an endless run that has taken some production steps.
fn run_in_production(folder: &TempDir) -> Child {
    let first = format!("{SHORT_RUN} --steps 20 --checkpoint run");
    json(&mut command(folder, &first));
    let path = folder.path().join("run");
    let earlier = fs::read(&path).unwrap();
    let mut child = endless_run(folder);
    while fs::read(&path).unwrap() == earlier {
        assert_eq!(child.try_wait().unwrap(), None, "it ended by itself");
        std::thread::sleep(Duration::from_millis(5));
    }
    child
}

/// Waits for a run that stops early, checks that it gives its result and table, and gives its status.
#[track_caller]
fn result_so_far(folder: &TempDir, child: Child) -> Option<i32> {
    let output = child.wait_with_output().unwrap();
    let result: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(result["finished"], false);
    assert!(result["steps"].as_u64().unwrap() > 20);
    assert!((result["energy"].as_f64().unwrap() + 2.885).abs() < 0.2);
    let table = fs::read_to_string(folder.path().join("steps.csv")).unwrap();
    assert!(table.lines().count() > 41);
    output.status.code()
}

#[cfg(unix)]
#[test]
fn a_signal_to_stop_gives_the_result_so_far() {
    for signal in ["INT", "TERM", "HUP"] {
        let folder = helium("");
        let child = run_in_production(&folder);
        send_signal(&child, signal);
        assert_eq!(result_so_far(&folder, child), Some(0));
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);
    }
}

#[test]
fn a_checkpoint_serves_one_run_and_its_loss_costs_no_other_output() {
    let folder = helium("");
    let child = run_in_production(&folder);
    let second = format!("{SHORT_RUN} --steps 30 --checkpoint ./run");
    let second = command(&folder, &second).output().unwrap();

    // A folder in its place stops the next save, even for root.
    let path = folder.path().join("run");
    while fs::remove_file(&path)
        .and_then(|()| fs::create_dir(&path))
        .is_err()
    {}
    assert_eq!(result_so_far(&folder, child), Some(1));
    assert!(String::from_utf8_lossy(&second.stderr).contains("another run is using"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_stdout_costs_no_file() {
    let folder = helium("");
    let arguments = format!("{SHORT_RUN} --steps 5 --csv a.csv --plot a.svg --checkpoint run");
    let full = fs::File::create("/dev/full").unwrap();
    assert!(failure(command(&folder, &arguments).stdout(full)).contains("cannot write the result"));
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 4);
}

#[test]
fn only_the_option_fixes_the_length_of_equilibration() {
    let folder = helium("equilibration_steps 3 max_time 0.5");
    let run = |option| {
        json(&mut command(
            &folder,
            &format!("qmc he.ckmf --walkers 8 {option}"),
        ))
    };
    let (of_file, given) = (run(""), run("--equilibration 3"));
    assert!(of_file["equilibration"].as_u64().unwrap() >= 64 && given["equilibration"] == 3);
    assert!(of_file["steps"] == 5 && given["steps"] == 5);
}

#[test]
fn mistakes_are_named_before_the_run_starts() {
    let folder = helium("");
    let three_electrons = ndarray::Array3::<f32>::zeros((2, 3, 3));
    npy::write(folder.path().join("at.npy"), &three_electrons).unwrap();
    for (arguments, cause) in [
        ("energy he.ckmf at.npy", "[walkers, 2, 3]"),
        ("qmc absent.ckmf", "absent.ckmf"),
        ("qmc he.ckmf --walkers 0", "walkers is 0"),
        ("qmc he.ckmf --walkers 1000000000000", "must be from 1 to"),
        ("qmc he.ckmf --steps 0", "no production steps"),
        ("qmc he.ckmf --dt -1", "must be positive"),
        ("qmc he.ckmf --csv absent/trace.csv", "no folder"),
        ("qmc he.ckmf --csv he.ckmf", "two purposes"),
        ("qmc he.ckmf --csv a.csv --checkpoint ./a.csv", "a.csv"),
        ("qmc he.ckmf --csv steps.npy", "must end in .csv"),
        (
            "qmc he.ckmf --walkers 16000000 --max-texture-size 8192",
            "no room for 16000000",
        ),
        ("qmc he.ckmf --walkers 16000000 --preset 2005", "no room"),
        ("qmc he.ckmf --method dmc --dt 5", "use --dt 0.01"),
        ("qmc he.ckmf --checkpoint at.npy", "not a checkpoint"),
    ] {
        let message = failure(&mut fragmath(folder.path(), arguments));
        assert!(message.contains(cause), "{arguments}: {message}");
    }
    let misnamed = fragmath(folder.path(), "qmc he.ckmf --plot trace.png")
        .output()
        .unwrap();
    assert_eq!(misnamed.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&misnamed.stderr).contains("must end in .svg"));
}

#[test]
fn jastrow_takes_the_default_factor_of_a_molden_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("water.molden");
    fs::copy("examples/data/water.molden", &path).unwrap();
    let psi = input::read(path, &Default::default()).unwrap().wavefunction;
    let at = positions(&psi, 2);
    npy::write(folder.path().join("at.npy"), &at).unwrap();
    let found = json(&mut command(&folder, "jastrow water.molden at.npy"));
    let expected = fragmath::jastrow::reference(&psi.pair_functions, psi.spins, at.view());
    let found = found["ln_jastrow"][1].as_f64().unwrap();
    approx::assert_relative_eq!(found, expected.ln_jastrow[1], max_relative = 1e-5);
}
