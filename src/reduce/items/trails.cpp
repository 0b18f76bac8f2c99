#include "reduce/items/trails.hpp"

#include <algorithm>
#include <numeric>

#include "reduce/algebra/simplify.hpp"
#include "reduce/draft.hpp"

namespace backsolve::reduce {
namespace {

// An empty table if the lists of neighbours are those of a forest, with each edge once in each direction.
std::optional<Value> unless_cyclic(const Value& graph) {
  std::vector<std::pair<std::size_t, std::size_t>> upward, downward;
  for (std::size_t from = 0; from < graph.size(); ++from) {
    for (std::size_t at = 0; at < graph.list_at(from).size(); ++at) {
      const auto to = static_cast<std::size_t>(graph.list_at(from).int_at(at));
      if (to >= graph.size()) return std::nullopt;
      (from < to ? upward : downward).emplace_back(std::min(from, to), std::max(from, to));
    }
  }
  std::ranges::sort(upward);
  std::ranges::sort(downward);
  if (upward != downward) return std::nullopt;
  std::vector<std::size_t> leaders(graph.size());
  std::iota(leaders.begin(), leaders.end(), 0);
  const auto leader_of = [&](std::size_t vertex) {
    while (leaders[vertex] != vertex) vertex = leaders[vertex] = leaders[leaders[vertex]];
    return vertex;
  };
  for (const auto& [from, to] : upward) {
    if (leader_of(from) == leader_of(to)) return std::nullopt;
    leaders[leader_of(from)] = leader_of(to);
  }
  return Value::empty_list();
}

// `move go(v in graph[token + row]) if not seen[v + flag] { token = v; seen[v + flag] = true }`.
struct Trail {
  Expr graph;
  Slot token = 0;
  Int row = 0;
  Int flag = 0;
  bool flags_on_arrival = false;  // and not on leaving

