#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "model/time.h"

namespace goodput::model {

/// Values are immutable once made, so snapshots share them and an equal pointer means no change.
template <typename T>
using Shared = std::shared_ptr<const T>;

template <typename T>
using List = std::vector<Shared<T>>;

template <typename T>
using ByName = std::map<std::string, T, std::less<>>;

/// Null when absent.
template <typename T>
const T* lookUp(const ByName<T>& map, std::string_view name) {
  const auto found = map.find(name);
  return found == map.end() ? nullptr : &found->second;
}

template <typename T>
Shared<T> named(const List<T>& list, std::string_view name) {
  for (const auto& each : list) {
    if (each->meta.name == name) return each;
  }
  return nullptr;
}

struct Meta {
  std::string name;
  /// Empty at cluster scope.
  std::string ns;
  std::string uid;
  Time created;
  std::int64_t generation = 0;

  /// "namespace/name", or the name alone at cluster scope.
  std::string key() const { return ns.empty() ? name : ns + '/' + name; }
  bool operator==(const Meta&) const = default;
};

/// Where two resources claim one thing, the older has it. Names break a tie.
inline bool outranks(const Meta& a, const Meta& b) {
  return a.created != b.created ? a.created < b.created : a.key() < b.key();
}

enum class Mode { Observe, Enforce };

}  // namespace goodput::model
