//! Runs the Rust code in `docs/` as doctests.

#[cfg(doctest)]
#[doc = include_str!("../../../docs/density.md")]
struct Density;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/architecture.md")]
struct Architecture;
