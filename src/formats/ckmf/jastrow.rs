//! The `&Jastrow` section.

use std::collections::HashSet;

use anyhow::Result;
use ndarray::Array3;

use super::{Flags, Tokens};
use crate::formats::text::quoted;
use crate::jastrow::Correlation;
use crate::qmc::{Conditions, Freedom, ThreeBody, ThreeBodyLink, Wavefunction};

/// The limit on a group of two-body parameters, and on the number of groups.
const MAX_GROUP: usize = 64;
/// The limit on each degree of a three-body polynomial, and on the power that ends any term.
const MAX_DEGREE: usize = 16;

/// The flag that links three-body terms, and what its values from 0 up mean.
pub(super) const THREE_BODY_LINK: &str = "link_NEE_Jastrows";
pub(super) const THREE_BODY_LINKS: [ThreeBodyLink; 3] = [
    ThreeBodyLink::None,
    ThreeBodyLink::LikeSpins,
    ThreeBodyLink::AllPairs,
];

/// What a block applies to.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Particles {
    /// In lower case.
    label: Option<String>,
    electrons: usize,
    spin_down: usize,
}

/// Gives `wavefunction`, which has no Jastrow terms yet, those of the section.
pub(super) fn parse(mut tokens: Tokens, flags: &Flags, psi: &mut Wavefunction) -> Result<()> {
    read_freedom(flags, &mut psi.freedom)?;
    let mut seen = HashSet::new();
    while tokens.peek().is_some() {
        let particles = particles(&mut tokens, psi)?;
        let is_new = seen.insert(particles.clone());
        tokens.ensure(is_new, "an earlier block has the same particles")?;
        let nuclei = (psi.nuclei.iter_mut())
            .filter(|nucleus| Some(nucleus.label.to_lowercase()) == particles.label);
        let down = particles.spin_down;
        match (&particles.label, particles.electrons) {
            (None, 2) => *psi.pair_functions.by_spins_mut()[down] = two_body(&mut tokens)?,
            (Some(_), 1) => {
                let function = two_body(&mut tokens)?;
                nuclei.for_each(|nucleus| nucleus.correlations[down] = function.clone());
            }
            (Some(_), 2) => {
                let term = three_body(&mut tokens, &psi.freedom)?;
                nuclei.for_each(|nucleus| nucleus.three_body[down] = term.clone());
            }
            _ => return Err(tokens.error("a block takes two electrons, or an atom and one or two")),
        }
    }
    psi.copy_linked_terms();
    Ok(())
}

fn read_freedom(flags: &Flags, freedom: &mut Freedom) -> Result<()> {
    for (name, switch) in switches(freedom) {
        *switch = flags.switch(name, *switch)?;
    }
    let link = flags.count(THREE_BODY_LINK, THREE_BODY_LINKS.len() - 1)?;
    freedom.three_body_link = link.map_or(freedom.three_body_link, |link| THREE_BODY_LINKS[link]);
    Ok(())
}

