# Options that only LLVM would see take effect.
package a main.rs '
#[no_mangle]
#[inline(never)]
fn sum(values: &[u32]) -> u32 { values.iter().fold(0, |sum, value| sum ^ value) }
fn main() { println!("{}", sum(std::hint::black_box(&[1, 2, 4]))); }'
cd a
for flags in '' '-Cno-vectorize-loops -Cno-vectorize-slp' -Ccode-model=large -Crelocation-model=static; do
  RUSTFLAGS=$flags $CARGO run --release
  program=$(find target -path '*/release/a')
  objdump -d --disassemble=sum "$program" | grep -Eq 'xmm|\.16b' && echo vectors || echo scalars
done
$CARGO run --config 'profile.dev.split-debuginfo="packed"'
grep -c '\.debug_info\.dwo' "$(find target -path '*/debug/a.dwp')"
