//! What a study saves. Each format version is a module with structs of its own.

pub(crate) mod checkpoint_v1;
pub(crate) mod order_v1;
pub(crate) mod positional;
