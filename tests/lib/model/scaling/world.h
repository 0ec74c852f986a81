#pragma once

#include <gmock/gmock.h>

#include <deque>
#include <limits>
#include <list>
#include <set>
#include <string>
#include <vector>

#include "model/scaling/capacity/ledger.h"
#include "model/scaling/plan.h"

namespace goodput::model::scaling {

/// Pods of one Job, which are made again when evicted.
struct Job {
  std::string name;
  int pods = 1;
  int gpus = 8;
  bool gated = false;
  /// The size that its pods declare, which makes it a gang.
  int gang = 0;
  int priority = 0;
  std::function<void(Pod&)> edit;
  std::string ns = "default";
};

/// Whatever changes the step of the first tier, where that has a ladder.
struct Driver {
  LadderReading reading;
  Duration takes = 10min;
  /// A step that it refuses.
  std::string infeasible;
  /// The most that any step delivers.
  double limitElsewhereMBps = std::numeric_limits<double>::infinity();
  /// Each step that it was asked for.
  std::vector<std::string> changes;
  Time askedAt;
};

/// How a Job's pods truly behave.
struct Nature {
  double pace = 1;
  double mbpsPerGpu = 0;
  Reading utilization;
};

/// A modelled cluster on a fake clock, with a first-fit scheduler and a cloud. It starts with the
/// empty pool `h100` at 32.00 on the tier `slow` at 0.10, under an enforcing ceiling of 6.00.
class World : public ::testing::Test {
 public:
  World();

  Pool& addPool(const std::string& name, double price, const std::string& tier, int gpus = 8);
  Tier& addTier(const std::string& name, double price);
  /// Nodes that have been there for a day, named POOL-0, POOL-1...
  void addNodes(int count, const std::string& pool = "h100");
  void submit(const Job& job);
  /// Submits it, and runs until it is past its start-up grace and has been measured.
  void establish(const Job& job);
  void finish(const std::string& job);
  /// Gives the node a finding and, as the health controller would, our taint.
  void fault(const std::string& node, std::optional<Duration> timeLeft = {}, double pace = 0.8);

  /// One interval: the cloud and the scheduler act, telemetry is read, and a plan is carried out.
  void step();
  void run(Duration span);
  /// A new leader, which knows only what was stored.
  void restart();
  void restartWithoutEstimates();
  /// Shows a stage the world as it is now, with stock taken and nothing planned.
  void inspect(const std::function<void(const Round&, Ledger&)>& look) const;

  Node& node(const std::string& name);
  int target(const std::string& pool = "h100") const { return groups.at(pool).target; }
  /// Where the Job's pods run.
  std::vector<std::string> nodesOf(const std::string& job) const;
  int gatedPods(const std::string& job) const;
  /// The latest about a workload, a node or a pool; a blank one if there is none.
  Decision decision(const std::string& name) const;
  /// "ACTION/REASON" of that.
  std::string verdict(const std::string& name) const;

  Time now{std::chrono::sys_days{std::chrono::January / 1 / 2026}};
  Duration interval = 15s;
  Autoscaler autoscaler;
  std::vector<Autoscaler> otherAutoscalers;
  Policy policy;
  std::deque<Pool> pools;
  std::deque<Tier> tiers;
  std::list<Node> nodes;
  std::list<Pod> pods;
  ByName<NodeGroup> groups;
  List<DisruptionBudget> budgets;
  List<Pod> daemons;
  ByName<NodeAffinity> volumes;
  std::set<std::string> sharedClaims;
  ByName<int> gangSizes;
  ByName<int> succeededMembers;
  ByName<Time> jobDeadlines;
  List<Pod> expectedPods;
  std::vector<Pause> pauses;
  ByName<VolumeSource> claims;
  ByName<Labels> namespaces;
  ByName<Dataset> datasets;
  /// With no model of Kueue or of a request's owner: tests play those.
  Queues queues;
  std::vector<CapacityRequest> capacityRequests;
  /// What every node's telemetry has shown.
  SeenGpus seenGpus;
  ByName<PodSample> podSamples;
  Driver driver;

  ByName<Nature> natures;
  /// By node, the GPUs that are busy although no pod asks for them, each with the pod that the
  /// exporter names, if any.
  ByName<std::vector<std::string>> strayWork;
  /// What each tier can truly deliver.
  ByName<double> sharedMBps;
  std::string tierThatIsDown;
  bool monitoringUp = true;
  Duration bootTime = 8min;
  Duration gpuDelay{};
  /// By pool, the most nodes that the cloud can supply.
  ByName<int> capacity;
  std::function<void(Node&)> onBoot;
  /// What the scheduler refuses on top of what the model knows.
  std::function<bool(const Pod&, const Node&)> schedulerVeto;
  /// Resizes are planned and stored, but never reach the provider.
  bool loseResizes = false;
  /// The provider raises its target, and makes no machine.
  bool backOrders = false;
  /// The provider lowers its target, and deletes no machine.
  bool ignoresRemovals = false;
  /// How long an evicted pod takes to stop.
  Duration gracePeriod{};
  /// Sees each plan before it is carried out.
  std::function<void(const FleetPlan&)> onPlan;
  /// As under the webhook, for pods that are made in place of evicted ones.
  bool successorsAreGated = false;

  FleetPlan last;
  /// Each target that any pool has been set to.
  std::vector<int> resizes;
  std::vector<std::string> evicted;
  std::vector<std::string> loads;

 private:
  struct Fault {
    Finding finding;
    double pace;
  };

  Node& boot(const Pool& pool, Machine& machine, Time created);
  void playCloud();
  void playDriver();
  void playScheduler();
  Fleet resolveFleet() const;
  Snapshot snapshotOf(const Fleet& fleet, const FleetDiagnosis& diagnosis) const;
  ByName<double> fairShares(const Fleet& fleet) const;
  FleetDiagnosis observe(const Fleet& fleet) const;
  void carryOut(const LiftGate& lift);
  void carryOut(const LetThrough& action);
  void carryOut(const AnswerRequest& action);
  void carryOut(const ResizePool& action);
  void carryOut(const ResizeTier& resize);
  void carryOut(const LoadData& load);
  void carryOut(const Evict& action);
  void carryOut(const SetRemovalTaint& action);
  void evict(const Pod& pod);

  throughput::Estimates estimates_;
  throughput::FaultLosses losses_;
  PersistedState state_;
  TierState tierState_;
  ByName<PersistedState> otherStates_;
  ByName<Fault> faults_;
  ByName<Time> stopsAt_;
  ByName<int> machinesMade_;
  int podsMade_ = 0;
};

/// The plan's actions of one kind.
template <typename Kind>
std::vector<Kind> all(const FleetPlan& plan) {
  std::vector<Kind> found;
  for (const Action& action : plan.actions) {
    if (const Kind* each = std::get_if<Kind>(&action)) found.push_back(*each);
  }
  return found;
}

/// For Job::edit.
std::function<void(Pod&)> constrain(Constraints constraints);
/// The constraints and requests that the operator reads from the members of a JSON pod spec.
std::function<void(Pod&)> withSpec(const std::string& members);
/// For Job::edit: the annotation `goodput.dev/read-mbps`.
std::function<void(Pod&)> declaring(double mbps);
Constraints inPool(const std::string& pool);
Shared<DisruptionBudget> budgetOf(int allowed, const std::string& name = "keep",
                                  Selector pods = {});

}  // namespace goodput::model::scaling
