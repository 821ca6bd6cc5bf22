# A plain cargo that a program starts gives machine code, wherever its folder is.
package inner lib.rs '
/// ```
/// assert_eq!(inner::seven(), 7);
/// ```
pub fn seven() -> u32 { 7 }'
package outer main.rs '
fn main() {
    let mut cargo = std::process::Command::new("cargo");
    assert!(cargo.args(std::env::args().skip(1)).status().unwrap().success());
}'
host=$(rustc --print host-tuple)
cd outer
$CARGO build
for folder in ../inner/target target/clave/tmp; do
  before=$(cat "${CLAVE_LOG:-/dev/null}")
  for command in build 'test --doc'; do
    $CARGO run -- $command --manifest-path ../inner/Cargo.toml --target "$host" --target-dir $folder > said
  done
  library=$folder/$host/debug/libinner.rlib
  ar p "$library" "$(ar t "$library" | grep 'o$' | head -1)" | head -c 4 | tail -c 3
  echo
  [ "$before" = "$(cat "${CLAVE_LOG:-/dev/null}")" ]
done
