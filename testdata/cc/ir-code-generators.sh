# Each form of LLVM's code generator makes a program that works, and one that is too old is passed over.
cat > a.c <<'END'
int printf(const char *, ...);
static __thread int own = 2;
static int made;
__attribute__((constructor)) static void start(void) { *(volatile int *)&made = 40; }
int main(void) { printf("%d\n", made + *(volatile int *)&own); }
END
# A script has no LLVM beside it, so the program behind it is all that can be found.
offer() { mkdir -p "${1%/*}" && printf '#!/bin/sh\n%s\n' "$2" > "$1" && chmod +x "$1"; }
offer llc/llc "exec $(command -v llc) \"\$@\""
offer clang/clang "exec $(command -v clang) \"\$@\""
offer old/llc 'echo LLVM version 14.0.6'
offer old/clang "exec $(command -v clang) \"\$@\""
offer rust/rustc "echo $(rustc --print sysroot)"
offer rust-lld/rustc "echo $PWD/sysroot"
mkdir -p sysroot/bin
offer sysroot/lib/rustlib/host/bin/rust-lld "exec $(rustc --print target-libdir)/../bin/rust-lld \"\$@\""
for generator in llc clang old rust rust-lld; do
  if [ -z "$CLAVE" ]; then
    $CC -O2 -c a.c
  else
    $CC -O2 -Xclang -disable-llvm-passes -emit-llvm -c a.c
    PATH=$PWD/$generator $CLAVE build a.bc -o a.o --no-cache 2>&1
  fi
  clang -fuse-ld=lld a.o && echo "$generator $(./a.out)"
done
