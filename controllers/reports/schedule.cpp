#include "controllers/reports/schedule.h"

#include <algorithm>
#include <cmath>

#include "model/economics/moving_split.h"

namespace goodput::controllers {
namespace {

/// The largest change in any bucket's share of the bill, or in the bill itself.
double movement(const model::Split& a, const model::Split& b) {
  const auto share = [](const model::Amount& part, const model::Split& whole) {
    return whole.total().nodes > 0 ? part.nodes / whole.total().nodes : 0;
  };
  const double bill = std::max(a.total().cost, b.total().cost);
  double largest = bill > 0 ? std::abs(a.total().cost - b.total().cost) / bill : 0;
  for (const auto bucket :
       {&model::Split::productive, &model::Split::idle, &model::Split::unmeasured}) {
    largest = std::max(largest, std::abs(share(a.*bucket, a) - share(b.*bucket, b)));
  }
  for (const model::Split* split : {&a, &b}) {
    for (const auto& [blame, amount] : split->badput) {
      largest = std::max(
          largest, std::abs(share(a.lostTo(blame.cause), a) - share(b.lostTo(blame.cause), b)));
    }
  }
  return largest;
}

bool refreshFallsBetween(model::Time from, model::Time to, std::string_view name,
                         model::Duration period) {
  const auto phase = model::Duration(std::hash<std::string_view>()(name) % period.count());
  return (from.time_since_epoch() + phase) / period != (to.time_since_epoch() + phase) / period;
}

}  // namespace

ReportSchedule::Due ReportSchedule::consider(std::string_view name, Gist gist, Pace pace,
                                             model::Time now) {
  const double moved = movement(gist.split, written_.split);
  const bool urgent = gist.urgentFacts != written_.urgentFacts;
  const bool changed = !writtenAt_ || urgent || gist.facts != written_.facts || moved >= 0.1;
  const bool settled = !changed && settlesAt_ && now >= *settlesAt_;
  if (changed) settlesAt_ = now + pace.interval * (model::smoothedIntervals + 1);
  if (settled) settlesAt_.reset();
  const bool drifted = settled && moved > 1e-4;
  if (!changed && !drifted && !refreshFallsBetween(*writtenAt_, now, name, pace.refresh)) {
    return Due::No;
  }
  written_ = std::move(gist);
  writtenAt_ = now;
  return urgent ? Due::Now : Due::Soon;
}

}  // namespace goodput::controllers
