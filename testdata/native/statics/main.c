// A static variable of a function that is inlined everywhere.
#include <stdio.h>

static int next(void) {
  static int calls = 100;
  return calls++;
}

__attribute__((noinline)) int scaled(int factor) { return factor * next(); }

int main(void) {
  printf("%d\n", scaled(2));
  printf("%d\n", scaled(3));
}
