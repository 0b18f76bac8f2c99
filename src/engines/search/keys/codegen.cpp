#include "engines/search/keys/codegen.hpp"

#include <algorithm>
#include <cstddef>
#include <set>

#include "engines/search/core/kernel.hpp"
#include "engines/search/keys/key_reader.hpp"
#include "ir/algebra.hpp"

namespace backsolve::search {
namespace {

using jit::i64;
using jit::Operand;

constexpr std::size_t most_unbranched_terms = 64;  // a move that is cheaper is worked out even where it is not offered
constexpr std::size_t shortest_run = 6;            // of moves that are worth a branch
constexpr std::size_t shortest_ray = 3;
constexpr std::size_t most_terms_by_turn = 20'000;
constexpr std::size_t terms_in_a_step = 32;  // so that long rules poll the budget as often as short ones
constexpr unsigned tested_at_once = 16;      // successors
constexpr Int longest_shared_loop = 4;

// The model for the positions that fit, with that player to move if one is given.
ir::Model narrowed(const ir::Model& model, const Packing& packing, std::optional<Int> turn = std::nullopt) {
  std::vector<ir::Assumption> assumptions;
  if (turn) assumptions.push_back({model.turn, {*turn, *turn}});
  for (std::size_t cell = 0; cell < model.cells.size(); ++cell) {
    const Field& field = packing.fields()[cell];
    if (field.is_cut) assumptions.push_back({model.cells[cell].term, field.window});
  }
  return assumptions.empty() ? model : ir::specialise(model, assumptions);
}

std::vector<Operand> load_key(Operand keys, Operand index, const Packing& packing) {
  std::vector<Operand> key;
  const Int words = packing.shape().words;
  for (Int word = 0; word < words; ++word) key.push_back(load(i64, keys, index * words + word));
  return key;
}

void store_key(const std::vector<Operand>& key, Operand keys, Operand index) {
  const auto words = static_cast<Int>(key.size());
  for (Int word = 0; word < words; ++word) jit::store(key[static_cast<std::size_t>(word)], keys, index * words + word);
}

Operand is_faulty(KeyReader& reader, const ir::Faults& faults) {
  const Operand error = reader.emitter().condition(faults.error);
  return error | reader.emitter().condition(faults.overflow);
}

Operand result_of(KeyReader& reader, const ir::Ending& ending) {
  const Operand value = reader.emitter().integer(ending.value);
  if (ending.verdict == lang::Verdict::win) return 1 - value * 2;
  return ending.verdict == lang::Verdict::draw ? value * 0 : value;
}

// Calls `work` for the code of each player's turn, or once if there is one model for both.
void by_turn(jit::Builder& code, std::vector<ir::Model>& models, const Packing& packing, jit::Tables& tables,
             const std::vector<Operand>& key, FunctionRef<void(ir::Model&, KeyReader&)> work) {
  const auto write = [&](ir::Model& model) {
    KeyReader reader(code, model, packing, tables, key);
    work(model, reader);
  };
  if (models.size() == 1) return write(models[0]);
  code.when(
      equal(key[0] & static_cast<Int>(packing.turn_bit()), 0), [&] { write(models[0]); }, [&] { write(models[1]); });
}

// A transition, with what is left to test of its guard.
struct MoveCode {
  const ir::Transition* transition = nullptr;
  std::vector<ir::Term> conditions;  // where one fails, the whole transition can be skipped
  ir::Term rest = ir::one;
};

MoveCode code_for(ir::Model& model, const ir::Transition& transition) {
  if (!transition.faults.none()) return {&transition, {}, transition.guard};
  MoveCode candidate{&transition};
  for (const ir::Term condition : ir::conjuncts(model.terms, transition.guard)) {
    const auto is_read = [&](const ir::Binder& binder) { return depends_on(model.terms, condition, binder.variable); };
    if (std::any_of(transition.binders.begin(), transition.binders.end(), is_read)) {
      candidate.rest = model.terms.both(candidate.rest, condition);
    } else {
      candidate.conditions.push_back(condition);
    }
  }
  return candidate;
}

struct Stretch {
  std::span<MoveCode> candidates;
  ir::Term shared = ir::one;  // `one` for a lone transition
};

// A bound on a number is also shared by a move with a tighter one, as the squares along a ray have.
bool needs(ir::Terms& terms, const MoveCode& move, ir::Term condition) {
  const ir::Term test = terms[condition].op == ir::Op::logical_not ? terms[condition].operands[0] : condition;
  const bool is_bound = terms[test].op == ir::Op::less_equal;
  return std::ranges::any_of(move.conditions, [&](ir::Term own) {
    return own == condition || (is_bound && terms.both(own, condition) == own);
  });
}

std::vector<Stretch> runs_of(ir::Terms& terms, std::span<MoveCode> candidates) {
  std::vector<Stretch> runs;
  for (; !candidates.empty(); candidates = candidates.subspan(runs.back().candidates.size())) {
    Stretch& run = runs.emplace_back(Stretch{candidates.first(1)});
    const bool loops = !candidates.front().transition->binders.empty();
    for (const ir::Term condition : candidates.front().conditions) {
      const auto shares = [&](const MoveCode& each) { return needs(terms, each, condition); };
      const auto length = static_cast<std::size_t>(std::ranges::find_if_not(candidates, shares) - candidates.begin());
      const bool is_ray = length > 1 && std::ranges::count(candidates[1].conditions, condition) == 0;
      if ((loops || length >= (is_ray ? shortest_ray : shortest_run)) && length >= run.candidates.size())
        run = {candidates.first(length), condition};
    }
  }
  return runs;
}

// How many of the first transitions begin with the same short loop.
std::size_t sharing_a_loop(const ir::Terms& terms, std::span<const ir::Transition> transitions) {
  if (transitions.front().binders.empty()) return 0;
  const ir::Binder& first = transitions.front().binders.front();
  if (!terms.range(first.variable).within({0, longest_shared_loop - 1})) return 0;
  const auto shares = [&](const ir::Transition& it) {
    return !it.binders.empty() && it.binders[0].variable == first.variable && it.binders[0].low == first.low &&
           it.binders[0].high == first.high;
  };
  return static_cast<std::size_t>(std::ranges::find_if_not(transitions, shares) - transitions.begin());
}

// Where every move ends in one test of its result, and the moves share little of that work, takes the test out of their
// guards and gives it. It is then compiled once, and run on vectors of successors. Otherwise gives `one`.
ir::Term take_result_test(const ir::Terms& terms, std::vector<ir::Transition>& transitions) {
  std::optional<ir::Term> test;
  std::vector<ir::Term> whole;
  std::vector<ir::Term> partial;
  for (const ir::Transition& move : transitions) {
    if (move.guard == ir::zero) continue;
    if (!move.result_test || move.result_test->after != test.value_or(move.result_test->after)) return ir::one;
    test = move.result_test->after;
    whole.push_back(move.guard);
    partial.push_back(move.result_test->before);
  }
  const auto size = [&](std::span<const ir::Term> roots) { return std::ssize(ir::reachable(terms, roots)); };
  if (!test || size(whole) - size(partial) < std::ssize(whole) * std::max<Int>(size({&*test, 1}) / 3, 16)) {
    return ir::one;
  }
  for (ir::Transition& move : transitions) {
    if (move.guard != ir::zero) move.guard = move.result_test.value().before;
  }
  return *test;
}

class ExpandWriter {
 public:
  ExpandWriter(jit::Module& module, const Packing& packing, ProgramOptions options, jit::Tables& tables)
      : code_(module.define("expand", i64, {jit::pointer})),
        packing_(packing),
        options_(options),
        tables_(tables),
        arguments_(code_.argument(0)),
        done_(code_.variable(number(offsetof(ExpandArguments, done)))),
        size_(code_.variable(number(offsetof(ExpandArguments, size)))),
        start_(code_.variable(i64)),
        fuel_(code_.variable(number(offsetof(ExpandArguments, fuel)))),
        mark_(code_.variable(i64)),
        result_(code_.variable(i64)),
        successors_(code_.variable(address(offsetof(ExpandArguments, successors)))),
        trouble_(code_.target()) {}

