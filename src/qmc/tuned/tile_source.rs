//! The shaders of one tile of the products with the orbital coefficients.

use std::ops::Range;

use anyhow::Result;

use super::constants::Constants;
use super::shells::{Atom, Function};
use crate::pass::{Template, Values, glsl, spans};

/// A processor has 16 vector registers, and a product needs a few of them.
const SUMS_IN_REGISTERS: usize = 8;

/// A function's coefficients in one pack, unless they add nothing.
fn coefficients(function: &Function, pack: usize, constants: &Constants) -> Option<Values> {
    let four = function.coefficients[pack];
    (constants.needs(four)).then(|| Values::new().replace("COEFFICIENTS", constants.vec4(four)))
}

pub(super) fn value_template(
    atoms: &[Atom],
    packs: Range<usize>,
    constants: &Constants,
) -> Result<Template> {
    let atom = |atom: &Atom| {
        let terms = |pack, spherical| {
            let numbered = atom.functions.iter().enumerate();
            numbered
                .filter(move |(_, function)| function.is_spherical() == spherical)
                .filter_map(move |(index, function)| {
                    Some(coefficients(function, pack, constants)?.replace("FUNCTION", index))
                })
        };
        let share = |pack: usize| {
            Values::new()
                .list("SPHERICAL", terms(pack, true))
                .list(
                    "CUSP",
                    atom.cusps(pack, constants)
                        .map(|cusp| cusp.values(constants)),
                )
                .list("ANGULAR", terms(pack, false))
        };
        let function = |f: &Function| {
            Values::new()
                .replace("MONOMIAL", f.monomial())
                .replace("SHELL", f.shell)
        };
        Ok(Values::new()
            .replace("GAUSSIANS", atom.gaussians(false, constants)?)
            .list("FUNCTIONS", atom.functions.iter().map(function))
            .list("SHARES", packs.clone().map(share)))
    };
    Ok(Template::new(glsl!("qmc/tuned/orbitals.frag"))
        .list("ATOMS", atoms.iter().map(atom).collect::<Result<Vec<_>>>()?)
        .replace("PACKS", packs.len()))
}

pub(super) fn derivative_template(
    atoms: &[Atom],
    packs: Range<usize>,
    constants: &Constants,
) -> Result<Template> {
    let atom = |atom: &Atom| {
        let term = |index: usize, (input, pack): (usize, usize)| {
            let function = &atom.functions[index];
            // Inside its radius, a cusp takes the place of the spherical functions.
            let is_replaced = function.is_spherical() && atom.cusps(pack, constants).is_some();
            let weights = format!("{}_{input}", if is_replaced { "outside" } else { "w" });
            let values = coefficients(function, pack, constants)?;
            Some(
                values
                    .replace("WEIGHTS", weights)
                    .replace("FUNCTION", index),
            )
        };
        let steps = spans(atom.functions.len(), SUMS_IN_REGISTERS).flat_map(|functions| {
            packs.clone().enumerate().map(move |pack| {
                Values::new().list(
                    "TERMS",
                    functions.clone().filter_map(|index| term(index, pack)),
                )
            })
        });
        let function = |(index, function): (usize, &Function)| {
            Values::new()
                .replace("FUNCTION", index)
                .replace("MONOMIAL", function.monomial())
                .replace("SLOPES", function.slopes())
        };
        let shells = atom.shells.iter().enumerate().map(|(index, shell)| {
            let numbered = atom.functions.iter().enumerate();
            let members = numbered.filter(|(_, function)| function.shell == index);
            Values::new()
                .replace("ORDER", shell.order as usize)
                .list("FUNCTIONS", members.map(function))
        });
        let cusps = packs
            .clone()
            .map(|pack| atom.cusps(pack, constants))
            .enumerate();
        Ok(Values::new()
            .replace("GAUSSIANS", atom.gaussians(true, constants)?)
            .list(
                "CUSPS",
                cusps.filter_map(|(input, cusp)| {
                    Some(cusp?.values(constants).replace("PACK", input))
                }),
            )
            .replace("FUNCTION_COUNT", atom.functions.len())
            .list("STEPS", steps)
            .list("SHELLS", shells))
    };
    Ok(Template::new(glsl!("qmc/tuned/derivatives.frag"))
        .list("ATOMS", atoms.iter().map(atom).collect::<Result<Vec<_>>>()?)
        .replace("PACKS", packs.len()))
}
