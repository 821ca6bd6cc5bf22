# `-O1` inlines and does not vectorize, in an object and in a link.
cat > a.c <<'END'
static int mix(int sum, int value) { return sum ^ value; }
__attribute__((noinline)) int total(int *values, int count) {
  int sum = 0;
  for (int index = 0; index < count; index++) sum = mix(sum, values[index]);
  return sum;
}
int values[999] = {4, 1, 2};
volatile int count = 999;
int main(void) { return total(values, count) != 7; }
END
for flags in -O1 '-O1 -flto' '-O2 -fno-vectorize -fno-slp-vectorize'; do
  $CC $flags -c a.c
  $CC $flags -fuse-ld=lld a.o
  ./a.out
  llvm-nm a.out | grep -c mix || true
  llvm-objdump -d a.out | grep -Ec 'pxor|\.16b' || true
done
