# Whatever something outside the bitcode can reach stays, and means what the linker says.
cat > main.c <<'END'
#include <dlfcn.h>
#include <stdio.h>
int from_library(void), from_native(void), wrapped(void), __real_wrapped(void), alias(void), weak(void);
extern int __start_table[], __stop_table[];
int callback(void) { return 1; }
int helper(void) { return 2; }
int __wrap_wrapped(void) { return __real_wrapped() + 10; }
int target(void) { return 4; }
int looked_up(void) { return 5; }
int main(void) {
  printf("%d %d %d %d %d %d %d\n", from_library(), from_native(), wrapped(), alias(), weak(),
         (int)(__stop_table - __start_table), dlsym(0, "looked_up") != 0);
}
END
cat > other.c <<'END'
int wrapped(void) { return 3; }
__attribute__((weak)) int weak(void) { return -1; }
__attribute__((used, section("table"))) static int entries[2] = {1, 2};
END
echo 'int callback(void); int from_library(void) { return callback(); }' > library.c
echo 'int helper(void); int from_native(void) { return helper(); } int weak(void) { return 6; }' > native.c
$CC -O2 -fPIC -shared library.c -o libshared.so
$CC -O2 -c native.c
$CC -O2 -flto -c main.c other.c
echo '{ looked_up; };' > list
for exports in '' -rdynamic -Wl,--dynamic-list=list -Wl,--export-dynamic-symbol=looked_*; do
  $CC -O2 -flto -fuse-ld=lld main.o other.o native.o ./libshared.so -Wl,--wrap=wrapped,--defsym=alias=target $exports
  ./a.out
done
