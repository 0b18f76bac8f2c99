// Arrays of plain items that are counted against the budget, and never initialised.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

#include "backsolve/error.hpp"
#include "base/budget.hpp"

namespace backsolve::search {

// Aligned to a cache line. A large one is mapped on huge pages, and goes back to the system when it is freed.
class AlignedMemory {
 public:
  AlignedMemory(Budget& budget, std::string_view what) : budget_(&budget), what_(what), reservation_(budget, what) {}
  AlignedMemory(AlignedMemory&& other) noexcept;
  AlignedMemory& operator=(AlignedMemory&& other) noexcept;
  ~AlignedMemory();

  void* data() const { return data_; }
  std::size_t bytes() const { return reservation_.bytes(); }
  Budget& budget() const { return *budget_; }

  // Keeps the first `kept` bytes.
  void reallocate(std::size_t bytes, std::size_t kept);

 private:
  Budget* budget_;
  std::string_view what_;
  Reservation reservation_;
  void* data_ = nullptr;
};

template <typename Item>
class Buffer {
  static_assert(std::is_trivially_copyable_v<Item>);

 public:
  explicit Buffer(Budget& budget, std::string_view what = "the search's work space") : memory_(budget, what) {}
  Buffer(Buffer&& other) noexcept : memory_(std::move(other.memory_)), size_(std::exchange(other.size_, 0)) {}
  Buffer& operator=(Buffer&& other) noexcept {
    memory_ = std::move(other.memory_);
    size_ = std::exchange(other.size_, 0);
    return *this;
  }
  ~Buffer() = default;

  Item* data() const { return static_cast<Item*>(memory_.data()); }
  Item* begin() const { return data(); }
  Item* end() const { return data() + size_; }
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  Item& operator[](std::size_t index) const { return data()[index]; }
  Item& back() const { return data()[size_ - 1]; }

  // Gives the first item.
  Item* resize(std::size_t size) {
    if (size * sizeof(Item) > memory_.bytes()) {
      memory_.reallocate(std::max(size * sizeof(Item), memory_.bytes() / 2 * 3), size_ * sizeof(Item));
    }
    size_ = size;
    return data();
  }
  Item* assign(std::size_t size, Item item) {
    size_ = 0;
    std::fill_n(resize(size), size, item);
    return data();
  }
  // Gives the first of the new items.
  Item* extend(std::size_t count) {
    const std::size_t first = size_;
    return resize(first + count) + first;
  }
  void append(const Item* items, std::size_t count) { std::copy_n(items, count, extend(count)); }
  void push_back(Item item) { *extend(1) = item; }
  void clear() { size_ = 0; }

  // Gives back the room beyond the last item.
  void trim() { memory_.reallocate(size_ * sizeof(Item), size_ * sizeof(Item)); }
  void release() {
    clear();
    trim();
  }

  Budget& budget() const { return memory_.budget(); }

 private:
  AlignedMemory memory_;
  std::size_t size_ = 0;
};

}  // namespace backsolve::search
