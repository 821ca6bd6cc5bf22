# Warnings, errors and exit statuses are clang's, each once, and an error leaves no object.
echo 'int f(void) { int unused; return 0; }' > warns.c
echo 'int g(void) { return missing; }' > fails.c
echo 'int h(void); int main(void) { return h(); }' > unlinked.c
try() { "$@" 2>&1 || echo "status $?"; }
try $CC -O2 -Wall -c warns.c
try $CC -O2 -Wall -Werror -c warns.c
try $CC -O2 -Wall -c fails.c warns.c
ls ./*.o
$CC -O2 -flto -fuse-ld=lld unlinked.c 2> said || echo "status $?"
grep -c 'undefined symbol: h' said
try $CC -O2 -c warns.c -o no/such/warns.o
try $CC -O2 -flto -c warns.c -o no/such/warns.o
[ ! -e no ]
