//! The sparse product against f64, row by row, in every layout.

use anyhow::Result;
use fragmath::formats::{mtx, npy};
use fragmath::pass::Numbers;
use fragmath::sparse::{Layout, SparseMatrix, SparseOptions, generate, reference};
use fragmath::{Backend, Gpu};
use ndarray::{Array1, array};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use sprs::{CsMat, TriMat};

use crate::support;

fn layouts() -> Vec<Layout> {
    match support::backend() {
        Backend::Fragment => vec![
            Layout::Auto,
            Layout::Slices,
            Layout::Separate,
            Layout::Packed,
        ],
        Backend::Compute => vec![Layout::Auto, Layout::Slices],
    }
}

fn upload(gpu: &Gpu, matrix: &CsMat<f64>, layout: Layout) -> Result<SparseMatrix> {
    let options = SparseOptions {
        layout,
        ..SparseOptions::default()
    };
    SparseMatrix::new(gpu, matrix, options)
}

fn small_card(side: usize) -> Gpu {
    support::gpu_with(|options| options.max_texture_size = Some(side))
}

pub fn matrix(
    shape: (usize, usize),
    entries: impl IntoIterator<Item = (usize, usize, f64)>,
) -> CsMat<f64> {
    let mut triplets = TriMat::new(shape);
    for (row, column, value) in entries {
        triplets.add_triplet(row, column, value);
    }
    triplets.to_csr()
}

/// About `length(row)` entries in each row, at random places.
fn irregular(shape: (usize, usize), length: impl Fn(usize) -> usize) -> CsMat<f64> {
    let mut random = Pcg64::seed_from_u64(3);
    let rows = (0..shape.0).flat_map(|row| std::iter::repeat_n(row, length(row)));
    matrix(
        shape,
        rows.map(|row| {
            (
                row,
                random.random_range(0..shape.1),
                random.random_range(-1.0..1.0),
            )
        }),
    )
}

/// The x of the reference data.
pub fn sawtooth(length: usize) -> Vec<f64> {
    (0..length)
        .map(|index| 1.0 + (index % 7) as f64 / 8.0)
        .collect()
}

fn noise(length: usize) -> Vec<f64> {
    let mut random = Pcg64::seed_from_u64(4);
    (0..length)
        .map(|_| random.random_range(-1.0..1.0))
        .collect()
}

/// No sum has more than 64 terms before it is compensated or continued in another pass, which allows
/// some 2e-6 of |A| |x|. Infinities and NaNs must stand where the reference has them.
#[track_caller]
fn check(gpu: &Gpu, matrix: &CsMat<f64>, x: &[f64], layout: Layout) -> Result<()> {
    let found = upload(gpu, matrix, layout)?.multiply(x)?.into_double();
    assert_eq!(found.shape(), [matrix.rows()]);
    let expected = reference::product(matrix, x)
        .into_iter()
        .zip(reference::magnitudes(matrix, x));
    for (row, (&found, (exact, magnitude))) in found.iter().zip(expected).enumerate() {
        let right = match exact.is_finite() {
            true => (found - exact).abs() <= 2e-6 * magnitude,
            false => found == exact || (found.is_nan() && exact.is_nan()),
        };
        assert!(
            right,
            "{layout}, {:?}, row {row}: {found} for {exact}",
            matrix.shape()
        );
    }
    Ok(())
}

#[track_caller]
fn check_all(gpu: &Gpu, matrix: &CsMat<f64>, x: &[f64]) -> Result<()> {
    layouts()
        .into_iter()
        .try_for_each(|layout| check(gpu, matrix, x, layout))
}

/// The stages of one product, with the number of passes in each.
fn stages(gpu: &Gpu, matrix: &CsMat<f64>, layout: Layout) -> Result<Vec<(String, usize)>> {
    let mut resident = upload(gpu, matrix, layout)?;
    resident.load(&noise(matrix.cols()))?;
    let stages = gpu.time(1, || resident.run())?.stages;
    Ok(stages
        .into_iter()
        .map(|stage| (stage.name, stage.passes))
        .collect())
}

#[test]
fn stencils_are_right_at_every_alignment() -> Result<()> {
    let gpu = support::gpu();
    for shape in [&[1][..], &[1025], &[7, 33], &[41, 34], &[5, 7, 9]] {
        let stencil = generate::diffusion(shape, |point| 1.0 + point.iter().sum::<f64>());
        check_all(&gpu, &stencil, &noise(stencil.cols()))?;
    }
    let wide_band =
        (0..900).flat_map(|row| [0, 3, 1500].map(|offset| (row, row + offset, 1.0 + row as f64)));
    let wide_band = matrix((900, 2400), wide_band);
    check_all(&gpu, &wide_band, &noise(2400))?;
    check_all(&gpu, &wide_band.transpose_into(), &noise(900))
}