/// The switches of `freedom`, by the names of their flags.
pub(super) fn switches(freedom: &mut Freedom) -> [(&'static str, &mut bool); 7] {
    [
        ("optimize_EE_Jastrows", &mut freedom.pairs),
        ("optimize_EN_Jastrows", &mut freedom.nuclear),
        ("optimize_NEE_Jastrows", &mut freedom.three_body),
        ("optimize_CI", &mut freedom.weights),
        ("link_Jastrow_parameters", &mut freedom.links_spins),
        (
            "reproduce_NE_with_NEE_jastrow",
            &mut freedom.three_body_repeats_nuclear,
        ),
        (
            "reproduce_EE_with_NEE_jastrow",
            &mut freedom.three_body_repeats_pairs,
        ),
    ]
}

/// The powers l, m and n of the coefficients of a three-body term, in the order of the file.
pub(super) fn three_body_order(shape: (usize, usize, usize)) -> impl Iterator<Item = [usize; 3]> {
    let all = ndarray::indices(shape).into_iter();
    let mut lower_half: Vec<_> = all.filter(|(l, m, _)| m <= l).collect();
    lower_half.sort_by_key(|&(l, m, n)| (l.max(n), n, l, m));
    let with_mirror = |(l, m, n)| {
        [[l, m, n], [m, l, n]]
            .into_iter()
            .take(1 + usize::from(l != m))
    };
    lower_half.into_iter().flat_map(with_mirror)
}

fn particles(tokens: &mut Tokens, psi: &Wavefunction) -> Result<Particles> {
    tokens.keyword("ParticleTypes:")?;
    let (mut label, mut up, mut down) = (None, 0, 0);
    while tokens.peek().is_some_and(|word| !word.ends_with(':')) {
        let word = tokens.word("a particle")?;
        match word.to_lowercase() {
            name if name == "electron_up" => up += 1,
            name if name == "electron_down" => down += 1,
            name => {
                let known = psi.nuclei.iter().any(|n| n.label.to_lowercase() == name);
                let cause = "is not Electron_up, Electron_down or the label of an atom";
                tokens.ensure(known, format!("{} {cause}", quoted(word)))?;
                tokens.ensure(label.replace(name).is_none(), "a block takes only one atom")?;
            }
        }
    }
    Ok(Particles {
        label,
        electrons: up + down,
        spin_down: down,
    })
}

/// The sizes of the groups of one `kind` of number: `Parameter` or `Constant`.
fn group_sizes(tokens: &mut Tokens, kind: &str, limit: usize) -> Result<Vec<usize>> {
    tokens.keyword(&format!("NumberOf{kind}Types:"))?;
    let groups = tokens.count("the number of groups", MAX_GROUP)?;
    tokens.keyword(&format!("NumberOf{kind}sOfEachType:"))?;
    let sizes = (0..groups).map(|_| tokens.count("the size of a group", limit));
    let sizes = sizes.collect::<Result<_>>()?;
    tokens.keyword(&format!("{kind}s:"))?;
    Ok(sizes)
}

/// Missing numbers are zero and spare ones are dropped, as in the original.
fn grouped(numbers: Vec<f64>, sizes: &[usize]) -> Vec<Vec<f64>> {
    let mut numbers = numbers.into_iter().chain(std::iter::repeat(0.0));
    let group = |&size| numbers.by_ref().take(size).collect();
    sizes.iter().map(group).collect()
}

fn two_body(tokens: &mut Tokens) -> Result<Correlation> {
    tokens.keyword("CorrelationFunctionType:")?;
    let form = tokens.word("a type of function")?;
    let at_form = tokens.clone();
    if form.eq_ignore_ascii_case("None") && !tokens.next_is("NumberOfParameterTypes:") {
        return Ok(Correlation::None);
    }
    let sizes = group_sizes(tokens, "Parameter", MAX_GROUP)?;
    let parameters = grouped(tokens.list("a parameter")?, &sizes);
    let sizes = group_sizes(tokens, "Constant", MAX_GROUP)?;
    let constants = tokens.list("a constant")?;
    let (declared, found) = (sizes.iter().sum::<usize>(), constants.len());
    let cause = format!("the block declares {declared} constants but lists {found}");
    tokens.ensure(declared == found, cause)?;
    match form.to_lowercase().as_str() {
        "none" => Ok(Correlation::None),
        "pade" => Ok(pade(&[], &parameters)),
        "fixedcusppade" => Ok(pade(&grouped(constants, &sizes), &parameters)),
        "cambridge2" => cambridge(&at_form, &constants, &parameters.concat()),
        _ => Err(at_form.error(format!(
            "the correlation function {} is not supported; \
             use FixedCuspPade, Pade, Cambridge2 or None",
            quoted(form)
        ))),
    }
}

/// Group 0 continues the numerator 0 + …, and group 1 the denominator 1 + …; constants come first.
fn pade(constants: &[Vec<f64>], parameters: &[Vec<f64>]) -> Correlation {
    let polynomial = |group: usize, first: f64| {
        let rest = constants
            .get(group)
            .into_iter()
            .chain(parameters.get(group));
        std::iter::once(first)
            .chain(rest.flatten().copied())
            .collect()
    };
    Correlation::Pade {
        numerator: polynomial(0, 0.0),
        denominator: polynomial(1, 1.0),
    }
}

fn cambridge(place: &Tokens, constants: &[f64], parameters: &[f64]) -> Result<Correlation> {
    let (&[slope, power, ..], &[inverse_length, a0, ref higher @ ..]) = (constants, parameters)
    else {
        return Err(place.error("Cambridge2 needs the parameters L and a0 and constants g and C"));
    };
    let usable = power.fract() == 0.0 && (0.0..=MAX_DEGREE as f64).contains(&power);
    let cause = format!("the constant C is {power}, but must be an integer from 0 to {MAX_DEGREE}");
    place.ensure(usable, cause)?;
    let inverse_cutoff = inverse_length * constants.get(3).unwrap_or(&1.0);
    // The file leaves out a1, which is fixed by u′(0) = slope.
    let a1 = power * a0 + (-1.0_f64).powi(power as i32) * slope / inverse_cutoff;
    Ok(Correlation::Cambridge {
        inverse_cutoff,
        power: power as u32,
        polynomial: [&[a0, a1], higher].concat(),
    })
}

fn three_body(tokens: &mut Tokens, freedom: &Freedom) -> Result<Option<ThreeBody>> {
    tokens.keyword("threeBodyCorrelationFunctionType:")?;
    let form = tokens.word("a type of function")?;
    if form.eq_ignore_ascii_case("None") {
        while tokens.peek().is_some() && !tokens.next_is("ParticleTypes:") {
            tokens.word("the rest of the block")?;
        }
        return Ok(None);
    }
    let cause = "is not supported; use Cambridge or None";
    let cause = format!("the three-body function {} {cause}", quoted(form));
    tokens.ensure(form.eq_ignore_ascii_case("Cambridge"), cause)?;
    let [nuclear, mutual] = group_sizes(tokens, "Parameter", MAX_DEGREE)?[..] else {
        return Err(tokens.error("a three-body block has 2 parameter types"));
    };
    let mut coefficients = Array3::zeros((nuclear, nuclear, mutual));
    // Missing numbers are zero and spare ones are dropped, as in the original.
    let numbers = tokens.list("a three-body parameter")?;
    for (powers, number) in three_body_order(coefficients.dim()).zip(numbers) {
        coefficients[powers] = number;
    }
    tokens.keyword("C:")?;
    let power = tokens.count("the power C", MAX_DEGREE)? as u32;
    Conditions::new(coefficients.dim(), power, freedom).impose(&mut coefficients);
    tokens.keyword("Cutoff:")?;
    Ok(Some(ThreeBody {
        inverse_cutoff: tokens.number("the cutoff")?,
        power,
        coefficients,
    }))
}
