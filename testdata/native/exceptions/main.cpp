// Exceptions that pass through several units, with a local type of the same name in each file.
#include "shared.h"

namespace {
struct Error : Base {
  int code() override { return 2; }
};
}

[[gnu::noinline]] static void attempt(int kind) {
  Guard guard("attempt");
  if (kind == 2) throw Error();
  fail(kind);
}

int main() {
  for (int kind = 0; kind < 3; kind++) try {
      attempt(kind);
    } catch (Error &error) {
      printf("own %d\n", error.code());
    } catch (Base &error) {
      printf("foreign %d\n", error.code());
    } catch (int count) {
      printf("count %d, then %d\n", count, next());
    }
}
