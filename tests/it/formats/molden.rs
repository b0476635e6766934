use std::f64::consts::PI;

use fragmath::formats::input::{self, Options};
use fragmath::formats::{molden, nwchem};
use fragmath::qmc::{Molecule, Nucleus, Primitive, Shell, Wavefunction, reference};
use ndarray::{Array2, array};

use super::{file, resaved};
use crate::support::message;

/// PySCF wrote these two, with random unrestricted orbitals of every shell from s to g.
pub const SPHERICAL: &str = include_str!("../../data/spherical.molden");
pub const CARTESIAN: &str = include_str!("../../data/cartesian.molden");
pub const WATER: &str = include_str!("../../../examples/data/water.molden");
pub const VALENCE_WATER: &str = include_str!("../../../examples/data/water_ccecp.molden");

fn bare(text: &str, pseudopotentials: Option<&str>) -> anyhow::Result<Wavefunction> {
    let options = Options {
        pseudopotentials: pseudopotentials.map(nwchem::parse).transpose()?,
        bare: true,
        cusps: None,
    };
    Ok(input::parse(text, &options)?.wavefunction)
}

#[track_caller]
fn edited(text: &str, old: &str, new: &str) -> String {
    assert!(text.contains(old), "{old}");
    text.replace(old, new)
}

/// `text` with each orbital's coefficient of function `first + i` times `factors[i]`.
fn rescaled(text: &str, first: usize, factors: &[f64]) -> String {
    let (head, orbitals) = text.split_once("[MO]").unwrap();
    let line = |line: &str| {
        let (index, value) = line.trim().split_once(' ')?;
        let factor = factors.get(index.parse::<usize>().ok()?.checked_sub(first)?)?;
        let value: f64 = value.trim().parse().ok()?;
        Some(format!("{index} {}", value * factor))
    };
    let lines = orbitals.lines().map(|old| line(old).unwrap_or(old.into()));
    format!("{head}[MO]{}", lines.collect::<Vec<_>>().join("\n"))
}

/// `text` with each primitive's norm, but for a constant, in its coefficient.
fn with_norms(text: &str) -> String {
    let mut l = 0;
    let line = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
        [letter, _, "1.00"] => {
            l = "spdfg".find(letter).unwrap();
            line.to_owned()
        }
        [exponent, coefficient] if line.starts_with("       ") => {
            let [exponent, coefficient] =
                [exponent, coefficient].map(|n| n.parse::<f64>().unwrap());
            let norm = exponent.powf(0.75 + l as f64 / 2.0);
            format!("{exponent} {}", coefficient * norm)
        }
        _ => line.to_owned(),
    };
    text.lines().map(line).collect::<Vec<_>>().join("\n")
}

/// Against PySCF's own values of the orbitals.
#[track_caller]
fn assert_is_as_written(text: &str, is_spherical: bool) {
    let positions = array![
        [[0.35, 0.82, 0.33], [-1.3, 0.91, 0.45], [-0.54, 0.58, 0.36]],
        [
            [0.29, 0.03, 0.55],
            [-0.74, -0.16, -0.48],
            [0.6, 0.04, -0.29]
        ]
    ];
    let expected = match is_spherical {
        true => [0.007674313622466116, -0.006809807028382399],
        false => [-0.00010191693591817437, 0.01647847078667165],
    };
    let values = reference(&bare(text, None).unwrap(), positions.view()).unwrap();
    for (found, expected) in (values.ln_abs_psi.exp() * values.sign).iter().zip(expected) {
        assert!((found / expected - 1.0).abs() < 1e-9, "{found} {expected}");
    }
}

#[test]
fn each_programs_spherical_shells_are_found() {
    assert_is_as_written(SPHERICAL, true);
    assert_is_as_written(&edited(SPHERICAL, "[9g]", ""), true);
    let early_psi4 = with_norms(SPHERICAL);
    assert_is_as_written(&early_psi4, true);
    let orca = rescaled(&rescaled(&early_psi4, 15, &[-1.0; 2]), 22, &[-1.0; 4]);
    assert_is_as_written(&orca, true);
}

#[test]
fn each_programs_cartesian_shells_are_found() {
    // For d, f and g in turn: the double factorials of each function's powers, and that of l.
    let of_axes = [
        vec![3, 3, 3, 1, 1, 1],
        vec![15, 15, 15, 3, 3, 3, 3, 3, 3, 1],
        vec![105, 105, 105, 15, 15, 15, 15, 15, 15, 9, 9, 9, 3, 3, 3],
    ];
    let written = |square: fn(f64, f64) -> f64| {
        let of_shell = |shell: &Vec<i32>| {
            let factor = |&d: &i32| square(d.into(), shell[0].into()).sqrt();
            shell.iter().map(factor).collect::<Vec<_>>()
        };
        let factors: Vec<_> = of_axes.iter().flat_map(of_shell).collect();
        rescaled(CARTESIAN, 5, &factors)
    };
    assert_is_as_written(CARTESIAN, false);
    let [psi4, cfour, turbomole] = [|d, l| l / d, |d, _| 1.0 / d, |_, l| 1.0 / l].map(written);
    for text in [psi4, cfour, turbomole] {
        assert_is_as_written(&text, false);
    }
    let unknown = message(bare(&written(|d, _| d), None));
    assert!(unknown.contains("not orthonormal"), "{unknown}");
}

