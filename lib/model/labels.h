#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "model/interned.h"

namespace goodput::model {

/// An immutable set of labels or annotations. GPU nodes carry a hundred each, under much the
/// same keys, so sets share their lists of keys and of values.
class Labels {
 public:
  using Pair = std::pair<std::string_view, std::string_view>;

  Labels() = default;
  /// Of two pairs with one key, the first counts.
  explicit Labels(std::vector<Pair> pairs);
  Labels(std::initializer_list<Pair> pairs) : Labels(std::vector<Pair>(pairs)) {}

  std::optional<std::string_view> find(std::string_view key) const;
  /// Empty when absent.
  std::string_view operator[](std::string_view key) const { return find(key).value_or(""); }
  std::vector<Pair> pairs() const;
  /// `more` outrank those that are there.
  Labels with(std::vector<Pair> more) const;

  bool operator==(const Labels&) const = default;

 private:
  /// Strings laid end to end.
  struct Strings {
    std::string text;
    std::vector<std::uint32_t> ends;

    std::string_view operator[](std::size_t index) const;
    auto operator<=>(const Strings&) const = default;
  };

  static Strings pack(const std::vector<Pair>& pairs, std::string_view Pair::* part);

  /// Sorted.
  Interned<Strings> keys_;
  Interned<Strings> values_;
};

struct Requirement {
  enum class Operator { In, NotIn, Exists, DoesNotExist, Gt, Lt };

  std::string key;
  Operator op = Operator::In;
  std::vector<std::string> values;

  bool matches(const Labels& labels) const;
  auto operator<=>(const Requirement&) const = default;
};

/// Matches labels that meet every requirement, so an empty one matches all.
struct Selector {
  std::vector<Requirement> requirements;

  bool matches(const Labels& labels) const;
  auto operator<=>(const Selector&) const = default;
};

/// Reads kubectl's syntax: "app=exporter,tier!=test,zone in (a,b),!legacy".
std::optional<Selector> parseSelector(std::string_view text);

}  // namespace goodput::model
