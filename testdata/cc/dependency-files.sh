# Dependency files have clang's names and targets, and response files are read.
mkdir 'out dir'
echo '#define ANSWER 42' > answer.h
echo '#include "answer.h"
int answer(void) { return ANSWER; }' > a.c
echo "-O2 -c a.c -o 'out dir/a.x.o' -MMD" > flags
$CC @flags
$CC -O2 -c a.c -MMD -MP
$CC -O2 -c a.c -o b.o -MMD -MF named.d -MT 'custom target'
$CC -O2 -c a.c -o c.o -Wp,-MMD,kernel.d
$CC -O2 -flto -c a.c -o d.o -MMD
find . -name '*.[od]' | sort
cat 'out dir/a.x.d' a.d named.d kernel.d d.d
