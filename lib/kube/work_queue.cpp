#include "kube/work_queue.h"

#include <spdlog/spdlog.h>

#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

#include "kube/schedule.h"

namespace goodput::kube {

struct WorkQueue::State {
  State(Options options, Reconcile reconcile)
      : name(options.name), reconcile(std::move(reconcile)), schedule(options) {}

  void edit(const std::function<void()>& change) {
    const std::lock_guard lock(mutex);
    change();
    changed.notify_all();
  }

  /// Empty once the queue is stopping.
  std::optional<std::string> waitForKey() {
    std::unique_lock lock(mutex);
    while (!stopping) {
      if (auto key = schedule.take(Clock::now())) return key;
      if (const auto due = schedule.nextDue()) {
        changed.wait_until(lock, *due);
      } else {
        changed.wait(lock);
      }
    }
    return std::nullopt;
  }

  void process(const std::string& key) {
    try {
      const auto again = reconcile(key);
      edit([&] {
        if (again) schedule.addAt(key, after(*again));
        schedule.succeeded(key);
      });
    } catch (const std::exception& error) {
      spdlog::warn("reconcile failed queue={} key={} error=\"{}\"", name, key, error.what());
      edit([&] { schedule.failed(key, Clock::now()); });
    }
  }

  // Delays come from users' resources, and centuries would overflow the clock into the past.
  static Clock::time_point after(Duration delay) {
    return Clock::now() + std::clamp<Duration>(delay, Duration::zero(), std::chrono::years(1));
  }

  const std::string name;
  const Reconcile reconcile;
  std::mutex mutex;
  std::condition_variable changed;
  Schedule schedule;
  bool stopping = false;
  std::vector<std::jthread> workers;
};

WorkQueue::WorkQueue(Options options, Reconcile reconcile)
    : state_(std::make_unique<State>(options, std::move(reconcile))) {
  for (int worker = 0; worker < options.workers; ++worker) {
    state_->workers.emplace_back([this] {
      while (const auto key = state_->waitForKey()) state_->process(*key);
    });
  }
}

WorkQueue::~WorkQueue() {
  state_->edit([this] { state_->stopping = true; });
  // They end here, because a reconcile that is running may still add keys.
  state_->workers.clear();
}

void WorkQueue::add(const std::string& key) {
  state_->edit([&] { state_->schedule.add(key); });
}

void WorkQueue::addUrgent(const std::string& key) {
  state_->edit([&] { state_->schedule.add(key, Urgency::Urgent); });
}

void WorkQueue::addAfter(const std::string& key, Duration delay) {
  state_->edit([&] { state_->schedule.addAt(key, State::after(delay)); });
}

std::size_t WorkQueue::depth() const {
  const std::lock_guard lock(state_->mutex);
  return state_->schedule.depth();
}

bool WorkQueue::idle() const {
  const std::lock_guard lock(state_->mutex);
  return state_->schedule.idle();
}

}  // namespace goodput::kube