  void write(std::vector<ir::Model>& models) {
    const auto goes_on = [&] {
      const Operand has_keys = less(done_.get(), number(offsetof(ExpandArguments, count)));
      return has_keys & less(size_.get(), number(offsetof(ExpandArguments, enough)));
    };
    code_.while_loop(goes_on, [&] {
      start_.set(size_.get());
      refill_if(code_.constant(jit::i1, 0));
      mark_.set(code_.constant(i64, 0));
      result_.set(code_.constant(i64, 0));
      finished_ = code_.target();
      by_turn(code_, models, packing_, tables_,
              load_key(address(offsetof(ExpandArguments, keys)), done_.get(), packing_),
              [&](ir::Model& model, KeyReader& reader) { write_position(model, reader); });
      code_.place(finished_);
      jit::store(size_.get(), address(offsetof(ExpandArguments, ends)), done_.get());
      jit::store(resize(mark_.get(), 8), address(offsetof(ExpandArguments, marks)), done_.get());
      jit::store(result_.get(), address(offsetof(ExpandArguments, results)), done_.get());
      done_.set(done_.get() + 1);
    });
    leave(size_.get(), 1);
    code_.place(trouble_);
    leave(start_.get(), 0);
  }

 private:
  static Int slot(std::size_t offset) { return static_cast<Int>(offset / sizeof(Word)); }
  Operand number(std::size_t offset) const { return load(i64, arguments_, slot(offset)); }
  Operand address(std::size_t offset) const { return load(jit::pointer, arguments_, slot(offset)); }

