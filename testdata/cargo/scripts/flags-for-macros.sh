# Flags from `--config` reach a procedural macro, unless a target is named.
package which lib.rs '
#[proc_macro]
pub fn which(_: proc_macro::TokenStream) -> proc_macro::TokenStream {
    format!("({}, {})", cfg!(one), cfg!(two)).parse().unwrap()
}'
sed -i '/^\[workspace\]/d' which/Cargo.toml
printf '[lib]\nproc-macro = true\n' >> which/Cargo.toml
mkdir a
mv which a
package a main.rs 'fn main() { println!("{:?} {} {}", which::which!(), cfg!(one), cfg!(two)); }'
printf '[dependencies]\nwhich.path = "which"\n' >> a/Cargo.toml
cd a
$CARGO run --config 'build.rustflags=["--cfg", "one"]'
mkdir .cargo
echo 'build.rustflags = ["--cfg", "two"]' > .cargo/config.toml
$CARGO --config 'build.rustflags=["--cfg", "one"]' run
printf '[target."cfg(unix)"]\nrustflags = ["--cfg", "one"]\n' > more.toml
$CARGO run --config more.toml
echo "build.target = '$(rustc --print host-tuple)'" > more.toml
$CARGO run --config more.toml
