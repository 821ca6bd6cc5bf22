// Its static names are also those of main.c.
void note(int step);
__attribute__((constructor(150))) static void first(void) { note(2); }
__attribute__((constructor)) static void fourth(void) { note(5); }
__attribute__((used, section("members"))) static int member = 2;

static __thread int calls = 50;
__attribute__((noinline)) static int count(int base) { return base + calls++; }

int replaced(void) { return 2; }
__attribute__((common)) int common;
extern __thread int shared;

int other(void) {
  common = 3;
  shared++;
  return count(300);
}
