// The starts that random draws seldom hit and that formulas often get wrong: every one of the smallest, lists that are
// all equal or sorted, and those at the edge of what was sampled. Effort is counted in steps.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "formula/learn/check/start_labeller.hpp"

namespace backsolve::formula {

// A start of any scope, told in a few numbers. What a type does not allow becomes the nearest thing that it does.
struct Pattern {
  enum class Items : std::uint8_t {
    equal,
    ascending,  // from `value` up
    descending,
    alternating,  // `value` and one more
    one_apart,    // `value` at `place`, and `rest` elsewhere
  };
  Items items = Items::equal;
  Int length = 0;
  Int value = 0;
  Int rest = 0;
  Int place = 0;                 // -1 for the last
  std::optional<Int> long_list;  // the only one that has `length`; the others are as short as can be
};
std::optional<Start> start_of(StartSampler& sampler, const Pattern& pattern);

std::vector<Pattern> regular_patterns(Size largest);                 // of every length and value up to those
std::vector<Pattern> patterns_around(std::span<const Int> numbers);  // with a number or a length near each
std::vector<Pattern> patterns_past(Size reach);

// Each of these adds to `found` the starts that the labeller has not given before.

struct Smallest {
  std::size_t count = 0;  // this many of the smallest starts are labelled, with no gap
  bool is_all = false;    // and there is no other
};
Smallest label_smallest(const Context& context, StartLabeller& start_labeller, std::size_t most,
                        std::vector<Start>& found);

// Each pattern at every length in turn, and short lists at every value, for as long as they can be labelled.
void label_regular(const Context& context, StartLabeller& start_labeller, std::vector<Start>& found);

// Those that are quick to label.
void label_patterns(const Context& context, StartLabeller& start_labeller, std::span<const Pattern> patterns,
                    std::vector<Start>& found);

}  // namespace backsolve::formula
