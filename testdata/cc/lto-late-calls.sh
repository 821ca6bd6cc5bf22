# A routine that only the code generator calls is taken from an archive of bitcode.
cat > divide.c <<'END'
unsigned __int128 __udivti3(unsigned __int128 left, unsigned __int128 right) { return 7; }
END
cat > main.c <<'END'
int printf(const char *, ...);
volatile unsigned __int128 left = 100, right = 2;
int main(void) { printf("%d\n", (int)(left / right)); }
END
$CC -O2 -flto -c divide.c main.c
llvm-ar rc libdivide.a divide.o
$CC -O2 -flto -fuse-ld=lld main.o libdivide.a && ./a.out
