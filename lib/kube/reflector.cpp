#include "kube/reflector.h"

#include <spdlog/spdlog.h>

#include <atomic>
#include <mutex>
#include <thread>
#include <utility>

#include "base/back_off.h"
#include "kube/pacing.h"

namespace goodput::kube {

using namespace std::chrono_literals;

class Reflector::Loop {
 public:
  Loop(Client& client, const Resource& resource, InformerOptions options, Store& store)
      : client_(client),
        store_(store),
        ns_(std::move(options.ns)),
        versions_(versionsOf(resource, options.olderVersions)),
        selectors_{std::move(options.labelSelector), std::move(options.fieldSelector)},
        watchTimeout_(options.watchTimeout),
        optional_(options.optional),
        thread_([this](const std::stop_token& stop) { run(stop); }) {}

  std::string problem() const {
    const std::lock_guard lock(mutex_);
    return problem_;
  }

  bool missing() const { return missing_; }
  const Resource& resource() const { return versions_[version_]; }

 private:
  static std::vector<Resource> versionsOf(const Resource& resource,
                                          const std::vector<std::string>& older) {
    std::vector<Resource> all{resource};
    for (const std::string& version : older)
      all.push_back({resource.group, version, resource.plural});
    return all;
  }

  std::string path() const { return resource().path(ns_); }

  void run(const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      try {
        if (!listed_) list(stop);
        watch(stop);
      } catch (const ApiError& error) {
        recover(error, stop);
      } catch (const std::exception& error) {
        recover(ApiError(path(), 0, "BadReply", error.what()), stop);
      }
    }
  }

  void list(const std::stop_token& stop) {
    store_.replace([&](const Store::Visitor& visit) {
      std::string version = client_.list(path(), visit, selectors_, {.stop = stop});
      missing_ = false;
      return version;
    });
    listed_ = true;
  }

  void watch(const std::stop_token& stop) {
    const auto began = Clock::now();
    const std::string from = store_.version();
    const auto onEvent = [this](std::string_view type, json::View object) {
      type == "OPENED" ? report({}) : store_.apply(type, object);
    };
    client_.watch(path(), from, onEvent, selectors_,
                  {.timeout = jittered(watchTimeout_), .stop = stop});
    if (Clock::now() - began < 1s && store_.version() == from) {
      throw ApiError("GET " + path(), 0, "Unreachable", "the watch ended at once");
    }
  }

  void recover(const ApiError& error, const std::stop_token& stop) {
    if (stop.stop_requested()) return;
    const bool unreachable = error.reason == "Unreachable";
    if (!unreachable && error.code != 429) listed_ = false;

    if (error.isNotFound()) {
      version_ = (version_ + 1) % versions_.size();
      if (version_ > 0) return;
      missing_ = true;
      report("the server has no resource at " + path() + "; is its CRD installed?", optional_);
      store_.clear();
    } else if (error.code != 410) {  // A version that has expired is routine.
      report(error.what());
    }
    if (optional_ && (error.isForbidden() || !store_.synced())) {
      store_.replace([](const Store::Visitor&) { return std::string(); });
    }

    if (Clock::now() - lastFailure_ > 2min) failures_ = 0;
    lastFailure_ = Clock::now();
    // Asking an absent server, or for an absent resource, burdens nobody.
    const auto cap = unreachable || error.isNotFound() ? 3s : 30s;
    sleepFor(jittered(base::backOff(800ms, failures_++, cap)), stop);
  }

  void report(const std::string& problem, bool expected = false) {
    const std::lock_guard lock(mutex_);
    if (std::exchange(problem_, problem) == problem) return;
    if (problem.empty()) {
      spdlog::info("watching again resource={}", resource().plural);
    } else if (!expected) {
      spdlog::warn("cannot watch resource={} error=\"{}\"", resource().plural, problem);
    }
  }

  Client& client_;
  Store& store_;
  const std::string ns_;
  const std::vector<Resource> versions_;
  std::atomic<std::size_t> version_ = 0;
  const Selectors selectors_;
  const std::chrono::seconds watchTimeout_;
  const bool optional_;

  bool listed_ = false;
  int failures_ = 0;
  Clock::time_point lastFailure_;

  mutable std::mutex mutex_;
  std::string problem_;
  std::atomic<bool> missing_ = false;
  std::jthread thread_;
};

Reflector::Reflector(Client& client, const Resource& resource, InformerOptions options,
                     Store& store)
    : loop_(std::make_unique<Loop>(client, resource, std::move(options), store)) {}

Reflector::~Reflector() = default;

std::string Reflector::problem() const { return loop_->problem(); }

Resource Reflector::resource() const { return loop_->resource(); }

bool Reflector::missing() const { return loop_->missing(); }

}  // namespace goodput::kube
