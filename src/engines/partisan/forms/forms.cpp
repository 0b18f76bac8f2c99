#include "engines/partisan/forms/forms.hpp"

#include <algorithm>
#include <queue>
#include <set>

namespace backsolve::partisan {
namespace {

constexpr std::string_view forms_memory = "the canonical forms";
constexpr std::size_t bytes_a_number = 320;
constexpr std::size_t forms_a_step = 4096;
constexpr std::uint32_t most_forms = ~std::uint32_t{0} - 4;  // the tables of positions use the rest as marks

constexpr std::uint32_t raw(Form form) { return static_cast<std::uint32_t>(form); }

void sort_distinct(std::vector<Form>& forms) {
  std::sort(forms.begin(), forms.end());
  forms.erase(std::unique(forms.begin(), forms.end()), forms.end());
}

struct Bound {
  mpq_class value;
  bool is_closed = false;

  bool is_below(const mpq_class& number) const { return is_closed ? value <= number : value < number; }
  bool is_above(const mpq_class& number) const { return is_closed ? value >= number : value > number; }
};

// The least multiple of 2^-places that the lower bound allows.
mpq_class first_multiple(const Bound& low, std::size_t places) {
  const mpq_class scaled = low.value << places;
  mpz_class whole = scaled.get_num() / scaled.get_den();
  if (!low.is_closed || scaled.get_den() != 1) ++whole;
  return mpq_class(whole) >> places;
}

// The simplest number in an interval of positive ones that is not empty.
mpq_class simplest_positive(const Bound& low, const std::optional<Bound>& high) {
  if (!high) return first_multiple(low, 0);
  const auto places_in = [](const mpq_class& number) { return mpz_sizeinbase(number.get_den_mpz_t(), 2); };
  std::size_t too_few = 0;  // every count of places below this is
  std::size_t enough = std::max(places_in(low.value), places_in(high->value));
  while (too_few < enough) {
    const std::size_t middle = (too_few + enough) / 2;
    if (high->is_above(first_multiple(low, middle))) {
      enough = middle;
    } else {
      too_few = middle + 1;
    }
  }
  return first_multiple(low, enough);
}

mpq_class simplest_between(const std::optional<Bound>& low, const std::optional<Bound>& high) {
  if (low && !low->is_below(0)) return simplest_positive(*low, high);
  if (!high || high->is_above(0)) return 0;
  const auto negated = [](const Bound& bound) { return Bound{-bound.value, bound.is_closed}; };
  return -simplest_positive(negated(*high), low ? std::optional(negated(*low)) : std::nullopt);
}

}  // namespace

Forms::Forms(Budget& budget)
    : budget_(budget),
      work_(budget, forms_a_step),
      memory_(budget, forms_memory),
      nodes_(budget, forms_memory),
      options_(budget, forms_memory),
      lists_(0, budget, forms_memory),
      listed_(budget, forms_memory),
      comparisons_(1, budget, "the comparisons of forms"),
      sums_(1, budget, "the sums of forms"),
      pending_(budget, "the comparisons of forms") {
  add_node({});
  number(0);
}

Form Forms::add_node(const Node& added) {
  if (nodes_.size() == most_forms) {
    throw Error(Fault::limit, "the game has over four billion distinct values", "ask about a smaller position");
  }
  nodes_.push_back(added);
  return static_cast<Form>(nodes_.size() - 1);
}

Form Forms::number(const mpq_class& dyadic) {
  const auto place = numbers_.lower_bound(dyadic);
  if (place != numbers_.end() && place->first == dyadic) return place->second;
  const std::size_t limbs = mpz_size(dyadic.get_num_mpz_t()) + mpz_size(dyadic.get_den_mpz_t());
  memory_.resize(memory_.bytes() + bytes_a_number + 2 * limbs * sizeof(mp_limb_t));
  const auto form = static_cast<Form>(nodes_.size());
  const double rounded = dyadic.get_d();
  add_node({.rounded_stops = {rounded, rounded}, .stops = {form, form}, .first = ladders_.size(), .is_starred = true});
  ladders_.push_back({dyadic, {form}});
  numbers_.emplace_hint(place, dyadic, form);
  return form;
}

Form Forms::with_star(Form base, std::uint64_t nimber) {
  std::vector<Form>& ladder = ladders_[node(base).first].forms;
  if (nimber < ladder.size()) return ladder[nimber];
  budget_.require_room(static_cast<double>(nimber - ladder.size()) * sizeof(Node), "the smaller nimbers");
  while (ladder.size() <= nimber) {
    work_.add();
    graph::make_room(ladder, 1, memory_);
    const auto count = static_cast<std::uint32_t>(ladder.size());
    const Node first = node(base);
    ladder.push_back(add_node({first.rounded_stops, first.stops, first.first, {count, count}, {}, {}, true}));
  }
  return ladder.back();
}

// What is known of `left <= right` without a look at their options.
std::optional<bool> Forms::decide(Form left, Form right) const {
  if (left == right) return true;
  const Node& low = node(left);
  const Node& high = node(right);
  if (low.rounded_stops[0] > high.rounded_stops[0] || low.rounded_stops[1] > high.rounded_stops[1]) return false;
  if (low.rounded_stops[0] < high.rounded_stops[1]) return true;
  if (low.is_starred && high.is_starred) return low.first != high.first && value_of(left) < value_of(right);
  if (left == trial || right == trial) {
    const std::uint32_t mark = right == trial ? low.against_trial[0] : high.against_trial[1];
    return mark / 2 == trials_ ? std::optional(mark % 2 == 1) : std::nullopt;
  }
  const std::uint32_t entry = comparisons_.find(raw(left), raw(right));
  return entry == search::KeyMap::missing ? std::nullopt : std::optional(entry == 1);
}

void Forms::remember(Form left, Form right, bool holds) {
  if (left != trial && right != trial) return comparisons_.set(raw(left), raw(right), holds);
  (right == trial ? node(left).against_trial[0] : node(right).against_trial[1]) = 2 * trials_ + holds;
}

// G <= H unless H <= some Left option of G, or some Right option of H <= G. Where one of the two is a number, its own
// options do not matter, by the number avoidance theorem.
bool Forms::compare(Form left, Form right) {
  pending_.clear();
  pending_.push_back({left, right});
  while (true) {
    work_.add();
    Comparison& top = pending_.back();
    const std::span<const Form> lefts = options(top.left, Player::first);
    const std::span<const Form> rights = options(top.right, Player::second);
    std::optional<bool> is_refuted = false;
    Comparison below{};
    for (; top.next < lefts.size() + rights.size(); ++top.next) {
      below = top.next < lefts.size() ? Comparison{top.right, lefts[top.next]}
                                      : Comparison{rights[top.next - lefts.size()], top.left};
      is_refuted = decide(below.left, below.right);
      if (is_refuted != false) break;
    }
    if (!is_refuted) {
      pending_.push_back(below);
      continue;
    }
    remember(top.left, top.right, !*is_refuted);
    if (pending_.size() == 1) return !*is_refuted;
    pending_.resize(pending_.size() - 1);
  }
}

// The mex rule, for sorted options.
std::optional<Form> Forms::as_starred(const Options& all) {
  const std::vector<Form>& left = all[0];
  if (left.empty() || left != all[1]) return std::nullopt;
  const Form base = stop(left.front(), Player::first);
  std::uint32_t mex = 0;
  for (const Form option : left) {
    if (!star_of(option) || stop(option, Player::first) != base) return std::nullopt;
    if (star_of(option) == mex) ++mex;
  }
  return with_star(base, mex);
}

// The best that the player can be held to, where the other replies.
Form Forms::best_stop(const std::vector<Form>& list, Player side) {
  Form best = stop(list.front(), other(side));
  for (const Form option : list) {
    const Form reached = stop(option, other(side));
    if (at_most(best, reached) == (side == Player::first)) best = reached;
  }
  return best;
}

// The simplicity theorem: the simplest number, if there is any, that no Left option is at least and no Right option is
// at most.
std::optional<Form> Forms::as_number(const Options& all) {
  std::array<Form, 2> ends{};
  for (const Player side : sides) {
    if (!all[index_of(side)].empty()) ends[index_of(side)] = best_stop(all[index_of(side)], side);
  }
  const bool is_bounded = !all[0].empty() && !all[1].empty();
  if (is_bounded && !at_most(ends[0], ends[1])) return std::nullopt;
  const std::array is_closed{std::ranges::none_of(all[0], [&](Form option) { return at_most(ends[0], option); }),
                             std::ranges::none_of(all[1], [&](Form option) { return at_most(option, ends[1]); })};
  if (is_bounded && ends[0] == ends[1]) return is_closed[0] && is_closed[1] ? std::optional(ends[0]) : std::nullopt;
  const auto bound = [&](std::size_t side) {
    return all[side].empty() ? std::nullopt : std::optional(Bound{value_of(ends[side]), is_closed[side]});
  };
  return number(simplest_between(bound(0), bound(1)));
}

// Of a game that is no number. Its options go to the end of `options_`.
Forms::Node Forms::node_for(const Options& all) {
  Node made{.first = options_.size()};
  for (const Player side : sides) {
    const std::vector<Form>& list = all[index_of(side)];
    const Form best = made.stops[index_of(side)] = best_stop(list, side);
    made.rounded_stops[index_of(side)] = node(best).rounded_stops[0];
    made.counts[index_of(side)] = static_cast<std::uint32_t>(list.size());
    options_.append(list.data(), list.size());
  }
  return made;
}

// Keeps their order.
void Forms::drop_dominated(std::vector<Form>& list, Player side) {
  const auto is_no_better = [&](Form option, Form rival) {
    return side == Player::first ? at_most(option, rival) : at_most(rival, option);
  };
  auto kept = list.begin();
  for (const Form option : list) {
    work_.add();
    if (std::any_of(list.begin(), kept, [&](Form rival) { return is_no_better(option, rival); })) continue;
    kept = std::remove_if(list.begin(), kept, [&](Form rival) { return is_no_better(rival, option); });
    *kept++ = option;
  }
  list.erase(kept, list.end());
}

// The game is no number. So a number that it reverses through is within its stop, and that number's own options would
// be dominated.
void Forms::bypass_reversible(Options& all) {
  const Node game = node(trial) = node_for(all);
  ++trials_;
  for (const Player side : sides) {
    const auto reverses = [&](Form reply) {
      return side == Player::first ? at_most(reply, trial) : at_most(trial, reply);
    };
    std::vector<Form>& list = all[index_of(side)];
    std::set<Form> added;
    std::size_t kept = 0;
    for (std::size_t next = 0; next < list.size(); ++next) {
      const std::span<const Form> replies = options(list[next], other(side));
      const auto reply = std::ranges::find_if(replies, reverses);
      if (reply == replies.end()) {
        list[kept++] = list[next];
        continue;
      }
      for (const Form option : options(*reply, side)) {
        if (added.insert(option).second) list.push_back(option);
      }
    }
    list.resize(kept);
    if (added.empty()) continue;
    sort_distinct(list);
    drop_dominated(list, side);
  }
  options_.resize(game.first);
}

graph::NodeIndex Forms::entry_for(const Options& all) {
  key_.assign(1, std::ssize(all[0]));
  for (const std::vector<Form>& list : all) {
    for (const Form option : list) key_.push_back(raw(option));
  }
  if (listed_.size() == lists_.size()) listed_.push_back(trial);
  return lists_.insert(key_);
}

Form Forms::intern(const Options& canonical) {
  if (const std::optional<Form> starred = as_starred(canonical)) return *starred;
  const graph::NodeIndex entry = entry_for(canonical);
  if (listed_[entry] == trial) listed_[entry] = add_node(node_for(canonical));
  return listed_[entry];
}

Form Forms::make(Options& all) {
  for (std::vector<Form>& list : all) sort_distinct(list);
  if (const std::optional<Form> starred = as_starred(all)) return *starred;
  for (const Player side : sides) drop_dominated(all[index_of(side)], side);
  const graph::NodeIndex entry = entry_for(all);
  if (listed_[entry] != trial) return listed_[entry];
  std::optional<Form> form = as_number(all);
  if (!form) {
    bypass_reversible(all);
    form = intern(all);
  }
  return listed_[entry] = *form;
}

std::optional<Form> Forms::known_sum(Form left, Form right) {
  if (left > right) std::swap(left, right);
  if (left == Form::zero) return right;
  const std::uint32_t entry = sums_.find(raw(left), raw(right));
  if (entry != search::KeyMap::missing) return Form{entry};
  if (!star_of(left) || !star_of(right)) return std::nullopt;
  const Form sum = with_star(number(value_of(left) + value_of(right)), *star_of(left) ^ *star_of(right));
  sums_.set(raw(left), raw(right), raw(sum));
  return sum;
}

// A number is added to the options of the other game, by the number translation theorem.
Form Forms::add(Form left, Form right) {
  if (const std::optional<Form> sum = known_sum(left, right)) return *sum;
  search::Buffer<std::array<Form, 2>> wanted(budget_, "the sums of forms");
  Options all;
  for (wanted.push_back({left, right}); !wanted.empty();) {
    const std::array<Form, 2> pair = wanted.back();
    const std::size_t waiting = wanted.size();
    if (known_sum(pair[0], pair[1])) {
      wanted.resize(waiting - 1);
      continue;
    }
    for (const Player side : sides) {
      all[index_of(side)].clear();
      for (const std::size_t term : {0, 1}) {
        for (std::size_t i = 0; i < options(pair[term], side).size(); ++i) {
          work_.add();
          const Form option = options(pair[term], side)[i];
          const std::optional<Form> sum = known_sum(option, pair[1 - term]);
          sum ? all[index_of(side)].push_back(*sum) : wanted.push_back({option, pair[1 - term]});
        }
      }
    }
    if (wanted.size() > waiting) continue;
    sums_.set(raw(std::min(pair[0], pair[1])), raw(std::max(pair[0], pair[1])), raw(make(all)));
  }
  return *known_sum(left, right);
}

Form Forms::negate(Form form) {
  search::Buffer<Form> wanted(budget_, forms_memory);
  for (wanted.push_back(form); node(form).negation == trial;) {
    work_.add();
    const Form top = wanted.back();
    const std::size_t waiting = wanted.size();
    Form negation = node(top).negation;
    if (negation == trial && star_of(top)) negation = with_star(number(-value_of(top)), *star_of(top));
    if (negation == trial) {
      Options all;
      for (const Player side : sides) {
        for (const Form option : options(top, other(side))) {
          const Form known = node(option).negation;
          known == trial ? wanted.push_back(option) : all[index_of(side)].push_back(known);
        }
        sort_distinct(all[index_of(side)]);
      }
      if (wanted.size() > waiting) continue;
      negation = intern(all);
    }
    node(top).negation = negation;
    node(negation).negation = top;
    wanted.resize(waiting - 1);
  }
  return node(form).negation;
}

std::vector<Form> Forms::moves(Form form, Player side) {
  if (!is_number(form)) return {options(form, side).begin(), options(form, side).end()};
  const mpq_class value = value_of(form);
  const mpq_class step(side == Player::first ? -1 : 1, value.get_den());
  if (value.get_den() == 1 && sgn(value) != -sgn(step)) return {};
  return {number(value + step)};
}

std::vector<Form> Forms::subpositions(Form form) {
  std::vector<Form> found;
  std::priority_queue<Form> reached;
  for (reached.push(form); !reached.empty();) {
    work_.add();
    const Form top = reached.top();
    reached.pop();
    if (!found.empty() && found.back() == top) continue;
    found.push_back(top);
    if (star_of(top)) continue;
    for (const Player side : sides) {
      for (const Form option : options(top, side)) reached.push(option);
    }
  }
  std::reverse(found.begin(), found.end());
  return found;
}

}  // namespace backsolve::partisan
