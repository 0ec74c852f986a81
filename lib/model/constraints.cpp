#include "model/constraints.h"

#include <algorithm>

namespace goodput::model {

bool HostPort::clashesWith(const HostPort& other) const {
  return number == other.number && protocol == other.protocol &&
         (address.empty() || other.address.empty() || address == other.address);
}

bool NodeAffinity::allows(const Node& node) const {
  const auto met = [&](const Requirement& each) {
    return each.key == nameField ? each.matches({{nameField, node.meta.name}})
                                 : each.matches(node.labels);
  };
  return terms.empty() || std::ranges::any_of(terms, [&](const Selector& term) {
           return std::ranges::all_of(term.requirements, met);
         });
}

void NodeAffinity::require(const std::vector<Requirement>& requirements) {
  if (terms.empty() && !requirements.empty()) terms.emplace_back();
  for (Selector& term : terms) {
    term.requirements.insert(term.requirements.end(), requirements.begin(), requirements.end());
  }
}

bool Constraints::tolerates(const Taint& taint) const {
  return std::ranges::any_of(tolerations, [&](const Toleration& each) {
    return (each.key.empty() || each.key == taint.key) &&
           (!each.value || each.value == taint.value) &&
           (!each.effect || each.effect == taint.effect);
  });
}

}  // namespace goodput::model