  friend bool operator==(const Trail&, const Trail&) = default;
};

// Takes the flags out of a move that steps along an edge, and makes it keep `previous`. Nothing for any other move.
std::optional<Trail> follow_trail(const Rules& rules, Move& move, const Expr& seen, const Expr& previous) {
  if (move.binders.empty() || move.binders[0].unpack || move.splits) return std::nullopt;
  const Expr& source = move.binders[0].operands[0];
  const Expr* token = source.op == Op::index ? split_offset(source.operands[1]).core : nullptr;
  if (token == nullptr || token->op != Op::variable || source.shape.depth != 1 ||
      reads_position(rules, source.operands[0])) {
    return std::nullopt;
  }
  Trail trail{source.operands[0], token->slot, split_offset(source.operands[1]).offset};
  const Expr next = make_variable(rules, move.binders[0].binds[0]);
  Expr guard = guard_of(move);
  for (; !move.body.empty() && move.body[0].action == Action::require; move.body.erase(move.body.begin())) {
    guard = make_simple(Op::logical_and, {guard, move.body[0].values[0]});
  }
  Block body, others;
  int steps = 0, flags = 0;
  for (const Statement& statement : move.body) {
    const bool is_single = is_single_assignment(statement);
    const Expr* target = is_single ? statement.targets.data() : nullptr;
    if (is_single && *target == *token && statement.values[0] == next) {
      body.insert(body.end(), {make_assignment(previous, *token), statement});
      ++steps;
    } else if (is_single && target->op == Op::index && target->operands[0] == seen &&
               is_number(statement.values[0], 1)) {
      const std::optional<Int> of_next = offset_between(target->operands[1], next);
      const std::optional<Int> of_token = offset_between(target->operands[1], *token);
      if (!of_next && !of_token) return std::nullopt;
      trail.flag = of_next ? *of_next : *of_token;
      trail.flags_on_arrival = of_next || steps > 0;
      ++flags;
    } else {
      body.push_back(others.emplace_back(statement));
    }
  }
  const Expr is_seen = make_node(Op::index, seen, make_simple(Op::add, next, trail.flag));
  const bool avoids_seen = is_number(simplify(with_part_replaced(guard, is_seen, make_number(1))), 0);
  if (steps != 1 || flags != 1 || !avoids_seen || assigned_slots(others).contains(trail.token)) return std::nullopt;
  move.guard = with_part_replaced(guard, is_seen, make_node(Op::equal, next, previous));
  move.body = std::move(body);
  return trail;
}

// The visited vertices and the token's are one piece, of which the token is a leaf.
Expr is_on_trail(const Trail& trail, const Expr& token, const lang::ItemMap& is_seen, const Expr& behind) {
  const auto is_passed = [&](const Expr& vertex) {
    return make_node(Op::logical_or, make_node(Op::equal, vertex, token), is_seen(vertex));
  };
  const auto surplus = [&](const Expr& vertex) {
    const Expr row = make_node(Op::index, trail.graph, make_simple(Op::add, vertex, trail.row));
    return make_node(Op::subtract, 2, make_node(Op::count, make_comprehension(row, is_passed)));
  };
  const Expr vertices =
      make_node(Op::range_below, -trail.row, make_simple(Op::subtract, make_node(Op::len, trail.graph), trail.row));
  const Expr twice_the_pieces = make_node(Op::sum, make_comprehension(vertices, surplus, is_passed));
  return conjoin({trail.flags_on_arrival ? is_seen(token) : make_truth(true),
                  make_node(Op::less_equal, make_node(Op::len, behind), 1), make_node(Op::equal, twice_the_pieces, 2)});
}

PassResult forget_trail(const Rules& rules, Slot flags) {
  Draft draft(rules);
  const Expr seen = make_variable(rules, flags);
  const Expr previous = draft.add_state("previous", {}, {});
  std::optional<Trail> trail;
  std::vector<const Move*> others;
  for (Move& move : draft.rules.moves) {
    Move rewritten = move;
    const std::optional<Trail> own = follow_trail(rules, rewritten, seen, previous);
    if (!own || own != trail.value_or(*own)) {
      others.push_back(&move);
      continue;
    }
    trail = own;
    move = std::move(rewritten);
  }
  if (!trail) return {};
  for (const Move* move : others) {
    if (assigned_slots(move->body).contains(trail->token))
      return Obstacle{"it may take the token off its trail", move->span};
  }
  std::optional<lang::Span> reader;
  for_each_rule(draft.rules, [&](const Expr& rule) { reader = !reader && reads(rule, flags) ? rule.span : reader; });
  if (reader) return Obstacle{"it uses more of " + quoted_name(rules, flags) + " than the next step does", *reader};
  if (!draft.drop_hints_about({flags, trail->token})) return {};

  const Expr token = make_variable(rules, trail->token);
  const auto is_seen = [&](const Expr& vertex) {
    const Expr place = make_simple(Op::add, vertex, trail->flag);
    return make_node(Op::logical_and, make_node(Op::contains, place, make_indices(seen)),
                     make_node(Op::index, seen, place));
  };
  const Expr behind =
      make_selection(make_node(Op::index, trail->graph, make_simple(Op::add, token, trail->row)), is_seen);
  const Expr nowhere = make_number(-trail->row - 1);
  draft.set_image(previous.slot, make_node(Op::list_max, make_node(Op::join, behind, make_node(Op::list, nowhere))));
  const auto as_rows = [&](const Expr& row) {
    return make_comprehension(row, [&](const Expr& vertex) { return make_simple(Op::add, vertex, trail->row); });
  };
  draft.add_table("forest", 1, make_comprehension(trail->graph, as_rows), unless_cyclic);
  draft.remove(flags);
  Reduction reduction =
      std::move(draft).finish("on a forest, " + quoted_name(rules, flags) + " follows from the last step");
  reduction.condition = is_on_trail(*trail, token, is_seen, behind);
  return reduction;
}

}  // namespace

PassResult trail_pass(const Rules& old) {
  for (const Slot slot : changing_flat_lists(old)) {
    const lang::Bounds& items = old.variables[slot].type.items;
    if (items.low != make_number(0) || items.high != make_number(1)) continue;
    if (PassResult result = forget_trail(simplified_rules(old), slot); !is_nothing(result)) return result;
  }
  return {};
}

}  // namespace backsolve::reduce
