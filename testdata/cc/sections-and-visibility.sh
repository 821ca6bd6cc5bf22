# The object has the sections, symbols and relocations that the flags ask for.
cat > a.c <<'END'
int counter = 1, zero;
__thread int own;
__attribute__((visibility("default"))) int shown(void) { return counter + own; }
int hidden(void) { return zero; }
__attribute__((constructor)) static void start(void) { zero = *(volatile int *)&counter; }
END
for flags in -fPIC -fno-pic '-ffunction-sections -fdata-sections' -fvisibility=hidden -fcommon \
  -fno-zero-initialized-in-bss -fno-use-init-array -mcmodel=large -fno-asynchronous-unwind-tables; do
  echo "$flags"
  $CC -O2 -c a.c $flags
  llvm-readelf --sections a.o | grep -o ' \.[a-z][a-z_.]*' | sort
  llvm-readelf --symbols a.o | awk '$5 == "GLOBAL" { print $4, $6, $8 }' | sort
  llvm-readelf --relocations a.o | grep -o 'R_[A-Z0-9_]*' | sort -u
done
