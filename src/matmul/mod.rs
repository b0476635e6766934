//! The dense product C = A·Bᵀ, which in 2005 turned basis functions into orbitals.
//!
//! B holds the coefficients and is given once. A can change from run to run.
//!
//! ```
//! use fragmath::matmul::{Matmul, MatmulOptions};
//! use ndarray::array;
//!
//! let gpu = fragmath::Gpu::headless()?;
//! let b = array![[1.0, 0.0, 1.0], [0.0, 2.0, 0.0]];
//! let mut matmul = Matmul::new(&gpu, b.view(), MatmulOptions::default())?;
//! let c = matmul.multiply(array![[1.0, 2.0, 3.0]].view())?;
//! assert_eq!(c.into_double(), array![[4.0, 4.0]].into_dyn());
//! # anyhow::Ok(())
//! ```

mod batch;
mod block;
mod download;
mod layout;
mod options;
mod packed;
mod panel;
mod pasted;
mod product;
mod quads;
mod reference;
mod walkers;

pub use options::{Coefficients, MatmulOptions, Mrt, Sum};
pub use product::Matmul;
pub use reference::reference;
pub(crate) use walkers::WalkerProducts;
