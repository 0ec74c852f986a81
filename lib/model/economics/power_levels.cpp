#include "model/economics/power_levels.h"

#include <algorithm>
#include <array>
#include <utility>

namespace goodput::model {
namespace {

/// Below this a job is loading or saving, and its power says little of its work's.
constexpr double leastUtilization = 0.5;
constexpr std::size_t keptIntervals = 40;
/// A cause shows in rates, and so later than its loss. Without this wait, a job that is starved
/// from its first step would take its starved power for its own level.
constexpr std::size_t intervalsUntilACauseShows = 4;
constexpr Duration keepWorkloads = 1h;
constexpr Duration keepImages = 7 * 24h;

const std::string& nameOf(const Pool* pool) {
  static const std::string none;
  return pool ? pool->meta.name : none;
}

/// Copies the key only when it is new.
template <typename Levels, typename... Parts>
auto& entry(Levels& levels, const Parts&... key) {
  const auto found = levels.find(std::tie(key...));
  return found != levels.end() ? found->second : levels[{key...}];
}

template <typename Levels, typename... Parts>
Reading medianIn(const Levels& levels, const Parts&... key) {
  const auto found = levels.find(std::tie(key...));
  return found != levels.end() ? found->second.median() : std::nullopt;
}

template <typename Levels>
void settleAll(Levels& levels, Time horizon, std::size_t doubtFor) {
  std::erase_if(levels, [&](const auto& each) { return each.second.lastSeen < horizon; });
  for (auto& [key, level] : levels) level.settle(doubtFor);
}

}  // namespace

void PowerLevels::learn(const Usage& usage, Time now) {
  for (const NodeUsage& node : usage) {
    const std::string& pool = nameOf(node.pool.get());
    // Time-sliced pods draw their card's power together, so it is the level of none of them.
    if (node.timeSliced && node.pods.size() > 1) continue;
    const double waiting = curveOf(node.pool.get()).waiting;
    for (const PodUsage& each : node.pods) {
      const Pod& pod = *each.pod;
      Level& own = entry(workloads_, *pod.workload, pool);
      Level& image = entry(images_, pod.meta.ns, pod.image, pool);
      // A tier that is full as soon as its bandwidth is declared was full while these were learned.
      if (own.tierUnsized && node.tierSized && each.scope == Scope::Shared) own = image = {};
      own.lastSeen = image.lastSeen = now;
      if (each.scope) {
        own.dropDoubtful();
      } else if (!each.ambiguous && each.power && each.utilization >= leastUtilization) {
        const double level = std::min(1.0, waiting + (*each.power - waiting) / *each.utilization);
        own.add(level);
        own.tierUnsized = !node.tierSized;
        if (own.isKnown()) image.add(level);
      }
    }
  }
  settleAll(workloads_, now - keepWorkloads, intervalsUntilACauseShows);
  settleAll(images_, now - keepImages, 0);
}

Reading PowerLevels::of(const Pod& pod, const Pool* pool) const {
  const Reading own = medianIn(workloads_, *pod.workload, nameOf(pool));
  return own ? own : medianIn(images_, pod.meta.ns, pod.image, nameOf(pool));
}

ByName<double> PowerLevels::byPool(const Workload& workload) const {
  ByName<double> levels;
  for (auto each = workloads_.lower_bound(std::tie(workload, nameOf(nullptr)));
       each != workloads_.end() && std::get<Workload>(each->first) == workload; ++each) {
    if (const Reading level = each->second.median()) levels[std::get<1>(each->first)] = *level;
  }
  return levels;
}

void PowerLevels::restore(const Workload& workload, const ByName<double>& byPool, Time now) {
  for (const auto& [pool, power] : byPool) {
    Level& level = entry(workloads_, workload, pool);
    level.lastSeen = now;
    level.add(power);
    level.settle(0);
  }
}

void PowerLevels::Level::add(double power) {
  sum_ += power;
  ++pods_;
}

void PowerLevels::Level::settle(std::size_t doubtFor) {
  if (pods_ == 0) return;
  if (latest_.size() == keptIntervals) latest_.erase(latest_.begin());
  latest_.push_back(static_cast<float>(std::exchange(sum_, 0) / std::exchange(pods_, 0)));
  doubtful_ = std::min(doubtful_ + 1, doubtFor);
}

void PowerLevels::Level::dropDoubtful() {
  latest_.resize(latest_.size() - std::exchange(doubtful_, 0));
}

Reading PowerLevels::Level::median() const {
  if (!isKnown()) return std::nullopt;
  const std::size_t count = latest_.size() - doubtful_;
  std::array<float, keptIntervals> sorted{};
  std::copy_n(latest_.begin(), count, sorted.begin());
  std::nth_element(sorted.begin(), sorted.begin() + count / 2, sorted.begin() + count);
  return sorted[count / 2];
}

}  // namespace goodput::model
