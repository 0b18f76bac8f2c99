// How a table answers: the reduction, the state, the recurrence and the order.
#include <fmt/core.h>

#include <cctype>
#include <utility>

#include "base/text.hpp"
#include "solution/editorial/sections.hpp"

namespace backsolve::editorial {
namespace {

using solution::Entry;
using solution::TablePlan;

std::string number_in_words(code::Real number) {
  return (number < 0 ? "-" : "") + format_count(static_cast<double>(number < 0 ? -number : number));
}

std::string range_in_words(const lang::Rules& rules, const solution::Axis& axis) {
  if (axis.slot == lang::turn_slot) return "whose turn it is";
  const std::string name = code_span(rules.name_in(axis.slot));
  const std::string range =
      fmt::format("from {} to {}", number_in_words(axis.extent.items.low), number_in_words(axis.extent.items.high));
  const bool has_range = axis.extent.items.magnitude() < code::int64_range.high;
  if (axis.extent.lengths.empty()) return has_range ? name + " (" + range + ")" : name;
  if (axis.extent.size() >= code::any_length.high) return "the list " + name;
  if (!has_range) return fmt::format("{} (up to {} numbers)", name, number_in_words(axis.extent.size()));
  return fmt::format("{} (up to {} numbers, each {})", name, number_in_words(axis.extent.size()), range);
}

// Why each pass changes no answer, and what it saves.
constexpr std::pair<std::string_view, std::string_view> reasons_for_passes[] = {
    {"bag", "The order of the items never matters, so it is enough to know how many there are of each kind."},
    {"classes",
     "The rules see such a number only through remainders and comparisons, so one number stands for all that they "
     "cannot tell apart."},
    {"forgetting", "Nothing that decides play reads it."},
    {"window",
     "Moves only shorten the list at its ends, so what is left is always one stretch of the list that play began with. "
     "An end where items are merged holds the sum of all that it has taken in."},
    {"prefix sums", "With the totals of the first 0, 1, 2, ... items at hand, any stretch costs two look-ups."},
    {"ranges",
     "The move can land anywhere in a range. In place of trying each place from each position, the mover steps along "
     "the range, keeping the turn, and may stop at any place. Those steps are shared between positions, so a position "
     "costs a few moves however long the range is. `walking` is 0 except during such a walk."},
    {"binders", "The move's condition rules out all other values, so they need not be tried."},
    {"index", "Its items are grouped by key once, so a position looks only at those that may give it a move."},
    {"copies", "Two equal parts of a sum cancel, as each move in one can be copied in the other."},
    {"forced play", "Every other move there loses at once, or is not on offer."},
    {"rows", "No move reaches across a cell that is used, so each run of free cells is a game of its own."},
};

// A summary marks its names as code, and has nothing else of the user's.
std::string step_in_words(const solution::Subject::Step& step, const lang::Rules& before) {
  std::string text = step.reduction->summary + ".";
  text[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(text[0])));
  for (const auto& [pass, reason] : reasons_for_passes) {
    if (pass == step.pass) text += " " + std::string(reason);
  }
  const lang::Rules& after = *step.reduction->rules;
  std::vector<std::string> added;
  for (lang::Slot slot = after.first_state; slot < after.first_local && step.pass != "ranges"; ++slot) {
    if (std::ranges::count(before.variables, after.variables[slot].name, &lang::Variable::name) == 0)
      added.push_back(code_span(after.name_in(slot)));
  }
  return added.empty() ? text : text + " The position holds " + listed(added) + " for this.";
}

void write_reduction(Writing& writing, const solution::Subject& subject) {
  if (!subject.is_item && subject.steps.empty()) return;
  writing.page.heading("Reduction");
  std::vector<std::string> steps;
  const lang::Rules* before = &writing.rules;
  for (const solution::Subject::Step& step : subject.steps)
    steps.push_back(step_in_words(step, *std::exchange(before, step.reduction->rules.get())));
  if (!steps.empty()) {
    writing.page.paragraph(
        "As the rules stand, no table is known to fit the limits. The same game has a smaller form:");
    writing.page.list(steps, false);
  }
  if (!subject.is_item) return;
  writing.page.paragraph(
      fmt::format("Each move changes one item of {} and reads no other, so the items are separate games. By the "
                  "Sprague-Grundy theorem, the player to move wins exactly when the exclusive or of their Grundy "
                  "values is not 0. One table, for a single item, gives those values.",
                  code_span(subject.rules->name_in(subject.rules->first_state))));
}

std::vector<std::string> recurrence_of(const Writing& writing, const lang::Rules& rules, Entry entry) {
  const std::string first = writing.name_of(Player::first), second = writing.name_of(Player::second);
  if (entry == Entry::grundy) {
    return {"Where the game is over, it is 0.",
            std::string("Elsewhere it is the least natural number that no move leads to.") +
                (rules.has_parts ? " A move that leaves several parts leads to the exclusive or of their values." : ""),
            "The player to move wins exactly where it is not 0."};
  }
  if (entry == Entry::lead) {
    const auto goes_again = [](const lang::Move& it) { return reduce::has_action(it.body, lang::Action::again); };
    return {"Where the game is over, it is 0.",
            std::string("Elsewhere it is the greatest, over the moves, of the move's gain less the opponent's entry at "
                        "the position that it leads to.") +
                (std::ranges::any_of(rules.moves, goes_again)
                     ? " Where the same player moves again, that entry is added instead."
                     : "")};
  }
  if (entry == Entry::score) {
    const std::string endless = rules.endless_winner ? " Endless play is better for " +
                                                           writing.name_of(*rules.endless_winner) + " than any number."
                                                     : "";
    return {"Where the game is over, it is the payoff.",
            fmt::format("A move is worth the entry of the position that it leads to, plus its gain if {} makes it, or "
                        "less its gain if {} does.",
                        first, second),
            fmt::format("{} takes the greatest of these, and {} the least.{}", first, second, endless)};
  }
  return {"Where the game is over, the rules name the result.",
          "Elsewhere the player to move wins if some move leads to a position which that player wins.",
          solution::may_draw(rules)
              ? "Failing that, it is a draw if some move leads to a draw, and a loss if none does."
              : "If every move leads to a position that the opponent wins, the player to move loses."};
}

std::string order_of(const Writing& writing, const TablePlan& table, Technique technique) {
  const lang::Rules& rules = *table.subject.rules;
  if (technique == Technique::memoised_search) {
    const bool stops_early = table.entry == Entry::mover_wins || table.entry == Entry::winner;
    const bool has_depth = table.space.longest_play <= code::shallow_recursion;
    return fmt::format(
        "A recursive function works out each position that it meets once, and remembers the result.{} {}{}",
        stops_early ? " It stops at the first move that wins, so many positions are never met." : "",
        table.space.is_acyclic ? "No position can repeat."
                               : "A game of this kind must not repeat a position, which is taken for granted here.",
        has_depth ? " The recursion is at most " + number_in_words(table.space.longest_play) + " calls deep." : "");
  }
  if (technique == Technique::dijkstra) {
    return fmt::format(
        "Rules of this kind may have a cycle, so no order is fixed. Starting where the game is over, settle each "
        "position once all its moves are settled. Where that stops, a cycle can be reached, and in such a game no "
        "move lowers {0}'s lead. So, as in Dijkstra's algorithm, the position of {1}'s with the cheapest settled move "
        "is settled by that move. From a position that is never settled, {0} can play for ever.",
        writing.name_of(*rules.endless_winner), writing.name_of(other(*rules.endless_winner)));
  }
  if (technique == Technique::retrograde_analysis) {
    return "Work backwards from the positions where the game is over, with a queue. For each position, count its moves "
           "that are not yet known to lose. "
           "It is settled as soon as one move wins, or that count reaches 0. " +
           (rules.endless_winner ? fmt::format("{} wins from any position that is never settled, by playing for ever.",
                                               writing.name_of(*rules.endless_winner))
                                 : std::string("A position that is never settled is a draw."));
  }
  std::vector<std::string> steps;
  for (std::size_t at = 0; at < table.space.ordering_axes; ++at) {
    steps.push_back(fmt::format("{} {}", table.space.rises[at] ? "raises" : "lowers",
                                code_span(rules.name_in(table.space.axes[at].slot))));
  }
  if (steps.empty()) return "No position has a move, so the order does not matter.";
  const std::string first = code_span(rules.name_in(table.space.axes[0].slot));
  return fmt::format(
      "Every move {}. So loops that run the other way{} reach each position after all that it leads to.{}",
      join(steps, ", or else leaves that alone and "), steps.size() > 1 ? ", nested in that order," : "",
      table.keeps_two_rows ? " As " + first + " changes by exactly 1, only the last row is needed to make the next."
                           : "");
}

void write_splitting(Writing& writing, const lang::Rules& rules) {
  writing.page.heading("Splitting");
  writing.page.paragraph(fmt::format(
      "A move only marks cells of {}, and a marked cell stays marked. A move is on offer until a cell that it needs is "
      "marked, and never again after that. So no new move ever comes up, and all that matters is which move rules out "
      "which.",
      code_span(rules.name_in(rules.first_state))));
  writing.page.paragraph(
      "**State.** Draw a graph with a vertex for each move on offer, and an arc to each move that it rules out. Moves "
      "in "
      "different connected pieces never affect each other, so the pieces are separate games.");
  writing.page.paragraph("**Recurrence.** Each piece has a Grundy value.");
  writing.page.list({"A move removes itself and all that it rules out, and what is left may fall into pieces.",
                     "Several pieces are worth the exclusive or of their values, and none is worth 0.",
                     "The value of a piece is the least natural number that none of its moves leads to.",
                     "By the Sprague-Grundy theorem, the player to move wins exactly when the whole is not worth 0."},
                    false);
  writing.page.paragraph(
      "**Order.** A recursive function remembers the value of each piece. Vertices are numbered afresh in each, so a "
      "shape is solved once wherever it lies.");
}

std::string size_in_words(const TablePlan& table) {
  if (table.is_hashed)
    return "A table of them all would be too large, so only those that play reaches are kept, in a map.";
  return fmt::format("That makes at most {}, each with at most {}.",
                     counted(static_cast<double>(table.space.positions), "position"),
                     counted(static_cast<double>(table.space.moves), "move"));
}

}  // namespace

