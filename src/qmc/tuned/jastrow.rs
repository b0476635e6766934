//! The terms of the Jastrow factor as GLSL, for every shader that needs them.

use std::cell::{Ref, RefCell};
use std::collections::BTreeMap;

use anyhow::{Result, ensure};

use crate::jastrow::Parameters;
use crate::pass::{Draw, Source, Template, Values, glsl};
use crate::qmc::jastrow::{Function, Place, Term};
use crate::qmc::{ThreeBody, Wavefunction};
use crate::{Gpu, Texture};

/// The functions of `terms.glsl` for some terms.
pub(super) struct JastrowCode {
    /// It goes after `COMMON` and the declaration of `positions`.
    pub source: Source,
    /// The loop iterations of one call.
    pub iterations: usize,
    rows: RefCell<ParameterRows>,
}

/// The texture that a shader reads its parameters from, if it reads any.
pub(super) struct ParameterRows(Option<Texture>);

impl ParameterRows {
    pub fn new(gpu: &Gpu, rows: &[Vec<f64>]) -> Result<Self> {
        let packs = rows.iter().map(|row| row.len().div_ceil(4)).max();
        let upload = |packs| {
            gpu.texture_from_fn("Jastrow parameters", [packs, rows.len()], |x, y| {
                pack(&rows[y], x)
            })
        };
        Ok(Self(
            packs.filter(|&packs| packs > 0).map(upload).transpose()?,
        ))
    }

    pub fn supply<'a>(&'a self, draw: Draw<'a>) -> Draw<'a> {
        match &self.0 {
            Some(rows) => draw.input("parameter_rows", rows),
            None => draw,
        }
    }
}

fn pack(row: &[f64], index: usize) -> [f32; 4] {
    std::array::from_fn(|channel| row.get(4 * index + channel).map_or(0.0, |&x| x as f32))
}

impl JastrowCode {
    /// For the whole of U, with its parameters pasted in.
    pub fn pasted(gpu: &Gpu, psi: &Wavefunction) -> Result<Self> {
        Self::new(gpu, psi, &psi.distinct_terms(), Parameters::Pasted)
    }

    /// For some `terms` of `psi`, with their parameters as data.
    pub fn adjustable(gpu: &Gpu, psi: &Wavefunction, terms: &[Term]) -> Result<Self> {
        Self::new(gpu, psi, terms, Parameters::Listed(Vec::new()))
    }

    fn new(
        gpu: &Gpu,
        psi: &Wavefunction,
        terms: &[Term],
        mut parameters: Parameters,
    ) -> Result<Self> {
        let definitions = definitions(terms.iter().map(|term| &term.function), &mut parameters)?;
        let numbers = parameters.into_list();

        let term_at = |place| terms.iter().position(|term| term.places.contains(&place));
        let pairs = by_pair([0, 1, 2].map(|down| term_at(Place::Pair { down })));
        let (mut loops, mut nuclei) = (pairs.len(), Vec::new());
        let origin = psi.origin();
        for (atom, nucleus) in psi.nuclei.iter().enumerate() {
            let [centre, rest] = nucleus.centre_and_rest(origin);
            let two_body = by_spin([0, 1].map(|down| term_at(Place::Nuclear { atom, down })));
            let three_body =
                by_pair([0, 1, 2].map(|down| term_at(Place::ThreeBody { atom, down })));
            loops += three_body.len();
            if two_body.len() + three_body.len() > 0 {
                let nucleus = Values::new()
                    .replace("CENTRE", centre)
                    .replace("REST", rest);
                nuclei.push(
                    nucleus
                        .list("TWO_BODY", two_body)
                        .list("THREE_BODY", three_body),
                );
            }
        }

        let iterations = loops * (psi.spins.up.max(psi.spins.down) + 1);
        let most = gpu.limits().loop_iterations;
        ensure!(
            iterations < most,
            "the Jastrow terms need loops of {iterations} iterations, but the limit is {most}"
        );
        let source = Template::new(glsl!("qmc/tuned/terms.glsl"))
            .replace("IS_ADJUSTABLE", !numbers.is_empty())
            .replace("PACKS", numbers.len().div_ceil(4))
            .list("FUNCTIONS", definitions)
            .list("PAIRS", pairs)
            .list("NUCLEI", nuclei)
            .finish()?;
        let rows = RefCell::new(ParameterRows::new(gpu, &[numbers])?);
        Ok(Self {
            source,
            iterations,
            rows,
        })
    }

