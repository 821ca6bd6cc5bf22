// What every file of kernels shares: their data, and the loop that times each.
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { CAPACITY = 16384 };

// Three arrays of each type, filled anew before each kernel. `text` is lowercase words, and `sorted` ascends.
struct Data {
  uint8_t bytes[3][CAPACITY];
  int16_t shorts[3][CAPACITY];
  int32_t ints[3][CAPACITY];
  int64_t longs[3][CAPACITY];
  float floats[3][CAPACITY];
  double doubles[3][CAPACITY];
  char text[CAPACITY];
  int32_t sorted[CAPACITY];
};
extern struct Data data;
// The length that most kernels work on, and the side of a square. No compiler can know them.
extern int length, side;

void begin(const char *name);
int again(void);
void record(uint64_t result);

#ifdef __cplusplus
}
#endif

// A kernel is compiled by itself, as if it stood in a library.
#define KERNEL __attribute__((noinline))
// Prints the name, the nanoseconds of one call, and a checksum of the first result and of the data.
#define MEASURE(name, call) for (begin(name); again();) record((uint64_t)(int64_t)(call))
#define MEASURE_EFFECT(name, call) MEASURE(name, (call, 0))
