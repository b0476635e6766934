//! Iterative refinement: double-precision answers from a single-precision solver.
//!
//! ```text
//!   r = b − A x     in f64, on the host
//!   A d ≈ r         in float32, on the GPU, to a few digits
//!   x = x + d       in f64
//! ```
//!
//! A float32 solver's own residual drifts from the truth and claims convergence that it has not
//! reached, so only the f64 residual decides anything here.

use anyhow::{Result, bail, ensure};
use ndarray::{AsArray, Ix1};

use super::outcome::{Failure, Precision, Progress, Solution, Tolerance, Unsolved};

/// Rounds in a row that may fail to halve the residual. It can rise for a few before it falls.
const PATIENCE: usize = 5;

/// The same, once rounding in f64 would explain the residual.
const PATIENCE_AT_FLOOR: usize = 2;

/// A huge x raises the floor, and a singular matrix gives one. No floor above this is believed.
pub(super) const HIGHEST_FLOOR: f64 = 1e-5;

/// From a relative residual this large there is no way back.
const HOPELESS: f64 = 1e9;

/// A system A x = b that can be applied in f64 and roughly solved in float32.
pub(crate) trait MixedPrecision {
    /// Whether a round may spoil x, so that the best one has to be copied.
    const CAN_WORSEN: bool;

    /// Judges x against `target`, and takes note of what is left to remove.
    fn assess(&mut self, x: &[f64], target: f64) -> Assessment;

    /// Adds a correction to x, which is zero or was assessed last, and counts the iterations.
    ///
    /// Shrinking the residual by the factor `enough` would finish the whole solve; a solver stops
    /// earlier where float32 gives out. It may call `report` with its iterations and ‖b − A x‖ so far.
    fn correct(
        &mut self,
        x: &mut [f64],
        enough: f64,
        report: &mut dyn FnMut(usize, f64),
    ) -> Result<usize>;
}

/// How good an x is.
#[derive(Clone, Copy)]
pub(crate) struct Assessment {
    /// ‖b − A x‖ / ‖b‖, and how much of that rounding in f64 can explain.
    pub(super) residual: f64,
    pub(super) floor: f64,
    pub(super) backward_error: Option<f64>,
    /// The factor by which the worst row misses its aim. Up to 1, every row is solved.
    pub(super) shortfall: f64,
    /// The size of what is left to remove. It falls while a small row is being solved, although the
    /// residual may stand still.
    pub(super) pending: f64,
}

impl Assessment {
    /// For a system whose rows all have one scale, so that the norm speaks for them.
    pub(crate) fn by_norm(residual: f64, floor: f64) -> Self {
        Self {
            residual,
            floor: floor.min(HIGHEST_FLOOR),
            backward_error: None,
            shortfall: 0.0,
            pending: residual,
        }
    }

    fn rows_are_solved(&self) -> bool {
        self.shortfall <= 1.0
    }

    fn is_better_than(&self, other: &Self) -> bool {
        let rank = |found: &Self| (!found.rows_are_solved(), found.residual);
        self.residual.is_finite() && rank(self) < rank(other)
    }
}

/// Refuses a right-hand side or a tolerance that no x can satisfy.
pub(super) fn check_goal(b: &[f64], tolerance: Tolerance) -> Result<()> {
    let target = tolerance.target();
    ensure!(
        target > 0.0 && target.is_finite(),
        "the tolerance must be a positive number, not {target}"
    );
    ensure!(
        norm(b).is_finite(),
        "the right-hand side holds an infinity or a NaN, or its norm overflows"
    );
    Ok(())
}

