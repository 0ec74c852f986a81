#include "kube/event_correlator.h"

#include <fmt/core.h>

#include <algorithm>

namespace goodput::kube {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t maxSubjects = 4096;
constexpr std::size_t maxMessagesPerReason = 9;
constexpr auto quietSpell = 10min;
constexpr int burst = 25;
constexpr auto refill = 5min;

/// The object's name, short enough to take a suffix and still be a DNS subdomain.
std::string_view stemOf(std::string_view name) {
  name = name.substr(0, 230);
  return name.substr(0, name.find_last_not_of(".-") + 1);
}

}  // namespace

std::optional<EventSeries> EventCorrelator::observe(const Event& event, Clock::time_point now,
                                                    Time timestamp) {
  Subject& subject = subjectOf(event);
  EventSeries& series = seriesOf(subject.reasons[event.reason], event.message, now);
  if (series.count++ == 0) {
    lastSuffix_ = std::max(lastSuffix_ + 1, timestamp.time_since_epoch() / 1ns);
    series.name = fmt::format("{}.{:x}", stemOf(event.object.name), lastSuffix_);
    series.first = timestamp;
  }
  series.last = timestamp;
  return subject.allowance.take(now) ? std::optional(series) : std::nullopt;
}

EventCorrelator::Subject& EventCorrelator::subjectOf(const Event& event) {
  const ObjectReference& object = event.object;
  const std::string key = fmt::format("{}/{}/{}/{}/{}", object.kind, object.ns, object.name,
                                      object.uid, static_cast<int>(event.type));
  if (const auto known = index_.find(key); known != index_.end()) {
    subjects_.splice(subjects_.begin(), subjects_, known->second);
    return subjects_.front();
  }
  if (subjects_.size() == maxSubjects) {
    index_.erase(subjects_.back().key);
    subjects_.pop_back();
  }
  subjects_.push_front({key, TokenBucket(refill, burst)});
  index_.emplace(key, subjects_.begin());
  return subjects_.front();
}

EventSeries& EventCorrelator::seriesOf(Reason& reason, const std::string& message,
                                       Clock::time_point now) {
  if (now - reason.lastSeen > quietSpell) {
    std::erase_if(reason.byMessage, [&](const auto& known) { return known.first != message; });
    reason.combined = {};
  }
  reason.lastSeen = now;
  if (reason.byMessage.size() < maxMessagesPerReason || reason.byMessage.contains(message)) {
    return reason.byMessage.try_emplace(message, EventSeries{.message = message}).first->second;
  }
  reason.combined.message = "(combined from similar events): " + message;
  return reason.combined;
}

}  // namespace goodput::kube
