//! `cargo-clave`, which cargo starts for `cargo clave`.

mod shim;

fn main() -> std::process::ExitCode {
    shim::become_clave("cargo")
}
