# A pragma that only LLVM carries out gives clang's object, or clang's error.
loop() {
  printf 'float sum(float *a, int n) { float s = 0;\n#pragma %s\nfor (int i = 0; i < n; i++) s += a[i]; return s; }\n' "$1" > a.c
}
for pragma in 'clang loop vectorize_width(4)' 'clang loop vectorize(assume_safety)' 'omp simd reduction(+:s)' \
  'clang loop distribute(enable)' unroll_and_jam 'clang loop vectorize(enable)'; do
  loop "$pragma"
  $CC -O2 -fopenmp-simd -c a.c 2>&1 && cksum a.o
done
# The sum is reordered with LTO too, whichever compiler has made the bitcode.
cat > main.c <<'END'
int printf(const char *, ...);
float sum(float *, int), values[256] = {1e8f};
volatile int count = 256;
int main(void) {
  for (int index = 1; index < count; index++) values[index] = 1;
  printf("%d\n", sum(values, count) > 1e8f);
}
END
$CC -O2 -flto -fuse-ld=lld a.c main.c && ./a.out
for compiler in "$CC" clang; do
  $compiler -O2 -flto=thin -c a.c
  $CC -O2 -flto=thin -fuse-ld=lld a.o main.c && ./a.out
done
printf 'void g(void); void f(int n) {\n#pragma unroll\nwhile (n--) g(); }\n' > b.c
$CC -O2 -c b.c -Werror=pass-failed 2>&1 || echo "status $?"