void write_method(Writing& writing, const solution::Plan& plan) {
  const TablePlan& table = *plan.table;
  const lang::Rules& rules = *table.subject.rules;
  write_reduction(writing, table.subject);
  if (plan.technique == Technique::splitting) return write_splitting(writing, rules);
  std::vector<std::string> axes;
  for (const solution::Axis& axis : table.space.axes) axes.push_back(range_in_words(rules, axis));
  const bool drops_turn = !rules.mover && !depends_on_turn(rules, table.entry);
  writing.page.heading("The table");
  writing.page.paragraph(fmt::format(
      "**State.** A position is {}{}.{} {}{}", table.subject.is_item ? "one item of " : "",
      axes.empty() ? "always the same" : listed(axes),
      drops_turn ? " The rules treat both players alike, so it does not matter whose turn it is." : "",
      size_in_words(table),
      table.sharing == solution::Sharing::parameters ? " Queries with the same parameters share one table." : ""));
  writing.page.paragraph("**Recurrence.** For each position, the table holds " + plain(meaning_of(rules, table.entry)) +
                         ".");
  writing.page.list(recurrence_of(writing, rules, table.entry), false);
  writing.page.paragraph("**Order.** " + order_of(writing, table, plan.technique));
  if (!solution::queries_of(writing.rules).contains(lang::Op::remoteness)) return;
  writing.page.paragraph(
      "**Length of play.** The queue settles positions in the order of the moves that are left. So each lasts one move "
      "longer than the one that settled it: the winner's quickest, or the loser's slowest.");
}

}  // namespace backsolve::editorial
