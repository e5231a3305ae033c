//! Values that parallel work makes on first use.

use std::sync::OnceLock;

/// As [`OnceLock::get_or_init`], but `make` runs outside the lock, and so perhaps more than once.
///
/// A thread that waits for rayon takes up other jobs meanwhile. Were it to hold the lock, one that needs it would hang.
pub fn cached<T>(cell: &OnceLock<T>, make: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let made = make();
        cell.get_or_init(|| made)
    })
}
