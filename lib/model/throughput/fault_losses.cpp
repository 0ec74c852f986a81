#include "model/throughput/fault_losses.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "model/pods.h"

namespace goodput::model::throughput {
namespace {

constexpr std::size_t leastIntervals = 4;
constexpr std::size_t mostIntervals = 20;
/// A checkpoint must fit in a status.
constexpr int mostSavedJobs = 100;

}  // namespace

void FaultLosses::learn(const Usage& usage) {
  ++intervals_;
  ByName<double> lostGpus;
  bool measured = false;
  for (const NodeUsage& node : usage) {
    for (const PodUsage& pod : node.pods) {
      measured |= pod.productivity.has_value();
      if (pod.scope != Scope::Node || !pod.productivity) continue;
      lostGpus[jobKey(*pod.pod)] += pod.held.gpus * (1 - pod.productivity->fraction);
    }
  }
  std::erase_if(jobs_, [&](const auto& each) { return !lostGpus.contains(each.first); });
  // What was stored leads up to the first readings, and to no later ones.
  const auto earlier =
      measured && restored_ ? std::exchange(*restored_, {}) : ByName<std::vector<double>>{};
  if (lostGpus.empty()) return;

  for (const auto& [job, lost] : lostGpus) jobs_[job].held = {};
  for (const NodeUsage& node : usage) {
    for (const PodUsage& pod : node.pods) {
      const auto found = jobs_.find(jobKey(*pod.pod));
      if (found != jobs_.end()) found->second.held += pod.held;
    }
  }
  for (auto& [job, history] : jobs_) {
    if (history.shares.empty() && intervals_ <= leastIntervals) {
      history.inherited = !restored_;
      if (const auto* shares = lookUp(earlier, job))
        history.shares.assign(shares->begin(), shares->end());
    }
    history.shares.push_back(history.held.gpus > 0 ? lostGpus[job] / history.held.gpus : 0);
    if (history.shares.size() > mostIntervals) history.shares.pop_front();
  }
}

void FaultLosses::save(Checkpoint& checkpoint) const {
  for (const auto& [job, history] : jobs_ | std::views::take(mostSavedJobs)) {
    checkpoint.faultLosses[job].assign(history.shares.begin(), history.shares.end());
  }
}

std::optional<FaultLosses::Loss> FaultLosses::of(const Pod& pod) const {
  const History* history = lookUp(jobs_, jobKey(pod));
  if (!history || history->shares.size() < (history->inherited ? mostIntervals : leastIntervals))
    return std::nullopt;
  std::vector<double> shares(history->shares.begin(), history->shares.end());
  const auto median = shares.begin() + (std::ssize(shares) - 1) / 2;
  std::ranges::nth_element(shares, median);
  return Loss{history->held, *median};
}

}  // namespace goodput::model::throughput
