#include "model/throughput/fault_losses.h"

#include <algorithm>
#include <vector>

#include "model/pods.h"

namespace goodput::model::throughput {
namespace {

constexpr std::size_t leastIntervals = 4;
constexpr std::size_t mostIntervals = 20;

}  // namespace

void FaultLosses::learn(const Usage& usage) {
  ByName<double> lostGpus;
  for (const NodeUsage& node : usage) {
    for (const PodUsage& pod : node.pods) {
      if (pod.scope != Scope::Node || !pod.productivity) continue;
      lostGpus[jobKey(*pod.pod)] += pod.held.gpus * (1 - pod.productivity->fraction);
    }
  }
  std::erase_if(jobs_, [&](const auto& each) { return !lostGpus.contains(each.first); });
  if (lostGpus.empty()) return;

  for (const auto& [job, lost] : lostGpus) jobs_[job].held = {};
  for (const NodeUsage& node : usage) {
    for (const PodUsage& pod : node.pods) {
      const auto found = jobs_.find(jobKey(*pod.pod));
      if (found != jobs_.end()) found->second.held += pod.held;
    }
  }
  for (auto& [job, history] : jobs_) {
    history.shares.push_back(history.held.gpus > 0 ? lostGpus[job] / history.held.gpus : 0);
    if (history.shares.size() > mostIntervals) history.shares.pop_front();
  }
}

std::optional<FaultLosses::Loss> FaultLosses::of(const Pod& pod) const {
  const History* history = lookUp(jobs_, jobKey(pod));
  if (!history || history->shares.size() < leastIntervals) return std::nullopt;
  std::vector<double> shares(history->shares.begin(), history->shares.end());
  const auto median = shares.begin() + (std::ssize(shares) - 1) / 2;
  std::ranges::nth_element(shares, median);
  return Loss{history->held, *median};
}

}  // namespace goodput::model::throughput
