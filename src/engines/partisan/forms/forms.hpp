// Short partisan games in canonical form, each kept once, with their order and their sums. Left is the first player.
#pragma once

#include <gmpxx.h>

#include <array>
#include <deque>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "backsolve/terms.hpp"
#include "base/step_counter.hpp"
#include "engines/graph/position_index.hpp"
#include "engines/search/core/key_map.hpp"

namespace backsolve::partisan {

// Two games are equal exactly when their forms are. A form is greater, as an integer, than each of its options.
enum class Form : std::uint32_t { zero = 1 };

inline constexpr std::array sides{Player::first, Player::second};
constexpr std::size_t index_of(Player side) { return static_cast<std::size_t>(side); }

using Options = std::array<std::vector<Form>, 2>;  // Left's and Right's

// Nothing here recurses, so a form may have any depth. Stays usable after the budget throws.
class Forms {
 public:
  explicit Forms(Budget& budget);

  Form number(const mpq_class& dyadic);
  Form with_star(Form number, std::uint64_t nimber);  // their sum; costs a form for each smaller nimber
  Form make(Options& options);                        // leaves the lists in any state
  Form add(Form left, Form right);
  Form negate(Form form);

  bool at_most(Form left, Form right) {
    const std::optional<bool> known = decide(left, right);
    return known ? *known : compare(left, right);
  }
  Winner winner(Form form, Player mover) {
    const bool loses = mover == Player::first ? at_most(form, Form::zero) : at_most(Form::zero, form);
    return win_for(loses ? other(mover) : mover);
  }

  // Where the form is a number plus a nimber, that nimber.
  std::optional<std::uint32_t> star_of(Form form) const {
    return node(form).is_starred ? std::optional(node(form).counts[0]) : std::nullopt;
  }
  bool is_number(Form form) const { return star_of(form) == 0U; }
  const mpq_class& value_of(Form number) const { return ladders_[node(number).first].value; }

  // The number that play reaches, with that player first, when both stop as soon as it is at one.
  Form stop(Form form, Player side) const { return node(form).stops[index_of(side)]; }

  // None for a number, in which nobody need move. Lasts until a form is next made.
  std::span<const Form> options(Form form, Player side) const {
    const Node& it = node(form);
    if (it.is_starred) return {ladders_[it.first].forms.data(), it.counts[0]};
    return {&options_[it.first + (side == Player::first ? 0 : it.counts[0])], it.counts[index_of(side)]};
  }
  std::vector<Form> moves(Form form, Player side);  // the options, those of a number too

  // Ascending, and ending with the form. Goes no deeper than a number plus a nimber.
  std::vector<Form> subpositions(Form form);

  Budget& budget() const { return budget_; }

 private:
  struct Node {
    std::array<double, 2> rounded_stops{};  // rounding keeps their order, so a strict inequality of these is exact
    std::array<Form, 2> stops{};
    std::size_t first = 0;  // in `options_`; or, if it is starred, its ladder
    std::array<std::uint32_t, 2> counts{};
    std::array<std::uint32_t, 2> against_trial{};  // at most it, and at least it: twice `trials_`, and 1 if so
    Form negation{};
    bool is_starred = false;  // a number plus a nimber, which may be 0
  };
  // x, x*, x*2 and so on: the options of each are those before it.
  struct Ladder {
    mpq_class value;
    std::vector<Form> forms;
  };
  struct Comparison {
    Form left;
    Form right;
    std::size_t next = 0;
  };

  // The game that `make` is simplifying, which is not yet canonical.
  static constexpr Form trial{};

  Node& node(Form form) const { return nodes_[static_cast<std::size_t>(form)]; }
  Form add_node(const Node& node);

  std::optional<bool> decide(Form left, Form right) const;
  bool compare(Form left, Form right);
  void remember(Form left, Form right, bool holds);

  std::optional<Form> as_starred(const Options& options);
  std::optional<Form> as_number(const Options& options);
  Form best_stop(const std::vector<Form>& options, Player side);
  Node node_for(const Options& options);
  void drop_dominated(std::vector<Form>& options, Player side);
  void bypass_reversible(Options& options);
  graph::NodeIndex entry_for(const Options& options);
  Form intern(const Options& canonical);
  std::optional<Form> known_sum(Form left, Form right);

  Budget& budget_;
  StepCounter work_;
  Reservation memory_;  // of the numbers and their ladders
  search::Buffer<Node> nodes_;
  search::Buffer<Form> options_;
  std::deque<Ladder> ladders_;
  std::map<mpq_class, Form> numbers_;
  graph::PositionIndex<Int> lists_;  // of options, none of them dominated
  search::Buffer<Form> listed_;      // the value of each of those; `trial` until it is known
  search::KeyMap comparisons_;
  search::KeyMap sums_;
  search::Buffer<Comparison> pending_;
  std::vector<Int> key_;
  std::uint32_t trials_ = 0;
};

}  // namespace backsolve::partisan
