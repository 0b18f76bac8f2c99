// Runs the passes one after another, and carries positions down through what they make.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "reduce/reduction.hpp"

namespace backsolve::reduce {

// What reads the reduced rules. A form that helps one may hide from another the shape that it looks for.
// `heaps` are the engines that solve a sum part by part, whatever its values. `late_formulas` are sought once the rules
// as written and those for `formulas` have given no proof.
enum class Consumer : std::uint8_t { interpreter, heaps, sweep, search, formulas, late_formulas };

struct Pass {
  std::string_view name;
  PassResult (*run)(const Rules&);
  std::vector<Consumer> consumers;
  bool repeats = false;                // it takes one variable at a time, and runs again on what it made
  bool prefers_plain_wording = false;  // it may do a part of its work on any wording, and all of it only on that
};

// What the pass makes of the rules as written or of `reworded`, which are those in plain wording if that differs.
PassResult run_pass(const Pass& pass, const Rules& written, const std::optional<Rules>& reworded);

// A reduction with the parameters of both games fixed. One for each thread.
class Stage {
 public:
  // Nothing where `start` has no image.
  static std::shared_ptr<Stage> make(const Pass& pass, std::shared_ptr<const Reduction> reduction,
                                     std::shared_ptr<const eval::Instance> old, const eval::Position& start,
                                     Budget& budget);
  Stage(const Pass& pass, std::shared_ptr<const Reduction> reduction, std::shared_ptr<const eval::Instance> old,
        Budget& budget);

  std::optional<eval::Position> image_of(const eval::Position& position);

  const Pass& pass() const { return pass_; }
  const std::shared_ptr<const eval::Instance>& instance() const { return instance_; }

 private:
  const Pass& pass_;
  std::shared_ptr<const Reduction> reduction_;
  eval::Interpreter old_;
  lang::Phrase condition_;
  std::vector<lang::Phrase> images_;
  std::vector<Slot> fixed_by_start_;
  std::shared_ptr<const eval::Instance> instance_;
};

// Stages in a row, from the user's instance down.
using Chain = std::vector<std::shared_ptr<Stage>>;

// Nothing unless every position has an image.
std::optional<std::vector<eval::Position>> images_of(const Chain& chain, std::span<const eval::Position> positions);

// For one game. It keeps what each pass made of the rules, which holds under any parameters.
class Pipeline {
 public:
  explicit Pipeline(std::span<const Pass> passes) : passes_(passes) {}

  // The stages that suit play from the first of `starts`, and give each of them an image. `notes` is told, under the
  // name of each pass, what it did or what blocked it.
  Chain chain_for(std::shared_ptr<const eval::Instance> instance, std::span<const eval::Position> starts,
                  Quantity quantity, Consumer consumer, Budget& budget, std::vector<Fact>* notes = nullptr);

  // The reductions that follow one another from those rules, whatever the start.
  std::vector<std::shared_ptr<const Reduction>> reductions_of(std::shared_ptr<const Rules> rules, Consumer consumer);

 private:
  struct Result {
    std::shared_ptr<const Rules> input;
    std::shared_ptr<const Reduction> reduction;
    std::optional<Obstacle> obstacle;
  };

  const Result& result_of(const Pass& pass, const std::shared_ptr<const Rules>& rules);

  std::span<const Pass> passes_;
  std::map<std::pair<const Pass*, const Rules*>, Result> results_;
  std::map<const Rules*, std::optional<Rules>> reworded_;
};

}  // namespace backsolve::reduce
