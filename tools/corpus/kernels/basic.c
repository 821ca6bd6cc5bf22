// Small loops of the kinds that people write.
#include "harness.h"

#include <math.h>
#include <string.h>

KERNEL void matmul(int n, float *restrict c, const float *a, const float *b) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}

KERNEL void saxpy(int n, float a, const float *x, float *y) {
  for (int i = 0; i < n; i++)
    y[i] += a * x[i];
}

KERNEL void blur(int w, int h, const uint8_t *s, uint8_t *restrict d) {
  static const int K[3][3] = {{1, 2, 1}, {2, 4, 2}, {1, 2, 1}};
  for (int y = 1; y < h - 1; y++)
    for (int x = 1; x < w - 1; x++) {
      int t = 0;
      for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
          t += K[i][j] * s[(y + i - 1) * w + x + j - 1];
      d[y * w + x] = t >> 4;
    }
}

KERNEL uint32_t adler(const uint8_t *p, size_t n) {
  uint32_t a = 1, b = 0;
  while (n) {
    size_t k = n < 5552 ? n : 5552;
    n -= k;
    while (k--) {
      a += *p++;
      b += a;
    }
    a %= 65521;
    b %= 65521;
  }
  return b << 16 | a;
}

KERNEL uint32_t crcbit(const uint8_t *p, size_t n) {
  uint32_t c = ~0u;
  for (size_t i = 0; i < n; i++) {
    c ^= p[i];
    for (int k = 0; k < 8; k++)
      c = c & 1 ? c >> 1 ^ 0xEDB88320 : c >> 1;
  }
  return ~c;
}

typedef struct {
  double x[3], v[3], m;
} B;

KERNEL void nbody(B *b, int n, double dt) {
  for (int i = 0; i < n; i++)
    for (int j = i + 1; j < n; j++) {
      double d[3], s = 0.01;
      for (int k = 0; k < 3; k++) {
        d[k] = b[i].x[k] - b[j].x[k];
        s += d[k] * d[k];
      }
      double m = dt / (s * sqrt(s));
      for (int k = 0; k < 3; k++) {
        b[i].v[k] -= d[k] * b[j].m * m;
        b[j].v[k] += d[k] * b[i].m * m;
      }
    }
  for (int i = 0; i < n; i++)
    for (int k = 0; k < 3; k++)
      b[i].x[k] += dt * b[i].v[k];
}

KERNEL int lines(const char *p, size_t n) {
  int c = 0;
  for (size_t i = 0; i < n; i++)
    c += p[i] == '\n';
  return c;
}

KERNEL void fill(uint8_t *p, size_t n) {
  for (size_t i = 0; i < n; i++)
    p[i] = 0;
}

KERNEL void copy(uint8_t *restrict d, const uint8_t *restrict s, size_t n) {
  for (size_t i = 0; i < n; i++)
    d[i] = s[i];
}

KERNEL int sum(const int *p, int n) {
  int s = 0;
  for (int i = 0; i < n; i++)
    s += p[i];
  return s;
}

KERNEL uint64_t be64(const uint8_t *p, size_t n) {
  uint64_t h = 0;
  for (size_t i = 0; i + 8 <= n; i += 8) {
    const uint8_t *q = p + i;
    uint64_t v = (uint64_t)q[0] << 56 | (uint64_t)q[1] << 48 | (uint64_t)q[2] << 40 |
                 (uint64_t)q[3] << 32 | (uint64_t)q[4] << 24 | (uint64_t)q[5] << 16 |
                 (uint64_t)q[6] << 8 | q[7];
    h = (h ^ v) * 31;
  }
  return h;
}

KERNEL double powsq(const double *p, int n) {
  double s = 0;
  for (int i = 0; i < n; i++)
    s += pow(p[i], 2.0);
  return s;
}

KERNEL int kw(const char *p, size_t n) {
  int c = 0;
  for (size_t i = 0; i + 4 < n; i++)
    c += memcmp(p + i, "abcd", 4) == 0;
  return c;
}

KERNEL int slen(const char *s) {
  int c = 0;
  for (size_t i = 0; i < strlen(s); i++)
    c += s[i] == 'a';
  return c;
}

KERNEL int bsrch(const int *p, int n, int key) {
  int lo = 0, hi = n;
  while (lo < hi) {
    int m = (lo + hi) >> 1;
    if (p[m] < key)
      lo = m + 1;
    else
      hi = m;
  }
  return lo;
}

static int cls(int c) {
  switch (c & 7) {
  case 0:
    return 3;
  case 1:
    return 7;
  case 2:
    return 1;
  case 3:
    return 9;
  case 4:
    return 12;
  case 5:
    return 5;
  case 6:
    return 8;
  default:
    return 2;
  }
}

KERNEL uint32_t sw(const uint8_t *p, size_t n) {
  uint32_t h = 0;
  for (size_t i = 0; i < n; i++)
    h = h * 3 + cls(p[i]);
  return h;
}

KERNEL int filt(const int *p, int n, int *o) {
  int k = 0, m = 0;
  for (int i = 0; i < n; i++) {
    o[k] = p[i];
    if (p[i] & 64)
      k++;
    if (p[i] > m)
      m = p[i];
  }
  return k + m;
}

KERNEL int sieve(char *f, int n) {
  memset(f, 1, n);
  int c = 0;
  for (int i = 2; i < n; i++)
    if (f[i]) {
      c++;
      for (int j = 2 * i; j < n; j += i)
        f[j] = 0;
    }
  return c;
}

int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }

KERNEL int search_all(const int *p, int n, const int *keys) {
  int total = 0;
  for (int i = 0; i < 512; i++)
    total += bsrch(p, n, keys[i]);
  return total;
}

int main(void) {
  int n = length;
  MEASURE_EFFECT("matmul", matmul(side, data.floats[2], data.floats[0], data.floats[1]));
  MEASURE_EFFECT("saxpy", saxpy(n, 2, data.floats[0], data.floats[1]));
  MEASURE_EFFECT("blur", blur(2 * side, side, data.bytes[0], data.bytes[1]));
  MEASURE("adler", adler(data.bytes[0], n));
  MEASURE("crcbit", crcbit(data.bytes[0], n));
  MEASURE("lines", lines(data.text, n));
  MEASURE_EFFECT("fill", fill(data.bytes[0], n));
  MEASURE_EFFECT("copy", copy(data.bytes[0], data.bytes[1], n));
  MEASURE("sum", sum(data.ints[0], n));
  MEASURE("be64", be64(data.bytes[0], n));
  MEASURE("pow2", powsq(data.doubles[0], n));
  MEASURE("memcmp4", kw(data.text, n));
  MEASURE("strlen", slen(data.text));
  MEASURE("bsearch", search_all(data.sorted, n, data.ints[0]));
  MEASURE("switch", sw(data.bytes[0], n));
  MEASURE("filter", filt(data.ints[0], n, data.ints[1]));
  MEASURE("sieve", sieve((char *)data.bytes[0], n));
  MEASURE("fib", fib(side / 3));
  MEASURE_EFFECT("nbody", nbody((B *)data.doubles[0], side, .01));
}
