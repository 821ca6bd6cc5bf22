# ccache hits, and gives the object of a direct call.
export CCACHE_DIR=$PWD/ccache CCACHE_COMPILERCHECK='%compiler% --version'
echo 'static int count; int next(void) { return ++count; }' > a.c
$CC -O2 -c a.c -o direct.o
ccache $CC -O2 -c a.c -o missed.o
ccache $CC -O2 -c a.c -o hit.o
cmp direct.o missed.o && cmp direct.o hit.o
ccache --print-stats | awk '/_cache_hit/ { hits += $2 } END { print hits, "hit" }'
