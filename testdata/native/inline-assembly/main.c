// Inline assembly that names what the IR does not show it to use.
#include <stdio.h>
#define APART __attribute__((noinline))

__attribute__((used)) static int answer = 42;
__attribute__((used)) static int seven(void) { return 7; }

APART int read_static(void) {
  int result;
  __asm__("movl answer(%%rip), %0" : "=r"(result));
  return result;
}

__attribute__((naked)) int jump_to_static(void) { __asm__("jmp seven"); }

APART void define_label(void) { __asm__(".pushsection .data\nlabel: .long 77\n.popsection"); }

APART int read_label(void) {
  int result;
  __asm__("movl label(%%rip), %0" : "=r"(result));
  return result;
}

int main(void) { printf("%d %d %d\n", read_static(), jump_to_static(), read_label()); }
