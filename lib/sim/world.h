#pragma once

#include <array>
#include <cstddef>
#include <list>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/node.h"
#include "model/placement/vector.h"
#include "model/pod.h"
#include "sim/script.h"
#include "sim/tier_size.h"
#include "sim/wait.h"

namespace goodput::sim {

using model::placement::Site;
using model::placement::Vector;

struct Machine;
struct Run;

/// One pod of a job.
struct Task {
  Run* run = nullptr;
  /// GPUs, CPUs and memory as requested, and storage as it truly wants it.
  Vector demand;
  Machine* machine = nullptr;
  /// The share of its reads that go past the node's cache, to the tier.
  double missShare = 1;
  /// As the API server shows it. Null after a change, until it is looked at.
  mutable model::Shared<model::Pod> shown;

  double gpus() const { return demand[model::placement::Gpus]; }
};

/// A job that has arrived and not ended. Its tasks start together and keep in step.
struct Run {
  Job job;
  std::size_t id = 0;
  std::vector<Task> tasks;
  bool gated = false;
  /// When it arrived or last had to stop.
  Duration queued{};
  std::optional<Duration> started;
  /// The first time by which it was told that it would start, since it was queued.
  std::optional<Duration> promised;
  double doneSeconds = 0;
  /// Of full speed: what it would like, which is less for a replica with headroom, and what it
  /// gets.
  double load = 1;
  double speed = 0;
};

struct Machine {
  std::string name;
  int number = 0;
  Duration ordered{};
  Duration readyAt{};
  bool booted = false;
  /// When each kind of fault ends; absent while it does not have it.
  std::array<std::optional<Duration>, 3> faultEnds;
  /// With its true bandwidth.
  Site site;
  std::vector<Task*> tasks;
  Duration emptySince{};
  /// By image.
  std::vector<std::optional<Duration>> cacheWarmAt;
  std::optional<model::Taint> healthTaint;
  bool retiring = false;
  /// As the API server shows it. Null after a change, until it is looked at.
  mutable model::Shared<model::Node> shown;

  std::optional<Duration> endOf(Fault::Kind kind) const {
    return faultEnds.at(static_cast<std::size_t>(kind));
  }
  bool up() const { return booted && !endOf(Fault::Kind::Outage); }
  bool takesPods() const {
    return up() && !retiring && (!healthTaint || healthTaint->effect < model::Effect::NoSchedule);
  }
};

/// What has truly happened so far.
struct Ledger {
  double nodeHours = 0;
  /// Of the tier's steps.
  double storageCost = 0;
  double mbpsHours = 0;
  double allocatedGpuHours = 0;
  /// Without the work that restarts threw away.
  double productiveGpuHours = 0;
  /// Lost to storage, beyond what each job would lose alone on a healthy node.
  double stalledGpuHours = 0;
  int finishedJobs = 0;
  int restarts = 0;
  /// By image.
  std::vector<Wait> waits;
  std::vector<Wait> waitsByTeam;
  /// Of the jobs that have started.
  std::vector<Promise> promises;
};

/// The truth: machines, jobs and their storage. It decides nothing.
class World {
 public:
  World(const Scenario& scenario, Script script, bool gated);
  World(const World&) = delete;
  World& operator=(const World&) = delete;

  const Scenario& scenario() const { return scenario_; }
  Duration now() const { return now_; }
  const Ledger& ledger() const { return ledger_; }
  std::list<Machine>& machines() { return machines_; }
  const std::list<Machine>& machines() const { return machines_; }
  /// Each oldest first.
  std::list<Run>& waiting() { return waiting_; }
  const std::list<Run>& waiting() const { return waiting_; }
  std::list<Run>& running() { return running_; }
  const std::list<Run>& running() const { return running_; }
  const TierSize& tier() const { return tier_; }
  /// A node with nothing on it and nothing wrong.
  const Site& blank() const { return blank_; }

  /// Works out every job's speed, if anything has changed it.
  void settle();
  /// When the world next changes by itself. It must be settled, as it must to advance.
  Duration nextEvent() const;
  /// Lets the time pass, and then what is due happen.
  void advanceTo(Duration time);

  void submit(const Job& job);
  /// One machine for each task.
  void start(Run& run, std::span<Machine* const> places);
  /// Sends a running job back to the queue.
  void restart(Run& run);
  void end(Run& run);

  void resizeTier(const std::string& step);
  void orderMachine() { addMachine(scenario_.node.boot); }
  void removeMachine(Machine& machine);

 private:
  void addMachine(Duration boot);
  void book(double seconds);
  void applyFaults();
  void vacate(Run& run);
  void shareTraffic();

  const Scenario& scenario_;
  Script script_;
  bool gated_;
  Site blank_;
  TierSize tier_;
  std::size_t nextJob_ = 0;
  std::size_t nextFault_ = 0;
  std::size_t runsMade_ = 0;
  std::size_t machinesMade_ = 0;
  Duration now_{};
  bool settled_ = false;
  std::list<Machine> machines_;
  std::list<Run> waiting_;
  std::list<Run> running_;
  Ledger ledger_;
};

/// Whether the site has the GPUs, CPUs and memory: all that the scheduler itself checks.
bool hasRoom(const Site& site, const Vector& demand);

inline constexpr double bytesPerGiB = 1 << 30;

}  // namespace goodput::sim
