#include "proof/lists/theory/theory.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <set>
#include <utility>

#include "ir/intervals.hpp"

namespace backsolve::proof::lists {
namespace {

using Kind = Symbol::Kind;

constexpr Int most_spelt_places = 16;
constexpr Int most_doubtful_places = 3;  // spelt out, where there may be fewer
constexpr Int most_peeled_places = 8;
constexpr Int widest_cut = 8;
constexpr std::size_t deepest_folds = 4;
constexpr int deepest_product = 6;
constexpr Int largest_spelt_xor = 15;  // a solver is told the exclusive or of such numbers bit by bit
constexpr std::size_t most_terms = 2'000'000;
constexpr std::size_t terms_a_step = 64;

ir::Interval range_of_xor(ir::Interval members) {
  if (members.low < 0) return {};
  if (members.high >= Int{1} << 62) return {.low = 0};
  return {0, static_cast<Int>(std::bit_ceil(static_cast<std::uint64_t>(members.high) + 1)) - 1};
}

ir::Interval range_of_fold(Op op, ir::Interval body) {
  if (op == Op::bit_xor) return range_of_xor(body);
  return body.low >= 0 ? ir::Interval{.low = 0} : body.high <= 0 ? ir::Interval{.high = 0} : ir::Interval{};
}

}  // namespace

void Visits::count() {
  constexpr std::size_t most_visits = 20'000;
  if (++count_ > most_visits) throw Unsupported{"too many folds inside one another"};
}

Theory::Theory(Budget& budget) : budget_(budget) {
  while (common_places_.size() < deepest_folds) common_places_.push_back(new_place());
  bag_place_ = new_place();
}

Term Theory::new_place() {
  const Term place = terms.variable("j");
  is_place_.resize(terms.size());
  is_place_[ir::index_of(place)] = true;
  return place;
}

Term Theory::parameter(std::size_t index) {
  while (parameters_.size() <= index) parameters_.push_back(terms.variable("parameter"));
  return parameters_[index];
}

const Symbol* Theory::symbol_of(Term term) const {
  const auto found = symbols_.find(term);
  return found == symbols_.end() ? nullptr : found->second;
}

Symbol Theory::opened(const Symbol& symbol) {
  Symbol copy = symbol;
  if (!copy.bodies.empty()) copy.place = new_place();
  for (Term& body : copy.bodies) body = at(body, symbol.place, copy.place);
  return copy;
}

// No fold around a use of the place binds the common place of that depth.
std::size_t Theory::folds_around(Term term, Term place) {
  std::size_t depth = 0;
  std::set<Term> met;
  for (std::vector<Term> roots{term}; !roots.empty();) {
    for (const Term variable : ir::variables_in(terms, std::exchange(roots, {}))) {
      const Symbol* symbol = symbol_of(variable);
      if (symbol == nullptr || !reads(variable, place) || !met.insert(variable).second) continue;
      const auto level = std::ranges::find(common_places_, symbol->place) - common_places_.begin();
      if (!symbol->bodies.empty()) depth = std::max(depth, static_cast<std::size_t>(level) + 1);
      roots.insert(roots.end(), symbol->arguments.begin(), symbol->arguments.end());
      roots.insert(roots.end(), symbol->bodies.begin(), symbol->bodies.end());
    }
  }
  return depth;
}

// A common place is put in only where it captures nothing, and no fold could capture it.
Term Theory::intern(Symbol symbol, ir::Interval range) {
  std::size_t depth = 0;
  for (const Term body : symbol.bodies) depth = std::max(depth, folds_around(body, symbol.place));
  const auto has_it = [&](Term body) { return reads(body, common_places_[depth]); };
  if (depth < deepest_folds && std::ranges::none_of(symbol.bodies, has_it)) {
    for (Term& body : symbol.bodies) body = at(body, symbol.place, common_places_[depth]);
    symbol.place = common_places_[depth];
  }
  const auto [entry, is_new] = variables_.try_emplace(std::move(symbol));
  if (!is_new) return entry->second;
  const Symbol& made = entry->first;
  const std::string_view name = made.kind == Kind::item   ? std::string_view(lists[made.list].name)
                                : made.kind == Kind::best ? "place"
                                : made.op == Op::add      ? "sum"
                                                          : "xor";
  entry->second = terms.variable(fmt::format("{}_{}", name, variables_.size()), range,
                                 made.kind == Kind::item ? lists[made.list].choices : std::vector<Int>{});
  symbols_[entry->second] = &made;
  return entry->second;
}

Term Theory::item(std::size_t list, Term index) {
  return intern({.kind = Kind::item, .list = list, .arguments = {index}}, lists[list].range);
}

Term Theory::cell(std::size_t list, Term row, Term column) {
  return intern({.kind = Kind::item, .list = list, .arguments = {row, column}}, lists[list].range);
}

Term Theory::width_of(std::size_t list, Term row) {
  const std::optional<std::size_t> widths = lists[list].widths;
  return widths ? item(*widths, row) : lists[list].width;
}

Term Theory::best(Stretch interval, Term keeps, Term score) {
  const Term end = terms.make(Op::max, interval.low, interval.high);
  if (keeps == ir::zero || terms.less(interval.low, interval.high) == ir::zero) return end;
  return intern({Kind::best, Op::add, 0, {interval.low, interval.high}, interval.place, {keeps, score}},
                {terms.range(interval.low).low, terms.range(end).high});
}

std::optional<std::vector<Term>> Theory::spelt_out(Stretch interval, Term body) {
  const ir::Interval count = terms.range(terms.subtract(interval.high, interval.low));
  if (count.high > (count.low == count.high ? most_spelt_places : most_doubtful_places)) return std::nullopt;
  std::vector<Term> values;
  for (Int step = 0; step < count.high; ++step) {
    const Term place = shifted(interval.low, step);
    values.push_back(terms.select(terms.less(place, interval.high), at(body, interval.place, place), ir::zero));
  }
  return values;
}

Term Theory::any(Stretch interval, Term condition) {
  if (!reads(condition, interval.place)) return terms.both(terms.less(interval.low, interval.high), condition);
  Term found = ir::zero;
  if (const std::optional<std::vector<Term>> values = spelt_out(interval, condition)) {
    for (const Term value : *values) found = terms.either(found, value);
    return found;
  }
  // A condition that fails away from a few points needs no search.
  std::vector<Breakpoint> points = breakpoints(condition, interval.place);
  std::erase_if(points, [](const Breakpoint& point) { return point.test != Breakpoint::Test::equal; });
  std::unordered_map<Term, Term> elsewhere;
  for (const Breakpoint& point : points) elsewhere[point.comparison] = ir::zero;
  if (points.empty() || rewritten(condition, interval.place, elsewhere) != ir::zero) {
    return terms.less(first(interval, condition), interval.high);
  }
  for (const Breakpoint& point : points) {
    found =
        terms.either(found, terms.both(contains(interval, point.point), at(condition, interval.place, point.point)));
  }
  return found;
}

Term Theory::total(Op op, Stretch interval, Term body) {
  if (body == ir::zero) return ir::zero;
  if (const std::optional<std::vector<Term>> values = spelt_out(interval, body)) {
    Term whole = ir::zero;
    for (const Term value : *values) whole = join(op, whole, value);
    return whole;
  }
  return intern({Kind::total, op, 0, {interval.low, interval.high}, interval.place, {body}},
                range_of_fold(op, terms.range(body)));
}

// Ends that are a few places apart share one symbol.
Term Theory::prefix(Op op, Term place, Term body, Term end) {
  Int offset = ir::linear_form(terms, end).constant;
  if (std::abs(offset) > most_peeled_places) offset = 0;
  const Term base = shifted(end, -offset);
  const bool has_range = op == Op::bit_xor || terms.range(base).low >= 0;
  Term whole = base == ir::zero ? ir::zero
                                : intern({Kind::prefix, op, 0, {base}, place, {body}},
                                         has_range ? range_of_fold(op, terms.range(body)) : ir::Interval{});
  for (Int step = 0; step < offset; ++step) whole = join(op, whole, at(body, place, shifted(base, step)));
  for (Int step = offset; step < 0; ++step) whole = separate(op, whole, at(body, place, shifted(base, step)));
  return whole;
}

Term Theory::exclusive_or(std::vector<Term> members) {
  std::set<Term> odd;
  while (!members.empty()) {
    const Term member = members.back();
    members.pop_back();
    if (const Symbol* inner = symbol_of(member); inner != nullptr && inner->kind == Kind::exclusive_or) {
      members.insert(members.end(), inner->arguments.begin(), inner->arguments.end());
    } else if (member != ir::zero && odd.erase(member) == 0) {
      odd.insert(member);
    }
  }
  ir::Interval range{0, 0};
  for (const Term member : odd) range = ir::hull(range, terms.range(member));
  if (odd.size() > 1 && !range.within({0, largest_spelt_xor})) {
    return intern({Kind::exclusive_or, Op::bit_xor, 0, {odd.begin(), odd.end()}}, range_of_xor(range));
  }
  Term whole = ir::zero;
  for (const Term member : odd) whole = whole == ir::zero ? member : terms.make(Op::bit_xor, whole, member);
  return whole;
}

const Sorting& Theory::sorting_of(Bag bag) {
  for (Term* term : {&bag.keeps, &bag.item}) *term = at(*term, bag.places.place, bag_place_);
  bag.places.place = bag_place_;
  const auto known =
      std::ranges::find(sortings, std::tuple(bag.places.high, bag.keeps, bag.item),
                        [](const Sorting& it) { return std::tuple(it.bag.places.high, it.bag.keeps, it.bag.item); });
  if (known != sortings.end()) return *known;
  const Term count =
      bag.keeps == ir::one ? terms.make(Op::max, bag.places.high, ir::zero) : total(Op::add, bag.places, bag.keeps);
  const auto list = [&](std::string_view name, Term length, ir::Interval range) {
    lists.push_back({fmt::format("{}{}", name, sortings.size() + 1), length, range, {}, sortings.size()});
    return lists.size() - 1;
  };
  return sortings.emplace_back(Sorting{bag, count, list("sorted", count, terms.range(bag.item)),
                                       list("origin", count, {.low = 0}), list("rank", bag.places.high, {.low = 0})});
}

Term Theory::product(Term left, Term right, int depth) {
  if (terms.constant_of(left) || terms.constant_of(right) || depth == deepest_product)
    return terms.multiply(left, right);
  for (const auto& [factor, other] : {std::pair{left, right}, {right, left}}) {
    if (terms.range(factor).within({0, 1})) return terms.select(factor, other, ir::zero);
    if (const ir::Node node = terms[factor]; node.op == Op::choose) {
      const Term then = product(node.operands[1], other, depth + 1);
      return terms.select(node.operands[0], then, product(node.operands[2], other, depth + 1));
    }
    const ir::Linear form = ir::linear_form(terms, factor);
    if (form == ir::Linear{0, {{factor, 1}}}) continue;
    Term whole = terms.multiply(other, terms.constant(form.constant));
    for (const auto& [atom, weight] : form.summands) {
      const Term part = product(atom, other, depth + 1);
      whole = terms.add(whole, terms.multiply(part, terms.constant(weight)));
    }
    return whole;
  }
  return terms.multiply(left, right);
}

Term Theory::join(Op op, Term left, Term right) {
  return op == Op::add ? terms.add(left, right) : exclusive_or({left, right});
}

Term Theory::separate(Op op, Term whole, Term part) {
  return op == Op::add ? terms.subtract(whole, part) : exclusive_or({whole, part});
}

Term Theory::contains(Stretch interval, Term place) {
  const Term from_low = terms.less_equal(interval.low, place);
  return terms.both(from_low, terms.less(place, interval.high));
}

// The parts of a term or a symbol are older than it is.
const std::vector<Term>& Theory::unknowns_in(Term term) {
  while (unknowns_.size() <= ir::index_of(term)) {
    if (unknowns_.size() % terms_a_step == 0) budget_.check();
    if (unknowns_.size() > most_terms) throw Unsupported{"more terms than the prover takes"};
    const auto next = static_cast<Term>(unknowns_.size());
    const Symbol* symbol = symbol_of(next);
    std::vector<Term> found;
    const auto add = [&](std::span<const Term> parts) {
      for (const Term part : parts) std::ranges::copy(unknowns_[ir::index_of(part)], std::back_inserter(found));
    };
    if (symbol != nullptr) {
      add(symbol->bodies);
      std::erase(found, symbol->place);
    }
    add(symbol != nullptr ? std::span<const Term>(symbol->arguments) : terms[next].inputs());
    if (symbol == nullptr && terms[next].op == Op::variable) found.push_back(next);
    std::ranges::sort(found);
    unknowns_.emplace_back(found.begin(), std::unique(found.begin(), found.end()));
  }
  return unknowns_[ir::index_of(term)];
}

bool Theory::reads(Term term, Term variable) { return std::ranges::binary_search(unknowns_in(term), variable); }

bool Theory::is_open(Term term) {
  return std::ranges::any_of(unknowns_in(term), [&](Term variable) {
    return ir::index_of(variable) < is_place_.size() && is_place_[ir::index_of(variable)];
  });
}

Term Theory::rebuilt(const Symbol& symbol) {
  switch (symbol.kind) {
    case Kind::item:
      return intern(symbol, lists[symbol.list].range);
    case Kind::best:
      return best(symbol.interval(), symbol.bodies[0], symbol.bodies[1]);
    case Kind::total:
      return total(symbol.op, symbol.interval(), symbol.bodies[0]);
    case Kind::prefix:
      return prefix(symbol.op, symbol.place, symbol.bodies[0], symbol.arguments[0]);
    case Kind::exclusive_or:
      break;
  }
  return exclusive_or(symbol.arguments);
}

Term Theory::rewritten(Term term, Term variable, std::unordered_map<Term, Term> images) {
  return rewrite(term, variable, images);
}

Term Theory::rewrite(Term term, Term variable, std::unordered_map<Term, Term>& images) {
  if (!reads(term, variable)) return term;
  if (const auto known = images.find(term); known != images.end()) return known->second;
  Term image = term;
  if (const Symbol* symbol = symbol_of(term)) {
    Symbol copy = opened(*symbol);
    for (Term& body : copy.bodies) body = rewrite(body, variable, images);
    for (Term& argument : copy.arguments) argument = rewrite(argument, variable, images);
    image = rebuilt(copy);
  } else if (ir::Node node = terms[term]; node.arity > 0) {
    for (std::size_t i = 0; i < node.arity; ++i) node.operands[i] = rewrite(node.operands[i], variable, images);
    image = node.op == Op::multiply ? product(node.operands[0], node.operands[1])
                                    : terms.make(node.op, node.inputs(), node.number);
  }
  return images[term] = image;
}

std::optional<Term> Theory::root_of(const ir::Linear& form, Term variable) {
  const Int slope = form.coefficient_of(variable);
  if (std::abs(slope) != 1) return std::nullopt;
  const std::optional<ir::Linear> rest = ir::combine({0, {{variable, 1}}}, -slope, form);
  if (!rest) return std::nullopt;
  const Term root = ir::term_of(terms, *rest);
  return reads(root, variable) ? std::nullopt : std::optional(root);
}

std::optional<Theory::Breakpoint> Theory::comparison_of(Term condition, Term compared, Term place) {
  const bool is_equation = terms[condition].op == Op::equal;
  const std::optional<ir::Linear> form = compared_form(terms, condition);
  if (!form) return std::nullopt;
  const Term whole = ir::term_of(terms, *form);
  if (const Term point = terms.add(whole, compared); !reads(point, place)) {
    return Breakpoint{condition, is_equation ? Breakpoint::Test::equal : Breakpoint::Test::at_most, point};
  }
  const Term point = terms.subtract(compared, whole);
  if (reads(point, place)) return std::nullopt;
  if (is_equation) return Breakpoint{condition, Breakpoint::Test::equal, point};
  return Breakpoint{condition, Breakpoint::Test::above, shifted(point, -1)};
}

// No point reads a place that is `bound` around it.
void Theory::add_breakpoints(Term body, Term place, std::vector<Term> bound, std::vector<Breakpoint>& found,
                             Visits& visits) {
  visits.count();
  std::vector<const Symbol*> inner;
  for (const Term term : ir::reachable(terms, {&body, 1})) {
    if (!reads(term, place)) continue;
    if (const Symbol* symbol = symbol_of(term); symbol != nullptr && !symbol->bodies.empty()) inner.push_back(symbol);
    if (terms[term].op != Op::equal && terms[term].op != Op::less_equal) continue;
    const std::optional<ir::Linear> form = compared_form(terms, term);
    if (!form || std::abs(form->coefficient_of(place)) != 1) continue;
    if (std::ranges::any_of(bound, [&](Term it) { return reads(term, it); })) continue;
    if (const std::optional<Breakpoint> point = comparison_of(term, place, place)) found.push_back(*point);
  }
  for (const Symbol* symbol : inner) {
    bound.push_back(symbol->place);
    for (const Term part : symbol->bodies) add_breakpoints(part, place, bound, found, visits);
    bound.pop_back();
  }
}

std::vector<Theory::Breakpoint> Theory::breakpoints(Term body, Term place) {
  std::vector<Breakpoint> found;
  Visits visits;
  add_breakpoints(body, place, {}, found, visits);
  return found;
}

Theory::Cut Theory::cut_near(Term point, const std::vector<Breakpoint>& thresholds) {
  Int least = 0;
  Int greatest = 0;
  Cut cut;
  for (const Breakpoint& threshold : thresholds) {
    const std::optional<Int> offset = terms.constant_of(terms.subtract(threshold.point, point));
    if (!offset || *offset < -widest_cut || *offset > widest_cut) continue;
    least = std::min(least, *offset);
    greatest = std::max(greatest, *offset);
    cut.below[threshold.comparison] = threshold.test == Breakpoint::Test::at_most ? ir::one : ir::zero;
    cut.above[threshold.comparison] = threshold.test == Breakpoint::Test::at_most ? ir::zero : ir::one;
  }
  cut.turn = shifted(point, least + 1);
  cut.width = greatest - least;
  return cut;
}

}  // namespace backsolve::proof::lists
