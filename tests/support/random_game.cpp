#include "support/random_game.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <random>
#include <unordered_map>
#include <utility>

#include "eval/interpreter.hpp"
#include "lang/parse/parse.hpp"
#include "support/random_game_grammars.hpp"
#include "support/random_scale.hpp"
#include "verify/verify.hpp"

namespace backsolve::test {
namespace {

constexpr int deepest_expansion = 8;
constexpr std::size_t fewest_positions = 6;
constexpr std::size_t most_moves = 40'000;  // of a whole game

class Expander {
 public:
  Expander(const Grammar& grammar, std::mt19937_64& random) : grammar_(grammar), random_(random) {}

  std::string draw(std::string_view name, int depth = 0) {
    if (name == "id") return fmt::format("m{}", ++names_);
    const std::vector<std::string_view>& choices = grammar_.at(name);
    return expand(choices[depth >= deepest_expansion ? 0 : random_() % choices.size()], depth + 1);
  }

 private:
  std::string expand(std::string_view pattern, int depth) {
    std::string text;
    for (std::size_t i = 0; i < pattern.size();) {
      const char mark = pattern[i++];
      if (mark == '\n') kept_.clear();
      if (mark != '@' && mark != '$') {
        text += mark;
        continue;
      }
      const std::size_t begin = i;
      while (i < pattern.size() && std::islower(pattern[i]) != 0) ++i;
      const std::string_view name = pattern.substr(begin, i - begin);
      if (mark == '$' && !kept_.contains(name)) kept_.emplace(name, draw(name, depth));
      text += mark == '$' ? kept_[name] : draw(name, depth);
    }
    return text;
  }

