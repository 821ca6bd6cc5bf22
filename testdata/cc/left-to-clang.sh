# What clave cannot honour gives exactly clang's object, or clang's error.
echo 'int f(int *p) { return p ? *p : 0; }' > a.c
for flags in -fsanitize=address -fprofile-generate '-mllvm -inline-threshold=1' -falign-loops=64 -Og; do
  $CC -O2 $flags -c a.c && cksum a.o
done
echo 'void f(void) { __asm__("nonsense"); }' > b.c
$CC -O2 -c b.c 2>&1 || echo "status $?"
