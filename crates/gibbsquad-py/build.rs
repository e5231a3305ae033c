//! Lets plain `cargo build` link the extension on macOS, where undefined Python symbols are otherwise an error.

fn main() {
    // Otherwise every change to a Python file would rebuild the crate.
    println!("cargo::rerun-if-changed=build.rs");
    pyo3_build_config::add_extension_module_link_args();
}
