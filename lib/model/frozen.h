#pragma once

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <memory>
#include <utility>
#include <vector>

namespace goodput::model {

/// A list that never changes, so that its copies and slices all share one block of memory.
template <typename T>
class Frozen {
 public:
  Frozen() = default;
  Frozen(const std::shared_ptr<const std::vector<T>>& items)
      : first_(items, items->data()), size_(items->size()) {}
  Frozen(std::vector<T> items) {
    if (!items.empty()) *this = std::make_shared<const std::vector<T>>(std::move(items));
  }
  Frozen(std::initializer_list<T> items) : Frozen(std::vector<T>(items)) {}

  const T* begin() const { return first_.get(); }
  const T* end() const { return begin() + size(); }
  /// A list that was moved from is empty.
  std::size_t size() const { return first_ ? size_ : 0; }
  bool empty() const { return size() == 0; }

  Frozen slice(std::size_t from, std::size_t count) const {
    Frozen part;
    part.first_ = {first_, begin() + from};
    part.size_ = count;
    return part;
  }
  /// A copy that can be changed.
  std::vector<T> thawed() const { return {begin(), end()}; }

  bool operator==(const Frozen& other) const { return std::ranges::equal(*this, other); }

 private:
  std::shared_ptr<const T> first_;
  std::size_t size_ = 0;
};

}  // namespace goodput::model
