// Answers a block's queries from the oracle.
#pragma once

#include <map>

#include "contest/block.hpp"
#include "contest/lane.hpp"
#include "solver/oracle.hpp"

namespace backsolve::contest {

// The settings that name what a query asks about.
Setup setup_of(const Game& game, const eval::Given& given);

// The caller begins the oracle's job.
class OracleAnswers final : public Answers {
 public:
  OracleAnswers(const lang::Rules& rules, solver::Oracle& oracle);
  Value answer(const lang::Expr& query, const eval::Given& given) override;
  bool try_winner(const eval::Machine& machine, Winner& winner) override;

 private:
  Winner winner_of(const lang::Expr& query, const eval::Given& given);
  void find_prefixes(const lang::Block& block);
  void find_prefixes(const lang::Expr& expr);
  Value winning_moves(const lang::Expr& query, const eval::Position& position);

  solver::Oracle& oracle_;
  eval::Position position_;
  std::optional<Lane> lane_;  // of the instance that the oracle has selected
  std::uint64_t answered_ = 0;
  // `winning_moves()[k]` reads only the first few, which a formula can find where it cannot list them all.
  std::map<const lang::Expr*, std::size_t> prefixes_;
};

}  // namespace backsolve::contest
