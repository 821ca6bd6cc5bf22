//! `clave-cc`, which stands in for `clang`.

mod shim;

fn main() -> std::process::ExitCode {
    shim::become_clave("cc")
}
