#include "lang/parse/globals.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <unordered_set>

#include "base/text.hpp"
#include "lang/faults.hpp"
#include "lang/parse/words.hpp"

namespace backsolve::lang {
namespace {

using syntax::Form;
using syntax::Node;
using syntax::Sort;

struct GlobalUse {
  const Global* global;
  Span span;
};

// Lists the globals that a definition names. Of all locals only a def's arguments can hide one.
class UseFinder {
 public:
  UseFinder(const Globals& globals, const Global& user) : globals_(globals) {
    if (user.definition == nullptr || user.sort == Sort::state) return;
    const syntax::Definition& definition = *user.definition;
    for (const Node& argument : definition.arguments) hidden_.insert(argument.word);
    if (definition.value) visit(*definition.value);
    if (!definition.type) return;
    visit(definition.type->items);
    for (const syntax::Range& dimension : definition.type->dimensions) visit(dimension);
  }

  std::vector<GlobalUse> uses;

 private:
  void visit(const syntax::Range& range) {
    if (range.low) visit(*range.low);
    if (range.high) visit(*range.high);
  }

  void visit(const Node& node) {
    if (node.form == Form::each) {
      // A name that is bound here and hides a global is refused later, for that reason and not as a cycle.
      visit(node.children.back());
      for (const Node& name : names_of(node)) hidden_.insert(name.word);
      return;
    }
    const Global* global = nullptr;
    if (node.form == Form::name && !hidden_.contains(node.word)) global = globals_.find(node.word);
    if (node.form == Form::call) {
      global = node.children.empty() ? globals_.find(node.word) : globals_.find_function(node.word);
    }
    if (global != nullptr) uses.push_back({global, node.span});
    for (const Node& child : node.children) visit(child);
    for (const Node& clause : node.children) {
      if (clause.form != Form::each) continue;
      for (const Node& name : names_of(clause)) hidden_.erase(hidden_.find(name.word));
    }
  }

  static std::span<const Node> names_of(const Node& each) { return {each.children.data(), each.children.size() - 1}; }

