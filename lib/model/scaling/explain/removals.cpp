#include <fmt/core.h>

#include "model/scaling/explain/explain.h"
#include "model/text.h"

namespace goodput::model::scaling {
namespace {

Decision decisionOf(const Round&, const RetiringNode& retiring) {
  const auto decide = [&](Verb action, std::string_view reason, std::string_view predicate) {
    const std::string& node = retiring.node->name();
    return Decision{.node = node,
                    .action = action,
                    .reason = reason,
                    .since = retiring.since,
                    .message = fmt::format("{} {}.", node, predicate)};
  };
  switch (retiring.reason) {
    case Retirement::Reason::Faulty:
      return decide(Verb::Replace, "Faulty",
                    "is faulty and is being removed; the pool gets a new node when it needs one");
    case Retirement::Reason::GangIncomplete:
      return decide(Verb::ScaleDown, "GangIncomplete",
                    "is being given back, because the rest of its gang's nodes did not come");
    case Retirement::Reason::ProvisioningFailed:
      return decide(Verb::ScaleDown, "ProvisioningFailed", "did not come up and is being removed");
    case Retirement::Reason::Unneeded: break;
  }
  return decide(Verb::ScaleDown, "Unneeded", "is not needed and is being removed");
}

Decision decisionOf(const Round& round, const UnneededNode& unneeded) {
  const std::string& node = unneeded.node->name();
  const Time end = unneeded.since + round.autoscaler.scaleDown.unneededFor;
  return {.node = node,
          .reason = "Unneeded",
          .since = unneeded.since,
          .message = fmt::format("{} is not needed, and goes from {} if that stays so.", node,
                                 clockTime(end))};
}

Decision decisionOf(const Round&, const BlockedNode& blocked) {
  const std::string& node = blocked.node->name();
  return {.node = node,
          .reason = "Blocked",
          .message = fmt::format("{} stays: {}.", node, describe(blocked.blocker))};
}

Decision decisionOf(const Round&, const BlockedMachine& blocked) {
  const std::string what =
      !blocked.machine ? "its target"
                       : fmt::format("the {} machine {}", blocked.failedEarlier ? "failed" : "late",
                                     blocked.machine->name);
  const std::string& pool = blocked.pool->name();
  return {.pool = pool,
          .reason = "Blocked",
          .message = fmt::format("{} keeps {}: {}.", pool, what, describe(blocked.blocker))};
}

std::string weighing(const Move& move) {
  const std::string fault = fmt::format("{} on {}", move.check, move.node);
  if (move.always) return fault + ", and its policy always evacuates.";
  const auto& [held, share] = *move.loss;
  const auto worth = [amount = held](double hours) {
    return amount.cost > 0 ? fmt::format("{:.2f}", hours * amount.cost)
                           : fmt::format("{:.1f} GPU-hours", hours * amount.gpus);
  };
  return fmt::format(
      "{} slows the job by {:.0f}%, which costs {} over the {} that it should last; a restart "
      "costs {}.",
      fault, 100 * share, worth(share * toHours(move.lasts)), formatDuration(move.lasts),
      worth(toHours(move.restart)));
}

/// An Event on a pod is read in its namespace, so it may not name a pod of another.
std::string tellOwner(Blocker blocker) {
  if (blocker.kind == Blocker::Kind::OthersAntiAffinity &&
      !blocker.detail.starts_with(blocker.pod->meta.ns + '/')) {
    blocker.detail = "a pod in another namespace";
  }
  return describe(blocker);
}

}  // namespace

Decision explain(const Round& round, const Removal& removal) {
  return std::visit([&](const auto& each) { return decisionOf(round, each); }, removal);
}

std::optional<Notice> explain(const Move& move) {
  if (!move.always && !move.loss) return std::nullopt;
  std::string message = weighing(move);
  switch (move.verdict) {
    case Move::Verdict::Go: return Notice{move.pods, "Evacuating", message};
    case Move::Verdict::NeedsRoom:
      message += " It moves once a healthy node has room; a full pool needs maxSurge for that.";
      return Notice{move.pods, "AwaitingHealthyNode", message};
    case Move::Verdict::Stay: break;
  }
  if (move.blocker) message += fmt::format(" It stays, because {}.", tellOwner(*move.blocker));
  return Notice{move.pods, "NotEvacuated", message};
}

std::string describe(const Blocker& blocker) {
  using enum Blocker::Kind;
  const std::string pod = blocker.pod ? blocker.pod->meta.key() : "";
  const std::string& detail = blocker.detail;
  const std::string unmodelled = pod + " might fit nowhere else, since Goodput does not model ";
  switch (blocker.kind) {
    case NoMachine: return "its provider lists no machine for it";
    case ProviderWouldChoose: return detail;
    case AboveTarget: return "its provider has more machines than its target";
    case MayBeAnothersMachine:
      return "it may be the machine of " + detail + ", which no other claims";
    case HiddenInstances: return "with no machine to name, its provider might delete any";
    case Protected: return "it is annotated to be left alone";
    case Needed: return "other pods need it";
    case NotReady: return "it is not ready, so its pods cannot stop";
    case BusyGpu: return "one of its GPUs is busy with work that Goodput cannot move";
    case NotSafeToEvict: return pod + " is marked as not safe to evict";
    case UntilCompletion: return pod + " asks to be left until it completes";
    case DoNotDisrupt: return pod + " is marked do-not-disrupt";
    case NoPermission: return pod + " needs an eviction, and permissions.evict is off";
    case NoController: return pod + " has no controller to make it again";
    case LocalVolume: return pod + " would lose its volume " + detail;
    case SystemPod: return pod + " is a system pod with no disruption budget";
    case OwnConstraint: return unmodelled + "its " + detail;
    case Unmovable: return unmodelled + detail;
    case UnknownResource: return unmodelled + "the resource " + detail;
    case AttachedVolume: return unmodelled + "where the claim " + detail + " can attach";
    case OthersAntiAffinity: return unmodelled + "the anti-affinity of " + detail;
    case RunningGang: return pod + " is part of a running gang";
    case RunsThere: return pod + " runs on it";
    case NoRoom: return pod + " fits on no other node";
    case WouldBeHeld: return pod + " would be held if it restarted";
    case NoReadings: return "no reading shows that the GPUs of " + pod + " are idle";
    case BudgetSpent: return "the disruption budget " + detail + " does not allow it";
    case TwoBudgets: break;
  }
  return fmt::format("no eviction of {} is granted under two disruption budgets, {} and {}", pod,
                     detail, blocker.other);
}

}  // namespace goodput::model::scaling
