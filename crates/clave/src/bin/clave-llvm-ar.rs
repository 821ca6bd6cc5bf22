//! `clave-llvm-ar`, which CMake looks for beside a compiler that is called `clave-cc`.

mod shim;

fn main() -> std::process::ExitCode {
    shim::become_clave("llvm-ar")
}
