// A game's rules, read and checked, and the settings that pick positions of it.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "backsolve/error.hpp"
#include "backsolve/limits.hpp"
#include "backsolve/terms.hpp"
#include "backsolve/value.hpp"

namespace backsolve {

namespace lang {
struct Rules;
}

struct CatalogueEntry {
  std::string_view name;
  std::string_view text;
};

// The rule files that are built in, by name.
std::vector<CatalogueEntry> catalogue();

struct VariableInfo {
  std::string name;
  bool is_parameter = false;
  int depth = 0;             // 0 for an integer, 1 for a list of integers
  std::string type;          // as written
  std::string default_text;  // as written; empty where there is none
};

// Never changes; copies are cheap, and threads may share one.
class Game {
 public:
  static Game parse(std::string text, std::string name = "rules");
  static Game load(const std::string& path_or_catalogue_name);

  const std::string& name() const;
  const std::string& text() const;
  const std::array<std::string, 2>& players() const;
  std::string name_of(Winner winner) const;  // a player's name, or "Draw"
  std::vector<VariableInfo> variables() const;

  Quantity default_quantity() const;
  bool has(Quantity quantity) const;
  bool has_turn() const;  // as a part of the position, which it is unless the rules have `mover`
  bool has_contest() const;

  const std::shared_ptr<const lang::Rules>& rules() const { return rules_; }

 private:
  explicit Game(std::shared_ptr<const lang::Rules> rules) : rules_(std::move(rules)) {}
  std::shared_ptr<const lang::Rules> rules_;
};

// Values for parameters, state variables and `turn`, in the order given. Setting a name again replaces its value.
class Setup {
 public:
  struct Entry {
    std::string name;
    std::optional<Value> value;  // nothing for `name=?`; a list one deeper than the variable ranges over its items
    std::optional<Int> through;  // for `name=a..b` on an integer variable, `value` is a and this is b
  };

  explicit Setup(Game game) : game_(std::move(game)) {}

  // `text` is an expression of the rules language, or `?`. A text variable takes it literally unless it is quoted.
  Setup& set(std::string_view name, std::string_view text);
  Setup& set(std::string_view name, Value value);
  // `name=text`, as on the command line.
  Setup& assign(std::string_view setting);
  // The members of a JSON object. `source` names it in errors.
  Setup& read_json(std::string json, const std::string& source, const Limits& limits = {});

  const Game& game() const { return game_; }
  const std::vector<Entry>& entries() const { return entries_; }

  // Each entry as `name=text`, which `assign` reads back.
  std::vector<std::string> settings() const;

 private:
  Setup& put(Entry entry);

  Game game_;
  std::vector<Entry> entries_;
};

}  // namespace backsolve
