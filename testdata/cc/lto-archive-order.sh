# An archive before its user counts for lld, and not for GNU ld.
for name in early late; do
  echo "const char *which(void) { return \"$name\"; }" > $name.c
  $CC -O2 -flto=thin -c $name.c && llvm-ar rc lib$name.a $name.o
done
echo 'int puts(const char *); const char *which(void); int main(void) { puts(which()); }' > main.c
for linker in bfd lld; do
  $CC -O2 -flto=thin -fuse-ld=$linker libearly.a main.c liblate.a && ./a.out
done
