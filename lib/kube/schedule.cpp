#include "kube/schedule.h"

#include <algorithm>

#include "base/back_off.h"

namespace goodput::kube {
namespace {

using namespace std::chrono_literals;

Clock::duration intervalFor(double perSecond) {
  return perSecond > 0 ? std::chrono::round<Clock::duration>(1s / perSecond) : 0s;
}

}  // namespace

Schedule::Schedule(const WorkQueueOptions& options)
    : maxBackoff_(options.maxBackoff),
      starts_(intervalFor(options.keysPerSecond), options.burst),
      quickRetries_(intervalFor(10), 100) {}

void Schedule::add(const std::string& key, Urgency urgency) {
  Entry& entry = entries_[key];
  if (entry.due >= urgency) return;
  if (!entry.running) {
    if (entry.due) line(*entry.due).erase(entry.place);
    entry.place = line(urgency).insert(line(urgency).end(), key);
  }
  entry.due = urgency;
}

void Schedule::addAt(const std::string& key, Clock::time_point time, Urgency urgency) {
  Entry& entry = entries_[key];
  entry.timerUrgency = std::max(entry.timerUrgency, urgency);
  if (entry.timer && *entry.timer <= time) return;
  if (entry.timer) timers_.erase({*entry.timer, key});
  entry.timer = time;
  timers_.emplace(time, key);
}

std::optional<std::string> Schedule::take(Clock::time_point now) {
  fireTimers(now);
  if (urgent_.empty() && (ordinary_.empty() || !starts_.take(now))) return std::nullopt;
  Line& next = urgent_.empty() ? ordinary_ : urgent_;
  std::string key = std::move(next.front());
  next.pop_front();
  Entry& entry = entries_.at(key);
  entry.running = std::exchange(entry.due, std::nullopt);
  return key;
}

void Schedule::succeeded(const std::string& key) {
  entries_.at(key).failures = 0;
  finish(key);
}

void Schedule::failed(const std::string& key, Clock::time_point now) {
  Entry& entry = entries_.at(key);
  // When thousands of keys fail together, the cause is shared and hurrying would add to it.
  const bool quick = entry.running == Urgency::Urgent || quickRetries_.take(now);
  const auto delay = quick ? base::backOff(5ms, entry.failures, maxBackoff_) : maxBackoff_;
  ++entry.failures;
  addAt(key, now + delay, *entry.running);
  finish(key);
}

std::optional<Clock::time_point> Schedule::nextDue() const {
  if (!urgent_.empty()) return Clock::time_point();
  std::optional<Clock::time_point> next;
  if (!timers_.empty()) next = timers_.begin()->first;
  if (!ordinary_.empty()) next = std::min(next.value_or(starts_.readyAt()), starts_.readyAt());
  return next;
}

bool Schedule::idle() const {
  return std::ranges::none_of(entries_, [](const auto& each) {
    const Entry& entry = each.second;
    return entry.due || entry.running || (entry.failures > 0 && entry.failures < 8);
  });
}

void Schedule::fireTimers(Clock::time_point now) {
  while (!timers_.empty() && timers_.begin()->first <= now) {
    const std::string key = std::move(timers_.extract(timers_.begin()).value().second);
    Entry& entry = entries_.at(key);
    entry.timer.reset();
    add(key, std::exchange(entry.timerUrgency, Urgency::Ordinary));
  }
}

void Schedule::finish(const std::string& key) {
  Entry& entry = entries_.at(key);
  entry.running.reset();
  if (const auto due = std::exchange(entry.due, std::nullopt)) {
    add(key, *due);
  } else if (!entry.timer) {
    entries_.erase(key);
  }
}

}  // namespace goodput::kube
