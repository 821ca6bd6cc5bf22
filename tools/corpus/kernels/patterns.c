// Loops with conditions, carried values and odd counters.
#include "harness.h"

KERNEL uint16_t crc16(const uint8_t *p, size_t n) {
  uint16_t crc = 0xffff;
  while (n--) {
    crc ^= *p++ << 8;
    for (int bit = 0; bit < 8; bit++)
      crc = crc & 0x8000 ? crc << 1 ^ 0x1021 : crc << 1;
  }
  return crc;
}

KERNEL size_t text_length(const char *text) {
  const char *end = text;
  while (*end)
    end++;
  return end - text;
}

KERNEL int logarithms(const int *p, int n) {
  int total = 0;
  for (int i = 0; i < n; i++)
    for (unsigned rest = p[i]; rest; rest >>= 1)
      total++;
  return total;
}

KERNEL void clip(int *p, int n, int limit) {
  for (int i = 0; i < n; i++)
    if (p[i] > limit)
      p[i] = limit;
}

KERNEL void choose(int *restrict out, const int *a, const int *b, int n) {
  for (int i = 0; i < n; i++) {
    if (a[i] & 1)
      out[i] = a[i] + b[i];
    else
      out[i] = a[i] - b[i];
  }
}

KERNEL void look_up(uint8_t *restrict out, const uint8_t *in, const uint8_t *table, int n) {
  for (int i = 0; i < n; i++)
    out[i] = table[in[i]];
}

KERNEL void strided(float *out, const float *in, int stride, int n) {
  for (int i = 0; i < n; i++)
    out[i * stride] += 2 * in[i * stride];
}

KERNEL int last_match(const int *p, int n, int wanted) {
  int last = -1;
  for (int i = 0; i < n; i++)
    if (p[i] == wanted)
      last = i;
  return last;
}

KERNEL void average(uint8_t *out, const uint8_t *a, const uint8_t *b, int n) {
  for (int i = 0; i < n; i++)
    out[i] = (a[i] + b[i] + 1) >> 1;
}

KERNEL void mix_audio(int16_t *out, const int16_t *a, const int16_t *b, int n) {
  for (int i = 0; i < n; i++) {
    int sum = a[i] + b[i];
    out[i] = sum > 32767 ? 32767 : sum < -32768 ? -32768 : sum;
  }
}

KERNEL void swap_bytes(uint32_t *p, unsigned n) {
  for (unsigned i = 0; i < n; i++)
    p[i] = __builtin_bswap32(p[i]);
}

KERNEL void to_hex(char *out, const uint8_t *in, size_t n) {
  for (size_t i = 0; i < n; i++) {
    int high = in[i] >> 4, low = in[i] & 15;
    out[2 * i] = high < 10 ? '0' + high : 'a' + high - 10;
    out[2 * i + 1] = low < 10 ? '0' + low : 'a' + low - 10;
  }
}

KERNEL void filter(float *restrict out, const float *in, const float *taps, int n) {
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int tap = 0; tap < 8; tap++)
      sum += in[i + tap] * taps[tap];
    out[i] = sum;
  }
}

KERNEL float fast_dot(const float *a, const float *b, int n) {
#pragma clang fp reassociate(on)
  float sum = 0;
  for (int i = 0; i < n; i++)
    sum += a[i] * b[i];
  return sum;
}

KERNEL int block_differences(const uint8_t *a, const uint8_t *b, int stride) {
  int sum = 0;
  for (int y = 0; y < 16; y++, a += stride, b += stride)
    for (int x = 0; x < 16; x++)
      sum += __builtin_abs(a[x] - b[x]);
  return sum;
}

KERNEL void butterflies(int *restrict out, const int *in, int n) {
  for (int i = 0; i + 4 <= n; i += 4) {
    out[i] = in[i] + in[i + 1];
    out[i + 1] = in[i] - in[i + 1];
    out[i + 2] = in[i + 2] + in[i + 3];
    out[i + 3] = in[i + 2] - in[i + 3];
  }
}

