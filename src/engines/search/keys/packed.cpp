#include "engines/search/keys/packed.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <exception>
#include <mutex>

#include "base/text.hpp"
#include "engines/search/keys/codegen.hpp"
#include "engines/search/keys/features.hpp"
#include "engines/search/keys/orbit.hpp"
#include "engines/search/keys/symmetry_group.hpp"
#include "eval/maps.hpp"
#include "ir/algebra.hpp"
#include "ir/reverse.hpp"

namespace backsolve::search {
namespace {

constexpr std::size_t most_lowered_terms = 100'000;
constexpr std::size_t longest_compiled_chain = 1500;  // LLVM takes time quadratic in it

constexpr Int full_fuel = 1 << 18;
constexpr std::size_t steps_for_full_fuel = 10;
constexpr std::size_t many_successors = 1 << 16;
constexpr std::size_t successor_words_a_step = 1 << 12;

// Whether the second player's moves and endings are the first's, with the roles changed.
bool players_are_alike(const ir::Model& model) {
  const lang::Rules& rules = *model.rules;
  if (!rules.not_impartial) return true;
  if (rules.mover || rules.endless_winner) return false;
  ir::Terms terms = model.terms;
  ir::Substitution first(terms);
  ir::Substitution second(terms);
  first.set(model.turn, ir::zero);
  second.set(model.turn, ir::one);
  const auto same = [&](ir::Term term) { return first(term) == second(term); };
  const auto add_up_to = [&](ir::Term term, ir::Term sum) {
    const ir::Term own = first(term);
    return terms.add(own, second(term)) == sum;
  };
  const auto ends_alike = [&](const ir::Ending& ending) {
    return same(ending.condition) && same(ending.faults.error) && same(ending.faults.overflow) &&
           add_up_to(ending.value, ending.verdict == lang::Verdict::win ? ir::one : ir::zero);
  };
  const auto moves_alike = [&](const ir::Transition& move) {
    const auto runs_alike = [&](const ir::Binder& binder) { return same(binder.low) && same(binder.high); };
    return same(move.guard) && same(move.faults.error) && same(move.faults.overflow) &&
           std::all_of(move.binders.begin(), move.binders.end(), runs_alike) &&
           std::all_of(move.next.begin(), move.next.end(), same) && add_up_to(move.gain, ir::zero) &&
           add_up_to(move.next_turn, ir::one);
  };
  return same(model.legal.value) && std::all_of(model.endings.begin(), model.endings.end(), ends_alike) &&
         std::all_of(model.transitions.begin(), model.transitions.end(), moves_alike);
}

// `[3][2]`, or `([1], [2], [1])` where the rows differ.
std::string lengths_of(const Value& list) {
  std::vector<std::string> rows;
  for (std::size_t row = 0; list.holds_lists() && row < list.size(); ++row)
    rows.push_back(lengths_of(list.list_at(row)));
  if (std::adjacent_find(rows.begin(), rows.end(), std::not_equal_to()) != rows.end())
    return "(" + join(rows, ", ") + ")";
  return fmt::format("[{}]{}", list.size(), rows.empty() ? "" : rows.front());
}

struct PackedProgram {
  using ForEachKey = void(const Word*, std::size_t, Int*);

  explicit PackedProgram(Budget& budget) : tables(budget) {}

  jit::Tables tables;
  std::vector<Buffer<Word>> group_tables;
  jit::Code code;
  std::size_t slack = 0;
  Int (*expand)(ExpandArguments*) = nullptr;
  ForEachKey* judge = nullptr;
  ForEachKey* measure = nullptr;
  std::vector<void (*)(Word*, std::size_t)> reducers;  // for the group, or for each factor
  Int (*images)(const Word*, Word*) = nullptr;
};

class PackedKernel final : public MoveKernel {
 public:
  PackedKernel(const KernelOptions& given, std::shared_ptr<const ir::Model> lowered)
      : options(given),
        model(std::move(lowered)),
        packing(*model, options.words),
        group(has_maps() ? SymmetryGroup::of(*model, *model->maps, packing) : std::nullopt),
        drops_turn(options.may_drop_turn && !(group && group->flips_turn()) && players_are_alike(*model)),
        features_(features_of(*model, packing)) {
    if (!has_maps() || group) return;
    walked_maps = *model->maps;
    factors = SymmetryGroup::take_factors(*model, walked_maps, packing);
    splits_classes = !factors.empty() && !SymmetryGroup::leave_one_key(factors, *model, walked_maps, packing);
    if (!splits_classes || options.may_split_classes) return;
    splits_classes = false;
    factors.clear();
    walked_maps = *model->maps;
  }

