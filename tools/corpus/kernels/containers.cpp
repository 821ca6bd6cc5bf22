// Loops over the standard library's containers and through its algorithms.
#include "harness.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <span>
#include <string>
#include <vector>

using Ints = std::vector<int>;

KERNEL void fill(Ints &values, int value) { std::fill(values.begin(), values.end(), value); }

KERNEL size_t resize(std::vector<long> &values, size_t n) {
  values.clear();
  values.resize(n);
  return values.size();
}

KERNEL long accumulate(const Ints &values) {
  return std::accumulate(values.begin(), values.end(), 0L);
}

KERNEL unsigned inner_product(std::span<const unsigned> a, std::span<const unsigned> b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0u);
}

KERNEL void transform(std::vector<float> &out, const std::vector<float> &in) {
  std::transform(in.begin(), in.end(), out.begin(), [](float x) { return x * x + 1; });
}

KERNEL long count_if(const Ints &values) {
  return std::count_if(values.begin(), values.end(), [](int x) { return x % 4 == 0; });
}

KERNEL long count(const std::string &text) { return std::count(text.begin(), text.end(), ' '); }

KERNEL void iota(Ints &values, int first) { std::iota(values.begin(), values.end(), first); }

KERNEL void reverse(Ints &values) { std::reverse(values.begin(), values.end()); }

KERNEL void scale(std::vector<double> &values, double factor) {
  for (double &value : values)
    value *= factor;
}

KERNEL void by_index(Ints &out, const Ints &in) {
  for (size_t i = 0; i < in.size(); i++)
    out[i] = std::clamp(in[i], 100, 9000);
}

KERNEL long checked(const Ints &values, size_t n) {
  long sum = 0;
  for (size_t i = 0; i < n; i++)
    sum += values.at(i);
  return sum;
}

KERNEL long find(const Ints &values, int wanted) {
  return std::find(values.begin(), values.end(), wanted) - values.begin();
}

KERNEL int largest(const Ints &values) { return *std::max_element(values.begin(), values.end()); }

KERNEL size_t push_back(Ints &out, int n) {
  out.clear();
  for (int i = 0; i < n; i++)
    out.push_back(i * i);
  return out.size();
}

KERNEL int sort(Ints &out, const Ints &in) {
  out.assign(in.begin(), in.begin() + 500);
  std::sort(out.begin(), out.end());
  return out[250];
}

struct Point {
  double x, y;
  Point operator+(Point other) const { return {x + other.x, y + other.y}; }
};

KERNEL void translate(std::span<Point> points, Point offset) {
  for (Point &point : points)
    point = point + offset;
}

KERNEL unsigned lanes(std::span<const unsigned> values) {
  std::array<unsigned, 8> sums{};
  for (size_t i = 0; i + 8 <= values.size(); i += 8)
    for (size_t lane = 0; lane < 8; lane++)
      sums[lane] += values[i + lane] >> 1;
  return sums[0] ^ sums[1] ^ sums[2] ^ sums[3] ^ sums[4] ^ sums[5] ^ sums[6] ^ sums[7];
}

int main() {
  size_t n = length;
  const Ints ints(data.ints[0], data.ints[0] + n);
  const std::vector<float> floats(data.floats[0], data.floats[0] + n);
  const std::string text(data.text, n);
  std::span<const unsigned> words((unsigned *)data.ints[1], n);
  Ints out(n);
  std::vector<long> longs;
  std::vector<float> float_out(n);
  std::vector<double> doubles(n, 3);
  MEASURE("std-fill", (fill(out, side), out[n - 1]));
  MEASURE("std-resize", resize(longs, n));
  MEASURE("std-accumulate", accumulate(ints));
  MEASURE("std-inner-product", inner_product(words, words));
  MEASURE("std-transform", (transform(float_out, floats), float_out[n - 1]));
  MEASURE("std-count-if", count_if(ints));
  MEASURE("std-count", count(text));
  MEASURE("std-iota", (iota(out, side), out[n - 1]));
  MEASURE("std-reverse", (reverse(out), out[0] + out[n - 1]));
  MEASURE("range-for", (scale(doubles, side / 61.0), doubles[n - 1]));
  MEASURE("std-clamp", (by_index(out, ints), out[n - 1]));
  MEASURE("std-at", checked(ints, n));
  MEASURE("std-find", find(ints, -side));
  MEASURE("std-max-element", largest(ints));
  MEASURE("std-push-back", push_back(out, n));
  MEASURE("std-sort", sort(out, ints));
  MEASURE_EFFECT("points", translate({(Point *)data.doubles[0], n / 2}, {1, 2}));
  MEASURE("std-array", lanes(words));
}
