// Numeric and media loops over arrays, as C programs write them.
#include "harness.h"

#include <math.h>
#include <stdlib.h>

KERNEL void add(int *out, const int *a, const int *b, int n) {
  for (int i = 0; i < n; i++)
    out[i] = a[i] + b[i];
}

KERNEL int dot(const int16_t *a, const int16_t *b, size_t n) {
  int sum = 0;
  for (size_t i = 0; i < n; i++)
    sum += a[i] * b[i];
  return sum;
}

KERNEL int differences(const uint8_t *a, const uint8_t *b, int n) {
  int sum = 0;
  for (int i = 0; i < n; i++)
    sum += abs(a[i] - b[i]);
  return sum;
}

KERNEL int spread(const int *p, int n) {
  int least = p[0], most = p[0];
  for (int i = 1; i < n; i++) {
    if (p[i] < least)
      least = p[i];
    if (p[i] > most)
      most = p[i];
  }
  return most - least;
}

KERNEL void brighten(uint8_t *out, const uint8_t *in, int amount, int n) {
  for (int i = 0; i < n; i++) {
    int value = in[i] + amount;
    out[i] = value > 255 ? 255 : value;
  }
}

KERNEL void blend(uint8_t *out, const uint8_t *a, const uint8_t *b, uint8_t alpha, unsigned n) {
  for (unsigned i = 0; i < n; i++)
    out[i] = (a[i] * alpha + b[i] * (255 - alpha)) >> 8;
}

KERNEL void gray(uint8_t *restrict out, const uint8_t *restrict rgba, int n) {
  for (int i = 0; i < n; i++)
    out[i] = (77 * rgba[4 * i] + 150 * rgba[4 * i + 1] + 29 * rgba[4 * i + 2]) >> 8;
}

KERNEL void to_floats(float *out, const int16_t *in, size_t n) {
  while (n--)
    *out++ = *in++ / 32768.0f;
}

KERNEL void rectify(float *out, const float *in, int n) {
  for (int i = 0; i < n; i++)
    out[i] = in[i] > 8 ? in[i] : 0;
}

KERNEL void stencil(double *out, const double *in, int n) {
  for (int i = 1; i < n - 1; i++)
    out[i] = 0.25 * in[i - 1] + 0.5 * in[i] + 0.25 * in[i + 1];
}

KERNEL void jacobi(int n, float out[restrict n][n], const float in[restrict n][n]) {
  for (int y = 1; y < n - 1; y++)
    for (int x = 1; x < n - 1; x++)
      out[y][x] = (in[y - 1][x] + in[y + 1][x] + in[y][x - 1] + in[y][x + 1]) / 4;
}

KERNEL void polynomial(float *out, const float *in, int n) {
  static const float coefficients[5] = {1, -0.5f, 0.25f, 3, 2};
  for (int i = 0; i < n; i++) {
    float value = 0;
    for (int k = 0; k < 5; k++)
      value = value * in[i] + coefficients[k];
    out[i] = value;
  }
}

KERNEL void multiply_complex(float *restrict out, const float *a, const float *b, int n) {
  for (int i = 0; i < n; i++) {
    out[2 * i] = a[2 * i] * b[2 * i] - a[2 * i + 1] * b[2 * i + 1];
    out[2 * i + 1] = a[2 * i] * b[2 * i + 1] + a[2 * i + 1] * b[2 * i];
  }
}

KERNEL void backwards(int *out, const int *in, int n) {
  for (int i = n - 1; i >= 0; i--)
    out[i] = in[i] * 3 + 1;
}

KERNEL void prefix_sums(unsigned *p, int n) {
  for (int i = 1; i < n; i++)
    p[i] += p[i - 1];
}

KERNEL void deltas(int *restrict out, const int *in, int n) {
  int previous = 0;
  for (int i = 0; i < n; i++) {
    out[i] = in[i] - previous;
    previous = in[i];
  }
}

KERNEL void histogram(unsigned *counts, const uint8_t *p, size_t n) {
  for (size_t i = 0; i < n; i++)
    counts[p[i]]++;
}

KERNEL void transpose(int n, int *out, const int *in) {
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++)
      out[x * n + y] = in[y * n + x];
}

KERNEL void shift_down(int *p, int n) {
  for (int i = 0; i < n; i++)
    p[i] = p[i + 1];
}

KERNEL void clear_rows(int n, int *p) {
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++)
      p[y * n + x] = 0;
}

KERNEL unsigned triangle(unsigned n) {
  unsigned sum = 0;
  for (unsigned i = 0; i < n; i++)
    sum += i;
  return sum;
}

KERNEL void by_mode(int *out, const int *in, int n, int mode) {
  for (int i = 0; i < n; i++) {
    if (mode == 1)
      out[i] += in[i];
    else if (mode == 2)
      out[i] /= in[i] + 1;
    else
      out[i] ^= in[i] << 2;
  }
}

KERNEL int sum_above(const int *p, const int *weights, int n, int limit) {
  int sum = 0;
  for (int i = 0; i < n; i++)
    if (p[i] > limit)
      sum += p[i] - limit;
    else
      sum -= limit >> 4;
  return sum + weights[0];
}

KERNEL void uppercase(char *out, const char *in, size_t n) {
  for (size_t i = 0; i < n; i++)
    out[i] = in[i] >= 'a' && in[i] <= 'z' ? in[i] - 32 : in[i];
}