  // Has the keys of `forwards`, and its un-moves.
  PackedKernel(const PackedKernel& forwards, ir::Model unmoves)
      : options(forwards.options),
        model(std::make_shared<const ir::Model>(std::move(unmoves))),
        packing(forwards.packing),
        group(forwards.group),
        drops_turn(forwards.drops_turn),
        is_reversed(true),
        factors(forwards.factors),
        walked_maps(forwards.walked_maps) {}

  KeyShape shape() const override { return packing.shape(); }
  std::unique_ptr<Expander> expander() const override;

  eval::Position unpack(const Word* key) const override {
    return ir::position_of(*model, packing.unpack(key), turn_at(key));
  }

  Player turn_at(const Word* key) const override { return static_cast<Player>(*key >> packing.turn_shift()); }

  std::string description() const override {
    const lang::Rules& rules = *model->rules;
    std::string lists;
    for (lang::Slot slot = rules.first_state; slot < rules.first_local; ++slot) {
      const Value& value = model->bindings[slot].value;
      if (value.is_list()) lists += ", " + rules.variables[slot].name + lengths_of(value);
    }
    return fmt::format("{} cells packed into words{}{}", model->cells.size(), drops_turn ? " without the turn" : "",
                       lists);
  }

  std::vector<std::string> features() const override {
    std::vector<std::string> names;
    for (const KeyFeature& feature : features_) names.push_back(feature.name);
    if (model->measure) names.emplace_back("(the declared measure)");
    return names;
  }

  MeasureFunction measure_function(const std::vector<Int>& weights) const override {
    MeasureFunction plain = measure_function_of(features_, weights, packing);
    if (!model->measure || weights.back() == 0) return plain;
    return [plain, measure = program().measure, weight = static_cast<Word>(weights.back()), words = shape().words](
               const Word* keys, std::size_t count, Int* numbers) {
      plain(keys, count, numbers);
      for (std::size_t index = 0; index < count; ++index) {
        Int declared = 0;
        measure(keys + index * words, 1, &declared);
        numbers[index] = static_cast<Int>(static_cast<Word>(numbers[index]) + weight * static_cast<Word>(declared));
      }
    };
  }

  std::vector<KeyDigit> digits() const override {
    if (shape().words > 1 || std::ranges::any_of(packing.fields(), &Field::is_cut)) return {};
    std::vector<KeyDigit> digits{{packing.turn_shift(), has_one_turn() ? 1U : 2U}};
    for (const Field& field : packing.fields()) digits.push_back({field.shift, field.codes()});
    std::ranges::reverse(digits);
    return digits;
  }

  std::unique_ptr<MoveKernel> reversed() const override {
    if (digits().empty() || splits_classes) return nullptr;
    std::optional<ir::Model> unmoves = ir::reversed(*model, *options.budget);
    return unmoves ? std::make_unique<PackedKernel>(*this, std::move(*unmoves)) : nullptr;
  }

  bool has_one_turn() const { return drops_turn || (group && group->flips_turn()) || model->rules->mover; }
  bool has_maps() const { return model->maps && !model->maps->empty(); }

  const PackedProgram& program() const {
    const std::lock_guard lock(mutex_);
    if (!program_) program_ = compile();
    return *program_;
  }

  const KernelOptions options;
  const std::shared_ptr<const ir::Model> model;
  const Packing packing;
  const std::optional<SymmetryGroup> group;
  const bool drops_turn;
  const bool is_reversed = false;

  // Where the maps form no one group: each factor is applied, and then the other maps are followed.
  std::vector<SymmetryGroup> factors;
  std::vector<ir::Map> walked_maps;
  bool splits_classes = false;

