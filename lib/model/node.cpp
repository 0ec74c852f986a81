#include "model/node.h"

#include <algorithm>

#include "model/names.h"

namespace goodput::model {

const NodeCondition* Node::condition(std::string_view type) const {
  const auto found = std::ranges::find(conditions, type, &NodeCondition::type);
  return found == conditions.end() ? nullptr : &*found;
}

bool Node::ready() const {
  const NodeCondition* ready = condition("Ready");
  return ready && ready->status == "True";
}

bool Node::hasTaint(std::string_view key) const {
  return std::ranges::find(taints, key, &Taint::key) != taints.end();
}

bool Node::ignored() const { return annotations[names::ignore] == "true"; }

const Taint* Node::ownTaint() const {
  if (taints.empty() || !annotations.find(names::taintedBy)) return nullptr;
  const auto key = annotations.find(names::taintKey).value_or(names::defaultTaintKey);
  const auto found = std::ranges::find(taints, key, &Taint::key);
  return found == taints.end() ? nullptr : &*found;
}

}  // namespace goodput::model
