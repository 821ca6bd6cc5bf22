# Two libraries go into one C program, also with a dependency in common, and keep their C++ names.
package common lib.rs '
static CALLS: std::sync::atomic::AtomicU32 = std::sync::atomic::AtomicU32::new(0);
#[inline(never)]
pub fn count() -> u32 { CALLS.fetch_add(1, std::sync::atomic::Ordering::SeqCst) }
#[inline(never)]
pub fn other() -> u32 { count() + 100 }
#[no_mangle]
pub extern "C" fn common() -> u32 { count() }'
package private lib.rs '
#[inline(never)]
pub fn describe(number: u32) -> String { format!("{:?}", vec![number; 3]) }'
library() {
  package "$1" lib.rs "
#[no_mangle]
pub extern \"C\" fn $1(count: u32) {
    let words: std::collections::BTreeSet<_> = (0..count).map(|n| format!(\"$1{n}\")).collect();
    println!(\"{words:?} {}\", $2);
}
#[export_name = \"_ZN2ns3$1E\"]
pub static VALUE: u32 = $3;"
  printf '[lib]\ncrate-type = ["staticlib"]\n[dependencies]\ncommon.path = "../common"\nprivate.path = "../private"\n' >> "$1/Cargo.toml"
}
library one 'private::describe(1)' 1
library two 'private::describe(2)' 2
library six 'common::count()' 6
library ten 'common::other()' 10
printf '[workspace]\nmembers = ["one", "two", "six", "ten"]\nresolver = "2"\n' > Cargo.toml
sed -i '/^\[workspace\]/d' ./*/Cargo.toml
cat > main.c <<'END'
#include <stdio.h>
void one(int), two(int), six(int), ten(int);
extern int _ZN2ns3oneE, _ZN2ns3tenE, common(void);
int main(void) {
  one(2), two(3), six(1), ten(2);
  printf("%d %d %d\n", _ZN2ns3oneE, _ZN2ns3tenE, common());
}
END
for profile in debug release; do
  $CARGO build --profile "$(echo $profile | sed s/debug/dev/)"
  folder=$(dirname "$(find target -path "*/$profile/libone.a")")
  cc main.c -L"$folder" -lone -ltwo -lsix -lten && ./a.out
  cc main.c -L"$folder" -lten -lsix -ltwo -lone && ./a.out
done
