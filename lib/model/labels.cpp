#include "model/labels.h"

#include <algorithm>

#include "base/text.h"

namespace goodput::model {

std::string_view Labels::Strings::operator[](std::size_t index) const {
  const std::size_t start = index == 0 ? 0 : ends[index - 1];
  return std::string_view(text).substr(start, ends[index] - start);
}

Labels::Strings Labels::pack(const std::vector<Pair>& pairs, std::string_view Pair::* part) {
  Strings strings;
  strings.ends.reserve(pairs.size());
  for (const Pair& pair : pairs) strings.ends.push_back(strings.text.append(pair.*part).size());
  strings.text.shrink_to_fit();
  return strings;
}

Labels::Labels(std::vector<Pair> pairs) {
  std::ranges::stable_sort(pairs, {}, &Pair::first);
  pairs.erase(std::ranges::unique(pairs, {}, &Pair::first).begin(), pairs.end());
  keys_ = pack(pairs, &Pair::first);
  values_ = pack(pairs, &Pair::second);
}

std::optional<std::string_view> Labels::find(std::string_view key) const {
  const Strings& keys = *keys_;
  const auto indexOf = [&](const std::uint32_t& end) { return &end - keys.ends.data(); };
  const auto keyOf = [&](const std::uint32_t& end) { return keys[indexOf(end)]; };
  const auto found = std::ranges::lower_bound(keys.ends, key, {}, keyOf);
  if (found == keys.ends.end() || keyOf(*found) != key) return std::nullopt;
  return (*values_)[indexOf(*found)];
}

std::vector<Labels::Pair> Labels::pairs() const {
  std::vector<Pair> pairs(keys_->ends.size());
  for (std::size_t i = 0; i < pairs.size(); ++i) pairs[i] = {(*keys_)[i], (*values_)[i]};
  return pairs;
}

Labels Labels::with(std::vector<Pair> more) const {
  for (const Pair& pair : pairs()) more.push_back(pair);
  return Labels(std::move(more));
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
  const auto number = base::parseNumber(value.value_or(""));
  const auto bound = values.empty() ? std::nullopt : base::parseNumber(values.front());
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
