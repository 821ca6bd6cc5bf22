# Debug information goes where clang puts it.
mkdir out
echo 'int twice(int value) { return 2 * value; }' > a.c
$CC -O2 -g -gsplit-dwarf -c a.c -o out/a.o
llvm-dwarfdump out/a.o | grep -o 'DW_AT_dwo_name.*'
llvm-dwarfdump out/a.dwo | grep -c '"value"'