  const Globals& globals_;
  std::unordered_multiset<std::string_view> hidden_;
};

// A definition whose uses are being followed.
struct Visit {
  const Global* global;
  std::vector<GlobalUse> uses;
  std::size_t next = 0;
};

[[noreturn]] void refuse_cycle(const std::vector<Visit>& path, const GlobalUse& use) {
  constexpr std::size_t most_shown = 8;
  auto visit = std::find_if(path.begin(), path.end(), [&](const Visit& each) { return each.global == use.global; });
  const bool only_defs =
      std::all_of(visit, path.end(), [](const Visit& each) { return each.global->sort == Sort::def; });
  std::vector<std::string> names;
  for (; visit != path.end() && names.size() < most_shown; ++visit) names.emplace_back(visit->global->name);
  if (visit != path.end()) names.emplace_back("...");
  names.emplace_back(use.global->name);
  if (only_defs) {
    fail(use.span, "a def may not recurse, even with a base case: " + join(names, " -> "),
         "use a comprehension, such as `sum(e for i in 0..<n)`, or a `for` loop in the move");
  }
  fail(use.span, fmt::format("`{}` depends on itself: {}", use.global->name, join(names, " -> ")),
       "a condition that ties variables together goes in `legal if`");
}

std::string_view noun_for(Sort sort) {
  // clang-format off
  switch (sort) {
    case Sort::built_in:  return "built-in name";
    case Sort::player:    return "player";
    case Sort::constant:  return "constant";
    case Sort::parameter: return "parameter";
    case Sort::state:     return "state variable";
    case Sort::def:       break;
  }
  // clang-format on
  return "def";
}

}  // namespace

Globals::Globals(const syntax::File& file) : players_named(!file.players.empty()) {
  for (const std::string_view name : value_words) declare({name});
  for (Slot player = 0; player < 2; ++player) {
    const Span span = players_named ? file.players[player].span : Span{};
    if (players_named) players[player] = file.players[player].word;
    if (players[player] == "Draw") {
      fail(span, "`Draw` is how a drawn game prints", "choose another name for this player");
    }
    declare({players[player], Sort::player, nullptr, player, span});
  }
  for (const syntax::Definition& definition : file.definitions) {
    declare({definition.name.word, definition.sort, &definition, 0, definition.name.span});
  }
  assign_slots(order_by_use());
}

const Global* Globals::find(std::string_view name) const {
  const auto found = indices_.find(name);
  return found == indices_.end() ? nullptr : &all_[found->second];
}

const Global* Globals::find_function(std::string_view name) const {
  const Global* global = find(name);
  return global != nullptr && global->definition != nullptr && !global->definition->arguments.empty() ? global
                                                                                                      : nullptr;
}

void Globals::declare(Global global) {
  if (global.name == "_") fail(global.span, "`_` is a name that is never read", "choose another name");
  if (const Global* other = find(global.name)) {
    if (other->span.source == nullptr) {
      fail(global.span, fmt::format("{} already has a meaning", describe(*other)), "choose another name");
    }
    const auto [first, second] =
        std::minmax(other->span, global.span, [](Span left, Span right) { return left.begin < right.begin; });
    fail(second, fmt::format("`{}` is declared twice", global.name),
         fmt::format("the first is on line {}; rename one", line_of(first)));
  }
  indices_.emplace(global.name, all_.size());
  all_.push_back(global);
}

// Depth first, on a stack of its own, since a chain of constants may be as long as the file. On the way, a constant
// that turns out to read parameters becomes a def. One that reads the position is left for the checker to refuse.
std::vector<std::size_t> Globals::order_by_use() {
  enum class Mark : std::uint8_t { unseen, open, done };
  enum class Reach : std::uint8_t { constants, parameters, position };
  std::vector<Mark> marks(all_.size(), Mark::unseen);
  std::vector<Reach> reaches(all_.size(), Reach::constants);
  std::vector<std::size_t> order;
  std::vector<Visit> path;
  const auto index_of = [&](const Global* global) { return static_cast<std::size_t>(global - all_.data()); };
  const auto enter = [&](const Global* global) {
    if (marks[index_of(global)] != Mark::unseen) return;
    marks[index_of(global)] = Mark::open;
    path.push_back({global, UseFinder(*this, *global).uses});
  };
  const auto leave = [&](const Visit& visit) {
    const std::size_t index = index_of(visit.global);
    Global& global = all_[index];
    for (const GlobalUse& use : visit.uses) reaches[index] = std::max(reaches[index], reaches[index_of(use.global)]);
    if (global.sort == Sort::parameter) reaches[index] = Reach::parameters;
    if (global.sort == Sort::state || is_one_of(global.name, {"turn", "opponent", "stuck"})) {
      reaches[index] = Reach::position;
    }
    if (global.sort == Sort::constant && reaches[index] == Reach::parameters) global.sort = Sort::def;
    marks[index] = Mark::done;
    order.push_back(index);
  };
  // Parameters go first, so that they keep the order in which they were written wherever they can.
  for (const bool parameters : {true, false}) {
    for (const Global& root : all_) {
      if ((root.sort == Sort::parameter) == parameters) enter(&root);
      while (!path.empty()) {
        Visit& visit = path.back();
        if (visit.next == visit.uses.size()) {
          leave(visit);
          path.pop_back();
          continue;
        }
        const GlobalUse use = visit.uses[visit.next++];
        if (marks[index_of(use.global)] == Mark::open) refuse_cycle(path, use);
        enter(use.global);
      }
    }
  }
  return order;
}

void Globals::assign_slots(const std::vector<std::size_t>& order) {
  const auto assign = [&](Global& global, Sort sort) {
    if (global.sort != sort) return;
    global.slot = static_cast<Slot>(variables_.size());
    variables_.push_back(&global);
  };
  for (const std::size_t index : order) assign(all_[index], Sort::constant);
  first_parameter = static_cast<Slot>(variables_.size());
  for (const std::size_t index : order) assign(all_[index], Sort::parameter);
  first_state = static_cast<Slot>(variables_.size());
  for (Global& global : all_) assign(global, Sort::state);
  for (const std::size_t index : order) {
    if (all_[index].sort == Sort::def) defs_.push_back(&all_[index]);
  }
}

std::string describe(const Global& global) {
  const Sort sort = global.definition != nullptr ? global.definition->sort : global.sort;
  return fmt::format("the {} `{}`", noun_for(sort), global.name);
}

}  // namespace backsolve::lang