 private:
  std::unique_ptr<PackedProgram> compile() const {
    auto program = std::make_unique<PackedProgram>(*options.budget);
    const auto may_fail = [](const ir::Map& map) { return !map.faults.none(); };
    const ProgramOptions form{has_one_turn(),
                              group && !is_reversed && std::any_of(model->maps->begin(), model->maps->end(), may_fail)};
    jit::Module module;
    program->slack = write_play(module, *model, packing, form, program->tables);
    const std::span<const SymmetryGroup> groups = group ? std::span(&*group, 1) : factors;
    const auto reducer = [](std::size_t index) { return fmt::format("reduce{}", index); };
    for (std::size_t index = 0; index < groups.size(); ++index) {
      Buffer<Word>& table = program->group_tables.emplace_back(*options.budget, "the table of symmetries");
      groups[index].write_reduce(module, reducer(index), packing, table);
    }
    if (!walked_maps.empty()) {
      ir::Model walked = *model;
      walked.maps = walked_maps;
      write_images(module, walked, packing, program->tables);
    }
    if (model->measure) write_measure(module, *model, packing, program->tables);
    const jit::OptimisationLevel level =
        module.size() < 20'000 ? jit::OptimisationLevel::quick : jit::OptimisationLevel::least;
    const jit::Code& code = program->code = jit::compile(module.text(), level, *options.budget);
    program->expand = code.function<Int(ExpandArguments*)>("expand");
    program->judge = code.function<PackedProgram::ForEachKey>("judge");
    for (std::size_t index = 0; index < groups.size(); ++index) {
      program->reducers.push_back(code.function<void(Word*, std::size_t)>(reducer(index)));
    }
    if (!walked_maps.empty()) program->images = code.function<Int(const Word*, Word*)>("images");
    if (model->measure) program->measure = code.function<PackedProgram::ForEachKey>("measure");
    return program;
  }

  std::vector<KeyFeature> features_;
  mutable std::mutex mutex_;
  mutable std::unique_ptr<PackedProgram> program_;
};

class PackedExpander final : public Expander {
 public:
  explicit PackedExpander(const PackedKernel& kernel)
      : kernel_(kernel),
        rules_(*kernel.model->rules),
        budget_(*kernel.options.budget),
        words_(kernel.shape().words),
        slow_(kernel.options),
        orbit_(budget_, words_, kernel.walked_maps.size()),
        measures_(budget_),
        top_bits_(words_) {
    const auto sorts = [&](const ir::Map& map) { return list_sorted_by(*kernel.model, map).has_value(); };
    reduces_images_ = !kernel.splits_classes && !std::ranges::all_of(kernel.walked_maps, sorts);
    for (const Field& field : kernel.packing.fields()) top_bits_[field.word] |= field.mask() & ~(field.mask() >> 1);
  }

  void expand(const Word* keys, std::size_t count, std::size_t enough, Moves& moves) override {
    moves.clear();
    while (!run_compiled(keys, count, enough, moves)) expand_slowly(keys + moves.positions() * words_, moves);
    if (kernel_.options.checks_measure && program().measure != nullptr) check_measure(keys, moves);
    if (moves.wants_tags) tag(keys, moves);
    reduce(moves);
  }

  void judge(const Word* keys, std::size_t count, Int* results) override { program().judge(keys, count, results); }

  bool pack(const eval::Position& position, Word* key) override {
    write_key(position, key);
    if (kernel_.group) kernel_.group->reduce(kernel_.packing, key);
    for (const SymmetryGroup& factor : kernel_.factors) factor.reduce(kernel_.packing, key);
    if (!kernel_.walked_maps.empty()) follow_maps(key);
    if (kernel_.drops_turn) *key &= ~kernel_.packing.turn_bit();
    return kernel_.turn_at(key) != position.turn;
  }

 private:
  const PackedProgram& program() { return *(program_ != nullptr ? program_ : program_ = &kernel_.program()); }

  void write_key(const eval::Position& position, Word* key) {
    ir::flatten(*kernel_.model, position, variables_);
    if (!kernel_.packing.pack(variables_, key)) throw RestartReason::narrow_keys;
  }

  void resize_successors(std::size_t size) {
    moves_->keys.resize(size * words_);
    moves_->links.resize(size);
    if (rules_.scored) moves_->gains.resize(size);
  }

  void make_room(ExpandArguments& arguments, std::size_t room) {
    arguments.room = room;
    resize_successors(room + program().slack);
    arguments.successors = moves_->keys.data();
    arguments.links = moves_->links.data();
    arguments.gains = moves_->gains.data();
  }

