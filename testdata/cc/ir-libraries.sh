# Assembly, a static library and a shared one from `clave build` link and run.
echo 'static int calls; int count(void) { return ++calls; }' > library.c
cat > main.c <<'END'
int printf(const char *, ...), count(void); int main(void) { count(); printf("%d\n", count()); }
END
if [ -z "$CLAVE" ]; then
  $CC -O2 -fPIC -S -o count.s library.c && $CC -c count.s && llvm-ar rc libcount.a count.o
  $CC -shared count.o -o libcount.so
else
  $CC -O2 -fPIC -Xclang -disable-llvm-passes -emit-llvm -c library.c
  for output in count.s libcount.a libcount.so; do $CLAVE build library.bc -o $output; done
fi
for library in count.s libcount.a libcount.so; do
  clang main.c ./$library && ./a.out
done
