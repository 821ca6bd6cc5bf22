#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { ELEMENTS = 2800, MARGIN = 300, APART = 1150 };

static struct Pools {
  uint8_t u8[ELEMENTS];
  int8_t i8[ELEMENTS];
  uint16_t u16[ELEMENTS];
  int16_t i16[ELEMENTS];
  uint32_t u32[ELEMENTS];
  int32_t i32[ELEMENTS];
  uint64_t u64[ELEMENTS];
  float f32[ELEMENTS];
  double f64[ELEMENTS];
} pools, pristine;

static const int lengths[] = {0, 1, 2, 3, 4, 7, 8, 9, 15, 16, 17, 31, 32, 33, 47, 64, 65, 100, 128, 131, 200};
static uint64_t state = 1, checksum;

static uint32_t draw(uint32_t bound) {
  state = state * 6364136223846793005u + 1442695040888963407u;
  return (state >> 33) % bound;
}

// Mostly near another pointer, so that the two overlap, and else far from it.
static int place(void) { return MARGIN + draw(draw(2) ? 4 : 70) + (draw(3) ? 0 : APART); }

static void mix(uint64_t word) {
  checksum = (checksum ^ word) * 0x9e3779b97f4a7c15u;
  checksum ^= checksum >> 32;
}

// The bits of a NaN are not specified.
static uint64_t bits(double number) {
  uint64_t word = 0;
  if (number == number)
    memcpy(&word, &number, sizeof word);
  return word;
}

#define MIX_INTEGERS(pool) for (int at = 0; at < ELEMENTS; at++) mix(pools.pool[at])
#define MIX_FLOATS(pool) for (int at = 0; at < ELEMENTS; at++) mix(bits(pools.pool[at]))

static void prepare(void) {
  for (int at = 0; at < ELEMENTS; at++) {
    uint64_t word = draw(4) ? (uint64_t)draw(-1) << 33 ^ draw(-1) * 3u : (uint64_t)draw(5) - 2;
    pristine.u8[at] = pristine.i8[at] = word;
    pristine.u16[at] = pristine.i16[at] = word >> draw(2);
    pristine.u32[at] = pristine.i32[at] = word >> draw(2);
    pristine.u64[at] = word;
    pristine.f32[at] = pristine.f64[at] = (int8_t)word / 4.0;
  }
}
