#include "engines/search/dense/dense_solver.hpp"

#include "backsolve/error.hpp"

namespace backsolve::search {

void DenseSolver::release() {
  table_.reset();
  starts_.clear();
}

DenseResult DenseSolver::build(DenseOptions options) {
  for (;; table_.reset()) {
    if (!table_) table_ = DenseTable::make(context_, starts_, options, entry_bytes_);
    const DenseResult result = table_->solve();
    if (result == DenseResult::too_narrow && entry_bytes_ == 1) {
      entry_bytes_ = 2;
    } else if (result == DenseResult::false_unmoves && options.is_last_resort) {
      options.takes_moves_back = false;
    } else {
      return result;
    }
  }
}

bool DenseSolver::solve(std::span<const Word> starts, DenseOptions options) {
  const bool is_in_hand = table_ && starts.size() <= starts_.size() &&
                          std::ranges::equal(starts, std::span(starts_).last(starts.size())) &&
                          (gathers_ || starts.size() == starts_.size());
  if (!is_in_hand) {
    if (tables_left_ == 0 && !options.is_last_resort) return false;
    tables_left_ -= tables_left_ > 0 ? 1 : 0;
    table_.reset();
    if (!gathers_) starts_.clear();
    starts_.insert(starts_.end(), starts.begin(), starts.end());
  }
  DenseResult result = DenseResult::unsuited;
  try {
    result = build(options);
  } catch (const Error& error) {
    release();
    if (options.is_last_resort || error.cause != Error::Cause::memory) throw;
  }
  if (result == DenseResult::solved) return true;
  if (result != DenseResult::too_small) tables_left_ = 0;
  release();
  return false;
}

}  // namespace backsolve::search