    /// What every draw of [`source`](Self::source) must be supplied with.
    pub fn parameters(&self) -> Ref<'_, ParameterRows> {
        self.rows.borrow()
    }

    /// Takes up the parameters of `terms`, which must have the forms that the source was made for.
    pub fn adjust(&self, terms: &[Term]) -> Result<()> {
        let row = row_of(terms.iter().map(|term| &term.function))?;
        let ParameterRows(texture) = &mut *self.rows.borrow_mut();
        (texture.iter_mut()).try_for_each(|texture| texture.write_with(|x, _| pack(&row, x)))
    }
}

/// The parameters of these functions, in the order in which their shader reads them.
pub(super) fn row_of<'a>(functions: impl IntoIterator<Item = &'a Function>) -> Result<Vec<f64>> {
    let mut parameters = Parameters::Listed(Vec::new());
    definitions(functions, &mut parameters)?;
    Ok(parameters.into_list())
}

fn name(term: usize) -> String {
    format!("jastrow_term_{term}")
}

/// The calls of the term of each spin, with the electrons that they apply to. llvmpipe runs both
/// sides of an `if`, so one term for both spins is one call.
fn by_spin([up, down]: [Option<usize>; 2]) -> Vec<Values> {
    let cases = match up == down {
        true => vec![(up, "true")],
        false => vec![(up, "is_up"), (down, "!is_up")],
    };
    let call = |(term, applies): (Option<usize>, &str)| {
        Some(
            Values::new()
                .replace("FUNCTION", name(term?))
                .replace("APPLIES", applies),
        )
    };
    cases.into_iter().filter_map(call).collect()
}

/// The same for the terms of pairs, with their partners.
fn by_pair([up_up, up_down, down_down]: [Option<usize>; 3]) -> Vec<Values> {
    let with = |partners, spins| {
        let calls = by_spin(spins).into_iter();
        calls.map(move |call| call.replace("PARTNERS", partners))
    };
    with("like", [up_up, down_down])
        .chain(with("unlike", [up_down; 2]))
        .collect()
}

fn definitions<'a>(
    functions: impl IntoIterator<Item = &'a Function>,
    parameters: &mut Parameters,
) -> Result<Vec<Values>> {
    let define = |(index, function): (usize, &Function)| {
        let source = match function {
            Function::TwoBody(u) => u.glsl(&name(index), "float", parameters)?,
            Function::ThreeBody(f) => three_body(&name(index), f, parameters)?,
        };
        Ok(Values::new().replace("DEFINITION", source))
    };
    functions.into_iter().enumerate().map(define).collect()
}

fn three_body(name: &str, term: &ThreeBody, parameters: &mut Parameters) -> Result<Source> {
    let (nuclear, _, mutual) = term.coefficients.dim();
    // γ is symmetric in l and m, so half of it is enough.
    let mut gammas = BTreeMap::new();
    for ((l, m, n), &gamma) in term
        .coefficients
        .indexed_iter()
        .filter(|((l, m, _), _)| l >= m)
    {
        gammas.insert([l, m, n], parameters.glsl(gamma)?);
    }
    let gamma = |l: usize, m, n| Values::new().replace("GAMMA", &gammas[&[l.max(m), l.min(m), n]]);
    let in_x = |m, n| Values::new().list("GAMMAS", (0..nuclear).map(|l| gamma(l, m, n)));
    let in_y = |n| Values::new().list("Y_POWERS", (0..nuclear).rev().map(|m| in_x(m, n)));
    Template::new(glsl!("qmc/tuned/three_body.glsl"))
        .replace("NAME", name)
        .replace("INVERSE_CUTOFF", term.inverse_cutoff)
        .replace("POWER", term.power as usize)
        .replace("X_POWERS", nuclear)
        .list("Z_POWERS", (0..mutual).rev().map(in_y))
        .finish()
}
