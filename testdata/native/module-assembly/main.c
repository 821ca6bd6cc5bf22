// Module assembly that names a static variable, and defines a local function and a macro.
#include <stdio.h>
#define APART __attribute__((noinline))

__attribute__((used)) static int answer = 42;
__asm__(".text\nread_answer: movl answer(%rip), %eax\nret\n"
        ".macro five target\nmovl $5, \\target\n.endm");
int read_answer(void);

APART int call_local(void) { return read_answer(); }

APART int use_macro(void) {
  int result;
  __asm__("five %0" : "=r"(result));
  return result;
}

int main(void) { printf("%d %d\n", call_local(), use_macro()); }
