#include "formula/learn/fit/rays.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "base/arithmetic.hpp"

namespace backsolve::learn {
namespace {

constexpr std::size_t fewest_points = 4;
constexpr Int unit = 1 << 16;  // slopes are fixed-point numbers, so that every machine ranks them alike
constexpr Int widest_ray = 3 * unit;
constexpr Int largest_shift = 6;
constexpr Int largest_stride = 12;
constexpr std::size_t slopes_kept = 3;

// The smaller coordinate of each point, and how much larger the other is.
using Ray = std::set<std::pair<Int, Int>>;

// The smaller coordinate is about (whole + sqrt(square)) / divisor times the difference.
struct Slope {
  Int whole = 0;
  Int square = 0;
  Int divisor = 1;
  Int merit = 0;  // the least is best
};

Int width_along(const Ray& ray, const Slope& slope) {
  const Int factor = (slope.whole * unit + integer_sqrt(slope.square * unit * unit)) / slope.divisor;
  Int low = std::numeric_limits<Int>::max();
  Int high = std::numeric_limits<Int>::min();
  for (const auto& [least, gap] : ray) {
    low = std::min(low, least * unit - factor * gap);
    high = std::max(high, least * unit - factor * gap);
  }
  return high - low;
}

// The narrowest fits among the candidates, with a bias to the simple ones.
std::vector<Slope> best_slopes(const Ray& ray, std::vector<Slope> slopes) {
  std::erase_if(slopes, [&](const Slope& slope) { return width_along(ray, slope) > widest_ray; });
  for (Slope& slope : slopes) slope.merit = width_along(ray, slope) + slope.merit * unit / 40;
  std::stable_sort(slopes.begin(), slopes.end(), [](const Slope& a, const Slope& b) { return a.merit < b.merit; });
  slopes.resize(std::min(slopes.size(), slopes_kept));
  while (slopes.size() > 1 && slopes.back().merit > slopes.front().merit + unit / 4) slopes.pop_back();
  return slopes;
}

std::vector<Slope> fractions() {
  std::vector<Slope> slopes;
  for (Int whole = 1; whole <= 6; ++whole) {
    for (Int divisor = 1; divisor <= 30; ++divisor) {
      if (std::gcd(whole, divisor) == 1) slopes.push_back({whole, 0, divisor, 6 * whole});
    }
  }
  return slopes;
}

// The positive roots of a * s * s + b * s - c, divided by `scale`.
void add_quadratic_roots(Int scale, std::vector<Slope>& slopes) {
  for (Int a = 1; a <= (scale == 1 ? 12 : 2); ++a) {
    for (Int b = -6; b <= 10; ++b) {
      for (Int c = 1; c <= (scale == 1 ? 4 : 12); ++c) {
        const Int square = b * b + 4 * a * c;
        if (std::gcd(a, std::gcd(b, c)) != 1 || integer_sqrt(square) * integer_sqrt(square) == square) continue;
        const Int merit = a + std::abs(b) + 2 * c;
        slopes.push_back(b % 2 == 0 ? Slope{-b / 2, square / 4, a * scale, merit}
                                    : Slope{-b, square, 2 * a * scale, merit});
      }
    }
  }
}

// `gap` is `most - least`, or has its size.
void follow(const Ray& ray, const FormulaTerm& least, const FormulaTerm& most, const FormulaTerm& gap,
            RayTerms& terms) {
  if (ray.size() < fewest_points) return;
  std::vector<Slope> slopes = fractions();
  Int stride = 0;
  for (const auto& point : ray) stride = std::gcd(stride, point.second - ray.begin()->second);
  for (const Int scale : std::set<Int>{1, std::clamp<Int>(stride, 1, largest_stride)}) {
    add_quadratic_roots(scale, slopes);
  }
  for (const Slope& slope : best_slopes(ray, std::move(slopes))) {
    if (slope.square == 0) {
      terms.rational.push_back(linear({{slope.whole, most}, {-slope.whole - slope.divisor, least}}));
      continue;
    }
    for (Int shift = -largest_shift; shift <= largest_shift; ++shift) {
      const FormulaTerm base = shift == 0 && gap->op == Op::abs ? gap->operands[0] : plus(gap, shift);
      const FormulaTerm root = apply(Op::isqrt, linear({{slope.square, square(base)}}));
      for (Int offset = 0; offset < slope.divisor; ++offset) {
        const FormulaTerm scaled = linear({{slope.whole, gap}, {1, root}}, offset);
        terms.irrational.push_back(
            minus(least, slope.divisor == 1 ? scaled : apply(Op::divide, scaled, constant(slope.divisor))));
      }
    }
  }
}

}  // namespace

RayTerms ray_terms(const FormulaTerm& x, const FormulaTerm& y, TermColumns& columns, const std::vector<Int>& labels) {
  std::map<Int, std::size_t> counts;
  for (const Int label : labels) ++counts[label];
  const auto rarest =
      std::min_element(counts.begin(), counts.end(), [](auto a, auto b) { return a.second < b.second; });
  if (rarest->second * 6 > labels.size()) return {};

  // Points near the corner may be exceptions, and those on an axis or the diagonal need no help.
  const Column& xs = columns.of(x);
  const Column& ys = columns.of(y);
  const Int near = std::min(xs.high, ys.high) / 4;
  const Int edge = std::min(xs.high, ys.high);
  std::array<Ray, 2> rays;
  for (std::size_t row = 0; row < labels.size(); ++row) {
    const auto [least, most] = std::minmax(xs.values[row], ys.values[row]);
    if (labels[row] != rarest->first || most < near || most > edge || least < 2 || most - least < 2) continue;
    rays[xs.values[row] == least ? 0 : 1].emplace(least, most - least);
  }
  RayTerms terms;
  if (rays[0] == rays[1]) {
    follow(rays[0], apply(Op::min, x, y), apply(Op::max, x, y), apply(Op::abs, minus(x, y)), terms);
  } else {
    follow(rays[0], x, y, minus(y, x), terms);
    follow(rays[1], y, x, minus(x, y), terms);
  }
  return terms;
}

}  // namespace backsolve::learn
