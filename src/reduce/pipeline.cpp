#include "reduce/pipeline.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "lang/faults.hpp"
#include "reduce/algebra/plain_wording.hpp"
#include "reduce/algebra/walk.hpp"

namespace backsolve::reduce {
namespace {

bool serves(const Pass& pass, Consumer consumer) { return std::ranges::count(pass.consumers, consumer) > 0; }

std::vector<Slot> arguments_of(const Move& move) {
  std::vector<Slot> slots;
  for (const Expr& each : move.binders) slots.insert(slots.end(), each.binds.begin(), each.binds.end());
  return slots;
}

std::string describe(const Obstacle& obstacle) {
  if (obstacle.span.source == nullptr) return "blocked: " + obstacle.reason;
  return fmt::format("blocked by `{}` on line {}: {}", lang::brief(obstacle.span), lang::line_of(obstacle.span),
                     obstacle.reason);
}

}  // namespace

PassResult run_pass(const Pass& pass, const Rules& written, const std::optional<Rules>& reworded) {
  if (!reworded) return pass.run(written);
  const auto run_reworded = [&] {
    PassResult made = pass.run(*reworded);
    auto* const reduction = std::get_if<Reduction>(&made);
    if (reduction != nullptr && !std::ranges::equal(written.moves, reworded->moves, {}, arguments_of, arguments_of)) {
      reduction->origins.clear();
    }
    return made;
  };
  PassResult first = pass.prefers_plain_wording ? run_reworded() : pass.run(written);
  if (std::holds_alternative<Reduction>(first)) return first;
  PassResult second = pass.prefers_plain_wording ? pass.run(written) : run_reworded();
  return is_nothing(second) ? std::move(first) : std::move(second);
}

Stage::Stage(const Pass& pass, std::shared_ptr<const Reduction> reduction, std::shared_ptr<const eval::Instance> old,
             Budget& budget)
    : pass_(pass),
      reduction_(std::move(reduction)),
      old_(std::move(old), budget),
      condition_(lang::phrase_of(old_.rules(), reduction_->condition)) {
  for (const Expr& image : reduction_->images) {
    const auto slot = static_cast<Slot>(images_.size());
    if (slot < reduction_->rules->first_state && reads_position(old_.rules(), image)) fixed_by_start_.push_back(slot);
    images_.push_back(lang::phrase_of(old_.rules(), image));
  }
}

std::shared_ptr<Stage> Stage::make(const Pass& pass, std::shared_ptr<const Reduction> reduction,
                                   std::shared_ptr<const eval::Instance> old, const eval::Position& start,
                                   Budget& budget) {
  const std::shared_ptr<const Rules> rules = reduction->rules;
  auto stage = std::make_shared<Stage>(pass, std::move(reduction), std::move(old), budget);
  try {
    if (stage->old_.evaluate(stage->condition_, start).number() == 0) return nullptr;
    const lang::Phrase saves_work = lang::phrase_of(stage->old_.rules(), stage->reduction_->saves_work);
    if (stage->old_.evaluate(saves_work, start).number() == 0) return nullptr;
    eval::Given given{.values = std::vector<std::optional<Value>>(rules->first_state)};
    for (Slot slot = rules->first_parameter; slot < rules->first_state; ++slot) {
      given.values[slot] = stage->old_.evaluate(stage->images_[slot], start);
    }
    for (const auto& [slot, make_table] : stage->reduction_->tables) {
      given.values[slot] = make_table(given.values[slot].value());
      if (!given.values[slot]) return nullptr;
    }
    stage->instance_ = eval::instantiate(rules, given, budget);
  } catch (const Error& error) {
    if (error.fault != Fault::rules && error.fault != Fault::usage) throw;
    return nullptr;
  }
  return stage;
}

std::optional<eval::Position> Stage::image_of(const eval::Position& position) {
  if (reduction_->image_of) return reduction_->image_of(*instance_, position);
  try {
    if (old_.evaluate(condition_, position).number() == 0) return std::nullopt;
    for (const Slot slot : fixed_by_start_) {
      if (old_.evaluate(images_[slot], position) != instance_->fixed[slot]) return std::nullopt;
    }
    eval::Position image{.turn = position.turn};
    for (Slot slot = reduction_->rules->first_state; slot < images_.size(); ++slot) {
      image.state.push_back(old_.evaluate(images_[slot], position));
    }
    return image;
  } catch (const Error& error) {
    // The rules as written then say whether the fault is theirs.
    if (error.fault != Fault::rules) throw;
    return std::nullopt;
  }
}

std::optional<std::vector<eval::Position>> images_of(const Chain& chain, std::span<const eval::Position> positions) {
  std::vector<eval::Position> images(positions.begin(), positions.end());
  for (eval::Position& position : images) {
    for (const std::shared_ptr<Stage>& stage : chain) {
      std::optional<eval::Position> image = stage->image_of(position);
      if (!image) return std::nullopt;
      position = std::move(*image);
    }
  }
  return images;
}

const Pipeline::Result& Pipeline::result_of(const Pass& pass, const std::shared_ptr<const Rules>& rules) {
  const std::pair key(&pass, rules.get());
  if (const auto found = results_.find(key); found != results_.end()) return found->second;
  const auto [reworded, is_new] = reworded_.try_emplace(rules.get());
  if (is_new) reworded->second = in_plain_wording(*rules);
  PassResult made = run_pass(pass, *rules, reworded->second);
  Result result{rules};
  if (auto* obstacle = std::get_if<Obstacle>(&made)) result.obstacle = std::move(*obstacle);
  if (auto* reduction = std::get_if<Reduction>(&made)) {
    result.reduction = std::make_shared<const Reduction>(std::move(*reduction));
  }
  return results_.emplace(key, std::move(result)).first->second;
}

Chain Pipeline::chain_for(std::shared_ptr<const eval::Instance> instance, std::span<const eval::Position> starts,
                          Quantity quantity, Consumer consumer, Budget& budget, std::vector<Fact>* notes) {
  Chain chain;
  std::vector<eval::Position> images;
  const auto note = [&](const Pass& pass, const std::string& text) {
    if (notes != nullptr) notes->push_back({std::string(pass.name), text});
  };
  const auto extend = [&](const Pass& pass) {
    budget.check(0);
    const Result& result = result_of(pass, instance->rules);
    if (result.obstacle && notes != nullptr) note(pass, describe(*result.obstacle));
    if (!result.reduction) return false;
    if (result.reduction->suits && !result.reduction->suits(*instance, starts.front(), quantity)) return false;
    const std::shared_ptr<Stage> stage = Stage::make(pass, result.reduction, instance, starts.front(), budget);
    std::optional<std::vector<eval::Position>> next = stage ? images_of({stage}, starts) : std::nullopt;
    if (!next) return false;
    note(pass, result.reduction->summary);
    images = std::move(*next);
    starts = images;
    instance = stage->instance();
    chain.push_back(stage);
    return true;
  };
  for (const Pass& pass : passes_) {
    for (bool goes_on = serves(pass, consumer); goes_on;) goes_on = extend(pass) && pass.repeats;
  }
  return chain;
}

std::vector<std::shared_ptr<const Reduction>> Pipeline::reductions_of(std::shared_ptr<const Rules> rules,
                                                                      Consumer consumer) {
  std::vector<std::shared_ptr<const Reduction>> reductions;
  for (const Pass& pass : passes_) {
    for (bool goes_on = serves(pass, consumer); goes_on && result_of(pass, rules).reduction; goes_on = pass.repeats) {
      reductions.push_back(result_of(pass, rules).reduction);
      rules = reductions.back()->rules;
    }
  }
  return reductions;
}

}  // namespace backsolve::reduce
