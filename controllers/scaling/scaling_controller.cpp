#include "controllers/scaling/scaling_controller.h"

#include <algorithm>

#include "api/scaling/state.h"
#include "controllers/clock.h"
#include "model/pods.h"

namespace goodput::controllers {
namespace {

using namespace std::chrono_literals;
using namespace model::scaling;
using model::throughput::Estimates;
using Autoscalers = model::List<Autoscaler>;

model::List<model::Pod> waitingPods(const model::List<model::Pod>& pods) {
  model::List<model::Pod> waiting;
  std::ranges::copy_if(pods, std::back_inserter(waiting), [](const auto& pod) {
    // Only the fleet's pods show which claims and further resources are GPUs.
    const bool mayWantGpus = !pod->image.empty() && pod->node.empty() && !pod->deleting;
    return mayWantGpus || model::wantsGpus(*pod) || model::atOurGate(*pod);
  });
  return waiting;
}

/// After a resize or a taint, the next plan checks on it at once.
Deadline deadlineOf(const FleetPlan& plan, model::Time now) {
  const auto needsChecking = [](const Action& action) {
    const auto* taint = std::get_if<SetRemovalTaint>(&action);
    return (taint && taint->wanted) || std::holds_alternative<ResizePool>(action) ||
           std::holds_alternative<ResizeTier>(action);
  };
  return std::ranges::any_of(plan.actions, needsChecking) ? now : plan.deadline;
}

}  // namespace

ScalingController::ScalingController(const Context& context, Results& results)
    : context_(context),
      results_(results),
      announcer_(context.events),
      informers_(context.client, context.caches,
                 [this](bool news) {
                   if (news) news_ = true;
                   changed_.notify();
                 }),
      groups_(context, [this] { changed_.notify(); }),
      tiers_(context),
      datasets_(context, [this] { changed_.notify(); }),
      queues_(context,
              [this] {
                news_ = true;
                changed_.notify();
              }),
      actuator_(context, groups_, tiers_, datasets_, queues_),
      queue_({.name = "scaling", .maxBackoff = 5s}, [this](const auto&) { return reconcile(); }) {
  const auto glance = [this] { queue_.addAfter("fleet", 40ms); };
  const auto news = [this] {
    news_ = true;
    queue_.add("fleet");
  };
  const Caches& caches = context.caches;
  subscriptions_ = {caches.podsChanged.subscribe(glance), caches.nodesChanged.subscribe(glance),
                    changed_.subscribe(glance), caches.specsChanged.subscribe(news),
                    results.assessment.subscribe(news)};
}

std::optional<model::Duration> ScalingController::reconcile() {
  // Before the first assessment, a workload with no readings would look like one not yet started.
  if (!results_.assessment.get() || !informers_.sync() || !datasets_.sync() || !queues_.sync())
    return std::nullopt;
  const auto autoscalers = context_.caches.autoscalers.list();
  learn(*autoscalers);

  pacer_.notice(waitingPods(*context_.caches.pods.list()), news_.exchange(false), now());
  if (pacer_.next().value_or(model::Time::max()) <= now()) planAndAct(*autoscalers);
  const auto next = pacer_.next();
  return next ? std::optional(*next - now()) : std::nullopt;
}

void ScalingController::learn(const Autoscalers& autoscalers) {
  const auto assessment = results_.assessment.get();
  std::erase_if(known_, [&](const auto& each) {
    return std::ranges::none_of(autoscalers,
                                [&](auto& one) { return one->meta.uid == each.first; });
  });
  for (const auto& autoscaler : autoscalers) {
    if (known_.contains(autoscaler->meta.uid)) continue;
    // Read live: the cache may not have the last leader's last write.
    const auto stored = context_.client.get(api::autoscalers.pathOf(autoscaler->meta));
    const PersistedState state = api::decodeState(stored["status"]["memory"]);
    if (state.estimates) losses_.restore(*state.estimates);
    known_[autoscaler->meta.uid] = {restoreEstimates(state), state};
  }
  if (std::exchange(learnedFrom_, assessment) != assessment) losses_.learn(assessment->usage);
  const auto teach = [&](Estimates& estimates, const Autoscaler& autoscaler) {
    estimates.learn(autoscaler.averaging(), *assessment->fleet, *assessment->diagnosis,
                    assessment->usage, assessment->at);
  };
  for (const auto& autoscaler : autoscalers) {
    Knowledge& known = known_.at(autoscaler->meta.uid);
    if (std::exchange(known.learnedAt, assessment->at) != assessment->at)
      teach(known.estimates, *autoscaler);
  }
  if (!autoscalers.empty() || context_.caches.tiers.list()->empty()) return ownEstimates_.reset();
  if (!ownEstimates_) ownEstimates_.emplace();
  if (ownEstimates_->latest() != assessment->at) teach(*ownEstimates_, Autoscaler{});
}

// As in the ledger, those of the oldest autoscaler stand for the fleet.
const Estimates* ScalingController::fleetEstimates(const Autoscalers& autoscalers) const {
  if (autoscalers.empty()) return ownEstimates_ ? &*ownEstimates_ : nullptr;
  const auto oldest = std::ranges::min(autoscalers, model::outranks, &Autoscaler::meta);
  return &known_.at(oldest->meta.uid).estimates;
}

void ScalingController::readGroups(const Autoscalers& autoscalers, Snapshot& snapshot) {
  using enum providers::Provider::Read;
  for (const auto& autoscaler : autoscalers) {
    for (const std::string& name : autoscaler->pools) {
      const auto pool = model::named(snapshot.fleet.cluster.pools, name);
      if (!pool || snapshot.groups.contains(name)) continue;
      // A cache cannot tell a resize that was never made from one that it has yet to hear of.
      const bool inDoubt = std::ranges::any_of(known_, [&](const auto& each) {
        const PoolRecord* record = model::lookUp(each.second.state.pools, name);
        return record && record->intent;
      });
      if (auto group = groups_.read(*pool, inDoubt ? Live : Cached)) {
        snapshot.groups[name] = std::move(*group);
      }
    }
  }
  groups_.dropUnread();
}

bool ScalingController::mayEnforce(const Autoscaler& autoscaler) {
  return context_.permissions.allow("patch", api::nodes) &&
         context_.permissions.allow("patch", api::pods) &&
         std::ranges::all_of(autoscaler.pools, [&](auto& pool) { return groups_.mayResize(pool); });
}

void ScalingController::planAndAct(const Autoscalers& autoscalers) {
  const auto fleet = context_.caches.fleet();
  const auto diagnosis = results_.health.get()->diagnosis;
  Snapshot snapshot{*fleet, *diagnosis};
  snapshot.mayEvict = context_.permissions.allow("create", api::pods, "eviction");
  informers_.addTo(snapshot, now());
  datasets_.addTo(snapshot);
  queues_.addTo(snapshot, now());
  readGroups(autoscalers, snapshot);
  TierScalers storage{fleetEstimates(autoscalers),
                      tiers_.scalers(*fleet, results_.assessment.get())};

  std::vector<Scaler> scalers;
  for (const auto& autoscaler : autoscalers) {
    const Knowledge& known = known_.at(autoscaler->meta.uid);
    const bool forbidden = autoscaler->mode == model::Mode::Enforce && !mayEnforce(*autoscaler);
    scalers.push_back({autoscaler, &known.estimates, known.state, forbidden});
  }
  const model::Time time = now();
  FleetPlan fleetPlan = plan(snapshot, std::move(scalers), losses_, time, std::move(storage));
  for (Plan& each : fleetPlan.plans) {
    Knowledge& known = known_.at(each.autoscaler->meta.uid);
    saveEstimates(known.estimates, losses_, each);
    known.state = each.state;
  }

  results_.scaling.publish(fleetPlan.plans);
  results_.tiers.publish(fleetPlan.tiers);

  const bool succeeded = actuator_.carryOut(fleetPlan);
  announcer_.announce(fleetPlan, time);
  pacer_.planned(deadlineOf(fleetPlan, time), succeeded, now());
}

}  // namespace goodput::controllers
