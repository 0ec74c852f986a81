#include "model/labels.h"

#include <algorithm>

#include "model/text.h"

namespace goodput::model {

Labels::Labels(std::vector<Pair> pairs) {
  std::ranges::stable_sort(pairs, {}, &Pair::first);
  std::size_t size = 0;
  for (const auto& [key, value] : pairs) size += key.size() + value.size() + 2;
  text_.reserve(size);
  entries_.reserve(pairs.size());
  for (const auto& [key, value] : pairs) {
    if (!entries_.empty() && pair(entries_.back()).first == key) continue;
    entries_.push_back({static_cast<std::uint32_t>(text_.size()),
                        static_cast<std::uint32_t>(key.size()),
                        static_cast<std::uint32_t>(value.size())});
    text_.append(key).append(1, '\0').append(value).append(1, '\0');
  }
}

Labels::Pair Labels::pair(const Entry& entry) const {
  const char* key = text_.data() + entry.start;
  return {{key, entry.keySize}, {key + entry.keySize + 1, entry.valueSize}};
}

std::optional<std::string_view> Labels::find(std::string_view key) const {
  const auto found = std::ranges::lower_bound(
      entries_, key, {}, [this](const Entry& entry) { return pair(entry).first; });
  if (found == entries_.end() || pair(*found).first != key) return std::nullopt;
  return pair(*found).second;
}

std::vector<Labels::Pair> Labels::pairs() const {
  std::vector<Pair> pairs;
  pairs.reserve(entries_.size());
  for (const Entry& entry : entries_) pairs.push_back(pair(entry));
  return pairs;
}

bool Requirement::matches(const Labels& labels) const {
  const auto value = labels.find(key);
  const auto listed = [&] { return value && std::ranges::find(values, *value) != values.end(); };
  switch (op) {
    case Operator::In: return listed();
    case Operator::NotIn: return !listed();
    case Operator::Exists: return value.has_value();
    case Operator::DoesNotExist: return !value;
    case Operator::Gt:
    case Operator::Lt: break;
  }
  const auto number = parseNumber(value.value_or(""));
  const auto bound = values.empty() ? std::nullopt : parseNumber(values.front());
  return number && bound && (op == Operator::Gt ? *number > *bound : *number < *bound);
}

bool Selector::matches(const Labels& labels) const {
  return std::ranges::all_of(requirements,
                             [&](const Requirement& each) { return each.matches(labels); });
}

namespace {

class SelectorReader {
 public:
  explicit SelectorReader(std::string_view text) : rest_(text) {}

  std::optional<Selector> selector() {
    Selector selector;
    do {
      auto next = requirement();
      if (!next || next->key.empty()) return std::nullopt;
      selector.requirements.push_back(std::move(*next));
    } while (take(","));
    if (!rest_.empty()) return std::nullopt;
    return selector;
  }

 private:
  using enum Requirement::Operator;

  std::optional<Requirement> requirement() {
    if (take("!")) return Requirement{word(), DoesNotExist};
    const std::string key = word();
    if (take("!=")) return Requirement{key, NotIn, {word()}};
    if (take("==") || take("=")) return Requirement{key, In, {word()}};
    if (take("notin")) return set({key, NotIn});
    if (take("in")) return set({key, In});
    return Requirement{key, Exists};
  }

  std::optional<Requirement> set(Requirement requirement) {
    if (!take("(")) return std::nullopt;
    do requirement.values.push_back(word());
    while (take(","));
    if (!take(")")) return std::nullopt;
    return requirement;
  }

  std::string word() {
    take("");
    std::string word(rest_.substr(0, rest_.find_first_of(" ,=!()")));
    rest_.remove_prefix(word.size());
    return word;
  }

  bool take(std::string_view token) {
    while (rest_.starts_with(' ')) rest_.remove_prefix(1);
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  std::string_view rest_;
};

}  // namespace

std::optional<Selector> parseSelector(std::string_view text) {
  return SelectorReader(text).selector();
}

}  // namespace goodput::model
