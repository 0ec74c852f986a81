#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "model/object.h"

namespace goodput::model {

/// The one copy of a value that all its holders share, from any thread. It goes with the last.
template <typename T>
Shared<T> intern(T value) {
  struct Table {
    std::mutex mutex;
    std::map<std::reference_wrapper<const T>, std::weak_ptr<const T>, std::less<T>> values;
  };
  // Never destroyed, since a static may hold a value.
  static Table& table = *new Table;

  struct Copy {
    T value;

    ~Copy() {
      const std::lock_guard lock(table.mutex);
      // While this waited for the lock, an equal value may have taken its place.
      const auto found = table.values.find(value);
      if (found != table.values.end() && &found->first.get() == &value) table.values.erase(found);
    }
  };

  const std::lock_guard lock(table.mutex);
  if (const auto found = table.values.find(value); found != table.values.end()) {
    if (auto held = found->second.lock()) return held;
    table.values.erase(found);
  }
  const auto copy = std::make_shared<const Copy>(std::move(value));
  Shared<T> shared(copy, &copy->value);
  table.values.emplace(*shared, shared);
  return shared;
}

/// A value that a fleet repeats thousands of times, such as a workload's name. It is cheap to
/// keep, copy and compare, and dear to make.
template <typename T>
class Interned {
 public:
  Interned() = default;
  Interned(T value) : value_(value == T{} ? nullptr : intern(std::move(value))) {}

  const T& operator*() const {
    static const T none{};
    return value_ ? *value_ : none;
  }

  const T* operator->() const { return &**this; }
  bool operator==(const Interned&) const = default;

 private:
  Shared<T> value_;
};

using InternedText = Interned<std::string>;

}  // namespace goodput::model