  void leave(Operand size, Int result) {
    jit::store(done_.get(), arguments_, slot(offsetof(ExpandArguments, done)));
    jit::store(size, arguments_, slot(offsetof(ExpandArguments, size)));
    jit::store(fuel_.get(), arguments_, slot(offsetof(ExpandArguments, fuel)));
    code_.leave(code_.constant(i64, result));
  }

  void give_up_if(Operand condition) { code_.jump_if(condition, trouble_, jit::BranchHint::rarely); }

  void refill_if(Operand is_due) {
    const auto refill = [&] {
      jit::store(size_.get(), arguments_, slot(offsetof(ExpandArguments, size)));
      jit::store(fuel_.get(), arguments_, slot(offsetof(ExpandArguments, fuel)));
      give_up_if(equal(code_.call_at(address(offsetof(ExpandArguments, refill)), i64, {arguments_}), 0));
      successors_.set(address(offsetof(ExpandArguments, successors)));
      fuel_.set(number(offsetof(ExpandArguments, fuel)));
    };
    code_.when(is_due | less_equal(number(offsetof(ExpandArguments, room)), size_.get()), refill, {},
               jit::BranchHint::rarely);
  }

  void write_position(ir::Model& model, KeyReader& reader) {
    jit::Emitter& emitter = reader.emitter();
    if (options_.checks_maps) {
      give_up_if(is_faulty(reader, model.legal.faults) | ~emitter.condition(model.legal.value));
      for (const ir::Map& map : *model.maps) give_up_if(is_faulty(reader, map.faults));
    }
    bool has_moved = false;
    for (const ir::Ending& ending : model.endings) {
      if (ending.reads_stuck && !std::exchange(has_moved, true)) write_moves(model, reader);
      give_up_if(is_faulty(reader, ending.faults));
      code_.when(emitter.condition(ending.condition), [&] {
        const jit::Emitter::Scope scope(emitter);
        result_.set(result_of(reader, ending));
        mark_.set(code_.constant(i64, Moves::ended));
        size_.set(start_.get());
        code_.jump(finished_);
      });
    }
    give_up_if(is_faulty(reader, model.mover.faults));
    mark_.set(mark_.get() | emitter.integer(model.mover.value));
  }

  void write_moves(ir::Model& model, KeyReader& reader) {
    std::vector<ir::Transition> transitions = model.transitions;
    const bool may_filter = packing_.shape().words == 1 && !model.rules->scored && !model.rules->has_parts &&
                            model.terms.constant_of(model.turn);
    const ir::Term test = may_filter ? take_result_test(model.terms, transitions) : ir::one;
    write_transitions(model, reader, transitions);
    if (test != ir::one) write_filter(model, test);
    reader.emitter().bind(model.stuck, equal(size_.get(), start_.get()) & equal(mark_.get(), 0));
  }

  // Keeps the position's successors that pass. The lanes past the last of them are in the slack.
  void write_filter(ir::Model& model, ir::Term test) {
    const Operand successors = successors_.get();
    const Operand end = size_.get();
    size_.set(start_.get());
    code_.for_range(start_.get(), end, tested_at_once, [&](Operand first) {
      KeyReader reader(code_, model, packing_, tables_, {load(i64.with_lanes(tested_at_once), successors, first)});
      const Operand passes = reader.emitter().condition(test) & code_.constant(jit::i1.with_lanes(tested_at_once), 1);
      const Operand present = (code_.constant(i64, 1) << min(end - first, tested_at_once)) - 1;
      const Operand kept = resize(reinterpret(passes, i64.with_bits(tested_at_once)), 64) & present;
      Operand size = size_.get();
      for (Int lane = 0; lane < tested_at_once; ++lane) {
        jit::store(load(i64, successors, first + lane), successors, size);
        size = size + (shift_right(kept, lane) & 1);
      }
      size_.set(size);
    });
  }

