#include "proof/lists/guess/potentials.hpp"

#include <algorithm>

#include "base/arithmetic.hpp"

namespace backsolve::proof::lists {
namespace {

constexpr std::size_t most_series = 5;
constexpr std::size_t most_potentials = 14;
constexpr Int largest_slope = 2;  // a bound on the items that lies further from 0 is taken for an accident

// A term in a place, and by how much it changes from each place to the next, at all the points.
struct Series {
  Potential potential;
  std::vector<Int> changes;
};

class PotentialGuesser {
 public:
  PotentialGuesser(Theory& theory, PointEvaluator& evaluate)
      : theory_(theory), terms_(theory.terms), evaluate_(evaluate), place_(theory.new_place()) {}

  std::vector<Potential> guess(const std::vector<Term>& symbols, const std::vector<std::vector<const Point*>>& samples,
                               bool is_thorough) {
    for (const std::vector<const Point*>& sample : samples) {
      points_ = sample;
      add_sampled(symbols, is_thorough);
    }
    if (!is_thorough) return found_;
    for (const Series& series : series_) {
      const Int least = least_change(series, 1);
      add(sloped(series, -1, std::abs(least) <= largest_slope ? -least : 0));
    }
    for_each_pair([&](const Series& left, const Series& right) {
      add(combined(left, -1, right).potential);
      add(combined(right, -1, left).potential);
    });
    return found_;
  }

 private:
  void add_sampled(const std::vector<Term>& symbols, bool is_thorough) {
    series_.clear();
    std::set<std::size_t> lists;
    for (const Term variable : symbols) {
      const Symbol& symbol = *theory_.symbol_of(variable);
      if (symbol.kind == Symbol::Kind::prefix && symbol.op == Op::add) add_series(theory_.opened(symbol));
      if (symbol.kind != Symbol::Kind::item || symbol.arguments.size() > 1 || !is_thorough) continue;
      const std::optional<std::size_t> sorting = theory_.lists[symbol.list].sorting;
      if (!sorting || theory_.sortings[*sorting].items == symbol.list) lists.insert(symbol.list);
    }
    // They nearly always serve alone, and each potential costs hundreds of facts.
    if (alternates_ && !is_thorough) return;
    for (const Series& series : series_) {
      add_bounds(series, largest_slope);
      for (const Int modulus : {2, 3}) add_congruence(series, modulus);
    }
    for_each_pair([&](const Series& left, const Series& right) { add_relations(left, right); });
    for (const std::size_t list : lists) {
      const Stretch steps{place_, ir::zero, theory_.shifted(theory_.lists[list].length, -1)};
      const Series items = sampled({steps, theory_.item(list, place_), theory_.lists[list].sorting});
      if (!items.potential.sorting || least_change(items, 1) > 0) add_bounds(items, 0);
    }
  }

  void add(const Potential& potential) {
    const auto is_same = [&](const Potential& it) { return it.value == potential.value; };
    if (found_.size() < most_potentials && std::ranges::none_of(found_, is_same)) found_.push_back(potential);
  }

  Series sampled(const Potential& potential) {
    Series series{potential};
    for (const Point* point : points_) {
      evaluate_.move_to(*point);
      const Int high = evaluate_(potential.interval.high);
      for (Int place = 0, last = evaluate_.at(potential.value, place_, 0); place < high; ++place) {
        const Int next = evaluate_.at(potential.value, place_, place + 1);
        series.changes.push_back(next - std::exchange(last, next));
      }
    }
    return series;
  }

  // It runs as far as its body stays inside the list.
  void add_series(const Symbol& prefix) {
    std::vector<Read> reads = items_read(theory_, prefix.bodies[0], prefix.place);
    std::erase_if(reads, [&](const Read& read) { return read.is_reversed || theory_.is_open(read.extent); });
    if (reads.empty() || series_.size() == most_series) return;
    Int reach = 0;
    for (const Read& read : reads) reach = std::max(reach, terms_.constant_of(read.offset).value_or(0));
    const Term value = theory_.prefix(prefix.op, prefix.place, prefix.bodies[0], place_);
    if (std::ranges::any_of(series_, [&](const Series& it) { return it.potential.value == value; })) return;
    const UnknownList& list = theory_.lists[reads[0].list];
    const Potential potential{{place_, ir::zero, theory_.shifted(reads[0].extent, -reach)}, value, list.sorting};
    series_.push_back(sampled(potential));
    const Term item = at_parity(theory_, prefix.bodies[0], prefix.place, 0);
    if (item != prefix.bodies[0]) add_alternating(potential, theory_.at(item, prefix.place, place_));
  }