/// Solves A x = b, starting from zero. Missing the tolerance is an [`Unsolved`] error.
///
/// In single precision, the first round's result stands whatever its residual is.
pub(crate) fn refine<S: MixedPrecision>(
    mut system: S,
    b: &[f64],
    (tolerance, precision): (Tolerance, Precision),
    mut on_progress: impl FnMut(Progress),
) -> Result<Solution> {
    check_goal(b, tolerance)?;
    let (target, b_norm) = (tolerance.target(), norm(b));
    let mut best = Solution::zero(b);
    let mut record = |history: &mut Vec<Progress>, iterations, residual, verified| {
        let progress = Progress {
            iterations,
            residual,
            verified,
        };
        history.push(progress);
        on_progress(progress);
    };
    record(&mut best.history, 0, best.residual, true);

    if b_norm == 0.0 {
        return Ok(best);
    }

    let mut x = vec![0.0; b.len()];
    let mut now = Assessment {
        shortfall: target.recip(),
        ..Assessment::by_norm(1.0, 0.0)
    };
    let (mut at_best, mut watch) = (now, Watch::default());
    let failure = loop {
        let (done, history) = (best.iterations, &mut best.history);
        let mut report = |more, left| record(history, done + more, left / b_norm, false);
        let enough = now.shortfall.max(now.residual / target).recip();
        best.iterations += system.correct(&mut x, enough, &mut report)?;
        best.rounds += 1;
        now = system.assess(&x, target);
        record(&mut best.history, best.iterations, now.residual, true);
        if (now.residual <= target && now.rows_are_solved()) || precision == Precision::Single {
            return Ok(Solution {
                x,
                residual: now.residual,
                backward_error: now.backward_error,
                ..best
            });
        }
        if !S::CAN_WORSEN || now.is_better_than(&at_best) {
            (at_best, best.residual, best.backward_error) = (now, now.residual, now.backward_error);
            if S::CAN_WORSEN {
                best.x.copy_from_slice(&x);
            }
        }
        let at_floor = at_best.rows_are_solved() && at_best.residual <= at_best.floor;
        if let Some(failure) = watch.judge(&now, at_floor) {
            break failure;
        }
    };
    if !S::CAN_WORSEN {
        best.x = x;
    }
    match (failure, tolerance) {
        (Failure::Floor, Tolerance::OrFloor(_)) => Ok(best),
        _ => bail!(Unsolved {
            failure,
            target,
            best,
            cause: None,
        }),
    }
}

/// Decides when more rounds would be of no use.
#[derive(Default)]
struct Watch {
    /// The last residual, and the last pending size, that counted as a step forward.
    marks: [Option<f64>; 2],
    idle_rounds: usize,
}

impl Watch {
    fn judge(&mut self, now: &Assessment, at_floor: bool) -> Option<Failure> {
        self.idle_rounds += 1;
        for (mark, size) in self.marks.iter_mut().zip([now.residual, now.pending]) {
            if mark.is_none_or(|mark| size < mark / 2.0) {
                (*mark, self.idle_rounds) = (Some(size), 0);
            }
        }
        // One huge row can keep the residual high while the rows as a whole improve.
        let is_hopeless = |mark: f64| now.residual > HOPELESS && now.pending >= 2.0 * mark;
        let lost = !now.residual.is_finite() || self.marks[1].is_some_and(is_hopeless);
        if at_floor && (lost || self.idle_rounds >= PATIENCE_AT_FLOOR) {
            return Some(Failure::Floor);
        }
        let grew = self.marks[0].is_some_and(|mark| now.residual > 2.0 * mark.max(1.0));
        let failure = if lost || grew {
            Failure::Diverged
        } else {
            Failure::Stalled
        };
        (lost || self.idle_rounds >= PATIENCE).then_some(failure)
    }
}

/// The 2-norm, even where the squares would overflow or vanish.
pub(crate) fn norm<'a>(values: impl AsArray<'a, f64, Ix1>) -> f64 {
    let values = values.into();
    let squares = values.dot(&values);
    if squares.is_nan() || (1e-280..1e280).contains(&squares) {
        return squares.sqrt();
    }
    values.fold(0.0, |norm: f64, &value| norm.hypot(value))
}
