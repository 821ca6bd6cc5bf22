// Times kernels by processor time. With KERNEL set, only those whose name holds its text run.
#include "harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { BATCHES = 12, SHORTEST_BATCH = 400000 };

struct Data data __attribute__((aligned(64)));
int length = 4001, side = 61;

static const char *kernel;
static uint64_t checksum;
static long calls, batch_size, left_in_batch;
static int batches;
static double batch_start, shortest;

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return time.tv_sec * 1e9 + time.tv_nsec;
}

// Containers are copied from the data before any kernel runs.
__attribute__((constructor)) static void fill(void) {
  uint64_t state = 1;
  for (int row = 0; row < 3; row++)
    for (int i = 0; i < CAPACITY; i++) {
      state = state * 6364136223846793005u + 1442695040888963407u;
      uint32_t random = state >> 33;
      data.bytes[row][i] = random;
      data.shorts[row][i] = random % 2001 - 1000;
      data.ints[row][i] = random % 10000;
      data.longs[row][i] = random;
      data.floats[row][i] = random % 16 + 1;
      data.doubles[row][i] = random % 100 + 1;
      data.text[i] = random % 7 ? 'a' + random / 7 % 26 : ' ';
      data.sorted[i] = 3 * i;
    }
  data.text[length] = 0;
}

void begin(const char *name) {
  const char *wanted = getenv("KERNEL");
  kernel = wanted && !strstr(name, wanted) ? NULL : name;
  if (kernel)
    fill();
  calls = batches = 0;
  batch_size = left_in_batch = 1;
  shortest = 1e18;
  batch_start = now();
}

// Batches grow until the clock can time them, and the quickest of the rest counts.
int again(void) {
  if (!kernel)
    return 0;
  if (left_in_batch-- > 0)
    return 1;
  double time = now() - batch_start;
  if (batches == 0 && time < SHORTEST_BATCH) {
    batch_size *= 2;
  } else if (calls > 1) {
    batches++;
    if (time / batch_size < shortest)
      shortest = time / batch_size;
  }
  if (batches == BATCHES) {
    printf("%s %.0f %llx\n", kernel, shortest + 0.5, (unsigned long long)checksum);
    return 0;
  }
  left_in_batch = batch_size - 1;
  batch_start = now();
  return 1;
}

void record(uint64_t result) {
  if (calls++ > 0)
    return;
  checksum = result;
  for (size_t at = 0; at < sizeof data; at += sizeof(uint64_t)) {
    uint64_t word;
    memcpy(&word, (char *)&data + at, sizeof word);
    checksum = (checksum ^ word) * 0x9e3779b97f4a7c15u;
    checksum ^= checksum >> 32;
  }
  batch_start = now();
}
