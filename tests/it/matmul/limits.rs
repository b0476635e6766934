//! Work beyond what one texture, loop or draw can hold.

use super::*;

#[test]
fn a_small_card_splits_every_dimension() {
    let gpu = support::gpu_with(|options| options.max_texture_size = Some(64));
    for preset in presets() {
        let options = MatmulOptions {
            unroll: false,
            ..preset
        };
        for (m, n, k) in [
            (127, 129, 128),
            (129, 127, 130),
            (4097, 3, 5),
            (3, 600, 257),
        ] {
            check(&gpu, &random((m, k), 1), &random((n, k), 2), options);
        }
        check(
            &gpu,
            &random((7, 5, 76, 516), 1),
            &random((2, 76, 516), 2),
            options,
        );
    }
    check(
        &gpu,
        &random((4097, 5), 1),
        &random((2, 37, 5), 2),
        pasted(),
    );
    check(&gpu, &random((131, 261), 1), &random((3, 261), 2), pasted());
}

#[test]
fn a_tall_operand_is_folded() {
    let (gpu, tall, small) = (support::gpu(), random((71_194, 32), 1), random((3, 32), 2));
    for layout in layouts() {
        check(&gpu, &tall, &small, layout);
    }
    for preset in presets() {
        check(&gpu, &small, &tall, preset);
    }
}

#[test]
fn long_sums_are_not_cut_short() {
    let gpu = support::gpu();
    for k in [65_534, 65_535, 65_536, 65_537, 200_000] {
        // Small whole numbers, so that every sum is exact and one missing term shows.
        let a = Array2::from_shape_fn((3, k), |(i, j)| (1 + (i + j) % 3) as f64);
        let b = Array2::from_shape_fn((2, k), |(i, j)| (1 + (i + j) % 5) as f64);
        for preset in presets() {
            for loops_per_pass in [preset.loops_per_pass, Some(1 << 20)] {
                let options = MatmulOptions {
                    unroll: false,
                    loops_per_pass,
                    ..preset
                };
                assert_eq!(
                    multiply(&gpu, &a, &b, options),
                    a.dot(&b.t()).into_dyn(),
                    "{k}"
                );
            }
        }
    }
}

#[test]
fn short_draws_give_the_same_numbers() {
    let (a, b) = (random((300, 40), 1), random((20, 40), 2));
    let cautious = support::gpu_with(|options| options.max_draw_operations = Some(10_000));
    for layout in layouts() {
        assert_eq!(
            multiply(&cautious, &a, &b, layout),
            multiply(&support::gpu(), &a, &b, layout)
        );
    }
}

/// On llvmpipe with desktop OpenGL, this much work is drawn by quads that share their fetches.
#[test]
fn a_product_that_will_run_often_takes_any_shape_and_keeps_its_infinities_apart() {
    let often = MatmulOptions {
        expected_runs: usize::MAX,
        ..MatmulOptions::default()
    };
    // Draws of an odd number of rows cut quads in two.
    let gpu = support::gpu_with(|options| options.max_draw_operations = Some(1_000_000));
    for ((m, n, k), mrt) in [((131, 67, 1000), often.mrt), ((65, 65, 4099), mrt(1, 3))] {
        let (mut a, b) = (random((m, k), 1).abs(), random((n, k), 2).abs());
        let options = MatmulOptions { mrt, ..often };
        check(&gpu, &a, &b, options);
        a[[2, 3]] = f64::INFINITY;
        for (index, entry) in multiply(&gpu, &a, &b, options).indexed_iter() {
            assert_eq!(entry.is_finite(), index[0] != 2, "{index:?}");
            assert!(!entry.is_nan());
        }
    }
}
