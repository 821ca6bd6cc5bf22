// Symbols that depend on each other in ways other than calls.
#include <stdio.h>
#define APART __attribute__((noinline))

void note(int step) { printf("constructor %d\n", step); }
__attribute__((constructor(200))) static void third(void) { note(3); }
__attribute__((constructor)) static void fourth(void) { note(4); }
__attribute__((constructor(101))) static void first(void) { note(1); }
__attribute__((destructor)) static void last(void) { puts("destructor of main.c"); }

static __thread int calls = 5;
APART static int count(int base) { return base + calls++; }
static void *resolve(void) { return count; }
static int resolved(int) __attribute__((ifunc("resolve")));
int aliased(int) __attribute__((alias("count")));

static int absent(int) __attribute__((weakref("nowhere")));
__attribute__((weak)) int replaced(void) { return 1; }
__attribute__((common)) int common;
__thread int shared = 7;

APART static int dispatch(int index) {
  static void *const targets[] = {&&ten, &&twenty};
  goto *targets[index];
ten:
  return 10;
twenty:
  return 20;
}

__attribute__((used, section("members"))) static int member = 1;
extern int __start_members[], __stop_members[];

int other(void);

int main(int arguments, char **values) {
  printf("%d\n", resolved(100));
  printf("%d %d %d %d\n", aliased(200), absent == 0, replaced(), other());
  printf("%d %d %d %d\n", common, shared, dispatch(arguments - 1), dispatch(arguments));
  for (int *each = __start_members; each < __stop_members; each++) printf("member %d\n", *each);
}
