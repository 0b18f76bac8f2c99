// Labels the positions backwards from the ends of the game: winners from a queue, and scores from a heap.
#include "solution/tables/move_graph.hpp"

namespace backsolve::solution {
namespace {

using code::append;
using code::assign;
using code::branch;
using code::extend;
using code::item_of;
using code::make;
using code::number;

constexpr Int beyond_any_score = std::numeric_limits<Int>::max();

Expr side_of(Player player) { return code::player(static_cast<Int>(player)); }

Expr is_equal(Expr left, Expr right) { return code::make(Op::equal, {std::move(left), std::move(right)}); }

}  // namespace

TableCode fill_by_retrograde(const TableJob& job) {
  const std::optional<Player> favoured = job.position.rules().endless_winner;
  if (favoured && may_draw(job.position.rules())) throw Unfit{"the rules have both `endless` and `draw`"};
  MoveGraph graph(job);
  const Expr winners = graph.add_column("winners", {{0, 2}});
  const Expr solved = graph.add_column("solved", {graph.numbers});
  const Expr remoteness = graph.add_column("remoteness", {{-1, graph.numbers.high}});
  const Expr result = graph.add_number("result", {0, 2});
  const Expr undecided = code::player(2);
  const Expr is_decided = make(Op::not_equal, {result, undecided});
  Block record{append(winners, result)};
  if (job.needs_remoteness)
    record.push_back(append(remoteness, make_operation(Op::choose, {is_decided, code::number(0), code::number(-1)})));
  extend(record, code::branch(is_decided, {append(solved, graph.at)}));
  graph.list_moves({.before = {assign(result, undecided)},
                    .at_end = [&](const Expr& value) { return Block{assign(result, value)}; },
                    .after = record});

  const Expr done = graph.add_number("done", graph.numbers);
  const Expr to = graph.add_number("to", graph.numbers);
  const Expr from = graph.add_number("source", graph.numbers);
  Block settle{assign(item_of(winners, from), item_of(winners, to)), append(solved, from)};
  if (job.needs_remoteness)
    settle.push_back(assign(item_of(remoteness, from), make_operation(Op::add, item_of(remoteness, to), 1)));
  const Expr is_settled = lang::disjoin({is_equal(item_of(winners, to), item_of(graph.movers, from)),
                                         is_equal(item_of(graph.moves_left, from), number(0))});
  Block visit{code::update(item_of(graph.moves_left, from), Op::subtract, number(1))};
  extend(visit, branch(is_settled, std::move(settle)));
  graph.setup.push_back(
      code::comment("A position is won by one move to a win, and lost once every move leads to a loss."));
  graph.walk(solved, done,
             {assign(to, item_of(solved, done)),
              code::loop(from, item_of(graph.sources, to),
                         branch(is_equal(item_of(winners, from), undecided), std::move(visit)))});

  const LookUp label = graph.look_up_in(winners);
  LookUp moves_to_go = graph.look_up_in(remoteness);
  TableCode code = std::move(graph).finish([label, favoured](const Position& it) {
    if (!favoured) return label(it);
    return make(Op::choose,
                {is_equal(label(it), side_of(other(*favoured))), side_of(other(*favoured)), side_of(*favoured)});
  });
  code.remoteness = std::move(moves_to_go);
  code.is_endless = [label, undecided](const Position& it) { return is_equal(label(it), undecided); };
  return code;
}

// Leads are those of the player whom endless play favours. In a game with a cycle no move lowers one, but in any other
// a move may. So a position whose moves are all settled leaves the heap before any that still has some.
TableCode fill_by_dijkstra(const TableJob& job) {
  code::Program& program = job.position.program();
  const Player favoured = job.position.rules().endless_winner.value();
  const auto as_lead = [favoured](const Expr& score) {
    return favoured == Player::first ? score : make(Op::negate, {score});
  };
  const auto for_favoured = [favoured](const Expr& mover, const Expr& amount) {
    return make(Op::choose, {is_equal(mover, side_of(favoured)), amount, make(Op::negate, {amount})});
  };
  MoveGraph graph(job);
  const Expr gains = graph.add_column("gains", {code::int64_range, {{0, job.space.moves}}});
  const Expr leads = graph.add_column("leads", {code::int64_range});
  const Expr is_done = graph.add_column("is_done", {{0, 1}});
  const Expr heap = program.add("heap", {.depth = 2});
  program[heap].storage = code::Storage::heap;
  const auto push = [&](const Expr& has_moves_left, const Expr& lead, const Expr& at) {
    return append(heap, make_operation(Op::list, {has_moves_left, lead, at}));
  };
  const auto at_move = [&](const Successor& it, const Expr& turn, const Expr& to) {
    const Expr gain = program.add("gain");
    return Block{assign(gain, it.gain), append(item_of(gains, to), for_favoured(turn, gain))};
  };
  const Expr worst = for_favoured(item_of(graph.movers, graph.at), no_score(program));
  graph.setup.push_back({.kind = code::Kind::table, .target = heap});
  graph.list_moves({.at_end = [&](const Expr& payoff) { return Block{push(number(0), as_lead(payoff), graph.at)}; },
                    .at_move = at_move,
                    .after = {append(leads, worst), append(is_done, number(0))},
                    .at_new_position = {append(gains, code::empty_list({.depth = 1}))}});

  const Expr least = program.add("least", {.depth = 1});
  const Expr to = graph.add_number("to", graph.numbers);
  const Expr from = graph.add_number("source", graph.numbers);
  const Expr arc = program.add("k"), lead = program.add("lead");
  const Expr best = item_of(leads, from), moves_left = item_of(graph.moves_left, from);
  const Expr waits = is_equal(item_of(graph.movers, from), side_of(favoured));
  Block relax{assign(from, item_of(item_of(graph.sources, to), arc)),
              assign(lead, make(Op::add, {item_of(leads, to), item_of(item_of(gains, to), arc)})),
              assign(best, make(Op::choose, {waits, make(Op::max, {best, lead}), make(Op::min, {best, lead})})),
              code::update(moves_left, Op::subtract, number(1))};
  extend(relax, branch(make(Op::logical_or, {is_equal(moves_left, number(0)), make(Op::logical_not, {waits})}),
                       {push(make_operation(Op::greater, moves_left, 0), best, from)}));
  Expr pop = code::make_call(heap, {});
  pop.shape = least.shape;
  Block round{assign(least, pop), assign(to, item_of(least, number(2)))};
  const Expr arcs = reduce::make_indices(item_of(graph.sources, to));
  extend(round, branch(make_not(item_of(is_done, to)),
                       {assign(item_of(is_done, to), number(1)), assign(item_of(leads, to), item_of(least, number(1))),
                        code::loop(arc, arcs, std::move(relax))}));
  const auto& names = program.players;
  const auto own = static_cast<std::size_t>(favoured);
  extend(graph.setup, {code::comment("Settle a position whose moves are all settled. Failing that, " + names[1 - own] +
                                     " takes the settled move that gives " + names[own] + " the least lead."),
                       {.kind = code::Kind::repeat,
                        .values = {make_operation(Op::greater, code::length_of(heap), 0)},
                        .body = std::move(round),
                        .most = static_cast<double>(graph.numbers.high * (1 + job.space.moves))}});

  const LookUp has_score = graph.look_up_in(is_done), lead_at = graph.look_up_in(leads);
  TableCode code = std::move(graph).finish([=](const Position& it) {
    return make(Op::choose, {has_score(it), as_lead(lead_at(it)), as_lead(number(beyond_any_score))});
  });
  code.is_endless = [has_score](const Position& it) { return make_not(has_score(it)); };
  code.list_bytes *= 3;
  return code;
}

}  // namespace backsolve::solution
