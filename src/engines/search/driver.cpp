#include "engines/search/driver.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <mutex>

#include "base/effort.hpp"
#include "engines/search/driver_state.hpp"
#include "engines/search/keys/packed.hpp"
#include "engines/search/keys/variable_length_keys.hpp"
#include "engines/search/remoteness_tally.hpp"
#include "eval/maps.hpp"

namespace backsolve::search {
namespace {

// A search that runs out of memory on a stack this shallow has filled its table, and tiers take far less.
constexpr std::size_t shallow_stack = 1000;

// After these, tiers get one try: a game that allows few cut-offs is best not searched again and again.
constexpr std::size_t evictions_before_tiers = 8;

// For games whose numbers may grow: on a sign of that, and after it has ended another method.
constexpr std::size_t suspicious_depth = 1 << 16;
constexpr std::size_t trial_breadth = 1 << 17;
constexpr std::size_t greatest_breadth = 1 << 23;

// Where cells can be large, running out of memory is the cue to look for a formula.
bool has_small_cells(const ir::Model& model) {
  return std::ranges::all_of(model.cells, [&](const ir::Cell& cell) {
    return Wide{model.terms.range(cell.term).high} - model.terms.range(cell.term).low < 256;
  });
}

std::string_view describe_maps(eval::Maps maps) {
  return maps == eval::Maps::none  ? "no symmetry"
         : maps == eval::Maps::all ? "all symmetry"
                                   : "symmetry that keeps the turn";
}

}  // namespace

SearchDriver::SearchDriver(const engine::Job& job, std::shared_ptr<const ir::Model> model)
    : job_(job),
      rules_(*job.instance->rules),
      budget_(*job.budget),
      model_(std::move(model)),
      options_(options_for(job)),
      encoding_(ValueEncoding::of(eval::working_domain(rules_, job.quantity), rules_).value()),
      world_(job.world != nullptr ? *job.world : alone_),
      evictions_(model_ && has_small_cells(*model_) && encoding_.kind != ValueKind::grundy ? evictions_before_tiers
                                                                                           : 0) {
  rebuild(1);
  if (!job_.store.empty()) adopt_stored_table();
}

SearchDriver::~SearchDriver() = default;

bool SearchDriver::accepts(const eval::Position& position) const {
  std::vector<Int> variables;
  return !model_ || ir::flatten(*model_, position, variables);
}

store::TableFiles SearchDriver::stored_table() const {
  const store::TableLayout layout{"search", fmt::format("{}; {}; {}", name_of(encoding_.domain->quantity),
                                                        describe_maps(options_.maps), keyed_->kernel->description())};
  return {job_.store, *job_.instance, layout, budget_};
}

// A table of remoteness serves for outcomes too, and that of a census for any question.
void SearchDriver::adopt_stored_table() {
  const KernelOptions own_options = options_;
  const ValueEncoding own_encoding = encoding_;
  engine::Job census = job_;
  census.purpose = engine::Purpose::census;
  census.maps = eval::common(job_.maps, eval::Maps::keeping_turn);
  for (const KernelOptions& options : {own_options, options_for(census)}) {
    options_ = options;
    rebuild(1);
    for (const eval::ValueDomain* domain : {own_encoding.domain, &eval::remotenesses}) {
      if (domain != own_encoding.domain && own_encoding.kind != ValueKind::outcome) continue;
      encoding_ = ValueEncoding::of(*domain, rules_).value();
      const unsigned words = widest_keys(stored_table());
      if (words > 0) return rebuild(words);
    }
  }
  options_ = own_options;
  encoding_ = own_encoding;
  rebuild(1);
}

void SearchDriver::rebuild(unsigned words) {
  keyed_.reset();
  options_.words = words;
  keyed_ = std::make_unique<Keyed>(Keyed{model_ ? packed_kernel(options_, model_) : variable_length_kernel(options_)});
  keyed_->expander = keyed_->kernel->expander();
}

void SearchDriver::with_retries(FunctionRef<void()> work) {
  world_.run([&] {
    while (true) {
      try {
        return work();
      } catch (RestartReason restart) {
        recover_from(restart);
      } catch (const Error& error) {
        if (!recover_from(error)) throw;
      }
      keyed_->alpha_beta.reset();
      keyed_->pending.reset();
      keyed_->measure.reset();
      budget_.check();
    }
  });
}

void SearchDriver::recover_from(RestartReason restart) {
  const unsigned words = std::max(options_.words, keyed_->kernel->shape().words);
  if (restart == RestartReason::narrow_keys) rebuild(words + (words + 1) / 2);
  if (restart == RestartReason::false_measure) ++attempt_;
  if (restart == RestartReason::cycle) needs_tiers_ = true;
  const bool may_be_endless = restart == RestartReason::cycle || restart == RestartReason::long_play;
  if (may_be_endless && may_go_breadth_first(job_) && !std::exchange(has_gone_breadth_first_, true)) {
    breadth_ = trial_breadth;
  }
}

// False where no other method is left to try.
bool SearchDriver::recover_from(const Error& error) {
  if (error.cause == Error::Cause::memory && evictions_ == evictions_before_tiers && has_filled_memory_) {
    evictions_ = std::numeric_limits<std::size_t>::max();
    needs_tiers_ = false;
  } else if ((error.cause == Error::Cause::overflow || error.cause == Error::Cause::memory) &&
             may_go_breadth_first(job_) && !last_failure_) {
    last_failure_ = error;
    breadth_ = greatest_breadth;
  } else {
    return false;
  }
  keyed_->known.reset();
  keyed_->dense.reset();
  keyed_->context.reset();
  return true;
}

// Grundy values allow no cut-offs, so a lone question about them is quicker by tiers.
bool SearchDriver::goes_depth_first() const {
  if (needs_tiers_ || !may_stop_early(job_)) return false;
  return encoding_.kind != ValueKind::grundy || job_.purpose == engine::Purpose::many;
}

std::optional<Int> SearchDriver::recall(const Word* key) {
  if (keyed_->breadth_first) {
    if (const std::optional<Int> value = keyed_->breadth_first->known(key)) return value;
  }
  if (keyed_->alpha_beta) return keyed_->alpha_beta->known(key);
  Word code = absent;
  if (keyed_->known) keyed_->known->find(key, 1, &code);
  if (keyed_->dense && keyed_->dense->table() != nullptr) code = keyed_->dense->table()->code_of(*key).value_or(code);
  if (!job_.store.empty()) {
    if (!keyed_->archive) keyed_->archive = std::make_unique<TierArchive>(stored_table(), *keyed_->kernel, budget_);
    code = keyed_->archive->find(key).value_or(absent);
  }
  return code == absent ? std::nullopt : std::optional(encoding_.value_of_code(code));
}

SearchDriver::Question SearchDriver::ask(std::span<const eval::Position> positions) {
  const unsigned words = keyed_->kernel->shape().words;
  Question question{words, std::vector<Word>(positions.size() * words)};
  for (std::size_t at = 0; at < positions.size(); ++at) {
    if (at % 1024 == 1023) budget_.check();
    question.swapped.push_back(keyed_->expander->pack(positions[at], &question.keys[at * words]));
    question.values.push_back(recall(question.key(at)));
  }
  return question;
}

std::vector<std::optional<Label>> SearchDriver::labels_of(const Question& question,
                                                          std::span<const eval::Position> positions) const {
  std::vector<std::optional<Label>> labels(positions.size());
  for (std::size_t at = 0; at < positions.size(); ++at) {
    if (const std::optional<Int>& value = question.values[at]) {
      labels[at] = encoding_.label(*value, question.swapped[at], positions[at].turn, job_.quantity);
    }
  }
  return labels;
}

// Leaves to tiers what it does not answer.
void SearchDriver::run_searches(Question& question) {
  if (!question.is_answered() && breadth_ > 0) run_breadth_first(question);
  if (!question.is_answered() && goes_depth_first()) run_alpha_beta(question);
}

void SearchDriver::run_breadth_first(Question& question) {
  std::unique_ptr<BreadthFirstSearch>& search = keyed_->breadth_first;
  if (!search) search = std::make_unique<BreadthFirstSearch>(*keyed_->kernel, encoding_, budget_);
  try {
    search->solve(question.keys, breadth_);
  } catch (const Error& error) {
    if (error.cause != Error::Cause::memory) throw;
  }
  for (std::size_t at = 0; at < question.values.size(); ++at) {
    if (!question.values[at]) question.values[at] = search->known(question.key(at));
  }
  if (question.is_answered()) return last_failure_.reset();
  if (last_failure_) throw Error(*last_failure_);
  breadth_ = 0;
}

void SearchDriver::run_alpha_beta(Question& question) {
  if (!keyed_->alpha_beta) {
    AlphaBeta::Options options{.evictions = evictions_};
    if (may_go_breadth_first(job_) && !has_gone_breadth_first_) options.most_depth = suspicious_depth;
    keyed_->alpha_beta = std::make_unique<AlphaBeta>(*keyed_->kernel, rules_, encoding_, budget_, options);
  }
  try {
    for (std::size_t at = 0; at < question.values.size(); ++at) {
      if (!question.values[at]) question.values[at] = keyed_->alpha_beta->solve(question.key(at));
    }
  } catch (const Error& error) {
    const bool is_memory = error.fault == Fault::limit && budget_.memory_left() < budget_.memory_limit() / 2;
    if (!is_memory || keyed_->alpha_beta->deepest() > shallow_stack) throw;
    keyed_->alpha_beta.reset();
    needs_tiers_ = has_filled_memory_ = true;
    std::fill(question.values.begin(), question.values.end(), std::nullopt);
  }
}

std::vector<Label> SearchDriver::label(std::span<const eval::Position> positions) {
  std::vector<Label> labels;
  with_retries([&] {
    Question question = ask(positions);
    run_searches(question);
    if (world_.any(!question.is_answered())) run_tiers(question);
    for (const std::optional<Label>& label : labels_of(question, positions)) labels.push_back(label.value());
  });
  return labels;
}

bool SearchDriver::has_best_move(const Question& family) {
  Moves moves(budget_);
  keyed_->expander->expand(family.keys.data(), 1, 1, moves);
  for (std::size_t move = 0; move < moves.successors(); ++move) {
    const Word* const key = &moves.keys[move * family.words];
    const std::optional<Int> value = recall(key);
    if (!value) continue;
    const Int reached = encoding_.earlier(negated_if((moves.links[move] & Moves::swapped) != 0, *value));
    if (Wide{reached} + (rules_.scored ? moves.gains[move] : 0) != family.values[0].value()) continue;
    for (std::size_t at = 1; at < family.values.size(); ++at) {
      if (same_key(key, family.key(at), family.words)) return true;
    }
  }
  return false;
}

std::vector<std::optional<Label>> SearchDriver::label_best(std::span<const eval::Position> family) {
  std::vector<std::optional<Label>> labels;
  with_retries([&] {
    if (!may_stop_early(job_) || encoding_.kind == ValueKind::grundy) return;
    Question first = ask(family.first(1));
    run_searches(first);
    if (keyed_->alpha_beta) keyed_->alpha_beta->settle_best_moves(first.keys.data());
    const Question all = ask(family);
    if (all.values[0] && has_best_move(all)) labels = labels_of(all, family);
  });
  if (labels.empty()) std::ranges::copy(label(family), std::back_inserter(labels));
  return labels;
}

std::optional<Label> SearchDriver::known(const eval::Position& position) {
  try {
    return labels_of(ask({&position, 1}), {&position, 1}).front();
  } catch (RestartReason) {
    return std::nullopt;  // a position that does not fit is in no table
  }
}

engine::Census SearchDriver::count(const eval::Position& start) {
  engine::Census census;
  with_retries([&] {
    Question question = ask({&start, 1});
    question.values[0].reset();
    RemotenessTally tally(*keyed_->kernel, encoding_, budget_.threads());
    const auto add = std::bind_front(&RemotenessTally::add, &tally);
    const PassContext::Visit visit = add;
    if (job_.quantity == Quantity::remoteness) question.visit = &visit;
    run_tiers(question);
    census = {labels_of(question, {&start, 1}).front().value(), question.by_winner};
    tally.add_to(census, world_);
  });
  return census;
}

void SearchDriver::list(const eval::Position& start, engine::PositionVisitor visit) {
  with_retries([&] {
    Question question = ask({&start, 1});
    question.values[0].reset();
    std::mutex mutex;
    const auto show = [&](const Word* keys, const Word* codes, std::size_t count, unsigned /*worker*/) {
      const std::lock_guard lock(mutex);
      for (std::size_t at = 0; at < count; ++at) {
        const eval::Position position = keyed_->kernel->unpack(keys + at * question.words);
        visit(position, encoding_.label(encoding_.value_of_code(codes[at]), false, position.turn, job_.quantity));
      }
    };
    const PassContext::Visit visit_keys = show;
    question.visit = &visit_keys;
    run_tiers(question);
  });
}

std::vector<Fact> SearchDriver::facts(const eval::Position& start) {
  Measure measure;
  const bool has_measure = within_effort(budget_, steps_in(1), [&] {
    with_retries([&] { measure = guess_measure(*keyed_->kernel, ask({&start, 1}).keys, 0, budget_); });
  });
  const MoveKernel& kernel = *keyed_->kernel;
  const unsigned bits = 64 * (kernel.shape().words - 1) + kernel.shape().last_bits;
  std::string tiers = measure.is_strict ? "tier by tier" : "tier by tier, with retrograde analysis inside a tier";
  if (suits_dense(measure, false) && kernel.reversed())
    tiers += ", or in a dense table by un-moves if the game is large";
  return {{"keys", fmt::format("{} bits: {}; {}", bits, kernel.description(), describe_maps(options_.maps))},
          {"measure", has_measure ? describe(kernel, measure) + ", guessed from playouts and checked at every move"
                                  : "not known, since playouts take too long"},
          {"method", goes_depth_first() ? "depth first with cut-offs; if a position repeats, " + tiers : tiers}};
}

}  // namespace backsolve::search
