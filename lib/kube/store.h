#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "json/view.h"

namespace goodput::kube {

/// The decoded objects of one collection, whatever their type. Lists, watch events and replies to
/// our own writes feed it from any thread, and no object ever goes back to an older version.
class Store {
 public:
  using Object = std::shared_ptr<const void>;
  using Visitor = std::function<void(json::View)>;

  struct Codec {
    std::function<Object(json::View)> decode;
    std::function<bool(const Object&, const Object&)> equal;
  };

  /// `onChange` runs after each change that readers can see, with no lock held.
  Store(Codec codec, std::function<void()> onChange);

  /// Swaps in, whole, what `list` visits; that returns the list's version. If it throws, nothing
  /// changes.
  void replace(const std::function<std::string(const Visitor&)>& list);
  /// Takes a watch event.
  void apply(std::string_view type, json::View object);
  /// Takes the reply to a write, which may be ahead of the watch or behind it.
  void accept(json::View written);
  void clear();

  /// Whether a list has ever been swapped in.
  bool synced() const;
  /// How far the list and the watch have come.
  std::string version() const;
  Object find(std::string_view ns, std::string_view name) const;
  /// Unless nothing changed since the call that returned `generation`, visits every object by
  /// namespace and name. Returns the present generation, which is never 0.
  std::uint64_t visitIfChanged(std::uint64_t generation,
                               const std::function<void(const Object&)>& visit) const;

 private:
  struct Entry {
    std::string version;
    /// Null for one that could never be decoded.
    Object object;
    /// From accept(), and so perhaps ahead of the list or the watch.
    bool written = false;
  };
  using Entries = std::map<std::string, Entry>;

  Entry decode(const std::string& key, json::View object) const;
  Entry cached(const std::string& key) const;
  bool isAhead(const std::string& key, std::string_view version) const;
  bool put(const std::string& key, Entry entry);
  void change(const std::function<bool()>& edit);

  Codec codec_;
  std::function<void()> onChange_;
  mutable std::mutex mutex_;
  Entries entries_;
  std::string version_;
  std::uint64_t generation_ = 1;
  bool synced_ = false;
};

}  // namespace goodput::kube
