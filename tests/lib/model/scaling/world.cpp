#include "world.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <ranges>

#include "api/pod.h"
#include "api/scaling/state.h"
#include "model/names.h"
#include "model/pods.h"
#include "model/scaling/capacity/fit.h"
#include "model/scaling/capacity/nodes.h"
#include "model/scaling/inventory/inventory.h"

namespace goodput::model::scaling {
namespace {

constexpr auto gpu = "nvidia.com/gpu";

template <typename Container>
auto share(const Container& values) {
  List<typename Container::value_type> list;
  for (const auto& each : values) {
    list.push_back(std::make_shared<const typename Container::value_type>(each));
  }
  return list;
}

Selector poolSelector(const std::string& pool) {
  return {{{"pool", Requirement::Operator::In, {pool}}}};
}

}  // namespace

std::function<void(Pod&)> constrain(Constraints constraints) {
  return [shared = std::make_shared<const Constraints>(std::move(constraints))](Pod& pod) {
    pod.constrained = shared;
  };
}

std::function<void(Pod&)> withSpec(const std::string& members) {
  const json::Document object(R"({"metadata": {"namespace": "default"}, "spec": {)" + members +
                              "}}");
  return [decoded = api::decodePod(object.root())](Pod& pod) {
    pod.constrained = decoded.constrained;
    pod.requests += decoded.requests;
  };
}

std::function<void(Pod&)> declaring(double mbps) {
  return [=](Pod& pod) { pod.declared = std::make_shared<const Hints>(Hints{.readMBps = mbps}); };
}

Constraints inPool(const std::string& pool) { return {{{poolSelector(pool)}}}; }

Shared<DisruptionBudget> budgetOf(int allowed, const std::string& name, Selector pods) {
  return std::make_shared<const DisruptionBudget>(Meta{name, "default"}, std::move(pods), allowed);
}

World::World() {
  autoscaler = {.meta = {.name = "training"}, .mode = Mode::Enforce, .ceiling = 6};
  policy = {.meta = {.name = "gpu-nodes"},
            .nodeSelector = {{{"pool", Requirement::Operator::Exists}}},
            .mode = Mode::Enforce};
  addTier("slow", 0.10);
  addPool("h100", 32, "slow");
}

Pool& World::addPool(const std::string& name, double price, const std::string& tier, int gpus) {
  NodeShape shape{{{"pool", name}}, {}, {.cpus = 24.0 * gpus, .memoryBytes = 256e9 * gpus}};
  shape.allocatable.add(gpu, gpus);
  autoscaler.pools.push_back(name);
  groups[name];
  return pools.emplace_back(
      Pool{.meta = {.name = name},
           .nodeSelector = poolSelector(name),
           .nodeHourly = price,
           .storageTier = tier,
           .scaling = PoolScaling{.maxNodes = 64, .shape = shape, .clusterApi = {{.name = name}}}});
}

Tier& World::addTier(const std::string& name, double price) {
  return tiers.emplace_back(Tier{.meta = {.name = name}, .perNodeHourly = price});
}

Node& World::boot(const Pool& pool, Machine& machine, Time created) {
  machine.node = machine.name;
  const NodeShape shape = pool.scaling && pool.scaling->shape
                              ? *pool.scaling->shape
                              : NodeShape{{{"pool", pool.meta.name}}, {}, {192, 2e12, {{gpu, 8}}}};
  return nodes.emplace_back(Node{.meta = {.name = machine.name, .created = created},
                                 .labels = shape.labels,
                                 .taints = shape.taints,
                                 .conditions = {{"Ready", "True"}},
                                 .allocatable = shape.allocatable});
}

void World::addNodes(int count, const std::string& name) {
  const Pool& pool = *std::ranges::find(pools, name, [](auto& each) { return each.meta.name; });
  NodeGroup& group = groups[name];
  for (int i = 0; i < count; ++i, ++group.target) {
    group.machines.push_back({.name = fmt::format("{}-{}", name, machinesMade_[name]++),
                              .created = now - 24h - bootTime});
    boot(pool, group.machines.back(), now - 24h);
  }
}

void World::submit(const Job& job) {
  for (int i = 0; i < job.pods; ++i) {
    Pod& pod = pods.emplace_back(
        Pod{.meta = {fmt::format("{}-{}", job.name, podsMade_++), job.ns, "", now},
            .labels = {{"job", job.name}},
            .workload = Workload{"Job", job.ns, job.name},
            .controllerKind = "Job",
            .requests = {.cpus = 1},
            .image = job.name,
            .priority = job.priority});
    pod.requests.add(gpu, job.gpus);
    if (job.gang > 0) pod.gang = std::make_shared<const Gang>(job.name, job.gang);
    if (job.gated) pod.gates.emplace_back(names::admissionGate);
    if (job.edit) job.edit(pod);
  }
}

void World::establish(const Job& job) {
  const auto grace = std::exchange(autoscaler.startupGrace, 0s);
  submit(job);
  step();
  run(5 * interval);
  for (Pod& pod : pods) {
    if (pod.workload->name == job.name && pod.started) *pod.started -= grace;
  }
  autoscaler.startupGrace = grace;
}

void World::finish(const std::string& job) {
  std::erase_if(pods, [&](const Pod& pod) { return pod.workload->name == job; });
}

void World::fault(const std::string& name, std::optional<Duration> timeLeft, double pace) {
  faults_[name] = {{{.state = State::Faulty, .timeLeft = timeLeft}, "RaidDegraded", now}, pace};
  node(name).annotations = {{names::taintedBy, "gpu-nodes"}};
  node(name).taints.push_back({std::string(names::defaultTaintKey), "RaidDegraded"});
}

Node& World::node(const std::string& name) {
  const auto found = std::ranges::find(nodes, name, [](auto& each) { return each.meta.name; });
  if (found == nodes.end()) throw std::out_of_range("there is no node " + name);
  return *found;
}

void World::playCloud() {
  for (const Pool& pool : pools) {
    if (!groups.contains(pool.meta.name)) continue;
    auto& machines = groups[pool.meta.name].machines;
    const int* most = lookUp(capacity, pool.meta.name);
    for (Machine& machine : machines) {
      const auto up = std::ssize(machines) - std::ranges::count(machines, "", &Machine::node);
      if (!machine.failure.empty()) continue;
      if (!machine.node.empty() || now < machine.created + bootTime || (most && up >= *most))
        continue;
      Node& node = boot(pool, machine, now);
      if (gpuDelay > 0s) node.allocatable.others.clear();
      if (onBoot) onBoot(node);
    }
  }
  for (Node& node : nodes) {
    if (node.allocatable.others.empty() && now >= node.meta.created + gpuDelay) {
      node.allocatable.add(gpu, 8);
    }
  }
}

void World::playDriver() {
  if (!tiers.front().ladder) return;
  LadderReading& reading = driver.reading;
  const bool refused = !reading.asked.empty() && reading.asked == driver.infeasible;
  reading.progress = refused ? LadderReading::Progress::Infeasible : LadderReading::Progress::None;
  if (!refused && now >= driver.askedAt + driver.takes) reading.current = reading.asked;
  if (const auto step = tiers.front().ladder->stepNamed(reading.current)) {
    sharedMBps[tiers.front().meta.name] = std::min(step->sharedMBps, driver.limitElsewhereMBps);
  }
}

void World::playScheduler() {
  const Fleet nothing;
  const FleetDiagnosis unknown;
  const Snapshot snapshot{.fleet = nothing, .diagnosis = unknown, .volumes = volumes};
  for (Pod& pod : pods) {
    if (!pod.node.empty() || !pod.gates.empty()) continue;
    pod.unschedulable = true;
    for (const Node& node : nodes) {
      if (!takesPods(node) || node.hasTaint(names::removalTaint) || !mayRunOn(pod, node, snapshot))
        continue;
      Slot slot = Slot::empty(node, &pools.front());
      for (const Pod& other : pods) {
        if (other.node == node.meta.name) slot.add(other);
      }
      if (!hasRoomFor(pod, slot) || (schedulerVeto && schedulerVeto(pod, node))) continue;
      pod.node = node.meta.name;
      pod.phase = Pod::Phase::Running;
      pod.started = now;
      pod.unschedulable = false;
      break;
    }
  }
}

Fleet World::resolveFleet() const {
  return resolve({share(nodes), share(pods), share(std::vector{policy}), share(pools), share(tiers),
                  share(pauses), std::make_shared<const ByName<VolumeSource>>(claims)});
}

/// By tier, the most that one GPU gets.
ByName<double> World::fairShares(const Fleet& fleet) const {
  ByName<double> levels;
  for (const auto& [tier, ceiling] : sharedMBps) {
    std::vector<double> wants;
    for (const FleetNode& member : fleet.members) {
      if (!member.tier || member.tier->meta.name != tier) continue;
      for (const auto& pod : member.pods) {
        const Nature* nature = lookUp(natures, pod->workload->name);
        wants.insert(wants.end(), static_cast<std::size_t>(pod->requests.gpus()),
                     nature ? nature->mbpsPerGpu * nature->pace : 0);
      }
    }
    std::ranges::sort(wants, std::greater<>());
    double left = ceiling;
    for (; !wants.empty() && wants.back() <= left / static_cast<double>(wants.size());
         wants.pop_back()) {
      left -= wants.back();
    }
    if (!wants.empty()) levels[tier] = left / static_cast<double>(wants.size());
  }
  return levels;
}

FleetDiagnosis World::observe(const Fleet& fleet) const {
  FleetDiagnosis diagnosis;
  if (!monitoringUp) return diagnosis;
  const ByName<double> levels = fairShares(fleet);
  ByName<double> gangPaces;
  for (const Pod& pod : pods) {
    const Fault* fault = lookUp(faults_, pod.node);
    if (fault && pod.gang) gangPaces[pod.gang->name] = fault->pace;
  }

  for (const FleetNode& member : fleet.members) {
    const std::string tier = member.tier ? member.tier->meta.name : "";
    const double* level = lookUp(levels, tier);
    const Fault* fault = lookUp(faults_, member.name());
    Diagnosis node{
        .health = fault ? State::Faulty : State::Healthy, .readMBps = 0, .seenGpus = seenGpus};
    std::vector<Finding> findings;
    if (fault) findings.push_back(fault->finding);
    if (level && member.tier->sharedMBps) {
      findings.push_back({{.state = State::Faulty, .scope = Scope::Shared}, "RemoteStorageSlow"});
    }
    node.findings = std::move(findings);
    for (const auto& pod : member.pods) {
      const Nature* known = lookUp(natures, pod->workload->name);
      auto [pace, appetite, utilization] = known ? *known : Nature{};
      if (level && appetite > 0) pace = std::min(pace, *level / appetite);
      if (fault) pace = std::min(pace, fault->pace);
      if (pod->gang && gangPaces.contains(pod->gang->name)) pace = gangPaces[pod->gang->name];
      if (tier == tierThatIsDown) pace = 0;
      *node.readMBps += pace * appetite * pod->requests.gpus();
      node.gpus.insert(node.gpus.end(), static_cast<std::size_t>(pod->requests.gpus()),
                       {.pod = pod->meta.key(),
                        .utilization = utilization,
                        .productivity = Productivity{pace, Basis::Power}});
    }
    if (const auto* holders = lookUp(strayWork, member.name())) {
      for (const std::string& pod : *holders)
        node.gpus.push_back({.pod = pod, .utilization = 0.95});
    }
    node.gpus.resize(
        std::max(node.gpus.size(), static_cast<std::size_t>(member.node->allocatable.gpus())),
        {.productivity = Productivity{0, Basis::Power}});
    TierLoad& load = diagnosis.tiers[tier];
    load.readMBps += *node.readMBps;
    load.down = tier == tierThatIsDown;
    load.saturated = level && member.tier->sharedMBps;
    diagnosis.nodes.push_back({member.name(), std::make_shared<const Diagnosis>(std::move(node))});
  }
  return diagnosis;
}

Snapshot World::snapshotOf(const Fleet& fleet, const FleetDiagnosis& diagnosis) const {
  Snapshot snapshot{fleet, diagnosis, groups, budgets, daemons, volumes};
  snapshot.sharedClaims = sharedClaims;
  snapshot.gangSizes = gangSizes;
  snapshot.succeededMembers = succeededMembers;
  snapshot.jobDeadlines = jobDeadlines;
  snapshot.expectedPods = expectedPods;
  snapshot.namespaces = namespaces;
  snapshot.datasets = datasets;
  snapshot.queues = queues;
  snapshot.capacityRequests = share(capacityRequests);
  return snapshot;
}

void World::inspect(const std::function<void(const Round&, Ledger&)>& look) const {
  const Fleet fleet = resolveFleet();
  const FleetDiagnosis diagnosis = observe(fleet);
  const Snapshot snapshot = snapshotOf(fleet, diagnosis);
  PersistedState state = state_;
  ByName<std::string> owners;
  const Inventory inventory = takeInventory(snapshot, autoscaler, state, owners, now);
  const Round round{snapshot, autoscaler, estimates_, now, inventory.pools};
  Ledger ledger(snapshot, [&](const Pool*) { return autoscaler.priorityCutoff; }, now);
  ledger.open(round);
  look(round, ledger);
}

void World::step() {
  now += interval;
  std::erase_if(pods,
                [&](const Pod& pod) { return pod.deleting && now >= stopsAt_[pod.meta.name]; });
  std::erase_if(pods, [&](const Pod& pod) {
    return pod.started && pod.timeLimit && now >= *pod.started + *pod.timeLimit;
  });
  playCloud();
  playDriver();
  playScheduler();
  const Fleet fleet = resolveFleet();
  const FleetDiagnosis diagnosis = observe(fleet);
  const Usage usage = measureUsage(fleet, diagnosis, podSamples);
  estimates_.learn(autoscaler.averaging(), fleet, diagnosis, usage, now);
  losses_.learn(usage);

  const Snapshot snapshot = snapshotOf(fleet, diagnosis);
  std::vector<Scaler> scalers{
      {std::make_shared<const Autoscaler>(autoscaler), &estimates_, state_}};
  for (const auto& other : share(otherAutoscalers)) {
    scalers.push_back({other, &estimates_, otherStates_[other->meta.name]});
  }
  TierScalers storage{&estimates_};
  if (tiers.front().ladder) storage.byTier[tiers.front().meta.name] = {driver.reading, tierState_};
  last = plan(snapshot, std::move(scalers), losses_, now, std::move(storage));
  if (const auto& scaling = last.tiers.front().scaling) {
    tierState_ = scaling->state;
    if (scaling->present) tiers.front().standOn(*scaling->present);
  }
  saveEstimates(estimates_, losses_, last.plans.front());
  state_ = last.plans.front().state;
  for (const Plan& each : last.plans | std::views::drop(1)) {
    otherStates_[each.autoscaler->meta.name] = each.state;
  }

  if (onPlan) onPlan(last);
  for (const Action& action : last.actions) {
    std::visit([this](const auto& each) { carryOut(each); }, action);
  }
  playScheduler();
}

void World::run(Duration span) {
  for (const Time end = now + span; now < end;) step();
}

void World::restart() {
  state_ = api::decodeState(json::Document(api::encodeState(state_).dump()).root());
  tierState_ = api::decodeTierState(json::Document(api::encodeTierState(tierState_).dump()).root());
  estimates_ = restoreEstimates(state_);
  losses_ = {};
  if (state_.estimates) losses_.restore(*state_.estimates);
}

void World::restartWithoutEstimates() {
  state_.estimates.reset();
  restart();
}

void World::carryOut(const LiftGate& lift) {
  Pod& pod = *std::ranges::find(pods, lift.pod->meta, &Pod::meta);
  std::erase(pod.gates, names::admissionGate);
  if (const auto pool = lift.confinedTo.find("pool")) constrain(inPool(std::string(*pool)))(pod);
  if (lift.avoids.empty()) return;
  Constraints constraints = pod.constraints();
  constraints.nodes.require(
      {{std::string(NodeAffinity::nameField), Requirement::Operator::NotIn, lift.avoids}});
  constrain(std::move(constraints))(pod);
}

void World::carryOut(const LetThrough& action) {
  auto& stored = *std::ranges::find(queues.workloads, action.workload, &QueuedWorkload::meta);
  QueuedWorkload workload = *stored;
  workload.gated = false;
  if (action.approved) workload.letThrough = now;
  stored = std::make_shared<const QueuedWorkload>(std::move(workload));
}

void World::carryOut(const AnswerRequest& action) {
  using enum CapacityRequest::State;
  using Answer = AnswerRequest::Answer;
  CapacityRequest& request =
      *std::ranges::find(capacityRequests, action.request, &CapacityRequest::meta);
  request.state = action.answer == Answer::Waiting       ? Accepted
                  : action.answer == Answer::Provisioned ? Provisioned
                                                         : Closed;
  if (request.state == Provisioned) request.provisionedAt = now;
}

void World::carryOut(const SetRemovalTaint& action) {
  auto& taints = node(action.node->meta.name).taints;
  const Taint ours{std::string(names::removalTaint)};
  std::erase(taints, ours);
  if (action.wanted) taints.push_back(ours);
}

void World::carryOut(const ResizeTier& resize) {
  if (loseResizes) return;
  EXPECT_EQ(resize.from, driver.reading.asked);
  driver.changes.push_back(driver.reading.asked = resize.to);
  driver.askedAt = now;
  noteSent(resize, tierState_);
}

void World::carryOut(const LoadData& load) {
  loads.push_back(load.dataset.name);
  datasets.at(load.dataset.key()).loadStarted = now;
}

void World::carryOut(const Evict& action) {
  for (const auto& pod : action.pods) evict(*pod);
}

void World::carryOut(const ResizePool& action) {
  const Resize& resize = action.resize;
  if (loseResizes) return;
  NodeGroup& group = groups.at(resize.pool);
  EXPECT_EQ(resize.from, group.target);
  resizes.push_back(group.target = resize.to);
  if (ignoresRemovals && resize.to < resize.from) return;
  for (const std::string& name : resize.machines) {
    std::erase_if(pods, [&](const Pod& pod) {
      return pod.node == name && pod.controllerKind == "DaemonSet";
    });
    std::erase_if(group.machines, [&](const Machine& machine) { return machine.name == name; });
    std::erase_if(nodes, [&](const Node& node) { return node.meta.name == name; });
    EXPECT_EQ(std::ranges::count(pods, name, &Pod::node), 0) << name << " went with pods on it";
  }
  EXPECT_LE(std::ssize(group.machines), group.target) << "the provider must pick a machine";
  while (!backOrders && std::ssize(group.machines) < group.target) {
    group.machines.push_back(
        {.name = fmt::format("{}-{}", resize.pool, machinesMade_[resize.pool]++), .created = now});
  }
}

void World::evict(const Pod& gone) {
  evicted.push_back(gone.workload->name);
  Pod& pod = *std::ranges::find(pods, gone.meta, &Pod::meta);
  if (gracePeriod > 0s) {
    pods.emplace_back(pod).deleting = true;
    stopsAt_[pod.meta.name] = now + gracePeriod;
  }
  pod.meta = {fmt::format("{}-{}", pod.workload->name, podsMade_++), pod.meta.ns, "", now};
  pod.node.clear();
  pod.phase = Pod::Phase::Pending;
  pod.started.reset();
  if (successorsAreGated) pod.gates = {std::string(names::admissionGate)};
}

std::vector<std::string> World::nodesOf(const std::string& job) const {
  std::vector<std::string> names;
  for (const Pod& pod : pods) {
    if (pod.workload->name == job && !pod.node.empty()) names.push_back(pod.node);
  }
  return names;
}

int World::gatedPods(const std::string& job) const {
  return static_cast<int>(std::ranges::count_if(
      pods, [&](const Pod& pod) { return pod.workload->name == job && atOurGate(pod); }));
}

Decision World::decision(const std::string& name) const {
  for (const Decision& each : last.plans.front().decisions) {
    if ((each.workload ? each.workload->name : each.node + each.pool) == name) return each;
  }
  return {};
}

std::string World::verdict(const std::string& name) const {
  const Decision found = decision(name);
  return fmt::format("{}/{}", nameOf(found.action), found.reason);
}

}  // namespace goodput::model::scaling
