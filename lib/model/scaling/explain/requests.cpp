#include <fmt/core.h>

#include <algorithm>

#include "model/checks/table.h"
#include "model/scaling/explain/explain.h"
#include "model/text.h"

namespace goodput::model::scaling {
namespace {

std::string describe(const Misfit& misfit) {
  switch (misfit.kind) {
    case Misfit::Kind::Taint: return "it does not tolerate the taint " + misfit.name;
    case Misfit::Kind::Label: return "its selector is not met by the label " + misfit.name;
    case Misfit::Kind::Volume: return "the volume of the claim " + misfit.name + " is out of reach";
    case Misfit::Kind::Resource: return "a node has too little " + misfit.name;
    case Misfit::Kind::Daemon: return "it clashes with a DaemonSet's host port or anti-affinity";
    case Misfit::Kind::UnknownNode: break;
  }
  return "no node or template shows what a new node would be";
}

/// One sentence or two for each Refusal.
class WhyRefused {
 public:
  WhyRefused(const Round& round, const Outcome& outcome) : round_(round), outcome_(outcome) {}

  std::string operator()(const AboveCeiling&) const {
    const throughput::Productivity& productivity = offer().quote.productivity;
    if (productivity.fraction > 0.9) {
      return notWorthIt("the pool is too dear even for a healthy job",
                        "A cheaper pool or a higher ceiling");
    }
    const auto productive =
        fmt::format("its GPUs are {:.0f}% productive", 100 * productivity.fraction);
    const std::string& cause = productivity.cause;
    if (cause.empty()) {
      return notWorthIt(productive + ", and no check explains why",
                        "Keeping them busier or a higher ceiling");
    }
    return notWorthIt(productive + " because of " + cause,
                      isStorageCause(cause) ? "Faster storage or a higher ceiling"
                                            : "Mending that or a higher ceiling");
  }

  std::string operator()(const StorageBound& tier) const {
    const std::string& name = tier.tier;
    if (tier.down) return notWorthIt(fmt::format("the tier {} is down", name), "Only its return");
    return notWorthIt(fmt::format("the tier {} has {:.0f} MB/s to share and {}, so this workload "
                                  "would take its bandwidth from others",
                                  name, tier.sharedMBps,
                                  tier.saturated ? fmt::format("{:.0f} are read", tier.readMBps)
                                                 : "too little is left"),
                      "A faster tier, a local cache or fewer readers");
  }

  std::string operator()(const OverShare& share) const {
    return fmt::format(
        "The tier {} is full, and what comes free goes first to a team that is below its share. {} "
        "wants {:.0f} MB/s without this workload, and its share is {:.0f}. Fewer of its own "
        "readers "
        "or a larger share would help.",
        share.tier, share.team, share.wantedMBps, share.shareMBps);
  }

  std::string operator()(const AwaitingBandwidth& step) const {
    return fmt::format("The tier {} is being raised to {:.0f} MB/s, which has room for it.",
                       step.tier, step.sharedMBps);
  }

  std::string operator()(const LoadingData& load) const {
    return fmt::format(
        "The dataset {} is being loaded into its cache. Its nodes are ordered in time for the "
        "load's end, and by {} at the latest.",
        load.dataset, clockTime(load.until));
  }

  std::string operator()(const AwaitingQuota& quota) const {
    const QueuedWorkload& workload = *outcome_.request.queued;
    const std::string obstacle =
        workload.gatedByOthers ? "It has another admission gate"
        : !workload.active     ? "Its Workload is not active"
        : quota.clusterQueue.empty()
            ? "Its LocalQueue is stopped, or leads to no ClusterQueue"
            : fmt::format("The ClusterQueue {} has no quota for it", quota.clusterQueue);
    return obstacle +
           (quota.heavy
                ? ". It could fill a storage tier, so it is decided once Kueue can admit it."
                : ". It keeps its place behind an older job that waits for that too.");
  }

