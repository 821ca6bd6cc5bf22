# What unoptimized IR asks of LLVM's optimizer reaches the program that `clave build` makes of it.
build() {
  flags=$1 && cat > a.c
  if [ -z "$CLAVE" ]; then
    $CC -w -O2 $flags a.c -o program
  else
    $CC -w -O2 $flags -Xclang -disable-llvm-passes -emit-llvm -c a.c
    $CLAVE build a.bc --emit exe -o program --linker clang -- $flags
  fi
}
build -fsanitize=address <<'END'
int main(int count) { volatile int *heap = __builtin_malloc(16); return heap[3 + count]; }
END
./program 2>&1 | grep -o -m1 heap-buffer-overflow
build -fsanitize=undefined <<'END'
int main(int count) { return count + 2147483647; }
END
./program 2>&1 | grep -o -m1 'signed integer overflow'
for sanitizer in memory thread; do
  echo 'int shared; int main(int count) { return shared = count; }' | build -fsanitize=$sanitizer
  llvm-objdump --disassemble-symbols=main program | grep -c 'call.*san_' | sed 's/^[1-9].*/checked/' || true
done
build '-fprofile-instr-generate -fcoverage-mapping' <<'END'
int main(int count) { for (int index = 0; index < 5; index++) count++; return count - 6; }
END
./program && llvm-profdata show --function=main --counts default.profraw | grep -i count
build -finstrument-functions <<'END'
int puts(const char *);
__attribute__((no_instrument_function)) void __cyg_profile_func_enter() { puts("enter"); }
__attribute__((no_instrument_function)) void __cyg_profile_func_exit() { puts("exit"); }
static int zero(void) { return 0; }
int main(void) { return zero(); }
END
./program
build -fenable-matrix <<'END'
int printf(const char *, ...);
typedef int Matrix __attribute__((matrix_type(2, 2)));
int cells[4] = {1, 2, 3, 4};
int main(void) { Matrix one = __builtin_matrix_column_major_load(cells, 2, 2, 2); printf("%d\n", (one * one)[1][0]); }
END
./program