  void write_transitions(ir::Model& model, KeyReader& reader, std::span<ir::Transition> transitions) {
    std::vector<MoveCode> candidates;
    while (!transitions.empty()) {
      const std::span<ir::Transition> some =
          transitions.first(std::max<std::size_t>(1, sharing_a_loop(model.terms, transitions)));
      transitions = transitions.subspan(some.size());
      if (some.size() == 1) {
        candidates.push_back(code_for(model, some.front()));
        continue;
      }
      write_runs(model, reader, candidates);
      candidates.clear();
      const ir::Binder shared = some.front().binders.front();
      for (ir::Transition& transition : some) transition.binders.erase(transition.binders.begin());
      write_loop(model, reader, shared, [&] { write_transitions(model, reader, some); });
    }
    write_runs(model, reader, candidates);
  }

  // Moves that follow each other and share a condition are skipped together. A condition that several runs need is
  // worked out once, before them.
  void write_runs(ir::Model& model, KeyReader& reader, std::span<MoveCode> candidates) {
    const std::vector<Stretch> runs = runs_of(model.terms, candidates);
    std::map<ir::Term, std::size_t> users;
    for (const Stretch& run : runs) {
      std::set<ir::Term> used;
      for (const MoveCode& each : run.candidates) used.insert(each.conditions.begin(), each.conditions.end());
      for (const ir::Term condition : used) {
        if (++users[condition] == 2 && runs.size() < candidates.size()) reader.emitter().natural(condition);
      }
    }
    for (const Stretch& run : runs) {
      if (run.shared == ir::one) {
        write_binders(model, reader, run.candidates.front(), 0);
        continue;
      }
      for (MoveCode& each : run.candidates) std::erase(each.conditions, run.shared);
      code_.when(reader.emitter().condition(run.shared), [&] {
        const jit::Emitter::Scope scope(reader.emitter());
        write_runs(model, reader, run.candidates);
      });
    }
  }

  void write_binders(ir::Model& model, KeyReader& reader, const MoveCode& candidate, std::size_t depth) {
    const ir::Transition& transition = *candidate.transition;
    if (depth == transition.binders.size()) return write_move(model, reader, candidate);
    write_loop(model, reader, transition.binders[depth], [&] { write_binders(model, reader, candidate, depth + 1); });
  }

  void write_loop(ir::Model& model, KeyReader& reader, const ir::Binder& binder, FunctionRef<void()> body) {
    const auto write_step = [&] {
      body();
      fuel_.set(fuel_.get() - static_cast<Int>(1 + model.terms.size() / terms_in_a_step));
      refill_if(less_equal(fuel_.get(), 0));
    };
    reader.emitter().for_each(binder, write_step, jit::BranchHint::mostly);
  }

  void write_move(ir::Model& model, KeyReader& reader, const MoveCode& candidate) {
    const ir::Transition& transition = *candidate.transition;
    jit::Emitter& emitter = reader.emitter();
    give_up_if(is_faulty(reader, transition.faults));
    if (transition.guard == ir::zero) return;
    ir::Term rest = candidate.rest;
    for (const ir::Term condition : candidate.conditions) rest = model.terms.both(rest, condition);
    const Operand guard = emitter.condition(rest);
    if (!transition.splits && is_cheap(model, transition)) {
      return write_successor(model, reader, transition, transition.next, guard, 0);
    }
    code_.when(guard, [&] {
      const jit::Emitter::Scope scope(emitter);
      const Operand always = code_.constant(jit::i1, 1);
      if (!transition.splits) return write_successor(model, reader, transition, transition.next, always, 0);
      const Operand first = size_.get();
      for (const ir::Part& part : transition.parts) {
        const Operand link = select(equal(size_.get(), first), 0, Moves::joined);
        write_successor(model, reader, transition, part.cells, emitter.condition(part.when), link);
      }
      mark_.set(mark_.get() | select(equal(size_.get(), first), Moves::empties, 0));
    });
  }

  static bool is_cheap(const ir::Model& model, const ir::Transition& transition) {
    std::vector<ir::Term> roots{transition.gain, transition.next_turn};
    std::copy_if(transition.next.begin(), transition.next.end(), std::back_inserter(roots),
                 [&](ir::Term cell) { return model.terms[cell].op != ir::Op::variable; });
    return ir::reachable(model.terms, roots).size() <= most_unbranched_terms;
  }

  void write_successor(ir::Model& model, KeyReader& reader, const ir::Transition& transition,
                       std::span<const ir::Term> cells, Operand is_offered, Operand link) {
    jit::Emitter& emitter = reader.emitter();
    give_up_if(is_offered & emitter.condition(reader.misfit(cells)));
    const Operand size = size_.get();
    store_key(reader.key_of(cells, transition.next_turn), successors_.get(), size);
    if (model.rules->has_parts) {
      jit::store(resize(code_.constant(i64, 0) | link, 8), address(offsetof(ExpandArguments, links)), size);
    }
    if (model.rules->scored)
      jit::store(emitter.integer(transition.gain), address(offsetof(ExpandArguments, gains)), size);
    size_.set(size + resize(is_offered, 64));
  }

