#include "workbench/inputs/generator.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "solver/session.hpp"
#include "workbench/inputs/boundary_tests.hpp"
#include "workbench/inputs/smallest.hpp"

namespace backsolve {
namespace workbench {
namespace {

constexpr std::size_t tests_on_a_page = 120;
constexpr std::size_t most_smallest_tests = 2400;
constexpr std::size_t most_boundary_tests = 60;
constexpr Int longest_boundary_list = 100'000;
constexpr Slice::Checks effort_for_a_small_test{150};

InputProfile profile_for(InputKind kind, std::uint64_t ordinal, bool has_tests) {
  if (kind == InputKind::corners) return {.tests = 200, .size = 4, .bias = Bias::corners};
  if (kind == InputKind::random) return {.tests = 100, .size = 2000, .bias = Bias::any_magnitude};
  if (kind == InputKind::limits) return {.tests = ordinal % 2 == 0 ? 1 : 100, .bias = Bias::greatest};
  return has_tests ? InputProfile{.tests = unlimited, .reach = 12, .size = 5}
                   : InputProfile{.reach = 12, .bias = Bias::greatest};
}

}  // namespace

InputChoice choice_for_seed(std::uint64_t seed, bool with_boundary) {
  using enum InputKind;
  constexpr std::array kinds{smallest, small, small, small, corners, random, limits, many};
  const std::uint64_t lap = (seed - 1) / kinds.size();
  const std::uint64_t place = (seed - 1) % kinds.size();
  if (with_boundary && place == 3) return {boundary, lap};
  return {kinds[place], kinds[place] == small ? 3 * lap + place - 1 : lap};
}

InputGenerator::InputGenerator(Solver& solver) : solver_(solver), drafter_(solver) {
  solver.session().begin(solver::Workload::contest);
}

Draft InputGenerator::random(std::uint64_t seed, InputProfile profile) {
  const std::size_t abandoned = drafter_.abandoned();
  const auto draft_by = [&](const InputProfile& each) {
    RandomSource source(seed, each);
    return drafter_.draft(source);
  };
  if (std::optional<Draft> draft = draft_by(profile)) return std::move(*draft);
  if (drafter_.abandoned() == abandoned) {
    // A constraint may ask for more than the profile allows, as `require n > 1000` does.
    std::optional<Draft> draft = draft_by({profile.tests, unlimited, 2000, Bias::any_magnitude, profile.is_recorded});
    if (draft) return std::move(*draft);
  }
  for (Int most = 1 << 15; most > 1 && drafter_.abandoned() > abandoned; most /= 4) {
    std::optional<Draft> draft = draft_by({std::min(profile.tests, most), std::min(profile.reach, most),
                                           std::min(profile.size, most), profile.bias, profile.is_recorded});
    if (!draft) continue;
    solver_.session().budget().warn("an input was made smaller, since a larger one is too much work to check");
    return std::move(*draft);
  }
  throw Error(drafter_.obstacle());
}

std::size_t InputGenerator::tests_per_input() {
  if (tests_per_input_ > 0) return tests_per_input_;
  const lang::Statement* loop = drafter_.outline().test_loop();
  Int most = loop != nullptr && loop->action == lang::Action::repeat ? unlimited : 1;
  for (const Draft::Entry& entry : random(0, {.reach = 3, .size = 3, .is_recorded = true}).entries) {
    if (drafter_.outline().facts(*entry.reading).use == Use::tests) most = entry.items.high;
  }
  return tests_per_input_ = static_cast<std::size_t>(std::clamp<Int>(most, 1, tests_on_a_page));
}

std::string InputGenerator::join(std::span<const Draft> tests) {
  for (std::size_t count = std::min(tests.size(), tests_per_input()); count > 1; count /= 2) {
    std::vector<Draft::Entry> entries = tests[0].entries;
    for (Draft::Entry& entry : entries) {
      if (drafter_.outline().facts(*entry.reading).use == Use::tests) entry.value = static_cast<Int>(count);
    }
    for (const Draft& test : tests.subspan(1, count - 1)) {
      for (const Draft::Round& round : test.rounds) {
        if (round.loop != drafter_.outline().test_loop()) continue;
        entries.insert(entries.end(), test.entries.data() + round.begin, test.entries.data() + round.end);
      }
    }
    if (std::optional<Draft> draft = drafter_.replay(entries)) return std::move(draft->text);
  }
  return tests[0].text;
}

std::string InputGenerator::smallest(std::uint64_t ordinal) {
  const std::size_t page = tests_per_input();
  const std::size_t wanted = ordinal % (most_smallest_tests / page);
  const std::vector<Draft> tests = smallest_drafts(drafter_, (wanted + 1) * page);
  if (tests.empty()) return random(ordinal, {.reach = 3, .size = 3}).text;
  const std::size_t pages = (tests.size() + page - 1) / page;
  return join(std::span(tests).subspan(wanted % pages * page));
}

std::vector<Draft> InputGenerator::boundary_tests(bool is_large, std::uint64_t ordinal, std::size_t count,
                                                  double seconds) {
  // Which small tests are kept must not depend on the clock, so the interpreter alone labels them.
  Solver plain(solver_.game(), {.limits = drafter_.budget().limits(), .engine = EngineKind::interpreter});
  plain.session().begin(solver::Workload::contest);
  BoundaryTests near_boundary(drafter_, is_large ? solver_ : plain,
                              is_large ? EffortLimit(seconds) : effort_for_a_small_test, count);
  Random rng = Random::from_seed(ordinal);
  const auto has_list = [](const Draft::Entry& entry) { return entry.value.is_list(); };
  // Under a `total`, a list of the greatest length leaves no room for other tests, so only every second input has one.
  const bool leads_with_longest = is_large && ordinal % 2 == 1 &&
                                  std::ranges::any_of(random(0, {.size = 3, .is_recorded = true}).entries, has_list);
  for (std::size_t i = 0; i < count + 12; ++i) {
    const Int reach = is_large ? unlimited : 3 + rng.any_magnitude(60);
    const Int size = is_large && rng.one_in(2) ? 1 + rng.any_magnitude(longest_boundary_list) : rng.between(2, 7);
    const Bias bias = is_large && rng.one_in(2) ? Bias::any_magnitude : Bias::even;
    const std::size_t abandoned = drafter_.abandoned();
    const Draft test =
        random(rng.next_word(), leads_with_longest && i == 0 ? InputProfile{.bias = Bias::greatest, .is_recorded = true}
                                                             : InputProfile{1, reach, size, bias, true});
    if (is_large && drafter_.abandoned() > abandoned) return {};
    near_boundary.explore(test, rng);
    if (is_large && near_boundary.has_missed()) return {};
  }
  std::vector<Draft> tests = near_boundary.pick(ordinal);
  rng.shuffle(tests);
  if (leads_with_longest && !tests.empty())
    std::swap(tests[0], *std::ranges::max_element(tests, {}, [](const Draft& it) { return it.text.size(); }));
  return tests;
}

std::optional<std::string> InputGenerator::make(InputKind kind, std::uint64_t ordinal, double seconds) {
  if (kind == InputKind::smallest) return smallest(ordinal);
  if (kind == InputKind::small || kind == InputKind::boundary) {
    const std::size_t count = std::min(tests_per_input(), most_boundary_tests);
    const std::vector<Draft> tests = boundary_tests(kind == InputKind::boundary, ordinal, count, seconds);
    if (!tests.empty()) return join(tests);
    return kind == InputKind::small ? std::optional(smallest(ordinal)) : std::nullopt;
  }
  const InputProfile profile = profile_for(kind, ordinal, drafter_.outline().test_loop() != nullptr);
  return random(ordinal * 8 + static_cast<std::uint64_t>(kind), profile).text;
}

}  // namespace workbench

constexpr std::pair<InputKind, std::string_view> kind_names[] = {
    {InputKind::smallest, "smallest"}, {InputKind::small, "small"},   {InputKind::corners, "corners"},
    {InputKind::random, "random"},     {InputKind::limits, "limits"}, {InputKind::many, "many"},
    {InputKind::boundary, "boundary"}};

std::string_view name_of(InputKind kind) {
  for (const auto& [known, name] : kind_names) {
    if (known == kind) return name;
  }
  throw Error(Fault::usage, "there is no such kind of input");
}

bool is_test_name(std::string_view name) {
  const std::size_t digits = name.find_first_not_of("0123456789");
  if (digits < 3 || digits == std::string_view::npos || name[digits] != '-') return false;
  return std::ranges::any_of(kind_names, [&](const auto& kind) { return kind.second == name.substr(digits + 1); });
}

std::string generate_input(Solver& solver, std::uint64_t seed, std::optional<InputKind> kind) {
  constexpr double seconds_for_a_formula = 60;
  const workbench::InputChoice choice =
      kind ? workbench::InputChoice{*kind, seed - 1} : workbench::choice_for_seed(seed, false);
  std::optional<std::string> input =
      workbench::InputGenerator(solver).make(choice.kind, choice.ordinal, seconds_for_a_formula);
  if (input) return std::move(*input);
  throw Error(Fault::limit, "no proved formula answers tests at the real limits, so their boundary is not known",
              "`--kind small` gives the boundary among small tests; `backsolve formula` says why there is no formula");
}

}  // namespace backsolve
