#include "sim/goodput.h"

#include <algorithm>
#include <stdexcept>

#include "sim/objects.h"

namespace goodput::sim {
namespace {

namespace scaling = model::scaling;

/// From a write to the API server until a controller has seen its effect.
constexpr Duration roundTrip = 1s;

scaling::Autoscaler autoscalerOf(const Scaling& settings) {
  scaling::Autoscaler autoscaler{.meta = {.name = poolName},
                                 .pools = {poolName},
                                 .mode = model::Mode::Enforce,
                                 .ceiling = settings.ceiling,
                                 .scaleUpOnHoldExpiry = !settings.keepHolding};
  autoscaler.maxHold = settings.maxHold.value_or(autoscaler.maxHold);
  return autoscaler;
}

scaling::NodeGroup groupOf(const World& world) {
  scaling::NodeGroup group{.target = static_cast<int>(world.machines().size())};
  group.machines.reserve(world.machines().size());
  for (const Machine& machine : world.machines()) {
    group.machines.push_back({.name = machine.name,
                              .node = machine.booted ? machine.name : "",
                              .created = clockAt(machine.ordered)});
  }
  return group;
}

Machine& machineNamed(World& world, const std::string& name) {
  return *std::ranges::find(world.machines(), name, &Machine::name);
}

/// The node is to be shown anew.
Machine& edit(World& world, const model::Node& node) {
  Machine& machine = machineNamed(world, node.meta.name);
  machine.shown.reset();
  return machine;
}

/// Null once an earlier pod of its job has changed it.
Run* runOf(std::list<Run>& runs, const model::Shared<model::Pod>& pod) {
  const auto found = std::ranges::find_if(
      runs, [&](const Run& run) { return std::ranges::count(run.tasks, pod, &Task::shown) > 0; });
  return found == runs.end() ? nullptr : &*found;
}

void notePromises(World& world, const scaling::Plan& plan) {
  model::ByName<model::Time> startsBy;
  for (const scaling::Decision& decision : plan.decisions) {
    if (decision.startsBy) startsBy[decision.pods.front()->meta.name] = *decision.startsBy;
  }
  for (Run& run : world.waiting()) {
    const auto& pod = run.tasks.front().shown;
    const model::Time* time =
        pod && !run.promised ? model::lookUp(startsBy, pod->meta.name) : nullptr;
    if (time) run.promised = *time - clockAt({});
  }
}

/// Each call returns whether it changed a node or the tier, or stopped a pod.
struct Executor {
  World& world;

  bool operator()(const scaling::LiftGate& lift) const {
    Run* run = runOf(world.waiting(), lift.pod);
    if (!run) return false;
    run->gated = false;
    for (Task& task : run->tasks) task.shown.reset();
    return false;
  }

  bool operator()(const scaling::ResizePool& action) const {
    const scaling::Resize& resize = action.resize;
    for (const std::string& name : resize.machines) world.removeMachine(machineNamed(world, name));
    while (std::ssize(world.machines()) < resize.to) world.orderMachine();
    return false;
  }

  bool operator()(const scaling::ResizeTier& resize) const {
    world.resizeTier(resize.to);
    return true;
  }

  bool operator()(const scaling::LetThrough&) const {
    throw std::logic_error("the simulator has no Kueue");
  }
  bool operator()(const scaling::AnswerRequest&) const {
    throw std::logic_error("the simulator has no ProvisioningRequests");
  }
  bool operator()(const scaling::LoadData&) const {
    throw std::logic_error("the modelled cluster has no dataset to load");
  }

  bool operator()(const scaling::Evict& evict) const {
    for (const auto& pod : evict.pods) {
      if (Run* run = runOf(world.running(), pod)) world.restart(*run);
    }
    return true;
  }

  bool operator()(const scaling::SetRemovalTaint& taint) const {
    edit(world, *taint.node).retiring = taint.wanted;
    return true;
  }
};

}  // namespace

Goodput::Goodput(const World& world, std::uint32_t seed, bool oracle, Watcher watcher)
    : observer_(world, seed, oracle),
      watcher_(std::move(watcher)),
      autoscaler_(
          std::make_shared<const scaling::Autoscaler>(autoscalerOf(world.scenario().scaling))) {}

std::optional<Duration> Goodput::act(World& world) {
  const Duration now = world.now();
  // With nothing waiting, an event can at most start a timer, and the next sample will do that.
  if (now < wake_ && world.waiting().empty()) return wake_;

  const model::Fleet& fleet = observer_.look();
  const bool sampled = now >= observer_.nextSample();
  if (sampled) learn(fleet, clockAt(now));
  wake_ = observer_.nextSample();
  if ((sampled && keepTaints(world, fleet)) || scale(world, fleet)) wake_ = now + roundTrip;
  return wake_;
}

void Goodput::learn(const model::Fleet& fleet, model::Time now) {
  const model::Usage usage = observer_.sample();
  estimates_.learn(autoscaler_->averaging(), fleet, observer_.diagnosis(), usage, now);
  losses_.learn(usage);
  if (watcher_) watcher_(observer_.diagnosis(), usage, now);
}

bool Goodput::keepTaints(World& world, const model::Fleet& fleet) {
  model::HealthPlan plan = model::planHealth(fleet, observer_.diagnosis(), records_,
                                             {.replacements = state_.replacements,
                                              .widespread = widespread_,
                                              .interval = world.scenario().telemetry.interval},
                                             clockAt(world.now()));
  records_ = std::move(plan.records);
  widespread_ = std::move(plan.widespread);
  for (const model::TaintEdit& each : plan.edits) {
    edit(world, *each.node).healthTaint = each.taint;
    records_[each.node->meta.name] = each.record;
  }
  return !plan.edits.empty();
}

bool Goodput::scale(World& world, const model::Fleet& fleet) {
  const model::Time now = clockAt(world.now());
  scaling::Snapshot snapshot{fleet, observer_.diagnosis()};
  snapshot.groups[poolName] = groupOf(world);
  std::vector<scaling::Scaler> scalers;
  scalers.push_back({autoscaler_, &estimates_, std::move(state_)});
  scaling::TierScalers storage;
  if (world.scenario().storage.scaling) {
    storage = {&estimates_, {{poolName, {world.tier().reading(), std::move(tierState_)}}}};
  }
  scaling::FleetPlan all =
      scaling::plan(snapshot, std::move(scalers), losses_, now, std::move(storage));
  for (scaling::TierPlan& tier : all.tiers) {
    tierState_ = std::move(tier.scaling->state);
    observer_.standOn(*tier.scaling->present);
  }
  notePromises(world, all.plans.front());
  state_ = std::move(all.plans.front().state);
  if (all.deadline) wake_ = std::min(wake_, *all.deadline - clockAt({}));

  bool changed = false;
  for (const scaling::Action& action : all.actions) changed |= std::visit(Executor{world}, action);
  return changed;
}

}  // namespace goodput::sim
