//! Shapes and switches.

use fragmath::matmul::Sum;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use super::*;

const SUMS: [Sum; 3] = [Sum::Separate, Sum::Together, Sum::Kahan];

prop_compose! {
    fn any_options()(
        preset in select(presets()),
        coefficients in select(&[Coefficients::Texture, Coefficients::Pasted][..]),
        (width, height) in select(&[(1, 1), (2, 1), (1, 3), (2, 2), (4, 1), (3, 2), (1, 8), (4, 2), (4, 3)][..]),
        loops_per_pass in proptest::option::of(3_usize..12),
        sum in select(&SUMS[..]),
        unroll: bool,
    ) -> MatmulOptions {
        MatmulOptions { coefficients, mrt: mrt(width, height), loops_per_pass, sum, unroll, ..preset }
    }
}

proptest! {
    #![proptest_config(Config {
        cases: 40,
        rng_seed: RngSeed::Fixed(2005),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn any_shape_with_any_switches(
        options in any_options(),
        (walkers, matrices, m) in (1_usize..8, 1_usize..6, 1_usize..14),
        (determinants, n, k) in (1_usize..3, 1_usize..20, 1_usize..36),
        side in proptest::option::of(16_usize..40),
    ) {
        let gpu = support::gpu_with(|options| options.max_texture_size = side);
        prop_assume!(options.mrt.width * options.mrt.height <= gpu.limits().outputs);
        let a = random((walkers, matrices, m, k), 1);
        check(&gpu, &a, &random((determinants, n, k), 2), options);
    }
}

#[test]
fn a_thousand_terms_of_one_sign_stay_within_the_tolerance() {
    let (gpu, a, b) = (
        support::gpu(),
        random((9, 1000), 1).abs(),
        random((3, 1000), 2).abs(),
    );
    for sum in SUMS {
        for layout in layouts() {
            check(
                &gpu,
                &a,
                &b,
                MatmulOptions {
                    sum,
                    unroll: false,
                    ..layout
                },
            );
        }
    }
}

#[test]
fn equal_terms_whose_roundings_all_lean_one_way_stay_within_the_bounds() {
    let gpu = support::gpu();
    let tuned = MatmulOptions::default();
    let unrolled = MatmulOptions {
        unroll: true,
        mrt: mrt(1, 1),
        loops_per_pass: Some(40),
        ..tuned
    };
    let together = MatmulOptions {
        sum: Sum::Together,
        ..tuned
    };
    for (k, layouts) in [(999, &[unrolled, together][..]), (1000, &[tuned, pasted()])] {
        // In the last row, a running sum loses each of the small terms whole.
        let a = Array2::from_shape_fn((64, k), |(row, column)| match row {
            63 if column > 0 => 0.99 * 2_f64.powi(-24),
            63 => 1.0,
            _ => (row as f64 - 30.0) / 10.0,
        });
        let b = Array2::from_shape_fn((2, k), |(row, _)| [1.0, -0.7][row]);
        for &options in layouts {
            check(&gpu, &a, &b, options);
        }
        let of_2005 = MatmulOptions {
            unroll: false,
            ..original()
        };
        assert!(error(&a, &b, &multiply(&gpu, &a, &b, of_2005)) < 6e-5);
    }
}

#[test]
fn the_switches_of_2005_work_just_past_a_pass() {
    check(
        &support::gpu(),
        &random((3, 5, 7, 301), 1),
        &random((7, 301), 2),
        original(),
    );
}

#[test]
fn each_way_of_adding_rounds_in_its_own_way() {
    let (gpu, a, b) = (support::gpu(), random((16, 64), 1), random((4, 64), 2));
    for layout in [MatmulOptions::default(), pasted()] {
        let [separate, together, kahan] =
            SUMS.map(|sum| multiply(&gpu, &a, &b, MatmulOptions { sum, ..layout }));
        assert!(separate != together && separate != kahan && together != kahan);
    }
}

#[test]
fn half_precision_keeps_about_three_digits() {
    let (gpu, a, b) = (support::gpu(), random((8, 24), 1), random((5, 24), 2));
    for layout in layouts() {
        let error = error(
            &a,
            &b,
            &multiply(
                &gpu,
                &a,
                &b,
                MatmulOptions {
                    half: true,
                    ..layout
                },
            ),
        );
        assert!((1e-5..4e-3).contains(&error), "{error:e}");
    }
}