/// PySCF writes no h shell, so this one is made, normalised and evaluated here.
#[test]
fn cartesian_h_shells_are_found_in_either_order() {
    const EXPONENT: f64 = 0.8;
    let at = [0.7_f64, -1.1, 0.9];
    let alphabetical = (0..=5)
        .rev()
        .flat_map(|a| (0..=5 - a).map(move |c| [a, 5 - a - c, c]));
    let mut terms: Vec<([i32; 3], f64)> = alphabetical
        .zip(1..)
        .map(|(powers, k)| (powers, f64::from(k * k).sin()))
        .collect();
    // The mean of xⁿ in a normal distribution, and of a product of two monomials.
    let moment = |n: i32| f64::from((1 - n % 2) * (1..n).step_by(2).product::<i32>());
    let mean = |p: [i32; 3], q: [i32; 3]| (0..3).map(|i| moment(p[i] + q[i])).product::<f64>();
    let overlap = |p, q| mean(p, q) / (mean(p, p) * mean(q, q)).sqrt();
    let with_all = |&(p, a): &_| terms.iter().map(|&(q, b)| overlap(p, q) * b).sum::<f64>() * a;
    let norm = terms.iter().map(with_all).sum::<f64>().sqrt();

    let r_squared: f64 = at.iter().map(|x| x * x).sum();
    let gaussian = (2.0 * EXPONENT / PI).powf(0.75)
        * (4.0 * EXPONENT).powf(2.5)
        * (-EXPONENT * r_squared).exp();
    let monomial =
        |p: [i32; 3]| (0..3).map(|i| at[i].powi(p[i])).product::<f64>() / mean(p, p).sqrt();
    let expected = terms
        .iter()
        .map(|&(p, c)| c / norm * monomial(p) * gaussian)
        .sum::<f64>();

    for _ in ["alphabetical", "reversed"] {
        let mut text = format!(
            "[Atoms] AU\nH 1 1 0 0 0\n[GTO]\n1 0\nh 1 1.0\n{EXPONENT} 1.0\n\n[MO]\nOccup= 1\n"
        );
        text.extend(
            (1..)
                .zip(&terms)
                .map(|(k, (_, c))| format!("{k} {}\n", c / norm)),
        );
        let values = reference(
            &bare(&text, None).unwrap(),
            array![[[at[0], at[1], at[2]]]].view(),
        )
        .unwrap();
        let found = values.ln_abs_psi[0].exp() * values.sign[0];
        assert!((found / expected - 1.0).abs() < 1e-9, "{found} {expected}");
        terms.reverse();
    }
}

#[test]
fn solid_harmonics_are_orthonormal_and_harmonic() {
    let shell = |angular_momentum| Shell {
        atom: 0,
        angular_momentum,
        is_spherical: true,
        primitives: [(0.7, 2.0), (3.0, 5.0)]
            .map(|(exponent, coefficient)| Primitive {
                exponent,
                coefficient,
            })
            .into(),
    };
    // A polynomial that is orthogonal to all those of lower degree on the sphere is harmonic.
    let atom = Molecule {
        nuclei: vec![Nucleus::default()],
        shells: (0..=6).map(shell).collect(),
        orbitals: Array2::eye(49),
        determinants: Vec::new(),
    };
    assert!(atom.orthonormality_error().unwrap() < 1e-12);
}

#[test]
fn a_resaved_file_reads_as_the_clean_one() {
    let options = Options::default();
    let clean = input::parse(SPHERICAL, &options).unwrap();
    assert!(!clean.wavefunction.cusps.is_empty());
    let mut files = resaved(SPHERICAL);
    files.push(edited(SPHERICAL, " 0.9 ", " .09D+01 ").into());
    files.push(edited(SPHERICAL, "[Molden Format]\n", "").into());
    files.push(edited(SPHERICAL, "Sym= A\n", "").into());
    for bytes in files {
        assert!(input::read(file(bytes), &options).unwrap() == clean);
    }
}

