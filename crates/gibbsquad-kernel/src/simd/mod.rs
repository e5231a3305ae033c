//! Every SIMD loop. Those in double precision fuse no multiply and add, so all levels give the same bits.

pub mod pairs;
pub mod profiles;
pub mod rows;

use gibbsquad_core::simd::level;
