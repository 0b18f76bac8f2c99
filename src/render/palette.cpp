#include "render/palette.hpp"

#include <limits>

namespace backsolve::render {
namespace {

// The lightest and darkest shade of each hue. The explorer has the last two in web/page/colours.js.
constexpr std::array<std::array<Rgb, 2>, 3> hues{
    {{{{255, 255, 255}, {20, 20, 20}}}, {{{198, 224, 244}, {4, 48, 112}}}, {{{255, 194, 82}, {140, 50, 0}}}}};

Rgb mixture(Rgb from, Rgb to, int part, int whole) {
  Rgb mixed{};
  for (std::size_t i = 0; i < mixed.size(); ++i) {
    mixed[i] = static_cast<std::uint8_t>(from[i] + (to[i] - from[i]) * part / whole);
  }
  return mixed;
}

}  // namespace

Rgb colour_of(Ink ink) {
  const auto& [lightest, darkest] = hues[ink / ink::shades];
  return mixture(lightest, darkest, ink % ink::shades, ink::shades - 1);
}

bool is_dark(Ink ink) {
  const auto [red, green, blue] = colour_of(ink);
  return 3 * red + 6 * green + blue < 1350;
}

Ink blend(Ink under, Ink over, int opacity) {
  const Rgb wanted = mixture(colour_of(under), colour_of(over), opacity, 255);
  Ink nearest = under;
  int least = std::numeric_limits<int>::max();
  for (Ink each = 0; each < ink::count; ++each) {
    const Rgb colour = colour_of(each);
    int distance = 0;
    for (std::size_t i = 0; i < colour.size(); ++i) distance += (colour[i] - wanted[i]) * (colour[i] - wanted[i]);
    if (distance < least) {
      least = distance;
      nearest = each;
    }
  }
  return nearest;
}

}  // namespace backsolve::render