  std::string operator()(const NoFreeCapacity&) const {
    return noRoom("it asks only for room that is there. It is tried again as room comes free");
  }

  std::string operator()(const AtMaximum& maximum) const {
    const PoolScaling& limits = pool().limits();
    return noRoom(
        fmt::format("the pool has {} of at most {}. It waits for room; raising {} would help",
                    maximum.nodes, limits.maxNodes,
                    pool().taintedNodes > limits.maxSurge
                        ? "maxNodes, or maxSurge to stand in for faulty nodes,"
                        : "maxNodes"));
  }

  std::string operator()(const OverBudget& budget) const {
    return noRoom(fmt::format(
        "each costs {:.2f} an hour and the pools already cost {:.2f} of at most {:.2f}. It waits "
        "for room; raising maxHourlyCost would help",
        *pool().hourlyPrice, budget.hourlyBill, *round_.autoscaler.maxHourlyCost));
  }

  std::string operator()(const Reserved& reserved) const {
    const std::string text = fmt::format(
        "The free room in {} is kept for a workload that has waited longer.", pool().name());
    if (reserved.from <= round_.now) return text;
    return fmt::format("{} Pods whose activeDeadlineSeconds ends them by {} may use it meanwhile.",
                       text, clockTime(reserved.from));
  }

  std::string operator()(const Unpriced&) const {
    return noRoom("its price is unknown. Give the GPUPool a price, and a storage tier that exists");
  }

  std::string operator()(const BackingOff&) const {
    const BackOff& backOff = *pool().record->backOff;
    return noRoom(fmt::format("{}. The pool is tried again at {}", describe(backOff, pool()),
                              clockTime(backOff.until)));
  }

  std::string operator()(const ProviderUnavailable&) const {
    return noRoom("the pool cannot be resized. See the PoolAutoscaler's Ready condition");
  }

  std::string operator()(const NewNodesFaulty&) const {
    return noRoom(
        fmt::format("its new nodes keep failing {}. Mend their image, then edit the GPUPool",
                    pool().failingCheck));
  }

  std::string operator()(const ClusterUnready& cluster) const {
    return noRoom(
        fmt::format("{} of the cluster's {} nodes are not ready. It waits until they are back",
                    cluster.unready, cluster.nodes));
  }

  std::string operator()(const SchedulerRefuses&) const {
    return "Ready nodes have room for it, so a new node would not help. See the scheduler's "
           "Events.";
  }

  std::string operator()(const NewNodeDidNotHelp& node) const {
    const std::string& unmodelled = outcome_.request.pods.front()->constraints().unmodelled;
    const std::string hint =
        node.misfit          ? "There, " + describe(*node.misfit)
        : unmodelled.empty() ? "Check the scheduler's Events and the pool's template"
                             : "Check its " + unmodelled + ", which only the scheduler can judge";
    return fmt::format(
        "A node bought in {} did not get it scheduled, so no more are bought until the pool is "
        "edited or the pods are made anew. {}.",
        outcome_.request.wait.boughtIn, hint);
  }

  std::string operator()(const NoPoolFits& none) const {
    std::vector<std::string> causes;
    for (const Misfit& each : none.misfits)
      causes.push_back(fmt::format("in {}, {}", each.pool, describe(each)));
    return fmt::format("No pool's nodes can run it, even when empty{}{}.",
                       causes.empty() ? "" : ": ", listSome(causes, "; "));
  }

  std::string operator()(const Gathering&) const {
    const Request::Gang& gang = *outcome_.request.gang;
    if (gang.heldByOthers) return "Some of the gang wait behind another scheduling gate.";
    if (!gang.size) return "More of the gang's pods may be coming.";
    return fmt::format("{} of the gang's {} pods exist. It is decided once they all do.",
                       gang.members, *gang.size);
  }

  std::string operator()(const Measuring&) const {
    return "Waiting for the first readings, which take up to four intervals.";
  }

