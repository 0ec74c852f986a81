#include "kube/events.h"

#include <nlohmann/json.hpp>
#include <spdlog/spdlog.h>

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "kube/client.h"
#include "kube/event_correlator.h"

namespace goodput::kube {
namespace {

using namespace std::chrono_literals;

const Resource events{"", "v1", "events"};
constexpr std::size_t maxQueued = 1000;
/// The server's limit is 1,024, and the correlator may add a prefix.
constexpr std::size_t maxMessageBytes = 980;
constexpr int mostTries = 12;
constexpr auto retryPeriod = 10s;
constexpr auto flushTime = 2s;

struct Occurrence {
  Event event;
  EventSeries series;
};

/// Kubernetes lets the Events of a cluster-scoped object be in `default` or `kube-system`. A Node's
/// are expected in `default`. The others may name any namespace's workloads, and tenants often work
/// in `default`.
std::string namespaceFor(const ObjectReference& object) {
  if (!object.ns.empty()) return object.ns;
  return object.kind == "Node" ? "default" : "kube-system";
}

Json progressOf(const EventSeries& series) {
  return {{"message", series.message},
          {"count", series.count},
          {"lastTimestamp", formatTime(series.last)}};
}

Json manifestOf(const Occurrence& occurrence, const std::string& component) {
  const auto& [event, series] = occurrence;
  Json manifest = progressOf(series);
  manifest["metadata"]["name"] = series.name;
  manifest["involvedObject"] = {{"apiVersion", event.object.apiVersion},
                                {"kind", event.object.kind},
                                {"namespace", event.object.ns},
                                {"name", event.object.name},
                                {"uid", event.object.uid}};
  manifest["type"] = event.type == EventType::Warning ? "Warning" : "Normal";
  manifest["reason"] = event.reason;
  manifest["firstTimestamp"] = formatTime(series.first);
  manifest["source"]["component"] = component;
  manifest["reportingComponent"] = component;
  // The server takes a cluster-scoped object's Event into kube-system only in this newer form.
  if (event.object.ns.empty() && namespaceFor(event.object) != "default") {
    manifest["eventTime"] = formatMicroTime(series.first);
    manifest["reportingInstance"] = component;
    manifest["action"] = event.reason;
  }
  return manifest;
}

}  // namespace

class EventRecorder::Sender {
 public:
  Sender(Client& client, std::string component)
      : client_(client),
        component_(std::move(component)),
        thread_([this](const std::stop_token& stop) { run(stop); }) {}

  ~Sender() {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, flushTime, [this] { return queue_.empty(); });
  }

  // Correlating first keeps one object's spam from filling the queue.
  void record(Event event) {
    if (event.message.size() > maxMessageBytes) event.message.resize(maxMessageBytes);
    const std::lock_guard lock(mutex_);
    auto series = correlator_.observe(event, Clock::now(), wallClock());
    if (!series || queue_.size() >= maxQueued) return;
    queue_.push_back({std::move(event), std::move(*series)});
    changed_.notify_all();
  }

 private:
  void run(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (changed_.wait(lock, stop, [this] { return !queue_.empty(); }) &&
           !stop.stop_requested()) {
      // It stays in the queue until it is sent, so that a flush waits for it.
      const Occurrence next = queue_.front();
      lock.unlock();
      send(next, stop);
      lock.lock();
      queue_.pop_front();
      changed_.notify_all();
    }
  }

  void send(const Occurrence& occurrence, const std::stop_token& stop) {
    for (int tries = 1;; ++tries) {
      try {
        return write(occurrence, {.stop = stop});
      } catch (const ApiError& error) {
        // A conflict means that an earlier try did arrive.
        if (error.isConflict() || error.reason == "NotLeader") return;
        const bool passing = error.reason == "Unreachable" || error.code >= 500;
        if (passing && tries < mostTries && sleepFor(retryPeriod, stop)) continue;
        spdlog::warn("dropping an Event reason={} object={} error=\"{}\"", occurrence.event.reason,
                     occurrence.event.object.name, error.what());
        return;
      }
    }
  }

  void write(const Occurrence& occurrence, const CallOptions& options) {
    const auto& [event, series] = occurrence;
    const std::string ns = namespaceFor(event.object);
    if (series.count > 1) {
      try {
        client_.patch(events.path(ns, series.name), PatchType::Merge, progressOf(series), options);
        return;
      } catch (const ApiError& error) {
        // The server deletes Events after an hour.
        if (!error.isNotFound()) throw;
      }
    }
    client_.create(events.path(ns), manifestOf(occurrence, component_), options);
  }

  Client& client_;
  const std::string component_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  EventCorrelator correlator_;
  std::deque<Occurrence> queue_;
  std::jthread thread_;
};

EventRecorder::EventRecorder(Client& client, std::string component)
    : sender_(std::make_unique<Sender>(client, std::move(component))) {}

EventRecorder::~EventRecorder() = default;

void EventRecorder::record(Event event) { sender_->record(std::move(event)); }

}  // namespace goodput::kube
