#pragma once

#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <utility>

#include "model/object.h"

namespace goodput::controllers {

/// Listens until it is destroyed. Declare it last, so that it goes before what it calls.
using Subscription = std::shared_ptr<void>;

/// Tells controllers that something has changed. Listeners should only queue work.
class Notifier {
 public:
  [[nodiscard]] Subscription subscribe(std::function<void()> listener) const {
    const std::lock_guard lock(mutex_);
    const auto place = listeners_.insert(listeners_.end(), std::move(listener));
    return {nullptr, [this, place](void*) {
              const std::lock_guard lock(mutex_);
              listeners_.erase(place);
            }};
  }

  void notify() const {
    const std::lock_guard lock(mutex_);
    for (const auto& listener : listeners_) listener();
  }

 private:
  mutable std::mutex mutex_;
  mutable std::list<std::function<void()>> listeners_;
};

/// The newest result of one controller, for those downstream of it.
template <typename T>
class Latest : public Notifier {
 public:
  /// Null until the first is published.
  model::Shared<T> get() const {
    const std::lock_guard lock(valueMutex_);
    return value_;
  }

  void publish(T value) {
    auto shared = std::make_shared<const T>(std::move(value));
    {
      const std::lock_guard lock(valueMutex_);
      value_.swap(shared);
    }
    notify();
  }

 private:
  mutable std::mutex valueMutex_;
  model::Shared<T> value_;
};

}  // namespace goodput::controllers