KERNEL void mask(uint8_t *p, const uint8_t *end, const uint8_t *key) {
  for (; p < end; p++, key++)
    *p ^= *key;
}

KERNEL uint32_t hash(const uint8_t *p, size_t n) {
  uint32_t state = 2166136261u;
  for (size_t i = 0; i < n; i++)
    state = (state ^ p[i]) * 16777619u;
  return state;
}

KERNEL int count_bits(const int64_t *p, int n) {
  int count = 0;
  for (int i = 0; i < n; i++)
    count += __builtin_popcountll(p[i]);
  return count;
}

KERNEL int any_negative(const int16_t *p, int n) {
  int found = 0;
  for (int i = 0; i < n; i++)
    if (p[i] < -999)
      found = 1;
  return found;
}

KERNEL int edit_distance(const char *a, const char *b, int n, int *row) {
  for (int j = 0; j <= n; j++)
    row[j] = j;
  for (int i = 1; i <= n; i++) {
    int diagonal = row[0];
    row[0] = i;
    for (int j = 1; j <= n; j++) {
      int best = diagonal + (a[i - 1] != b[j - 1]);
      diagonal = row[j];
      best = row[j] + 1 < best ? row[j] + 1 : best;
      row[j] = row[j - 1] + 1 < best ? row[j - 1] + 1 : best;
    }
  }
  return row[n];
}

KERNEL void multiply_4x4(float (*restrict out)[4], const float (*a)[4], const float (*b)[4]) {
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < 4; j++) {
      float sum = 0;
      for (int k = 0; k < 4; k++)
        sum += a[i][k] * b[k][j];
      out[i][j] = sum;
    }
}

KERNEL void multiply_many(float *out, const float *a, const float *b, int n) {
  for (int i = 0; i + 16 <= n; i += 16)
    multiply_4x4((void *)(out + i), (const void *)(a + i), (const void *)(b + i));
}

struct Particle {
  float x, y, z, w;
};

KERNEL void advance(struct Particle *restrict p, const struct Particle *restrict v, float time) {
  p->x += v->x * time;
  p->y += v->y * time;
  p->z += v->z * time;
  p->w += v->w * time;
}

KERNEL void advance_all(struct Particle *p, const struct Particle *v, int n) {
  for (int i = 0; i < n; i++)
    advance(p + i, v + i, 0.5f);
}

int main(void) {
  int n = length;
  int *ints = data.ints[0], *other_ints = data.ints[1], *int_out = data.ints[2];
  uint8_t *bytes = data.bytes[0], *other_bytes = data.bytes[1], *byte_out = data.bytes[2];
  float *floats = data.floats[0], *other_floats = data.floats[1], *float_out = data.floats[2];
  MEASURE_EFFECT("add", add(int_out, ints, other_ints, n));
  MEASURE("dot", dot(data.shorts[0], data.shorts[1], n));
  MEASURE("differences", differences(bytes, other_bytes, n));
  MEASURE("spread", spread(ints, n));
  MEASURE_EFFECT("brighten", brighten(byte_out, bytes, side, n));
  MEASURE_EFFECT("blend", blend(byte_out, bytes, other_bytes, side, n));
  MEASURE_EFFECT("gray", gray(byte_out, bytes, n));
  MEASURE_EFFECT("to-floats", to_floats(float_out, data.shorts[0], n));
  MEASURE_EFFECT("rectify", rectify(float_out, floats, n));
  MEASURE_EFFECT("stencil", stencil(data.doubles[1], data.doubles[0], n));
  MEASURE_EFFECT("jacobi", jacobi(side, (void *)float_out, (void *)floats));
  MEASURE_EFFECT("polynomial", polynomial(float_out, floats, n));
  MEASURE_EFFECT("complex", multiply_complex(float_out, floats, other_floats, n));
  MEASURE_EFFECT("backwards", backwards(int_out, ints, n));
  MEASURE_EFFECT("prefix-sums", prefix_sums((unsigned *)ints, n));
  MEASURE_EFFECT("deltas", deltas(int_out, ints, n));
  MEASURE_EFFECT("histogram", histogram((unsigned *)ints, bytes, n));
  MEASURE_EFFECT("transpose", transpose(side, int_out, ints));
  MEASURE_EFFECT("shift-down", shift_down(ints, n));
  MEASURE_EFFECT("clear-rows", clear_rows(side, ints));
  MEASURE("triangle", triangle(n));
  MEASURE_EFFECT("by-mode", by_mode(int_out, ints, n, side));
  MEASURE("sum-above", sum_above(ints, other_ints, n, n));
  MEASURE_EFFECT("uppercase", uppercase((char *)byte_out, data.text, n));
  MEASURE_EFFECT("mask", mask(bytes, bytes + n, other_bytes));
  MEASURE("hash", hash(bytes, n));
  MEASURE("count-bits", count_bits(data.longs[0], n));
  MEASURE("any-negative", any_negative(data.shorts[0], n));
  MEASURE("edit-distance", edit_distance(data.text, data.text + 100, side, ints));
  MEASURE_EFFECT("multiply-4x4", multiply_many(float_out, floats, other_floats, n));
  MEASURE_EFFECT("particles", advance_all((void *)float_out, (void *)floats, n / 4));
}
