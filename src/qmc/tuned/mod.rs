//! The tuned preset: everything about a walker is a pass.
//!
//! ```text
//!   propose ─→ electrons ─→ jastrow ─→ orbitals ─→ matrices ─→ pivots ⇄ eliminate ─→ weights
//!      ↑                                                                                │
//!   settle ←─ decide ←─ densities ←─ total ←─ (nonlocal) ←─ combine ←─ derivatives ←────┘
//! ```
//!
//! A matrix of several blocks also has `catch-up` after each block's eliminations. A fragment is an
//! electron, except in `pivots` (a matrix), `matrices`, `eliminate` and `catch-up` (a row of one), and
//! `total` and `decide` (a walker). Orbitals come in
//! *packs* of four, one to each channel of a texel.

mod constants;
mod electrons;
mod ensemble;
mod evaluation;
mod evaluator;
mod inverse;
mod jastrow;
mod layout;
mod moments;
mod moves;
mod nonlocal;
mod orbitals;
mod rows;
mod shells;
mod slater;
mod tile_source;

pub(super) use ensemble::TunedEnsemble;
pub(super) use evaluator::TunedEvaluator;
pub(super) use moments::{MomentPasses, Moments};