#[test]
fn occupations_give_the_electrons_of_each_spin() {
    let spins = |text: &str| bare(text, None).map(|psi| (psi.spins.up, psi.spins.down));
    assert_eq!(spins(SPHERICAL).unwrap(), (2, 1));
    assert_eq!(spins(WATER).unwrap(), (5, 5));
    let (start, last) = WATER.rsplit_once("2.00000").unwrap();
    assert_eq!(spins(&format!("{start}1.0{last}")).unwrap(), (5, 4));
    assert!(message(spins(&format!("{start}1.98{last}"))).contains("fractional"));

    let halved = edited(WATER, "2.00000\n", "1.0\n");
    assert!(message(spins(&halved)).contains("every electron has spin up"));
    let cfour = edited(&halved, "[GTO]", "[Molden Format]\n[GTO]");
    assert_eq!(spins(&cfour).unwrap(), (5, 5));
}

#[test]
fn ghosts_have_no_charge_and_labels_do_not_mislead() {
    let charges = |text: &str| {
        let nuclei = molden::parse(text, None).unwrap().nuclei;
        nuclei.iter().map(|n| n.charge).collect::<Vec<_>>()
    };
    let ghost = edited(WATER, "H   3   1", "H   3   0");
    assert_eq!(charges(&ghost), [8.0, 1.0, 0.0]);
    let psi = input::parse(&ghost, &Options::default())
        .unwrap()
        .wavefunction;
    assert!(psi.cusps.iter().all(|cusp| cusp.atom != 2));
    assert_eq!(charges(&edited(WATER, "H   3", "HG1 3")), [8.0, 1.0, 1.0]);
}

#[test]
fn cores_must_match_however_they_are_marked() {
    let library = super::nwchem::SAMPLE;
    let clean = bare(VALENCE_WATER, Some(library)).unwrap();
    let charges = |n: &Nucleus| [n.charge, n.effective_charge()];
    assert_eq!(charges(&clean.nuclei[0]), [8.0, 6.0]);
    let by_column = edited(VALENCE_WATER, "[core]\n1 : 2\n", "");
    let unmarked = edited(&by_column, "O   1   6", "O   1   8");
    let by_section = edited(&unmarked, "[GTO]", "[Pseudo]\nO 1 6\n[GTO]");
    for text in [VALENCE_WATER, &by_column, &unmarked, &by_section] {
        assert!(bare(text, Some(library)).unwrap() == clean);
        assert!(message(bare(text, None)).contains("give it with --ecp"));
    }

    let oxygen = |core: u32| format!("O nelec {core}\nO ul\n2 1.0 1.0");
    for (orbitals, library, cause) in [
        (VALENCE_WATER, &*oxygen(4), "but this one replaces 4"),
        (VALENCE_WATER, "H nelec 0\nH ul\n2 1 1", "none for that"),
        (&unmarked, &*oxygen(7), "a charge of -5"),
        (WATER, library, "hold the core electrons of atom 1"),
        (SPHERICAL, &*oxygen(2), "has no such atom"),
        (super::ckmf::SAMPLE, library, "leave out --ecp"),
    ] {
        let refusal = message(bare(orbitals, Some(library)));
        assert!(refusal.contains(cause), "{refusal}");
    }
}

#[test]
fn pseudopotentials_get_no_cusps() {
    let options = Options {
        pseudopotentials: Some(nwchem::parse("O nelec 2\nO ul\n1 12.3 6.0").unwrap()),
        ..Options::default()
    };
    let cusps = input::parse(VALENCE_WATER, &options)
        .unwrap()
        .wavefunction
        .cusps;
    assert!(!cusps.is_empty() && cusps.iter().all(|cusp| cusp.atom != 0));
}

#[test]
fn bad_files_are_refused_with_their_line_and_cause() {
    for (old, new, cause) in [
        ("(AU)", "", "line 3: [Atoms] must be followed by its units"),
        ("(AU)", "Angs", "not orthonormal"),
        ("0.10000000000000", "0,1", "line 4: `0,1` is not a number"),
        ("[GTO]", "[STO]", "Slater functions"),
        (
            " f    1",
            " k    1",
            "line 16: expected a shell from s to h",
        ),
        (" s    2", " s    1", "line 10: expected an atom's number"),
        ("\n2 0", "\n3 0", "there is no atom 3"),
        ("[MO]", "[Orbitals]", "no orbitals"),
        ("Beta", "Gamma", "not Alpha or Beta"),
        ("  29  ", "  99  ", "beyond the 29 functions"),
        ("Occup", "Occupied", "needs a line `Occup=`"),
    ] {
        let refusal = message(bare(&edited(SPHERICAL, old, new), None));
        assert!(refusal.contains(cause), "{refusal}");
    }
    let cut_short = &SPHERICAL[..SPHERICAL.rfind("  20  ").unwrap()];
    assert!(message(bare(cut_short, None)).contains("cut short"));
}
