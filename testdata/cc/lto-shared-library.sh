# A shared library exports what its visibility and its version script say.
cat > a.c <<'END'
__attribute__((visibility("hidden"))) int inner(void) { return 1; }
int api_one(void) { return inner(); }
int api_data = 2;
int other(void) { return 3; }
END
echo 'V1 { global: api_*; local: *; };' > versions
for flags in '' -Wl,--version-script=versions; do
  $CC -O2 -flto -fPIC -shared -fuse-ld=lld a.c -o liba.so $flags
  llvm-nm --dynamic --defined-only liba.so | cut -d' ' -f2-
done