  std::string operator()(const Paused&) const {
    return "Goodput is paused, so it neither holds this workload nor buys a node for it.";
  }

 private:
  const Offer& offer() const { return *outcome_.refused; }
  const PoolStock& pool() const { return *offer().pool; }

  std::string noRoom(std::string_view obstacle) const {
    return fmt::format("It needs {} in {}, but {}.", counted(offer().packing.newNodes, "more node"),
                       pool().name(), obstacle);
  }

  std::string notWorthIt(std::string_view cause, std::string_view remedy) const {
    if (offer().quote.blind) {
      return "Still held: telemetry is missing, which ends no hold. Its return would help.";
    }
    return fmt::format("{}; {}. {} would help.", cost(), cause, remedy);
  }

  std::string cost() const {
    const int nodes = offer().packing.awaitedNodes;
    const std::string subject =
        nodes > 0 ? fmt::format("{} in {}", counted(nodes, "more node"), pool().name())
                  : fmt::format("Running {} in {}", counted(std::ssize(offer().pods), "pod"),
                                pool().name());
    const auto cost = offer().quote.marginalCost();
    if (offer().quote.hourly.value_or(0) == 0)
      return subject + " would cost the running jobs as much as it gains";
    if (!cost) return subject + " would add no productive hours";
    const double ceiling = *round_.autoscaler.ceiling;
    return fmt::format("{} would cost {:.2f} a productive GPU-hour, {}", subject, *cost,
                       *cost > ceiling ? fmt::format("above the ceiling of {:.2f}", ceiling)
                                       : fmt::format("and a held workload must get under {:.2f}",
                                                     offer().quote.effectiveCeiling));
  }