KERNEL void knapsack(int *best, int capacity, int weight, int worth) {
  for (int room = capacity; room >= weight; room--)
    if (best[room - weight] + worth > best[room])
      best[room] = (best[room - weight] + worth) & 0xffff;
}

KERNEL void shortest_paths(int n, int distance[n][n]) {
  for (int via = 0; via < n; via += 8)
    for (int from = 0; from < n; from++)
      for (int to = 0; to < n; to++) {
        int through = distance[from][via] + distance[via][to];
        distance[from][to] = through < distance[from][to] ? through : distance[from][to];
      }
}

struct Buffer {
  int *items;
  unsigned count, offset;
};

KERNEL void shift_window(struct Buffer *buffer, int amount) {
  for (unsigned i = 0; i < buffer->count; i++)
    buffer->items[i + buffer->offset] -= amount;
}

KERNEL void slide(uint16_t *p, unsigned n, unsigned window) {
  p += n;
  do {
    unsigned value = *--p;
    *p = value >= window ? value - window : 0;
  } while (--n);
}

KERNEL void unpack(uint8_t *restrict red, uint8_t *restrict green, const uint8_t *rgb, int n) {
  for (int i = 0; i < n; i++) {
    red[i] = rgb[3 * i];
    green[i] = rgb[3 * i + 1];
  }
}

KERNEL uint32_t polynomial_hash(const uint8_t *p, int n) {
  uint32_t hash = 0;
  for (int i = 0; i < n; i++)
    hash = hash * 31 + p[i];
  return hash;
}

int main(void) {
  int n = length;
  int *ints = data.ints[0], *other_ints = data.ints[1], *int_out = data.ints[2];
  uint8_t *bytes = data.bytes[0], *other_bytes = data.bytes[1], *byte_out = data.bytes[2];
  float *floats = data.floats[0], *other_floats = data.floats[1], *float_out = data.floats[2];
  struct Buffer buffer = {ints, n, side};
  MEASURE("crc16", crc16(bytes, n));
  MEASURE("text-length", text_length(data.text));
  MEASURE("logarithms", logarithms(ints, n));
  MEASURE_EFFECT("clip", clip(ints, n, n));
  MEASURE_EFFECT("choose", choose(int_out, ints, other_ints, n));
  MEASURE_EFFECT("look-up", look_up(byte_out, bytes, other_bytes, n));
  MEASURE_EFFECT("strided", strided(float_out, floats, side / 61, n));
  MEASURE("last-match", last_match(ints, n, ints[side]));
  MEASURE_EFFECT("average", average(byte_out, bytes, other_bytes, n));
  MEASURE_EFFECT("mix-audio", mix_audio(data.shorts[2], data.shorts[0], data.shorts[1], n));
  MEASURE_EFFECT("swap-bytes", swap_bytes((uint32_t *)ints, n));
  MEASURE_EFFECT("to-hex", to_hex((char *)byte_out, bytes, n));
  MEASURE_EFFECT("filter-taps", filter(float_out, floats, other_floats, n));
  MEASURE("fast-dot", fast_dot(floats, other_floats, n));
  MEASURE("block-differences", block_differences(bytes, other_bytes, side));
  MEASURE_EFFECT("butterflies", butterflies(int_out, ints, n));
  MEASURE_EFFECT("knapsack", knapsack(ints, n, side, 3));
  MEASURE_EFFECT("shortest-paths", shortest_paths(side, (void *)ints));
  MEASURE_EFFECT("shift-window", shift_window(&buffer, side & 1));
  MEASURE_EFFECT("slide", slide((uint16_t *)data.shorts[0], n, side));
  MEASURE_EFFECT("unpack", unpack(byte_out, other_bytes, bytes, n));
  MEASURE("polynomial-hash", polynomial_hash(bytes, n));
}
