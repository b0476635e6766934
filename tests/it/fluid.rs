//! Incompressible flow, against Ghia, Ghia and Shin (1982) and against what a wake must do.

use std::ops::Range;

use anyhow::Result;
use fragmath::formats::npy;
use fragmath::pde::fluid::{Fluid, FluidOptions, Scene};
use image::AnimationDecoder;
use ndarray::{Array1, Array2, Axis, s};
use rand::{RngExt, SeedableRng};

use crate::support::{self, failure, fragmath, gpu, gpu_with, json, message, presets};

/// Heights on the cavity's vertical centre line, at which Ghia, Ghia and Shin give u.
const HEIGHTS: [f64; 9] = [
    0.9531, 0.8516, 0.7344, 0.6172, 0.5, 0.4531, 0.2813, 0.1719, 0.1016,
];

fn run(options: &FluidOptions, time: f64) -> Result<Fluid> {
    let mut fluid = Fluid::new(&gpu(), options)?;
    while fluid.time() < time {
        fluid.step_toward(time)?;
    }
    Ok(fluid)
}

fn without_dye(scene: Scene, reynolds: f64, size: usize) -> FluidOptions {
    FluidOptions {
        scene,
        reynolds,
        size,
        dye: false,
        ..FluidOptions::default()
    }
}

fn check_cavity(
    options: &FluidOptions,
    time: f64,
    published: [f64; 9],
    tolerance: f64,
) -> Result<()> {
    let (velocity, size) = (run(options, time)?.velocity()?, options.size);
    let middle = velocity
        .slice(s![.., size / 2 - 1..=size / 2, 0])
        .mean_axis(Axis(1))
        .unwrap();
    let error = |(height, published): (f64, f64)| {
        let place = height * size as f64 - 0.5;
        let [below, above] = [0, 1].map(|step| f64::from(middle[place as usize + step]));
        (below + (above - below) * place.fract() - published).abs()
    };
    let errors: Vec<_> = HEIGHTS.into_iter().zip(published).map(error).collect();
    println!("Re {}, {size}²: {errors:.4?}", options.reynolds);
    assert!(errors.iter().all(|&error| error <= tolerance));
    Ok(())
}

const AT_100: [f64; 9] = [
    0.68717, 0.23151, 0.00332, -0.13641, -0.20581, -0.21090, -0.15662, -0.10150, -0.06434,
];

#[test]
fn a_coarse_cavity_is_near_ghia_in_each_preset() -> Result<()> {
    presets().into_iter().try_for_each(|preset| {
        check_cavity(
            &FluidOptions {
                preset,
                ..without_dye(Scene::Cavity, 100.0, 32)
            },
            10.0,
            AT_100,
            0.02,
        )
    })
}

#[test]
#[ignore = "takes a minute"]
fn the_cavity_matches_ghia_at_three_reynolds_numbers() -> Result<()> {
    let at_400 = [
        0.55892, 0.29093, 0.16256, 0.02135, -0.11477, -0.17119, -0.32726, -0.24299, -0.14612,
    ];
    let at_1000 = [
        0.46604, 0.33304, 0.18719, 0.05702, -0.06080, -0.10648, -0.27805, -0.38289, -0.29730,
    ];
    let cavity = |reynolds| without_dye(Scene::Cavity, reynolds, 128);
    check_cavity(&cavity(100.0), 10.0, AT_100, 0.01)?;
    check_cavity(&cavity(400.0), 20.0, at_400, 0.03)?;
    check_cavity(&cavity(1000.0), 35.0, at_1000, 0.03)
}

#[test]
fn longer_steps_give_nearly_the_same_flow() -> Result<()> {
    let flow = |options: FluidOptions| -> Result<_> {
        let (mut fluid, mut steps) = (Fluid::new(&gpu(), &options)?, 0);
        while fluid.time() < 3.0 {
            let step = fluid.step_toward(3.0)?;
            assert!(fluid.time() < 3.0 || step.divergence < 1e-5);
            steps += 1;
        }
        Ok((fluid.velocity()?, steps))
    };
    for (scene, reynolds) in [
        (Scene::Cavity, 20.0),
        (Scene::Cavity, 400.0),
        (Scene::Obstacle, 5.0),
    ] {
        let options = without_dye(scene, reynolds, 24);
        let (long, fewer) = flow(options.clone())?;
        // Dye keeps the steps short.
        let (short, more) = flow(FluidOptions {
            dye: true,
            ..options
        })?;
        let difference = (long - short).fold(0.0_f32, |most, d| most.max(d.abs()));
        assert!(
            fewer < more && difference < 3e-3,
            "{reynolds}: {fewer} {more} {difference}"
        );
    }
    Ok(())
}

