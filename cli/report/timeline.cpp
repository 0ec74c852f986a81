#include "cli/report/timeline.h"

#include <algorithm>

#include "model/checks/table.h"

namespace goodput::cli {

void Timeline::Cell::add(const model::Diagnosis& diagnosis, model::Reading productiveFraction) {
  present = true;
  productive.add(productiveFraction);
  // A cache on local drives holds what came from the tier, so a sum would count it twice.
  readMBps.add(std::max(diagnosis.readMBps, diagnosis.localReadMBps));
  latencySeconds.add(diagnosis.readLatencySeconds);
  faulty |= diagnosis.health == model::State::Faulty;
  const model::Finding* root = diagnosis.rootCause();
  if (root && (cause.empty() || model::severityRank(root->check) < model::severityRank(cause))) {
    cause = root->check;
  }
}

std::size_t Timeline::columnAt(model::Time time) const {
  if (time >= to) return columns.size() - 1;
  return (time - from) * std::ssize(columns) / (to - from);
}

model::Time Timeline::startOf(std::size_t column) const {
  return from + (to - from) * static_cast<long>(column) / std::ssize(columns);
}

Timeline::Cell& Timeline::cell(const std::string& node, std::size_t column) {
  return nodes.try_emplace(node, columns.size()).first->second.at(column);
}

}  // namespace goodput::cli
