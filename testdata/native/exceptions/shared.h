// Definitions that both files get, in comdats.
extern "C" int printf(const char *, ...);

struct Base {
  virtual int code() { return 1; }
};

struct Guard {
  const char *name;
  [[gnu::noinline]] Guard(const char *name) : name(name) { printf("enter %s\n", name); }
  [[gnu::noinline]] ~Guard() { printf("leave %s\n", name); }
};

[[gnu::noinline]] inline int next() {
  static int count;
  return ++count;
}

inline Guard once("program");

void fail(int kind);
