#include "kube/leader.h"

#include <nlohmann/json.hpp>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <mutex>
#include <random>
#include <thread>

#include "kube/pacing.h"
#include "kube/time.h"

namespace goodput::kube {
namespace {

using namespace std::chrono_literals;
using std::chrono::milliseconds;

const Resource leases{"coordination.k8s.io", "v1", "leases"};

std::string uniqueIdentity() {
  std::array<char, HOST_NAME_MAX + 1> host{};
  gethostname(host.data(), HOST_NAME_MAX);
  std::random_device random;
  return fmt::format("{}_{:08x}{:08x}", host.data(), random(), random());
}

ElectionOptions completed(ElectionOptions options) {
  if (options.leaseDuration <= options.renewDeadline ||
      options.renewDeadline <= 1.2 * options.retryPeriod || options.retryPeriod <= 0s) {
    throw std::invalid_argument(
        "an election needs lease duration > renew deadline > 1.2 x retry period > 0");
  }
  if (options.identity.empty()) options.identity = uniqueIdentity();
  return options;
}

/// The lease as `options.identity` writes it to take or keep it. It keeps the version that was
/// read, so of two candidates only one succeeds.
Json claimed(json::View lease, const ElectionOptions& options) {
  Json claim = lease ? Json::parse(lease.dump())
                     : Json{{"metadata", {{"namespace", options.ns}, {"name", options.name}}}};
  const std::string now = formatMicroTime(wallClock());
  Json& spec = claim["spec"];
  if (lease["spec"]["holderIdentity"].text() != options.identity) {
    spec["holderIdentity"] = options.identity;
    spec["acquireTime"] = now;
    spec["leaseTransitions"] = lease ? lease["spec"]["leaseTransitions"].integer() + 1L : 0;
  }
  spec["renewTime"] = now;
  spec["leaseDurationSeconds"] = options.leaseDuration.count();
  return claim;
}

/// Tells whether another's lease still stands, by how long we have seen it unchanged. Its own
/// timestamps come from a clock that we cannot trust.
class Observer {
 public:
  bool standsFor(json::View lease, std::string_view us, Clock::time_point now) {
    const json::View spec = lease["spec"];
    if (std::string record = spec.dump(); record != record_) {
      record_ = std::move(record);
      changed_ = now;
    }
    // A deleted lease keeps its last holder, who cannot know of the deletion yet.
    if (lease) {
      holder_ = spec["holderIdentity"].text();
      duration_ = std::chrono::seconds(spec["leaseDurationSeconds"].integer());
    }
    return !holder_.empty() && holder_ != us && now < changed_ + duration_;
  }

 private:
  std::string record_;
  Clock::time_point changed_;
  std::string holder_;
  std::chrono::seconds duration_{};
};

}  // namespace

class LeaderElection::Candidate {
 public:
  Candidate(Client& client, ElectionOptions options, std::function<void()> onLost)
      : client_(client),
        options_(completed(std::move(options))),
        path_(leases.path(options_.ns, options_.name)),
        onLost_(std::move(onLost)) {}

  ~Candidate() {
    renewer_ = {};
    if (!leading()) return;
    endTerm();
    release();
  }

  bool acquire(const std::stop_token& stop) {
    spdlog::info("waiting to lead lease={} identity={}", options_.name, options_.identity);
    for (;;) {
      const auto began = Clock::now();
      if (claim(stop) == Outcome::Ours && beginTerm(began)) break;
      if (!sleepFor(jittered(options_.retryPeriod), stop)) return false;
    }
    spdlog::info("leading lease={} identity={}", options_.name, options_.identity);
    renewer_ = std::jthread([this](const std::stop_token& ending) { renew(ending); });
    return true;
  }

  bool leading() const { return timeLeft() > 0s; }

 private:
  enum class Outcome { Ours, Theirs, Unknown };

  void renew(const std::stop_token& stop) {
    while (sleepFor(std::min(options_.retryPeriod, timeLeft()), stop) && leading()) {
      const auto began = Clock::now();
      const Outcome outcome = claim(stop);
      if (outcome == Outcome::Ours) extendTerm(began);
      if (outcome == Outcome::Theirs) endTerm();
    }
    if (stop.stop_requested()) return;
    spdlog::error("lost the lease lease={} identity={}", options_.name, options_.identity);
    if (onLost_) onLost_();
  }

  Outcome claim(const std::stop_token& stop) {
    try {
      const json::Document lease = client_.find(path_, call(stop)).value_or(json::Document());
      if (observer_.standsFor(lease.root(), options_.identity, Clock::now())) {
        return Outcome::Theirs;
      }
      const Json body = claimed(lease.root(), options_);
      lease.root() ? client_.replace(path_, body, call(stop))
                   : client_.create(leases.path(options_.ns), body, call(stop));
      return Outcome::Ours;
    } catch (const ApiError& error) {
      if (!error.isConflict() && !stop.stop_requested()) {
        spdlog::warn("cannot claim the lease error=\"{}\"", error.what());
      }
      return Outcome::Unknown;
    }
  }

  void release() {
    // With a token of its own, the call outlives Client::abort().
    const std::stop_source never;
    // A renewal that was cancelled in flight may still land between our read and our write.
    for (int tries = 0; tries < 2; ++tries) {
      try {
        const json::Document lease = client_.get(path_, call(never.get_token()));
        if (lease["spec"]["holderIdentity"].text() != options_.identity) return;
        Json body = claimed(lease.root(), options_);
        body["spec"].update({{"holderIdentity", ""}, {"leaseDurationSeconds", 1}});
        client_.replace(path_, body, call(never.get_token()));
        return;
      } catch (const ApiError& error) {
        if (error.isConflict()) continue;
        spdlog::warn("cannot release the lease error=\"{}\"", error.what());
        return;
      }
    }
  }

  CallOptions call(const std::stop_token& stop) const {
    auto timeout = std::max<milliseconds>(options_.renewDeadline / 2, 1s);
    if (const auto left = timeLeft(); left > 0s) timeout = std::min(timeout, left);
    return {.timeout = timeout, .stop = stop, .guarded = false};
  }

  milliseconds timeLeft() const {
    const std::lock_guard lock(mutex_);
    return std::chrono::ceil<milliseconds>(termEnds_ - Clock::now());
  }

  // A term is counted from before the write, since others may count from the moment it landed.
  bool beginTerm(Clock::time_point claimBegan) {
    const std::lock_guard lock(mutex_);
    termEnds_ = claimBegan + options_.renewDeadline;
    return Clock::now() < termEnds_;
  }

  // A term that has run out stays over, however the late renewal went.
  void extendTerm(Clock::time_point claimBegan) {
    const std::lock_guard lock(mutex_);
    if (Clock::now() < termEnds_) termEnds_ = claimBegan + options_.renewDeadline;
  }

  void endTerm() {
    const std::lock_guard lock(mutex_);
    termEnds_ = {};
  }

  Client& client_;
  const ElectionOptions options_;
  const std::string path_;
  const std::function<void()> onLost_;
  Observer observer_;
  mutable std::mutex mutex_;
  Clock::time_point termEnds_;
  std::jthread renewer_;
};

LeaderElection::LeaderElection(Client& client, ElectionOptions options,
                               std::function<void()> onLost)
    : candidate_(std::make_unique<Candidate>(client, std::move(options), std::move(onLost))) {}

LeaderElection::~LeaderElection() = default;

bool LeaderElection::acquire(std::stop_token stop) { return candidate_->acquire(stop); }

bool LeaderElection::leading() const { return candidate_->leading(); }

}  // namespace goodput::kube
