#include "write/emit.hpp"

#include <fmt/core.h>

#include "eval/instance.hpp"
#include "formula/learn/periodic.hpp"
#include "formula/syntax.hpp"
#include "lang/parse/parse.hpp"
#include "write/code/importer.hpp"
#include "write/code/source.hpp"
#include "write/code/tidy.hpp"
#include "write/listing.hpp"

namespace backsolve::formula {
namespace {

constexpr std::size_t longest_remark = 300;

std::string description_of_value(const lang::Rules& rules, Quantity quantity, const std::string& subject) {
  const auto& [first, second] = rules.players;
  if (quantity == Quantity::canonical) return fmt::format("Gives {}, which is positive for {}.", subject, first);
  return quantity == Quantity::grundy ? "The Grundy value."
                                      : fmt::format("The score: {}'s gains less {}'s.", first, second);
}

Listing listing_of(const std::shared_ptr<const lang::Rules>& shared, const Formula& formula) {
  const lang::Rules& rules = *shared;
  Budget budget;
  Listing listing{rules, eval::constants_of(shared, budget)};
  for (const std::string& name : formula.variables) {
    const lang::Slot slot = lang::find_variable(rules, name).value_or(lang::turn_slot);
    listing.arguments.push_back({slot, name});
  }
  if (formula.when) {
    const std::string& player = rules.players[static_cast<std::size_t>(formula.player)];
    listing.functions.push_back(
        {"wins", player + " wins", "Whether " + player + " wins.", true, parse(rules, *formula.when)});
    if (formula.draw)
      listing.functions.push_back({"drawn", "draw", "Whether it is a draw.", true, parse(rules, *formula.draw)});
    return listing;
  }
  const std::string subject = name_of_value(formula.quantity, formula.denominator);
  listing.functions.push_back(
      {std::string(backsolve::name_of(formula.quantity)), subject,
       description_of_value(rules, formula.quantity, subject), false,
       formula.value ? parse(rules, *formula.value) : expression_of(rules, formula.periodicity.value())});
  return listing;
}

// A variable's type, less any bound that reads another variable.
code::Extent extent_of(const Listing& listing, lang::Slot slot, code::Importer import, code::Meter& meter) {
  if (slot == lang::turn_slot) return {{0, 1}};
  for (lang::Slot other = listing.rules.first_parameter; other < listing.rules.first_state; ++other)
    import.rename(other);
  return meter.measure(import(listing.rules.variables[slot].type));
}

std::string code_of(const Listing& listing, Notation notation, std::vector<std::string> remarks) {
  Budget budget;
  code::Program program(listing.rules.players);
  program.remarks = std::move(remarks);
  code::Importer import(program, listing.rules, listing.constants);
  code::Meter meter(program, budget);
  std::vector<lang::Expr> parameters;
  std::vector<code::Extent> extents;
  for (const Listing::Argument& argument : listing.arguments) {
    extents.push_back(extent_of(listing, argument.slot, import, meter));
    parameters.push_back(import.rename(argument.slot));
  }
  for (const Listing::Function& function : listing.functions) {
    const lang::Expr name = program.add(function.name);
    program[name].is_exact = true;
    program[name].is_condition = function.is_condition;
    const bool is_tested = function.is_condition && !is_condition(function.expr);
    const lang::Expr result = import(is_tested ? make_operation(lang::Op::not_equal, function.expr, 0) : function.expr);
    program.functions.push_back(code::function(name, parameters, {code::give(result)}, function.description));
  }
  tidy(program);
  for (const code::Statement& function : program.functions)
    program[function.target].promised = meter.call(function, extents);
  return (notation == Notation::cpp ? code::cpp_source : code::python_source)(program, meter);
}

}  // namespace

std::string emit(const std::shared_ptr<const lang::Rules>& rules, const Formula& formula, Notation notation,
                 std::vector<std::string> remarks) {
  const Listing listing = listing_of(rules, formula);
  std::erase_if(remarks, [](const std::string& remark) { return remark.size() > longest_remark; });
  if (notation != Notation::latex) return code_of(listing, notation, std::move(remarks));
  std::string text;
  for (const std::string& remark : remarks) text += "% " + remark + "\n";
  return text + latex_of(listing);
}

}  // namespace backsolve::formula
