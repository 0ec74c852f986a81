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

// The kernel's first estimates of a rebuild can be out by hours, and later ones are noisy. So the
// least gap between writes grows with the rebuild's age, and their number with its logarithm.
bool ReportSchedule::estimateIsDue(std::optional<model::Duration> timeLeft, model::Time now) const {
  const model::Duration elapsed = now - *writtenAt_;
  if (!timeLeft) return false;
  if (!written_.timeLeft) return true;
  if (elapsed < (*writtenAt_ - estimatedSince_) / 2) return false;
  const auto isOff = [&](model::Duration said) {
    return std::chrono::abs(said - *timeLeft) > std::max(said, *timeLeft) / 5;
  };
  // A report gives the estimate twice: as a span in its evidence, and as a time.
  return isOff(*written_.timeLeft) || isOff(*written_.timeLeft - elapsed);
}

ReportSchedule::Due ReportSchedule::consider(std::string_view name, ReportDigest digest, Pace pace,
                                             model::Time now) {
  const double moved = movement(digest.split, written_.split);
  const bool urgent = digest.urgentFacts != written_.urgentFacts;
  const bool changed = !writtenAt_ || urgent || digest.facts != written_.facts || moved >= 0.1;
  const bool settled = !changed && settlesAt_ && now >= *settlesAt_;
  if (changed) settlesAt_ = now + pace.interval * (model::smoothedIntervals + 1);
  if (settled) settlesAt_.reset();
  const bool drifted = settled && moved > 1e-4;
  if (!changed && !drifted && !estimateIsDue(digest.timeLeft, now) &&
      !refreshFallsBetween(*writtenAt_, now, name, pace.refresh)) {
    return Due::No;
  }
  if (urgent || !written_.timeLeft) estimatedSince_ = now;
  written_ = std::move(digest);
  writtenAt_ = now;
  return urgent ? Due::Now : Due::Soon;
}

}  // namespace goodput::controllers
