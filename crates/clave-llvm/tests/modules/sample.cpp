// The source of the `clang-*` modules, each made by that version with
// `-g -O2 -Xclang -disable-llvm-passes -ffile-prefix-map=$PWD=. -emit-llvm`.
asm(".globl sample_marker");
extern "C" unsigned long strlen(const char *) __attribute__((pure));
struct Shape { virtual float area() const = 0; };
struct Square : Shape { float side = 1.1f; float area() const override { return side * side; } };
float measure(const Shape &);
long double total(const char *name, int count) {
  static void *const next[] = {&&again, &&done};
  long double sum = __builtin_infl();
again:
  try { sum = 1.1L * measure(Square()) + strlen(name); } catch (int code) { sum = code; }
  goto *next[--count <= 0];
done:
  return sum;
}
