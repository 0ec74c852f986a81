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

model::Split Timeline::record(const model::FleetDiagnosis& diagnosis, const model::Usage& usage,
                              model::Time now) {
  const std::size_t column = columnAt(now);
  model::Split rate;
  for (const model::NodeUsage& node : usage) {
    const model::Split split = model::splitOf(node);
    const model::Split held{.productive = split.productive, .badput = split.badput};
    const std::string& name = node.node->meta.name;
    cell(name, column).add(diagnosis.of(name), held.productiveFraction());
    rate.add(split);
  }
  constexpr std::size_t spareRows = 1000;
  if (nodes.size() > 2 * usage.size() + spareRows) {
    forgotten += std::erase_if(nodes, [&](const auto& row) {
      return !diagnosis.find(row.first) && std::ranges::none_of(row.second, &Cell::faulty);
    });
  }
  columns[column].rates.addByCause(rate);
  ++columns[column].samples;
  return rate;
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