  static Int refill(ExpandArguments* arguments) noexcept {
    auto& self = *static_cast<PackedExpander*>(arguments->owner);
    try {
      const std::size_t growth = arguments->size >= arguments->room ? arguments->size / 2 + 1 : 0;
      // The caller counts the successors, which is too late where one position has very many.
      const bool is_wide = arguments->size > many_successors && arguments->size - many_successors > arguments->enough;
      std::size_t steps = is_wide ? growth * self.words_ / successor_words_a_step : 0;
      if (arguments->fuel <= 0) {
        arguments->fuel = full_fuel;
        steps += steps_for_full_fuel;
      }
      self.budget_.check(static_cast<std::int64_t>(steps));
      if (growth > 0) self.make_room(*arguments, arguments->size + growth);
      return 1;
    } catch (...) {
      self.failure_ = std::current_exception();
      return 0;
    }
  }

  // Goes on from where `moves` is. False if it stops at a position that is left to the interpreter.
  bool run_compiled(const Word* keys, std::size_t count, std::size_t enough, Moves& moves) {
    ExpandArguments arguments{.keys = keys, .count = count, .enough = enough, .refill = refill, .owner = this};
    arguments.done = moves.positions();
    arguments.size = moves.successors();
    arguments.fuel = fuel_;
    arguments.ends = moves.ends.resize(count);
    arguments.marks = moves.marks.resize(count);
    arguments.results = moves.results.resize(count);
    moves_ = &moves;
    make_room(arguments, arguments.size + std::min(enough, 64 * count));
    const bool finished = program().expand(&arguments) != 0;
    fuel_ = arguments.fuel;
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
    moves.ends.resize(arguments.done);
    moves.marks.resize(arguments.done);
    moves.results.resize(arguments.done);
    resize_successors(arguments.size);
    return finished;
  }

  void expand_slowly(const Word* key, Moves& moves) {
    const eval::Position position = kernel_.unpack(key);
    if (kernel_.group) slow_.representative(position);  // raises a fault in a map
    const auto encode = [&](const eval::Position& successor, Moves& out) {
      write_key(successor, out.keys.extend(words_));
      out.links.push_back(0);
    };
    slow_.append(position, encode, moves);
  }

  void check_measure(const Word* keys, const Moves& moves) {
    Int* const before = measures_.resize(moves.positions() + moves.successors());
    Int* const after = before + moves.positions();
    program().measure(keys, moves.positions(), before);
    program().measure(moves.keys.data(), moves.successors(), after);
    for (std::size_t position = 0; position < moves.positions(); ++position) {
      const auto is_lower = [&](Int measure) { return 0 <= measure && measure < before[position]; };
      if (std::all_of(after + moves.begin(position), after + moves.ends[position], is_lower)) continue;
      Moves ignored(budget_);
      expand_slowly(keys + position * words_, ignored);
    }
  }

  // By which cells change. Adding ones carries any difference in a field to its top bit.
  void tag(const Word* keys, Moves& moves) const {
    std::uint16_t* const tags = moves.tags.resize(moves.successors());
    for (std::size_t position = 0, move = 0; position < moves.positions(); ++position) {
      for (; move < moves.ends[position]; ++move) {
        Word change = 0;
        for (unsigned word = 0; word < words_; ++word) {
          const Word differs = keys[position * words_ + word] ^ moves.keys[move * words_ + word];
          const Word tops = top_bits_[word];
          change = (change + ((((differs & ~tops) + ~tops) | differs) & tops)) * 0x9E3779B97F4A7C15;
        }
        tags[move] = static_cast<std::uint16_t>((change >> 32) * Moves::tag_count >> 32);
      }
    }
  }

  // Play may never come where an un-move leads, so a map may fail there. Such a key is in no table.
  void follow_maps(Word* key) {
    const auto images = [&code = program(), reduces = reduces_images_](const Word* from, Word* to) {
      const Int count = code.images(from, to);
      for (std::size_t factor = 0; reduces && count > 0 && factor < code.reducers.size(); ++factor) {
        code.reducers[factor](to, static_cast<std::size_t>(count));
      }
      return count;
    };
    if (orbit_.reduce(key, images) || kernel_.is_reversed) return;
    write_key(slow_.representative(kernel_.unpack(key)).position, key);
  }

