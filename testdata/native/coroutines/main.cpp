// A coroutine with variables that live across its suspensions, and that is resumed from another unit.
#include <coroutine>
extern "C" int printf(const char *, ...);

struct Squares {
  struct promise_type {
    int current;
    Squares get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(int value) {
      current = value;
      return {};
    }
    void return_void() {}
    void unhandled_exception() {}
  };
  std::coroutine_handle<promise_type> handle;
};

Squares squares(int count) {
  for (int root = 1; root <= count; root++) co_yield root * root;
}

int main() {
  auto handle = squares(4).handle;
  for (handle.resume(); !handle.done(); handle.resume()) printf("%d\n", handle.promise().current);
  handle.destroy();
}
