# Members are taken by the linker's rules, from archives that mix bitcode and machine code.
say() { echo "int puts(const char *); __attribute__((constructor)) static void start(void) { puts(\"$1\"); }"; }
{ say first; echo 'int native(void); int first(void) { return native() + 1; }'; } > first.c
{ say native; echo 'int last(void); int native(void) { return last() + 10; }'; } > native.c
{ say last; echo 'int last(void) { return 100; }'; } > last.c
{ say unused; echo 'int unused(void) { return 0; } int optional(void) { return 1; }'; } > unused.c
{ say idle; echo 'int idle(void) { return 0; }'; } > idle.c
cat > main.c <<'END'
int printf(const char *, ...), first(void), idle(void), optional(void) __attribute__((weak));
int never_called(void) { return idle(); }
int main(void) { printf("%d %d\n", first(), optional != 0); }
END
$CC -O2 -flto -c main.c first.c last.c unused.c
$CC -O2 -c native.c idle.c
llvm-ar rc libmixed.a last.o unused.o native.o first.o idle.o
llvm-ar rcT libthin.a last.o unused.o native.o first.o idle.o
for linker in bfd lld; do
  for libraries in -lmixed libthin.a '-Wl,-u,unused -lmixed' '-Wl,--whole-archive -lmixed -Wl,--no-whole-archive'; do
    $CC -O2 -flto -fuse-ld=$linker main.o -L. $libraries && ./a.out | sort | xargs
  done
done
