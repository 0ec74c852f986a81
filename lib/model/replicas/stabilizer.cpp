#include "model/replicas/stabilizer.h"

#include <algorithm>
#include <cmath>

namespace goodput::model::replicas {
namespace {

/// The longest window that the schema allows.
constexpr Duration longestMemory = 1h;
/// A stall shows in utilisation a sample or two before its cause can be named.
constexpr int intervalsToNameAStall = 3;

}  // namespace

int Stabilizer::steady(const Autoscaler& autoscaler, const Situation& situation, int advised) {
  const auto& [current, replicas, now, interval] = situation;
  if (history_.empty()) {
    history_.push_back({now, current});
  } else {
    history_.back().change = current - lastCount_;
  }
  lastCount_ = current;
  std::erase_if(history_, [&](const Entry& each) { return each.at + longestMemory < now; });

  // A training job's advice is a mean over a window already.
  const bool serving = autoscaler.goal == Goal::Serving;
  const Duration up =
      autoscaler.up.window.value_or(serving ? intervalsToNameAStall * interval : 0s);
  const Duration down = autoscaler.down.window.value_or(serving ? 5min : 0min);
  int least = advised;
  int most = advised;
  for (const Entry& each : history_) {
    if (each.at + up > now) least = std::min(least, each.advised);
    if (each.at + down > now) most = std::max(most, each.advised);
  }
  history_.push_back({now, advised});
  return std::clamp(std::clamp(current, least, most), reach(autoscaler.down, -1, situation),
                    reach(autoscaler.up, +1, situation));
}

int Stabilizer::reach(const Rules& rules, int direction, const Situation& situation) const {
  if (rules.select == Rules::Select::Disabled) return situation.current;
  std::vector<double> steps;
  for (const Rules::Limit& limit : rules.limits) {
    double moved = 0;
    for (const Entry& each : history_) {
      if (each.at + limit.period > situation.now) moved += each.change;
    }
    const double atStart = situation.current - moved;
    const double allowed = limit.percent ? std::ceil(atStart * limit.amount / 100) : limit.amount;
    steps.push_back(std::clamp(allowed - direction * moved, 0.0, 1e9));
  }
  const auto [smallest, largest] = std::ranges::minmax(steps);
  const double step = rules.select == Rules::Select::Max ? largest : smallest;
  return situation.current + direction * static_cast<int>(step);
}

}  // namespace goodput::model::replicas
