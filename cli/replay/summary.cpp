#include "cli/replay/summary.h"

#include <fmt/core.h>

#include "api/spelling.h"
#include "cli/output/figures.h"
#include "model/text.h"

namespace goodput::cli {

std::string describeRange(const Replay& replay) {
  const Timeline& timeline = replay.timeline;
  return fmt::format("{} from {} to {} UTC, every {}",
                     model::counted(static_cast<long>(timeline.nodeCount()), "node"),
                     minuteOf(timeline.from), minuteOf(timeline.to), span(replay.step));
}

std::string describeOutcome(const Replay& replay) {
  if (replay.incidents.empty()) return "No node would have been tainted.";
  model::Amount lost;
  for (const Incident& incident : replay.incidents) lost += incident.lost;
  std::string text = model::counted(replay.taints, "taint") + " would have been set";
  if (replay.heldByBudget > 0)
    text += fmt::format(", and {} kept off by a budget", replay.heldByBudget);
  const bool all = std::ssize(replay.incidents) == replay.taints + replay.heldByBudget;
  text += all ? ". Those faults"
              : fmt::format(". The {} dearest, listed here,", replay.incidents.size());
  return fmt::format("{} wasted {} GPU-hours{}.", text, quantity(lost.gpus),
                     replay.priced() ? ", which cost " + money(lost.cost) : "");
}

Table incidentTable(const Replay& replay) {
  Table table{{"NODE", "CHECK", wideOnly("POLICY"), wideOnly("EFFECT"), "TAINTED (UTC)",
               numeric("FOR"), numeric(replay.priced() ? "COST" : "GPU-HOURS"), "EVIDENCE"}};
  for (const Incident& each : replay.incidents) {
    const model::Time end = each.endedAt.value_or(replay.timeline.to);
    table.rows.push_back(
        {each.node,
         {each.check, Tone::Bad},
         each.policy,
         std::string(api::spell(each.effect)),
         each.taintedAt ? minuteOf(*each.taintedAt) : "held by budget",
         span(end - each.taintedAt.value_or(each.faultBegan)) + (each.endedAt ? "" : "+"),
         replay.priced() ? money(each.lost.cost) : quantity(each.lost.gpus),
         each.evidence});
  }
  return table;
}

Table totalsTable(const Replay& replay) {
  const model::Split& totals = replay.totals;
  Table table{{"GPU TIME", numeric("GPU-HOURS"), numeric("SHARE"), numeric("COST")}};
  const auto add = [&](const std::string& name, const model::Amount& amount) {
    if (amount.gpus < 0.05) return;
    table.rows.push_back({name, quantity(amount.gpus), percent(amount.gpus / totals.total().gpus),
                          money(replay.costOf(amount))});
  };
  add("Productive", totals.productive);
  for (const auto& [blame, amount] : totals.badput) add(blame.cause, amount);
  add("Idle", totals.idle);
  add("Unmeasured", totals.unmeasured);
  return table;
}

}  // namespace goodput::cli