#[test]
fn any_shape_is_right_with_empty_rows_anywhere() -> Result<()> {
    let gpu = support::gpu();
    for shape in [(0, 0), (0, 5), (5, 0), (9, 9)] {
        check_all(&gpu, &CsMat::zero(shape), &noise(shape.1))?;
    }
    for shape in [(1, 1), (2, 300), (301, 2), (1031, 1021)] {
        let uneven = irregular(shape, |row| [0, 70, 1, 0, 5][(row + shape.0) % 5]);
        check_all(&gpu, &uneven, &noise(shape.1))?;
    }
    Ok(())
}

#[test]
fn the_layout_follows_the_structure() -> Result<()> {
    let (gpu, stencil) = (support::gpu(), generate::poisson(&[30, 30]));
    assert_eq!(
        stages(&gpu, &stencil, Layout::Auto)?,
        [("diagonals".into(), 1)]
    );
    assert_eq!(
        stages(&gpu, &stencil, Layout::Slices)?,
        [("slices".into(), 1)]
    );
    let uneven = irregular((4000, 4000), |row| if row % 16 == 0 { 40 } else { 2 });
    assert_eq!(stages(&gpu, &uneven, Layout::Auto)?, [("slices".into(), 2)]);
    check(&gpu, &uneven, &noise(4000), Layout::Auto)?;
    if support::backend() == Backend::Fragment {
        // As many passes as the longest row has nonzeros.
        assert_eq!(
            stages(&gpu, &stencil, Layout::Packed)?,
            [("slot".into(), 5)]
        );
    }
    Ok(())
}

#[test]
fn a_band_is_right_whether_or_not_its_diagonals_are_constant() -> Result<()> {
    // A constant diagonal takes a bit of an integer, so the widths lie on both sides of that limit.
    for width in [3, 31, 32, 33] {
        for last in [1.0, 7.0] {
            let places = (0..201).flat_map(|row| (0..width).map(move |step| (row, row + step)));
            let entries = places.filter(|(row, column)| (3 * row + column) % 7 > 0);
            let value =
                |row, column| (column - row + 1) as f64 * if row == 200 { last } else { 1.0 };
            let band = matrix((201, 240), entries.map(|(i, j)| (i, j, value(i, j))));
            check(&support::gpu(), &band, &noise(240), Layout::Auto)?;
        }
    }
    Ok(())
}

#[test]
fn a_small_card_gives_the_same_answers() -> Result<()> {
    let large = irregular((17_001, 20_011), |row| if row == 9 { 300 } else { row % 4 });
    check_all(&small_card(64), &large, &noise(20_011))?;
    check_all(
        &small_card(64),
        &generate::poisson(&[131, 131]),
        &noise(131 * 131),
    )?;
    let diagonal = matrix(
        (20_000, 20_000),
        (0..20_000).map(|row| (row, row, row as f64)),
    );
    check(&small_card(64), &diagonal, &noise(20_000), Layout::Auto)?;
    check_all(
        &small_card(17),
        &irregular((40, 1300), |row| row * 3),
        &noise(1300),
    )
}

/// Tenths all round the same way, so a plain running sum would be wrong in the third digit.
fn long_rows(lengths: &[usize]) -> CsMat<f64> {
    let rows = lengths.iter().enumerate();
    let entries = rows.flat_map(|(row, &length)| (0..length).map(move |column| (row, column, 0.1)));
    matrix((lengths.len(), 200_000), entries)
}

#[test]
fn rows_beyond_the_loop_budget_are_summed_whole() -> Result<()> {
    let matrix = long_rows(&[65_534, 65_535, 0, 65_536, 65_537, 200_000]);
    for gpu in [support::gpu(), small_card(64)] {
        check(&gpu, &matrix, &sawtooth(200_000), Layout::Auto)?;
    }
    if support::backend() == Backend::Fragment {
        check(
            &support::gpu(),
            &long_rows(&[3, 65_537]),
            &sawtooth(200_000),
            Layout::Packed,
        )?;
    }
    Ok(())
}

#[test]
fn columns_past_the_reach_of_a_float_are_exact() -> Result<()> {
    let columns = [
        0,
        (1 << 23) - 1,
        (1 << 23) + 1,
        (1 << 24) - 1,
        1 << 24,
        (1 << 24) + 1,
        (1 << 24) + 3,
    ];
    let mut x = vec![0.0f32; (1 << 24) + 4];
    columns
        .iter()
        .zip(1..)
        .for_each(|(&column, tag)| x[column] = tag as f32);
    let picker = CsMat::new(
        (7, x.len()),
        (0..=7).collect(),
        columns.to_vec(),
        vec![1.0; 7],
    );
    for preset in support::presets() {
        let y = upload(&support::gpu(), &picker, Layout::of(preset))?.multiply(&x)?;
        assert_eq!(y, Numbers::Single(Array1::range(1.0, 8.0, 1.0).into_dyn()));
    }
    Ok(())
}