  jit::Builder& code_;
  const Packing& packing_;
  ProgramOptions options_;
  jit::Tables& tables_;
  Operand arguments_;
  jit::LocalVariable done_;
  jit::LocalVariable size_;
  jit::LocalVariable start_;  // the size before this position
  jit::LocalVariable fuel_;
  jit::LocalVariable mark_;
  jit::LocalVariable result_;
  jit::LocalVariable successors_;
  jit::JumpTarget trouble_;
  jit::JumpTarget finished_;
};

// Writes `void name(keys, count, numbers)`.
void write_for_each_key(jit::Module& module, const std::string& name, std::vector<ir::Model>& models,
                        const Packing& packing, jit::Tables& tables,
                        FunctionRef<Operand(ir::Model&, KeyReader&)> number_of) {
  jit::Builder& code = module.define(name, jit::nothing, {jit::pointer, i64, jit::pointer});
  code.for_range(code.constant(i64, 0), code.argument(1), 1, [&](Operand index) {
    by_turn(code, models, packing, tables, load_key(code.argument(0), index, packing),
            [&](ir::Model& model, KeyReader& reader) {
              jit::store(code.constant(i64, 0) | number_of(model, reader), code.argument(2), index);
            });
  });
  code.leave();
}

Operand plain_result(ir::Model& model, KeyReader& reader) {
  const auto reads_stuck = [](const ir::Ending& ending) { return ending.reads_stuck; };
  Operand result = Expander::unjudged;
  for (auto ending = std::find_if(model.endings.begin(), model.endings.end(), reads_stuck);
       ending != model.endings.begin();) {
    --ending;
    const Operand holds = reader.emitter().condition(ending->condition);
    result = select(holds, result_of(reader, *ending), result);
    result = select(is_faulty(reader, ending->faults), Expander::unjudged, result);
  }
  return result;
}

std::size_t slack_of(const ir::Model& model) {
  std::size_t slack = 1 + tested_at_once;
  for (const ir::Transition& transition : model.transitions) slack += std::max<std::size_t>(1, transition.parts.size());
  return slack;
}

}  // namespace

std::size_t write_play(jit::Module& module, const ir::Model& model, const Packing& packing, ProgramOptions options,
                       jit::Tables& tables) {
  std::vector<ir::Model> models;
  if (options.first_player_only) {
    models.push_back(narrowed(model, packing, 0));
  } else if (model.terms.size() > most_terms_by_turn &&
             std::ranges::none_of(model.transitions, [](const auto& it) { return it.result_test.has_value(); })) {
    models.push_back(narrowed(model, packing));
  } else {
    for (const Int turn : {0, 1}) models.push_back(narrowed(model, packing, turn));
  }
  ExpandWriter(module, packing, options, tables).write(models);
  write_for_each_key(module, "judge", models, packing, tables,
                     [](ir::Model& own, KeyReader& reader) { return plain_result(own, reader); });
  return std::max(slack_of(models.front()), slack_of(models.back()));
}

void write_images(jit::Module& module, const ir::Model& model, const Packing& packing, jit::Tables& tables) {
  ir::Model own = narrowed(model, packing);
  jit::Builder& code = module.define("images", i64, {jit::pointer, jit::pointer});
  KeyReader reader(code, own, packing, tables, load_key(code.argument(0), 0, packing));
  Operand count = code.constant(i64, 0);
  Operand fails = code.constant(jit::i1, 0);
  for (const ir::Map& map : *own.maps) {
    const Operand is_taken = reader.emitter().condition(map.when);
    fails = fails | is_faulty(reader, map.faults);
    fails = fails | (is_taken & reader.emitter().condition(reader.misfit(map.next)));
    store_key(reader.key_of(map.next, map.next_turn), code.argument(1), count);
    count = count + resize(is_taken, 64);
  }
  code.leave(select(fails, -1, count));
}

void write_measure(jit::Module& module, const ir::Model& model, const Packing& packing, jit::Tables& tables) {
  std::vector<ir::Model> models{narrowed(model, packing)};
  write_for_each_key(module, "measure", models, packing, tables, [](ir::Model& own, KeyReader& reader) {
    const Operand fails = is_faulty(reader, own.measure->faults);
    return select(fails, -1, reader.emitter().integer(own.measure->value));
  });
}

}  // namespace backsolve::search