#[test]
fn creeping_flow_starts_up_as_it_does_with_short_steps() -> Result<()> {
    let (options, end) = (without_dye(Scene::Cavity, 1.0, 24), 0.1);
    let mut short = Fluid::new(&gpu(), &options)?;
    for part in 1..=200 {
        let until = end * f64::from(part) / 200.0;
        while short.time() < until {
            short.step_toward(until)?;
        }
    }
    let difference = run(&options, end)?.velocity()? - short.velocity()?;
    let most = difference.fold(0.0_f32, |most, d| most.max(d.abs()));
    assert!(most < 3e-3, "{most}");
    Ok(())
}

#[test]
fn a_cylinder_sheds_vortices_and_keeps_the_flow_out() -> Result<()> {
    let mut fluid = run(&without_dye(Scene::Obstacle, 150.0, 64), 3.0)?;
    let (mut turns, mut last, mut strongest) = (Vec::new(), 0.0_f32, 0.0_f32);
    while fluid.time() < 6.0 {
        fluid.step()?;
        let across = fluid.velocity()?[[32, 48, 1]];
        turns.extend((across * last < 0.0).then(|| fluid.time()));
        (last, strongest) = (across, strongest.max(across.abs()));
    }
    // The Strouhal number is near 0.18 in open water, and the channel's walls raise it.
    let period = 2.0 * (turns[turns.len() - 1] - turns[0]) / (turns.len() - 1) as f64;
    assert!(
        (0.16..0.24).contains(&(0.125 / period)) && strongest > 0.3,
        "{period}, {strongest}"
    );

    let velocity = fluid.velocity()?;
    let inside = fluid.solid().indexed_iter().filter(|(_, solid)| **solid);
    assert!(
        inside
            .map(|((y, x), _)| velocity[[y, x, 0]].hypot(velocity[[y, x, 1]]))
            .eq([0.0; 52])
    );
    for column in velocity.slice(s![.., .., 0]).columns() {
        approx::assert_abs_diff_eq!(column.mean().unwrap(), 1.0, epsilon = 1e-3);
    }
    Ok(())
}

#[test]
fn odd_sizes_and_extreme_reynolds_numbers_stay_bounded() -> Result<()> {
    for (scene, reynolds, size) in [
        (Scene::Cavity, 1.0, 5),
        (Scene::Cavity, 1e9, 33),
        (Scene::Obstacle, 1e9, 27),
    ] {
        let mut fluid = run(
            &FluidOptions {
                dye: true,
                ..without_dye(scene, reynolds, size)
            },
            1.0,
        )?;
        fluid.stir([0.5, 0.5], [1.0, -1.0])?;
        assert!(fluid.step()?.divergence < 1e-4);
        assert!(fluid.velocity()?.iter().all(|speed| speed.abs() < 4.0));
        assert!(fluid.dye()?.iter().all(|dye| (0.0..=1.0).contains(dye)));
    }
    Ok(())
}

fn masked(scene: Scene, mask: Array2<bool>) -> FluidOptions {
    let plain = without_dye(scene, 1e4, mask.nrows());
    FluidOptions {
        mask: Some(mask),
        ..plain
    }
}

/// The greatest component of the velocity in some rows and columns.
fn fastest(fluid: &mut Fluid, [rows, columns]: [Range<usize>; 2]) -> Result<f32> {
    let velocity = fluid.velocity()?;
    Ok((velocity.slice(s![rows, columns, ..])).fold(0.0, |most, u| u.abs().max(most)))
}

#[test]
fn a_jet_that_draws_fluid_in_at_the_outlet_stays_as_fast_as_its_nozzle() -> Result<()> {
    for across in [32, 33] {
        let nozzle = Array2::from_shape_fn((20, across), |(y, x)| x == 22 && !(9..11).contains(&y));
        let mut fluid = run(&masked(Scene::Obstacle, nozzle), 0.1)?;
        let mut backflow = 0.0_f32;
        while fluid.time() < 1.5 {
            fluid.step()?;
            let speed = fastest(&mut fluid, [0..20, 0..across])?;
            assert!(speed < 15.0, "{speed} at time {}", fluid.time());
            let outlet = fluid.velocity()?.slice_move(s![.., -1, 0]);
            backflow = outlet.fold(backflow, |least, &u| least.min(u));
        }
        assert!(backflow < -0.3, "{backflow}");
    }
    Ok(())
}