  const Grammar& grammar_;
  std::mt19937_64& random_;
  std::map<std::string_view, std::string> kept_;
  int names_ = 0;
};

using Edges = std::vector<std::vector<std::size_t>>;

// Strips off positions that nothing leads to, until none is left or only cycles are.
bool has_cycle(const Edges& edges) {
  std::vector<std::size_t> arrivals(edges.size());
  for (const auto& targets : edges) {
    for (const std::size_t target : targets) ++arrivals[target];
  }
  std::vector<std::size_t> stripped;
  if (arrivals[0] == 0) stripped.push_back(0);
  for (std::size_t i = 0; i < stripped.size(); ++i) {
    for (const std::size_t target : edges[stripped[i]]) {
      if (--arrivals[target] == 0) stripped.push_back(target);
    }
  }
  return stripped.size() < edges.size();
}

// False if the game is too large.
bool explore(RandomGame& game, eval::Interpreter& interpreter) {
  std::unordered_map<std::string, std::size_t> places;
  const auto place_of = [&](const eval::Position& position) {
    std::string key;
    eval::encode(position, key);
    const auto [entry, is_new] = places.emplace(std::move(key), places.size());
    if (is_new) game.positions.push_back(position);
    return entry->second;
  };
  place_of(interpreter.start({}));
  Edges edges;
  std::size_t moves = 0;
  while (edges.size() < game.positions.size()) {
    const eval::Position position = game.positions[edges.size()];
    std::vector<std::size_t>& targets = edges.emplace_back();
    try {
      if (interpreter.ending(position)) continue;
      interpreter.for_each_move(position, [&](const eval::Successor& move) {
        if (!move.splits) targets.push_back(place_of(move.position));
        for (const eval::Position& part : move.parts) targets.push_back(place_of(part));
        return ++moves <= most_moves;
      });
    } catch (const Error& error) {
      if (error.fault != Fault::rules) throw;
      game.has_fault = true;
    }
    if (moves > most_moves || game.positions.size() > most_random_positions) return false;
  }
  game.has_cycle = has_cycle(edges);
  return true;
}

std::vector<Quantity> quantities_of(const lang::Rules& rules, bool has_cycle) {
  std::vector<Quantity> quantities{Quantity::outcome};
  if (rules.scored) quantities.push_back(Quantity::score);
  if (!rules.scored && !rules.has_parts) quantities.push_back(Quantity::remoteness);
  if (!rules.no_grundy && !has_cycle) quantities.push_back(Quantity::grundy);
  return quantities;
}

// The verifier checks the maps before it asks for a label.
bool has_true_symmetries(const RandomGame& game) {
  if (game.rules().symmetries.empty()) return true;
  struct Reached {};
  Budget budget;
  eval::Interpreter interpreter(game.instance, budget);
  const verify::Labeller stop = [](std::span<const eval::Position>) -> std::vector<Label> { throw Reached{}; };
  try {
    verify::check(interpreter, {&game.start(), 1}, Quantity::outcome, eval::Maps::all, stop, budget);
  } catch (const Reached&) {
    return true;
  } catch (const Error&) {
    return false;
  }
  return true;
}

std::string complaint_about(const RandomGame& game, const GameCheck& check) {
  try {
    return check(game);
  } catch (const std::exception& error) {
    return fmt::format("threw: {}", error.what());
  }
}

std::size_t closing_bracket(const std::string& text, std::size_t open) {
  int depth = 0;
  for (std::size_t i = open; i < text.size(); ++i) {
    depth += static_cast<int>(text[i] == '(') - static_cast<int>(text[i] == ')');
    if (depth == 0) return i;
  }
  return text.size() - 1;
}

// Simpler texts that differ from this one at `at`. Most are not valid rules.
std::vector<std::string> reductions_at(const std::string& text, std::size_t at) {
  std::vector<std::string> simpler;
  const auto replace = [&](std::size_t end, const std::string& with) {
    if (end != std::string::npos) simpler.push_back(text.substr(0, at) + with + text.substr(end));
  };
  const auto starts = [&](std::string_view word) { return text.compare(at, word.size(), word) == 0; };
  if (at == 0 || text[at - 1] == '\n') replace(std::min(text.find('\n', at), text.size() - 1) + 1, "");
  if (starts("; ")) replace(text.find_first_of(";}", at + 1), "");
  if (starts("{ ")) replace(text.find(';', at), "{");
  if (starts(" if ") || starts(" by ")) replace(text.find(" {", at), "");
  if (starts("(") && closing_bracket(text, at) > at + 2) {
    const std::size_t end = closing_bracket(text, at) + 1;
    for (const char* atom : {"0", "1"}) replace(end, atom);
    for (std::size_t inner = text.find('(', at + 1); inner < end; inner = text.find('(', inner + 1)) {
      replace(end, text.substr(inner, closing_bracket(text, inner) + 1 - inner));
    }
  }
  if (std::isdigit(text[at]) != 0 && text[at] > '1') replace(at + 1, std::string(1, static_cast<char>(text[at] - 1)));
  if (std::isdigit(text[at]) != 0 && std::isdigit(text[at + 1]) != 0) replace(at + 1, "");
  return simpler;
}

RandomGame shrink(RandomGame game, const GameCheck& check) {
  const auto reduce_at = [&](std::size_t at) {
    for (const std::string& text : reductions_at(game.text, at)) {
      std::optional<RandomGame> smaller = load_random_game(text);
      if (!smaller || (smaller->has_fault && !game.has_fault) || !has_true_symmetries(*smaller)) continue;
      if (complaint_about(*smaller, check).empty()) continue;
      game = std::move(*smaller);
      return true;
    }
    return false;
  };
  for (std::string before; before != game.text;) {
    before = game.text;
    for (std::size_t at = 0; at < game.text.size();) at += reduce_at(at) ? 0 : 1;
  }
  return game;
}

RandomGame draw_game(const std::vector<Grammar>& grammars, bool may_fault, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  std::string text;
  for (int attempt = 0; attempt < 1000; ++attempt) {
    text = Expander(grammars[seed % grammars.size()], random).draw("game") + "\n";
    std::optional<RandomGame> game = load_random_game(text);
    if (!game || game->positions.size() < fewest_positions) continue;
    if (!game->has_fault || may_fault) return std::move(*game);
  }
  throw Error(Fault::system, "a grammar gives no usable game, but only such as\n" + text);
}

std::string first_failure(const std::vector<Grammar>& grammars, bool may_fault, std::size_t count,
                          const GameCheck& check) {
  for (std::uint64_t seed = 0, seeds = scaled(count); seed < seeds; ++seed) {
    const RandomGame game = draw_game(grammars, may_fault, seed);
    if (complaint_about(game, check).empty()) continue;
    const RandomGame small = shrink(game, check);
    return fmt::format("seed {}: {}\n{}", seed, complaint_about(small, check), small.text);
  }
  return {};
}

}  // namespace

std::optional<RandomGame> load_random_game(const std::string& text) {
  RandomGame game{text};
  Budget budget({.threads = 1, .memory = 1 << 28});
  try {
    const Slice slice(budget, Slice::Checks{2000});
    game.instance = eval::instantiate(lang::parse_rules(text, "random.game"), {}, budget);
    eval::Interpreter interpreter(game.instance, budget);
    if (!explore(game, interpreter)) return std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  } catch (const SliceOver&) {
    return std::nullopt;
  }
  if (game.has_cycle && (game.rules().scored || game.rules().has_parts)) return std::nullopt;
  game.quantities = quantities_of(game.rules(), game.has_cycle);
  return game;
}

RandomGame random_game(Family family, std::uint64_t seed) {
  return draw_game(grammars_of(family), family == Family::expressions, seed);
}

std::string find_failure(Family family, std::size_t count, const GameCheck& check) {
  return first_failure(grammars_of(family), family == Family::expressions, count, check);
}

std::string find_failure(const std::vector<Grammar>& grammars, std::size_t count, const GameCheck& check) {
  return first_failure(grammars, true, count, check);
}

}  // namespace backsolve::test
