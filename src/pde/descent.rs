//! Preconditioned conjugate gradients in float32. Its caller supplies the matrix and the preconditioner.

use anyhow::Result;

use crate::pass::{Combine, Gpu, Pass, PingPong, Reduction, Template, Texture, glsl};

// The places in the state of u, r = f − A u, the direction p, and q = A p.
const SOLUTION: usize = 0;
const RESIDUAL: usize = 1;
const DIRECTION: usize = 2;
const DIRECTION_PRODUCT: usize = 3;

/// Solves A u = f for a positive definite A. The sizes of its steps never visit the host.
pub(super) struct Descent {
    state: PingPong<Vec<Texture>>,
    products: Reduction,
    squares: Reduction,
    descend: Pass,
    from_zero: bool,
}

impl Descent {
    /// `vector` makes a texture for a vector with a given name.
    pub(super) fn new(gpu: &Gpu, vector: impl Fn(&str) -> Result<Texture>) -> Result<Self> {
        let state = ["solution", "residual", "direction", "direction product"].map(vector);
        let state: Vec<_> = state.into_iter().collect::<Result<_>>()?;
        let size = state[SOLUTION].size();
        let sum = |name, term| {
            Reduction::of_term(
                gpu,
                name,
                Combine::Sum,
                size,
                &Template::new(term).finish()?,
            )
        };
        let descend = Template::new(glsl!("pde/descent/descend.frag"));
        Ok(Self {
            state: PingPong::of_targets(state)?,
            products: sum("products", glsl!("pde/descent/products.glsl"))?,
            squares: sum("squares", glsl!("pde/descent/squares.glsl"))?,
            descend: gpu.pass("descend", &descend.finish()?)?,
            from_zero: true,
        })
    }

    /// Starts again from u = 0, and lends the texture that f must be put in.
    pub(super) fn restart(&mut self) -> &mut Texture {
        self.from_zero = true;
        &mut self.state.current_mut()[RESIDUAL]
    }

    /// u, once there has been a step.
    pub(super) fn solution(&self) -> &Texture {
        &self.state.current()[SOLUTION]
    }

    pub(super) fn residual(&self) -> &Texture {
        &self.state.current()[RESIDUAL]
    }

    /// Improves u, given a `proposal` of about A⁻¹ times the residual, and A times that.
    pub(super) fn step(&mut self, proposal: &Texture, proposal_product: &Texture) -> Result<()> {
        let from_zero = std::mem::take(&mut self.from_zero);
        self.state.step(|state, next| {
            self.products.run_with(|draw| {
                draw.input("proposal", proposal)
                    .input("proposal_product", proposal_product)
                    .input("residual", &state[RESIDUAL])
                    .input("direction", &state[DIRECTION])
                    .input("direction_product", &state[DIRECTION_PRODUCT])
            })?;
            (self.descend.inputs("state", state))
                .input("products", self.products.result())
                .input("proposal", proposal)
                .input("proposal_product", proposal_product)
                .uniform("from_zero", from_zero)
                .draw(next)
        })
    }

    /// The 2-norm of f − A u as the steps have tracked it, which leaves out the rounding of u.
    /// It waits for them.
    pub(super) fn residual_norm(&mut self) -> Result<f64> {
        let residual = &self.state.current()[RESIDUAL];
        (self.squares).run_with(|draw| draw.input("residual", residual))?;
        Ok(f64::from(self.squares.read()?[0]).sqrt())
    }
}