#[test]
fn sealed_fluid_rests_until_it_is_stirred() -> Result<()> {
    // Inside, and against the inlet, the outlet, the floor and the top.
    for [y, x] in [[6, 6], [6, 0], [6, 12], [0, 6], [12, 6]] {
        let pocket = [y..y + 5, x..x + 5];
        let distance =
            |(row, column): (usize, usize)| row.abs_diff(y + 2).max(column.abs_diff(x + 2));
        let walls = Array2::from_shape_fn((17, 17), |cell| distance(cell) == 3);
        for scene in [Scene::Obstacle, Scene::Cavity] {
            let mut fluid = run(&masked(scene, walls.clone()), 0.3)?;
            let under_the_lid = scene == Scene::Cavity && y == 12;
            let speed = fastest(&mut fluid, pocket.clone())?;
            assert_eq!(speed > 0.0, under_the_lid, "{scene} at {x}, {y}: {speed}");
            fluid.stir([x, y].map(|start| (start as f64 + 2.5) / 17.0), [0.0, 1.0])?;
            fluid.step()?;
            assert!((0.05..1.0).contains(&fastest(&mut fluid, pocket.clone())?));
        }
    }
    Ok(())
}

#[test]
fn random_masks_pass_the_whole_stream_at_a_bounded_speed() -> Result<()> {
    let mut random = rand_pcg::Pcg64::seed_from_u64(10);
    for _ in 0..6 {
        let (up, across) = (random.random_range(9..20), random.random_range(9..30));
        // The top row is left clear, so that there is a way through.
        let mask =
            Array2::from_shape_fn((up, across), |(y, _)| y < up - 1 && random.random_bool(0.3));
        let mut fluid = run(&masked(Scene::Obstacle, mask), 1.0)?;
        let fluxes: Array1<f32> = fluid.velocity()?.slice(s![.., .., 0]).sum_axis(Axis(0));
        assert!(
            fluxes[[0]] > 0.9 && fluxes.iter().all(|flux| (flux - fluxes[[0]]).abs() < 1e-2),
            "{fluxes}"
        );
        assert!(fastest(&mut fluid, [0..up, 0..across])? < 1.5 * fluxes[[0]].max(2.0));
    }
    Ok(())
}

#[test]
fn a_run_that_would_never_end_is_refused() -> Result<()> {
    let folder = tempfile::tempdir()?;
    for (arguments, cause) in [
        ("fluid --size 8 --time 1e20", "steps away"),
        ("fluid --size 64 --reynolds 1e-5", "steps away"),
        ("fluid --size 8 --reynolds 1e-20", "the least is"),
    ] {
        let refusal = failure(&mut fragmath(folder.path(), arguments));
        assert!(refusal.contains(cause), "{refusal}");
    }
    Ok(())
}

#[test]
fn impossible_scenes_are_refused_with_their_cause() {
    let stream = without_dye(Scene::Obstacle, 100.0, 40);
    let dam = Array2::from_shape_fn((20, 30), |(_, x)| x == 9);
    let small = gpu_with(|options| options.max_texture_size = Some(64));
    for (options, cause) in [
        (
            FluidOptions {
                mask: Some(dam),
                ..stream.clone()
            },
            "blocks the stream",
        ),
        (
            FluidOptions {
                reynolds: 0.0,
                ..stream.clone()
            },
            "must be positive",
        ),
        (
            FluidOptions {
                size: 2,
                ..stream.clone()
            },
            "at least 4",
        ),
        (stream, "limit is 64"),
    ] {
        let refusal = message(Fluid::new(&small, &options));
        assert!(refusal.contains(cause), "{refusal}");
    }
}

#[test]
fn the_command_reads_a_mask_and_writes_velocity_frames_and_a_film() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let path = |name| folder.path().join(name);
    // A block in the upper half of the picture, whose rows count downward.
    let block = |x, y| (30..42).contains(&x) && (9..24).contains(&y);
    image::GrayImage::from_fn(120, 60, |x, y| [if block(x, y) { 0 } else { 255 }].into())
        .save(path("mask.png"))?;
    let arguments = "fluid --mask mask.png --size 20 --time 1 --frame-count 3 --frames frames -o v.npy -o film.gif -o last.png";
    assert_eq!(json(&mut fragmath(folder.path(), arguments))["time"], 1.0);

    let velocity = npy::read(path("v.npy"))?;
    assert_eq!(velocity.shape(), [20, 40, 2]);
    assert!(velocity[[14, 12, 0]] == 0.0 && velocity[[5, 12, 0]] > 1.0);
    let film = image::codecs::gif::GifDecoder::new(std::io::Cursor::new(std::fs::read(path(
        "film.gif",
    ))?))?;
    assert_eq!(film.into_frames().count(), 3);
    let [first, third, last] = ["frames/frame-0001.png", "frames/frame-0003.png", "last.png"]
        .map(|name| image::open(path(name)).unwrap());
    assert!(third == last && first != last);
    last.save(support::screenshot("fluid"))?;
    assert!(failure(&mut fragmath(folder.path(), "fluid --mask v.npy")).contains("v.npy"));
    Ok(())
}
