#include <fmt/core.h>

#include <algorithm>

#include "model/scaling/explain/explain.h"
#include "model/text.h"

namespace goodput::model::scaling {
namespace {

std::optional<Decision> explainBackOff(const PoolStock& pool, Time now) {
  const auto& backOff = pool.record->backOff;
  if (!backOff || now >= backOff->until) return std::nullopt;
  return Decision{.pool = pool.name(),
                  .reason = "ProvisioningFailed",
                  .since = backOff->since,
                  .message = fmt::format("{} gets no new node until {}, because {}.", pool.name(),
                                         clockTime(backOff->until), describe(*backOff, pool)),
                  .alarming = true};
}

Decision explainMinimum(const PoolStock& pool, int nodes) {
  return {.pool = pool.name(),
          .action = Verb::ScaleUp,
          .reason = "BelowMinimum",
          .message = fmt::format("{} gets {} to reach its minimum of {}.", pool.name(),
                                 counted(nodes, "node"), pool.limits().minNodes)};
}

template <typename... Args>
Warning notReady(std::string reason, fmt::format_string<Args...> format, Args&&... args) {
  return {Warning::Kind::NotReady, std::move(reason),
          fmt::format(format, std::forward<Args>(args)...)};
}

template <typename... Args>
Warning conflict(std::string reason, fmt::format_string<Args...> format, Args&&... args) {
  return {Warning::Kind::Conflict, std::move(reason),
          fmt::format(format, std::forward<Args>(args)...)};
}

}  // namespace

std::vector<Decision> explain(const Round& round, const Admission& admission,
                              const Removals& removals, Standing standing) {
  std::vector<Decision> decisions;
  const auto add = [&](std::optional<Decision> decision) {
    if (!decision) return;
    const Verb action = decision->action;
    if (standing == Standing::Observing && action != Verb::None) {
      decision->message += " (Observe mode: nothing is done.)";
    } else if (standing == Standing::Paused && action > Verb::Admit && action != Verb::Hold) {
      decision->message += " (Paused: nothing is done.)";
    }
    decisions.push_back(std::move(*decision));
  };
  for (const Outcome& outcome : admission.outcomes) add(explain(round, outcome));
  for (const auto& [pool, nodes] : admission.toMinimum) add(explainMinimum(*pool, nodes));
  for (const Removal& removal : removals.verdicts) add(explain(round, removal));
  for (const PoolStock& pool : round.pools) add(explainBackOff(pool, round.now));
  std::ranges::stable_sort(decisions, std::greater<>(), &Decision::action);
  return decisions;
}

Warning explain(const Trouble& trouble) {
  using enum Trouble::Kind;
  const auto& [kind, pool, detail, stock] = trouble;
  switch (kind) {
    case Invalid: return notReady("Invalid", "{}", detail);
    case PermissionMissing:
      return notReady("PermissionMissing",
                      "Enforce mode needs the chart value permissions.scale=true. Until then it "
                      "only observes.");
    case PoolNotFound: return notReady("PoolNotFound", "There is no GPUPool {}.", pool);
    case PoolInvalid: return notReady("PoolInvalid", "The GPUPool {} is invalid: {}", pool, detail);
    case NodeGroupTaken:
      return conflict("NodeGroupTaken", "{} names the node group of the older GPUPool {}.", pool,
                      detail);
    case PoolTaken:
      return conflict("PoolTaken", "{} belongs to the older PoolAutoscaler {}.", pool, detail);
    case OtherAutoscaler:
      return conflict("OtherAutoscaler", "{} is only gated, because {}.", pool, detail);
    case ProviderUnavailable:
      return notReady("ProviderUnavailable", "{} cannot be resized: {}", pool, detail);
    case PoolNotUnderstood:
      return notReady(
          "PoolNotUnderstood",
          "{} is not understood, and is not resized: {} is ready, but no node advertises a GPU "
          "resource that Goodput knows. Check the device plugin or the DRA driver, or name the "
          "resource in the GPUPool's spec.gpuResources.",
          pool, stock->notUnderstood->name());
    case ResizeInDoubt:
      return notReady("ResizeInDoubt",
                      "{} was asked to go from {} to {} nodes, which may yet happen. It is left "
                      "alone until that shows, or its settleTime has passed.",
                      pool, stock->record->intent->from, stock->record->intent->to);
    case NodesOutsidePool:
      return notReady(
          "NodesOutsidePool",
          "{} does not grow, because its nodeSelector misses the nodes of the machines {}.", pool,
          listSome(stock->strays));
    case NoTemplate:
      return notReady("NoTemplate", "{} has no node to copy: give it spec.scaling.template.", pool);
    case NewNodesFaulty: break;
  }
  return {Warning::Kind::NewNodesFaulty, stock->failingCheck,
          fmt::format("{} new nodes of {} failed {}, so none is bought or replaced. Mend their "
                      "image, then edit the GPUPool.",
                      stock->record->faultyNewNodes.size(), pool, stock->failingCheck)};
}

std::string describe(const BackOff& backOff, const PoolStock& pool) {
  switch (backOff.kind) {
    case BackOff::Kind::Late:
      return fmt::format("{} did not come up within {}", counted(backOff.nodes, "node"),
                         formatDuration(pool.limits().provisionTimeout));
    case BackOff::Kind::MachineFailed:
      return fmt::format("{} failed: {}", backOff.machine, backOff.cause);
    case BackOff::Kind::Refused: return "its provider refused to grow it: " + backOff.cause;
    case BackOff::Kind::SetBack:
      return fmt::format("its target was set back from {} to {}", backOff.resize.to,
                         backOff.resize.from);
    case BackOff::Kind::Other: break;
  }
  return backOff.cause;
}

}  // namespace goodput::model::scaling