  // The players have changed roles exactly where the turn has changed.
  void reduce(Moves& moves) {
    Word* const keys = moves.keys.data();
    const std::size_t count = moves.successors();
    if (!rules_.has_parts) moves.links.assign(count, 0);
    if (!kernel_.has_maps() && !kernel_.drops_turn) return;
    const auto toggle_links = [&, links = moves.links.data(), shift = kernel_.packing.turn_shift()] {
      with_width(words_, [=](auto words) {
        for (std::size_t move = 0; move < count; ++move) {
          links[move] ^= static_cast<std::uint8_t>(keys[move * words] >> shift);
        }
      });
    };
    const bool may_swap = kernel_.drops_turn || !kernel_.group || kernel_.group->flips_turn();
    if (may_swap) toggle_links();
    for (const auto reducer : program().reducers) reducer(keys, count);
    for (std::size_t move = 0; move < count && !kernel_.walked_maps.empty(); ++move) follow_maps(keys + move * words_);
    if (kernel_.drops_turn) {
      for (std::size_t move = 0; move < count; ++move) keys[move * words_] &= ~kernel_.packing.turn_bit();
    } else if (!kernel_.group) {
      toggle_links();
    }
  }

  const PackedKernel& kernel_;
  const lang::Rules& rules_;
  Budget& budget_;
  unsigned words_;
  SlowExpander slow_;
  OrbitWalk orbit_;
  Buffer<Int> measures_;
  std::vector<Word> top_bits_;   // of the fields, by word
  bool reduces_images_ = false;  // by the factors, which a sort leaves as they were
  std::vector<Int> variables_;
  const PackedProgram* program_ = nullptr;
  Moves* moves_ = nullptr;  // those that the compiled code is filling
  Int fuel_ = full_fuel;    // kept between calls, so that many short loops count as one long one does
  std::exception_ptr failure_;
};

std::unique_ptr<Expander> PackedKernel::expander() const { return std::make_unique<PackedExpander>(*this); }

// The most terms in a row of which each reads the one before, as a long loop leaves when it is unrolled.
std::size_t longest_chain_in(const ir::Terms& terms) {
  std::vector<std::size_t> lengths(terms.size());
  for (std::size_t index = 0; index < terms.size(); ++index) {
    for (const ir::Term input : terms[static_cast<ir::Term>(index)].inputs()) {
      lengths[index] = std::max(lengths[index], lengths[ir::index_of(input)] + 1);
    }
  }
  return *std::max_element(lengths.begin(), lengths.end());
}

}  // namespace

std::variant<ir::Model, ir::Unsupported> model_for(const KernelOptions& options, const eval::Position& like) {
  const lang::Rules& rules = *options.instance->rules;
  if (!jit::available()) return ir::Unsupported{"this build has no compiler"};
  const bool wants_maps = options.maps != eval::Maps::none;
  auto lowered = ir::lower(*options.instance,
                           {.like = like,
                            .symmetries = wants_maps,
                            .result_tests = true,
                            .paired_divisors = true,
                            .max_terms = most_lowered_terms},
                           *options.budget);
  ir::Model* const model = std::get_if<ir::Model>(&lowered);
  if (model == nullptr) return lowered;
  if (longest_chain_in(model->terms) > longest_compiled_chain) return ir::Unsupported{"a loop is too long to unroll"};
  if (wants_maps && !model->maps) return ir::Unsupported{"a symmetry map cannot be unrolled"};
  if (options.checks_measure && rules.measure && !model->measure)
    return ir::Unsupported{"the measure cannot be unrolled"};
  return lowered;
}

// A test that every move's result must pass is compiled once.
double compile_seconds(const ir::Model& model) {
  std::vector<ir::Term> written;
  std::vector<ir::Term> compiled;
  for (const ir::Transition& move : model.transitions) {
    written.push_back(move.guard);
    compiled.push_back(move.result_test ? move.result_test->before : move.guard);
  }
  const auto size = [&](const std::vector<ir::Term>& roots) {
    return static_cast<double>(ir::reachable(model.terms, roots).size() + 1);
  };
  const double share = written == compiled ? 1 : std::min(1.0, size(compiled) / size(written));
  return 0.02 + 4e-5 * share * static_cast<double>(model.terms.size());
}

std::unique_ptr<MoveKernel> packed_kernel(const KernelOptions& options, std::shared_ptr<const ir::Model> model) {
  const auto is_unused = [&](const ir::Map& map) {
    return !eval::includes(options.maps, model->rules->symmetries[map.symmetry]);
  };
  if (model->maps && std::any_of(model->maps->begin(), model->maps->end(), is_unused)) {
    ir::Model trimmed = *model;
    std::erase_if(*trimmed.maps, is_unused);
    model = std::make_shared<const ir::Model>(std::move(trimmed));
  }
  return std::make_unique<PackedKernel>(options, std::move(model));
}

}  // namespace backsolve::search
