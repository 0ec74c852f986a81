#include "model/pool.h"

#include <utility>

namespace goodput::model {

Labels Pool::impliedLabels() const {
  std::vector<Labels::Pair> labels;
  for (const Requirement& each : nodeSelector.requirements) {
    if (each.op == Requirement::Operator::In && each.values.size() == 1) {
      labels.emplace_back(each.key, each.values.front());
    }
  }
  return Labels(std::move(labels));
}

}  // namespace goodput::model