#[test]
fn rows_that_start_past_the_reach_of_a_float_are_exact() -> Result<()> {
    // Odd starts, which a float would round to a neighbour's nonzero.
    let (rows, length) = ((1 << 24) / 15 + 100, 15);
    let starts = (0..=rows).map(|row| row * length).collect();
    let columns = (0..rows * length).map(|index| index % length).collect();
    let tags = (0..rows * length)
        .map(|index| (index / length % 1000 + 1) as f64)
        .collect();
    let tall = CsMat::new((rows, length), starts, columns, tags);
    for preset in support::presets() {
        let y = upload(&support::gpu(), &tall, Layout::of(preset))?.multiply(&[1.0; 15])?;
        let right = |(row, &y)| y == (length * (row % 1000 + 1)) as f64;
        assert!(y.into_double().iter().enumerate().all(right), "{preset}");
    }
    Ok(())
}

#[test]
fn infinities_and_nans_reach_only_their_own_rows() -> Result<()> {
    let gpu = support::gpu();
    for mut matrix in [
        generate::poisson(&[9, 11]),
        irregular((99, 99), |row| row % 5 * row / 4),
    ] {
        for (place, value) in [(0, f64::INFINITY), (10, f64::NAN), (98, f64::NEG_INFINITY)] {
            let mut x = noise(99);
            x[place] = value;
            check_all(&gpu, &matrix, &x)?;
        }
        matrix.data_mut()[7] = f64::INFINITY;
        matrix.data_mut()[70] = f64::NAN;
        check_all(&gpu, &matrix, &noise(99))?;
    }
    Ok(())
}

#[test]
fn values_beyond_float32_are_scaled() -> Result<()> {
    let (gpu, stencil) = (support::gpu(), generate::poisson(&[10]));
    let expected = Array1::from(reference::product(&stencil, &noise(10)));
    for (matrix_size, x_size) in [(1e200, 1e-250), (1e-60, 1.0), (1e30, 1e30)] {
        let x: Vec<_> = noise(10).iter().map(|value| value * x_size).collect();
        for layout in layouts() {
            let y =
                upload(&gpu, &stencil.map(|value| value * matrix_size), layout)?.multiply(&x)?;
            let errors = y.into_double() / (matrix_size * x_size) - &expected;
            assert!(errors.iter().all(|error| error.abs() < 1e-4), "{errors}");
        }
    }
    Ok(())
}

#[test]
fn operands_wider_than_float32_keep_every_row() -> Result<()> {
    let (gpu, mut random) = (support::gpu(), Pcg64::seed_from_u64(10));
    for [matrix_decades, x_decades] in [[0.0, 150.0], [150.0, 0.0], [25.0, 25.0], [100.0, 100.0]] {
        let mut widen = |value: f64, decades: f64| {
            value * 10_f64.powf(decades * random.random_range(-1.0..1.0))
        };
        let mut matrix = irregular((40, 50), |row| row % 4);
        (matrix.data_mut().iter_mut()).for_each(|value| *value = widen(*value, matrix_decades));
        let x: Vec<_> = noise(50)
            .into_iter()
            .map(|value| widen(value, x_decades))
            .collect();
        check_all(&gpu, &matrix, &x)?;
    }
    let wide = matrix((2, 2), [(0, 0, 1e100), (1, 1, 1e-100)]);
    check_all(&gpu, &wide, &[1.0, f64::INFINITY])?;
    check_all(&gpu, &wide, &[1e-320, 1.0])
}

#[test]
fn an_earlier_product_is_not_read_as_a_later_one() -> Result<()> {
    let mut resident = upload(&support::gpu(), &CsMat::eye(2), Layout::Auto)?;
    assert!(support::message(resident.run()).contains("load x"));
    resident.multiply(&[1.0, 2.0])?;
    resident.load(&[3.0, 4.0])?;
    assert!(support::message(resident.read()).contains("run the product"));
    resident.run()?;
    assert_eq!(resident.read()?.into_double(), array![3.0, 4.0].into_dyn());
    Ok(())
}

