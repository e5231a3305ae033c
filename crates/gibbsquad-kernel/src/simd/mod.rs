//! Every SIMD loop. None fuses a multiply and an add or sums across lanes, so all levels give the same bits.

pub mod pairs;
pub mod profiles;
pub mod rows;

use gibbsquad_core::simd::level;
