//! Every SIMD loop. None fuses a multiply and an add or sums across lanes, so all levels give the same bits.

pub mod exponential;
pub mod pairs;
pub mod profiles;
pub mod rows;

use std::sync::LazyLock;

use fearless_simd::Level;

/// The best level of this CPU, unless `GIBBSQUAD_SIMD` caps it.
pub fn level() -> Level {
    static LEVEL: LazyLock<Level> = LazyLock::new(|| match std::env::var("GIBBSQUAD_SIMD").as_deref() {
        Ok("baseline") => Level::baseline(),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        Ok("avx2") => Level::new().as_avx2().map_or(Level::new(), Level::Avx2),
        _ => Level::new(),
    });
    *LEVEL
}