#[test]
fn half_precision_rounds_as_binary16_does() {
    let tiniest = 2.0_f64.powi(-24);
    let cases = [
        (2049.0, 2048.0),
        (2051.0, 2052.0),
        (0.1, 1638.0 / 16384.0),
        (65519.0, 65504.0),
        (-65520.0, f64::NEG_INFINITY),
        (0.75 * tiniest, tiniest),
        (0.5 * tiniest, 0.0),
    ];
    let a = Array2::from_shape_fn((cases.len(), 1), |(row, _)| cases[row].0);
    for layout in layouts() {
        let options = MatmulOptions {
            half: true,
            ..layout
        };
        let c = multiply(&support::gpu(), &a, &Array2::ones((1, 1)), options);
        assert_eq!(c.as_slice().unwrap(), cases.map(|(_, rounded)| rounded));
    }
}

#[test]
fn the_tuned_preset_makes_do_with_four_targets() {
    let gpu = support::gpu_with(|options| options.max_render_targets = Some(4));
    for options in [MatmulOptions::default(), pasted()] {
        check(&gpu, &random((19, 40), 1), &random((37, 40), 2), options);
    }
}

#[test]
fn quads_and_finishes_change_nothing() {
    let (a, b) = (random((5, 9, 11), 1), random((6, 11), 2));
    let other = support::gpu_with(|options| {
        options.use_triangles = false;
        options.finish_each_pass = true;
    });
    for layout in layouts() {
        assert_eq!(
            multiply(&other, &a, &b, layout),
            multiply(&support::gpu(), &a, &b, layout)
        );
    }
}

#[test]
fn loops_per_pass_sets_the_number_of_passes() {
    let (gpu, a, b) = (support::gpu(), random((4, 24), 1), random((4, 24), 2));
    for layout in layouts() {
        let options = MatmulOptions {
            loops_per_pass: Some(4),
            ..layout
        };
        let mut matmul = Matmul::new(&gpu, b.view(), options).unwrap();
        matmul.load(a.view()).unwrap();
        assert_eq!(gpu.time(2, || matmul.run()).unwrap().stages[0].passes, 3);
        assert!(error(&a, &b, &matmul.read().unwrap().into_double()) < TOLERANCE);
    }
}

#[test]
fn coefficients_are_pasted_only_when_that_will_be_repaid() {
    let (gpu, a, b) = (support::gpu(), random((5000, 4), 1), random((4, 4), 2));
    for (expected_runs, chosen) in [(1, Coefficients::Texture), (1 << 20, Coefficients::Pasted)] {
        let options = MatmulOptions {
            expected_runs,
            ..MatmulOptions::default()
        };
        let mut matmul = Matmul::new(&gpu, b.view(), options).unwrap();
        matmul.load(a.view()).unwrap();
        assert_eq!(matmul.coefficients(), chosen);
    }
}

#[test]
fn empty_operands_give_empty_or_zero_products() {
    let gpu = support::gpu();
    for layout in layouts() {
        for (m, n, k) in [(0, 3, 4), (3, 0, 4), (3, 2, 0)] {
            let c = multiply(&gpu, &random((m, k), 1), &random((n, k), 2), layout);
            assert_eq!(c, ArrayD::<f64>::zeros(vec![m, n]));
        }
    }
}

#[test]
fn operands_may_be_in_any_order_in_memory() {
    let (a, b) = (random((5, 7).f(), 1), random((3, 7).f(), 2));
    check(&support::gpu(), &a, &b, MatmulOptions::default());
}

#[test]
fn misuse_is_refused_with_its_cause() {
    let (gpu, b, usual) = (support::gpu(), random((3, 4), 1), MatmulOptions::default());
    let refusal = |options| support::message(Matmul::new(&gpu, b.view(), options));
    assert!(
        refusal(MatmulOptions {
            mrt: mrt(7, 7),
            ..usual
        })
        .contains("49 render targets")
    );
    assert!(
        refusal(MatmulOptions {
            mrt: mrt(0, 2),
            ..usual
        })
        .contains("0 render targets")
    );
    assert!(
        refusal(MatmulOptions {
            loops_per_pass: Some(0),
            ..usual
        })
        .contains("one loop")
    );
    assert!(support::message(Matmul::new(&gpu, random(4, 1).view(), usual)).contains("[n, k]"));

    let mut matmul = Matmul::new(&gpu, b.view(), usual).unwrap();
    assert!(support::message(matmul.run()).contains("load A"));
    assert!(support::message(matmul.load(random((2, 5), 1).view())).contains("[..., m, 4]"));
    matmul.load(b.view()).unwrap();
    assert!(support::message(matmul.read()).contains("run the product"));
    let endless = Array2::<f64>::zeros((1 << 40, 0));
    let message = support::message(try_multiply(
        &gpu,
        &endless,
        &Array2::zeros((1 << 20, 0)),
        usual,
    ));
    assert!(message.contains("does not fit in memory"), "{message}");
}
