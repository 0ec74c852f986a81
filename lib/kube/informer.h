#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kube/reflector.h"
#include "kube/store.h"

namespace goodput::kube {

/// A live cache of one collection, decoded into slim values, to be read from any thread.
///
/// An object whose `decode` throws is logged, and keeps its last good value if it had one. Where T
/// has operator==, an update that decodes to an equal value is no change.
template <typename T>
class Informer {
 public:
  using Options = InformerOptions;
  using List = std::vector<std::shared_ptr<const T>>;

  /// Starts at once. `onChange` runs at the first sync and after each change, on the informer's
  /// thread or in accept(), possibly before this returns. It should only queue work.
  Informer(Client& client, const Resource& resource, Options options,
           std::function<T(json::View)> decode, std::function<void()> onChange = {})
      : store_(codec(std::move(decode)), std::move(onChange)),
        reflector_(client, resource, std::move(options), store_) {}

  /// Whether a whole list has arrived. It stays true through later failures.
  bool synced() const { return store_.synced(); }
  /// Why the cache is unsynced or falling behind; empty while nothing has failed.
  std::string problem() const { return reflector_.problem(); }
  /// Whether the server does not know the resource, as when its CRD is absent. The cache is then
  /// empty.
  bool missing() const { return reflector_.missing(); }

  /// In the version that the server has.
  Resource resource() const { return reflector_.resource(); }

  /// Null if absent.
  std::shared_ptr<const T> find(std::string_view ns, std::string_view name) const {
    return std::static_pointer_cast<const T>(store_.find(ns, name));
  }

  /// By namespace, then name. The same pointer comes back until something changes.
  std::shared_ptr<const List> list() const {
    const std::lock_guard lock(mutex_);
    List objects;
    const auto generation = store_.visitIfChanged(generation_, [&](const Store::Object& object) {
      objects.push_back(std::static_pointer_cast<const T>(object));
    });
    if (std::exchange(generation_, generation) != generation) {
      list_ = std::make_shared<const List>(std::move(objects));
    }
    return list_;
  }

  /// Caches the reply to our own write, so that the next read sees it without waiting for the
  /// watch. The object must be one that this informer selects, or did before the write.
  void accept(json::View written) { store_.accept(written); }

 private:
  static Store::Codec codec(std::function<T(json::View)> decode) {
    return {.decode = [decode = std::move(decode)](
                          json::View object) { return std::make_shared<const T>(decode(object)); },
            .equal = &equal};
  }

  static bool equal(const Store::Object& a, const Store::Object& b) {
    if constexpr (std::equality_comparable<T>) {
      return *static_cast<const T*>(a.get()) == *static_cast<const T*>(b.get());
    }
    return false;
  }

  mutable std::mutex mutex_;
  mutable std::uint64_t generation_ = 0;
  mutable std::shared_ptr<const List> list_;
  Store store_;
  Reflector reflector_;
};

}  // namespace goodput::kube