  // Where items never fall, or never rise, their alternating sum is made of gaps of one sign. `evens` sums every other.
  void add_alternating(Potential evens, Term item) {
    const Term all = theory_.prefix(Op::add, place_, item, place_);
    const Term alternating = terms_.subtract(terms_.add(evens.value, evens.value), all);
    const Term is_odd = terms_.make(Op::modulo, place_, terms_.constant(2));
    if (!evens.sorting) evens.interval.high = theory_.shifted(evens.interval.high, -1);
    for (const Term gaps : {terms_.add(alternating, terms_.select(is_odd, ir::zero, item)),
                            terms_.subtract(terms_.select(is_odd, item, ir::zero), alternating)}) {
      evens.value = gaps;
      const Series series = sampled(evens);
      for (const Int sign : {1, -1}) {
        if (least_change(series, sign) != 0 || least_change(series, -sign) == 0) continue;
        add(sloped(series, sign, 0));
        alternates_ = true;
      }
    }
  }

  void for_each_pair(FunctionRef<void(const Series&, const Series&)> visit) {
    for (std::size_t i = 0; i < series_.size(); ++i) {
      for (std::size_t j = 0; j < i; ++j) {
        const Potential &one = series_[i].potential, &other = series_[j].potential;
        if (one.interval.high == other.interval.high && one.sorting == other.sorting) visit(series_[j], series_[i]);
      }
    }
  }

  Series combined(Series left, Int weight, const Series& right) {
    Term& value = left.potential.value;
    value = terms_.add(value, terms_.multiply(right.potential.value, terms_.constant(weight)));
    for (std::size_t i = 0; i < left.changes.size(); ++i) left.changes[i] += weight * right.changes[i];
    return left;
  }

  static Int least_change(const Series& series, Int sign) {
    Int least = INT64_MAX;
    for (const Int change : series.changes) least = std::min(least, sign * change);
    return least;
  }

  Potential sloped(const Series& series, Int sign, Int slope) {
    Potential potential = series.potential;
    const Term value = terms_.multiply(potential.value, terms_.constant(sign));
    potential.value = terms_.subtract(value, terms_.multiply(place_, terms_.constant(slope)));
    return potential;
  }

  void add_bound(const Series& series, Int sign, Int steepest) {
    const Int slope = least_change(series, sign);
    if (slope >= -steepest && slope <= largest_slope) add(sloped(series, sign, slope));
  }

  void add_bounds(const Series& series, Int steepest) {
    for (const Int sign : {1, -1}) add_bound(series, sign, steepest);
  }

  void add_congruence(const Series& series, Int modulus) {
    const auto residue = [&](Int change) { return floor_modulo(change, modulus); };
    if (series.changes.empty() || std::ranges::min(series.changes) == std::ranges::max(series.changes)) return;
    const Int slope = residue(series.changes[0]);
    if (std::ranges::any_of(series.changes, [&](Int change) { return residue(change) != slope; })) return;
    Potential potential = sloped(series, 1, slope);
    potential.value = terms_.negation(terms_.make(Op::modulo, potential.value, terms_.constant(modulus)));
    add(potential);
  }

  // Only a bound that is tighter than those of the two apart.
  void add_relations(const Series& left, const Series& right) {
    if (left.changes.empty()) return;
    for (const Int modulus : {2, 3}) add_congruence(combined(left, -1, right), modulus);
    for (const auto& [one, weight, other] :
         {std::tuple{&left, -1, &right}, {&left, 1, &right}, {&left, -2, &right}, {&right, -2, &left}}) {
      const Series both = combined(*one, weight, *other);
      for (const Int sign : {1, -1}) {
        if (least_change(both, sign) > least_change(*one, sign) + least_change(*other, sign * weight)) {
          add_bound(both, sign, 1);
        }
      }
    }
  }

  Theory& theory_;
  ir::Terms& terms_;
  PointEvaluator& evaluate_;
  Term place_;
  std::vector<const Point*> points_;
  std::vector<Series> series_;
  std::vector<Potential> found_;
  bool alternates_ = false;  // some potential is of an alternating sum
};

}  // namespace

std::vector<Potential> guess_potentials(Theory& theory, PointEvaluator& evaluate, const std::vector<Term>& symbols,
                                        const std::vector<std::vector<const Point*>>& samples, bool is_thorough) {
  return PotentialGuesser(theory, evaluate).guess(symbols, samples, is_thorough);
}

}  // namespace backsolve::proof::lists
