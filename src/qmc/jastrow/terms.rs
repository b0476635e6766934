//! U as a list of functions, each with the places in Ψ where it stands.

use crate::jastrow::Correlation;
use crate::qmc::{ThreeBody, ThreeBodyLink, Wavefunction};

/// The particles that a function joins. `down` counts the electrons of spin down among them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    Pair { down: usize },
    Nuclear { atom: usize, down: usize },
    ThreeBody { atom: usize, down: usize },
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Function {
    TwoBody(Correlation),
    ThreeBody(ThreeBody),
}

/// One function, and all its places.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Term {
    pub function: Function,
    pub places: Vec<Place>,
}

impl Place {
    pub fn atom(self) -> Option<usize> {
        match self {
            Self::Pair { .. } => None,
            Self::Nuclear { atom, .. } | Self::ThreeBody { atom, .. } => Some(atom),
        }
    }

    /// Its electrons of spin up and of spin down.
    pub fn electrons(self) -> [usize; 2] {
        match self {
            Self::Nuclear { down, .. } => [1 - down, down],
            Self::Pair { down } | Self::ThreeBody { down, .. } => [2 - down, down],
        }
    }

    fn at_atom(self, atom: usize) -> Self {
        match self {
            Self::Pair { .. } => self,
            Self::Nuclear { down, .. } => Self::Nuclear { atom, down },
            Self::ThreeBody { down, .. } => Self::ThreeBody { atom, down },
        }
    }
}

impl Wavefunction {
    /// Every place, whether or not Ψ has the electrons for it.
    pub(crate) fn places(&self) -> impl Iterator<Item = Place> + use<> {
        let of_atom = |atom| {
            let nuclear = [0, 1].map(|down| Place::Nuclear { atom, down });
            let three_body = [1, 0, 2].map(|down| Place::ThreeBody { atom, down });
            nuclear.into_iter().chain(three_body)
        };
        let pairs = [1, 0, 2].map(|down| Place::Pair { down });
        (pairs.into_iter()).chain((0..self.nuclei.len()).flat_map(of_atom))
    }

    pub(crate) fn has_electrons_for(&self, place: Place) -> bool {
        let [up, down] = place.electrons();
        up <= self.spins.up && down <= self.spins.down
    }

    /// The function at `place`, unless that is 0.
    pub(crate) fn function(&self, place: Place) -> Option<Function> {
        let u = match place {
            Place::Pair { down } => self.pair_functions.by_spins()[down],
            Place::Nuclear { atom, down } => &self.nuclei[atom].correlations[down],
            Place::ThreeBody { atom, down } => {
                return (self.nuclei[atom].three_body[down].clone()).map(Function::ThreeBody);
            }
        };
        (*u != Correlation::None).then(|| Function::TwoBody(u.clone()))
    }

    /// A function of the wrong kind for `place` counts as 0.
    pub(crate) fn set_function(&mut self, place: Place, function: Option<Function>) {
        let (u, f) = match function {
            Some(Function::TwoBody(u)) => (u, None),
            Some(Function::ThreeBody(f)) => (Correlation::None, Some(f)),
            None => (Correlation::None, None),
        };
        match place {
            Place::Pair { down } => *self.pair_functions.by_spins_mut()[down] = u,
            Place::Nuclear { atom, down } => self.nuclei[atom].correlations[down] = u,
            Place::ThreeBody { atom, down } => self.nuclei[atom].three_body[down] = f,
        }
    }

    /// The place at the same atom that `place` follows by [`freedom`](Self::freedom), or else itself.
    pub(crate) fn leader(&self, place: Place) -> Place {
        let has_every_pair = self.spins.up > 1 && self.spins.down > 1;
        match (place, self.freedom.links_spins) {
            (Place::Pair { down: 2 }, true) => Place::Pair { down: 0 },
            (Place::Nuclear { atom, .. }, true) => Place::Nuclear { atom, down: 0 },
            (Place::ThreeBody { atom, down }, _) => {
                let down = match self.freedom.three_body_link {
                    ThreeBodyLink::AllPairs if has_every_pair => 1,
                    ThreeBodyLink::LikeSpins if down == 2 => 0,
                    _ => down,
                };
                Place::ThreeBody { atom, down }
            }
            _ => place,
        }
    }

    /// Gives every place the function of its [`leader`](Self::leader).
    pub(crate) fn copy_linked_terms(&mut self) {
        for place in self.places() {
            self.set_function(place, self.function(self.leader(place)));
        }
    }

    /// U in as few terms as can be.
    pub(crate) fn distinct_terms(&self) -> Vec<Term> {
        self.terms_by(|_| ())
    }

    /// U in the terms that can change independently.
    pub(crate) fn independent_terms(&self) -> Vec<Term> {
        self.terms_by(|place| {
            let label = (place.atom()).map(|atom| self.nuclei[atom].label.to_lowercase());
            (label, self.leader(place).at_atom(0))
        })
    }

    /// Places share a term if they have the same function and the same `key`.
    fn terms_by<K: PartialEq>(&self, key: impl Fn(Place) -> K) -> Vec<Term> {
        let mut terms: Vec<Term> = Vec::new();
        for place in self.places().filter(|&place| self.has_electrons_for(place)) {
            let Some(function) = self.function(place) else {
                continue;
            };
            let fits =
                |term: &&mut Term| term.function == function && key(term.places[0]) == key(place);
            match terms.iter_mut().find(fits) {
                Some(term) => term.places.push(place),
                None => terms.push(Term {
                    function,
                    places: vec![place],
                }),
            }
        }
        terms
    }
}