  const Round& round_;
  const Outcome& outcome_;
};

struct Grounds {
  std::string_view reason;
  /// It ends the sentence.
  std::string clause;
};

Grounds groundsOf(Exemption exemption, const Autoscaler& autoscaler) {
  switch (exemption) {
    case Exemption::Priority: return {"Priority", "; its priority is never held"};
    case Exemption::GangStarted: return {"GangStarted", "; the rest of the gang runs already"};
    case Exemption::StandIn: return {"StandIn", ", so that they can leave a faulty node"};
    case Exemption::Resumed: return {"Resumed", "; it had as many GPUs before it restarted"};
    case Exemption::LetThrough: return {"LetThrough", "; Kueue has admitted it"};
    case Exemption::HoldExpired:
      return {"HoldExpired", "; it has waited " + formatDuration(autoscaler.maxHold)};
    case Exemption::None: break;
  }
  return {"UnderCeiling"};
}

std::string sentenceOf(const Offer& offer, const Grounds& grounds) {
  const std::string& pool = offer.pool->name();
  const std::string pods = counted(std::ssize(offer.pods), "pod");
  const std::string nodes = counted(offer.packing.awaitedNodes, "node");
  std::string text = offer.packing.awaitedNodes == 0 ? fmt::format("{} has room for {}", pool, pods)
                     : offer.pool->group ? fmt::format("{} gets {} for {}", pool, nodes, pods)
                                         : fmt::format("{} needs {} for {} from its own autoscaler",
                                                       pool, nodes, pods);
  if (const auto cost = offer.quote.marginalCost()) {
    text += fmt::format(", at {:.2f} a productive GPU-hour", *cost);
  }
  return text + grounds.clause + '.';
}

/// A decision has the action and the reason of its weightiest sentence.
void say(Decision& decision, Verb action, std::string_view reason, const std::string& sentence) {
  if (decision.message.empty() || action > decision.action) {
    decision.action = action;
    decision.reason = reason;
  }
  decision.message += (decision.message.empty() ? "" : " ") + sentence;
}

void sayTaken(Decision& decision, const Round& round, const Request& request,
              const Outcome::Taken& taken) {
  const Offer& offer = taken.offer;
  const Grounds grounds = groundsOf(taken.exemption, round.autoscaler);
  if (request.queued) {
    const auto cost = offer.quote.marginalCost();
    const std::string price = cost ? fmt::format(", at {:.2f} a productive GPU-hour", *cost) : "";
    return say(decision, Verb::Admit, grounds.reason,
               fmt::format("Kueue may admit it, to run in {}{}{}.", offer.pool->name(), price,
                           grounds.clause));
  }
  const std::string sentence = sentenceOf(offer, grounds);
  if (offer.packing.awaitedNodes > 0 && offer.pool->group) {
    if (decision.action < Verb::ScaleUp) decision.followUp = !taken.ordered;
    say(decision, Verb::ScaleUp, taken.ordered ? grounds.reason : "NodesOnTheWay", sentence);
  } else if (request.isWithheld(*offer.pods.front())) {
    say(decision, Verb::Admit, grounds.reason, sentence);
  } else {
    say(decision, Verb::None, offer.pool->group ? "LeftToScheduler" : "LeftToOtherAutoscaler",
        sentence);
  }
}

std::string queueOf(const Outcome& outcome) {
  const WaitsFor what = waitsFor(outcome.refusal);
  if (what == WaitsFor::Room) return "pool/" + outcome.refused->pool->name();
  if (what == WaitsFor::Data) return "data";
  if (what == WaitsFor::Quota)
    return "quota/" + std::get<AwaitingQuota>(*outcome.refusal).clusterQueue;
  return what == WaitsFor::Worth ? "cost" : "scheduler";
}

/// Its place and its time, for a request that is held.
std::string promiseOf(const Outcome& outcome) {
  std::string text;
  if (const auto& kept = outcome.reservation) {
    text = fmt::format(" Room on {} of {} is kept for it as it comes free.",
                       counted(kept->nodes, "node"), kept->pool->name());
  }
  if (waitsFor(outcome.refusal) == WaitsFor::Help) return text;
  text += fmt::format(" It is number {} in the queue, and ", outcome.position);
  return text + (outcome.startsBy ? fmt::format("starts by {}.", clockTime(*outcome.startsBy))
                                  : "nothing bounds its wait.");
}

/// Whether each of its pods gets an Event.
bool keepsPodsWaiting(const Outcome& outcome) {
  if (outcome.request.evacuating) return false;
  const auto* gathering = std::get_if<Gathering>(&*outcome.refusal);
  return gathering ? gathering->overdue
                   : !is<NoPoolFits>(outcome.refusal) && !is<Paused>(outcome.refusal);
}

}  // namespace

std::optional<Decision> explain(const Round& round, const Outcome& outcome) {
  const Request& request = outcome.request;
  if (!request.needsDecision || (outcome.taken.empty() && !outcome.refusal)) return std::nullopt;

  Decision decision{.workload = request.workload, .since = request.wait.since};
  for (const Outcome::Taken& taken : outcome.taken) sayTaken(decision, round, request, taken);
  if (const auto& refusal = outcome.refusal) {
    say(decision, waitsFor(refusal) == WaitsFor::Nothing ? Verb::None : Verb::Hold,
        reasonOf(*refusal), std::visit(WhyRefused(round, outcome), *refusal));
    if (keepsPodsWaiting(outcome) && !request.expected) decision.pods = request.pods;
  }
  if (outcome.position > 0) {
    decision.queue = queueOf(outcome);
    if (waitsForStorage(outcome.refusal)) decision.tier = outcome.refused->tierName();
    decision.position = outcome.position;
    decision.startsBy = outcome.startsBy;
    decision.message += promiseOf(outcome);
  }
  for (const Offer* offer : outcome.offers()) {
    decision.options.push_back(
        {offer->pool->name(), offer->packing.awaitedNodes, offer->quote.marginalCost()});
  }
  return decision;
}

}  // namespace goodput::model::scaling
