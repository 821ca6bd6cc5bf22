# A program is the same from the daemon after an edit, without the daemon, and from a fresh cache.
program() { echo "int puts(const char *), other(void); int main(void) { puts(\"$1\"); return other(); }" > main.c; }
echo 'static volatile int state; int other(void) { return state; }' > other.c
build() { $CC -O2 -g -flto -fuse-ld=lld main.c other.c -o program && ./program && mv program "$1"; }
program before && build earlier
program after && build edited
CLAVE_DAEMON=0 build alone
CLAVE_DAEMON=0 CLAVE_CACHE_DIR=$PWD/fresh build cold
cmp edited alone && cmp edited cold
