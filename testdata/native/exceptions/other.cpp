#include "shared.h"

namespace {
struct Error : Base {
  int code() override { return 3; }
};
}

void fail(int kind) {
  Guard guard("fail");
  if (kind) throw Error();
  throw next();
}