/// The original dropped the small entries, clamped the others in its 8-bit mode, swapped start and
/// length in its packed texture, and read past buffers that did not fill four channels.
#[test]
fn a_dense_array_keeps_every_entry_unless_asked() -> Result<()> {
    let tiny = 2f64.powi(-20);
    let dense = array![
        [0.0, tiny, 0.0],
        [0.0, 0.0, 0.0],
        [-300.0, 0.0, 70_000.0],
        [-tiny, 0.0, 0.0],
        [1.0, 2.0, 3.0]
    ];
    for layout in layouts() {
        for (drop_up_to, kept, nonzeros) in [(0.0, tiny, 7), (1e-3, 0.0, 5)] {
            let options = SparseOptions { layout, drop_up_to };
            let mut resident = SparseMatrix::from_dense(&support::gpu(), dense.view(), options)?;
            let y = resident.multiply(&[1.0, 2.0, 4.0])?.into_double();
            assert_eq!(
                y,
                array![2.0 * kept, 0.0, 279_700.0, -kept, 17.0].into_dyn()
            );
            assert_eq!(resident.nonzeros(), nonzeros);
        }
    }
    Ok(())
}

#[test]
fn a_second_vector_sees_nothing_of_the_first() -> Result<()> {
    let (gpu, uneven) = (
        support::gpu(),
        irregular((200, 200), |row| row % 3 * (200 - row) / 3),
    );
    for layout in layouts() {
        let mut resident = upload(&gpu, &uneven, layout)?;
        let first = resident.multiply(&noise(200))?;
        resident.multiply(&[f64::NAN; 200])?;
        assert_eq!(resident.multiply(&noise(200))?, first);
    }
    Ok(())
}

#[test]
fn the_generated_stencil_differentiates_a_parabola_exactly() {
    let bump = |index: usize, nodes: usize| {
        let at = (index + 1) as f64 / (nodes + 1) as f64;
        at * (1.0 - at)
    };
    let u: Vec<_> = (0..12)
        .map(|node| bump(node / 4, 3) * bump(node % 4, 4))
        .collect();
    for (node, found) in reference::product(&generate::poisson(&[3, 4]), &u)
        .into_iter()
        .enumerate()
    {
        approx::assert_relative_eq!(
            found,
            2.0 * (bump(node / 4, 3) + bump(node % 4, 4)),
            epsilon = 1e-13
        );
    }
    let varying = generate::diffusion(&[3, 4, 5], |point| (point[0] + 2.0 * point[2]).exp());
    assert_eq!(varying, varying.transpose_view().to_csr());
}

#[test]
fn the_command_multiplies_files_and_times_its_stages() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let path = |name| folder.path().join(name);
    std::fs::write(
        path("a.mtx"),
        "%%MatrixMarket matrix coordinate real general\n2 3 3\n1 1 2\n1 3 -1\n2 2 0.5\n",
    )?;
    npy::write(path("x.npy"), &array![[1.0], [2.0], [3.0]])?;
    npy::write(path("short.npy"), &array![1.0, 2.0])?;
    let spmv = |arguments: &str| {
        support::fragmath(folder.path(), &format!("spmv a.mtx -o y.npy {arguments}"))
    };
    for preset in ["2005", "tuned"] {
        let report = support::json(&mut spmv(&format!("x.npy --repeat 3 --preset {preset}")));
        assert!(report["timing"]["stages"][0]["seconds"].as_f64() > Some(0.0));
        assert_eq!(npy::read(path("y.npy"))?, array![-1.0, 1.0].into_dyn());
    }
    let message = support::failure(&mut spmv("short.npy"));
    assert!(
        message.contains("short.npy") && message.contains("3 columns"),
        "{message}"
    );
    assert_eq!(npy::read(path("y.npy"))?, array![-1.0, 1.0].into_dyn());
    Ok(())
}

/// The public matrices that can be read, with what is known of each.
pub fn public_matrices() -> Result<Vec<(String, CsMat<f64>, serde_json::Value)>> {
    let folder = support::shared("matrices");
    let expected: serde_json::Value =
        serde_json::from_slice(&std::fs::read(folder.join("expected.json"))?)?;
    let known = expected["files"].as_object().expect("a map from names");
    let real = known
        .iter()
        .filter(|(name, facts)| facts["valid"] == true && !name.starts_with("complex"));
    real.map(|(name, facts)| Ok((name.clone(), mtx::read(folder.join(name))?, facts.clone())))
        .collect()
}

#[test]
#[ignore = "needs ../shared"]
fn shared_data_public_matrices_are_right_row_by_row() -> Result<()> {
    let matrices = public_matrices()?;
    assert_eq!(matrices.len(), 25);
    for (_, matrix, _) in matrices {
        let x = sawtooth(matrix.cols());
        for preset in support::presets() {
            check(&support::gpu(), &matrix, &x, Layout::of(preset))?;
        }
        check(&small_card(64), &matrix, &x, Layout::Auto)?;
    }
    Ok(())
}
