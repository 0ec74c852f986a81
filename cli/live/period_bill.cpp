#include "cli/live/period_bill.h"

#include <fmt/core.h>

#include <algorithm>

#include "api/spelling.h"
#include "cli/output/figures.h"

namespace goodput::cli {
namespace {

using model::Charge;
using enum CostSheet::Measure::Unit;

constexpr auto unallocated = "(unallocated)";
constexpr auto unlabelled = "(none)";

/// Moves the idle part out of what no pod held.
Charge takeIdle(Charge& from) {
  const model::Amount all = from.split.total();
  const model::Amount idle = std::exchange(from.split.idle, {});
  const Charge taken{{.idle = idle},
                     all.cost > 0 ? from.storage * idle.cost / all.cost : 0,
                     all.gpus > 0 ? from.unpricedGpus * idle.gpus / all.gpus : 0};
  from.storage -= taken.storage;
  from.unpricedGpus -= taken.unpricedGpus;
  return taken;
}

bool isEmpty(const model::Amount& amount) { return amount.gpus <= 0 && amount.cost <= 0; }

/// Hours with no price must not read as free.
std::optional<double> ifPriced(const Charge& charge, double cost) {
  const bool unpriced = charge.unpricedGpus > 0 && charge.split.total().cost <= 0;
  return unpriced ? std::nullopt : std::optional(cost);
}

std::string_view methodOf(const model::Saving& saving) {
  using enum model::Saving::Action;
  switch (saving.action) {
    case Taint:
      return saving.observed
                 ? "The measured badput of pods that started on a node after a taint would have "
                   "kept them off it."
                 : "Badput avoided, not cash: a tainted node's free GPUs, times the share of its "
                   "pool that is in use, times the loss last measured under that fault.";
    case Hold:
      return "The part of the held workloads' price that would have bought no work, while they "
             "waited and their pool had room. Their owners paid by waiting.";
    case ScaleDown:
      return saving.observed ? "The price of the nodes that would have been removed, for as long "
                               "as they stayed unneeded."
                             : "Against each pool kept at its largest size of the last 24 hours. "
                               "Any autoscaler saves much the same.";
    case Storage: break;
  }
  return saving.observed ? "The tier's price and the GPU time lost to it, on the step that it had "
                           "against the step that Goodput would have taken."
                         : "The tier's price and the GPU time lost to it, against the best fixed "
                           "step of the period, chosen with hindsight.";
}

}  // namespace

void PeriodBill::add(const model::CostReport& report) {
  span_ = model::Span{span_ ? span_->from : report.from, report.through};
  model::add(savings_, report.savings);
  for (const auto& [payer, charge] : report.lines) {
    PoolSums& pool = pools_[payer.pool];
    if (payer.ns.empty()) {
      pool.unallocated.add(charge);
      continue;
    }
    const double gpuHours = charge.split.total().gpus;
    pool.allocatedGpuHours += gpuHours;
    if (!ns_.empty() && payer.ns != ns_) continue;
    Row& row = pool.rows[namesOf(payer)];
    row.charge.add(charge);
    row.allocatedGpuHours += gpuHours;
  }
}

PeriodBill::Names PeriodBill::keys() const {
  return by_ == "workload" || by_ == "queue" ? Names{"namespace", by_} : Names{by_};
}

PeriodBill::Names PeriodBill::namesOf(const model::Payer& payer) const {
  if (by_ == "pool") return {payer.pool};
  if (payer.ns.empty()) return Names(keys().size(), unallocated);
  if (by_ == "workload") return {payer.ns, payer.workload};
  if (by_ == "queue") return {payer.ns, payer.queue.empty() ? unlabelled : payer.queue};
  if (!by_.starts_with(byLabel)) return {payer.ns};
  const auto value = payer.label(std::string_view(by_).substr(byLabel.size())).value_or("");
  return {std::string(value.empty() ? unlabelled : value)};
}

std::map<PeriodBill::Names, PeriodBill::Row> PeriodBill::rows() const {
  std::map<Names, Row> rows;
  for (const auto& [name, pool] : pools_) {
    Charge rest = pool.unallocated;
    const bool shared = sharesIdle_ && pool.allocatedGpuHours > 0;
    const Charge idle = shared ? takeIdle(rest) : Charge();
    for (const auto& [names, part] : pool.rows) {
      Row& row = rows[names];
      row.charge.add(part.charge);
      row.allocatedGpuHours += part.allocatedGpuHours;
      if (shared) row.charge.add(idle, part.allocatedGpuHours / pool.allocatedGpuHours);
    }
    if (ns_.empty() && !isEmpty(rest.split.total())) rows[namesOf({.pool = name})].charge.add(rest);
  }
  return rows;
}

Charge PeriodBill::total() const {
  Charge sum;
  for (const auto& [names, row] : rows()) sum.add(row.charge);
  return sum;
}

CostSheet PeriodBill::byCause() const {
  const Charge all = total();
  CostSheet sheet{{"cause"}, {{"cost", "COST"}, {"gpuHours", "GPU-HOURS", Hours}}};
  const auto addRow = [&](const std::string& name, const model::Amount& amount) {
    if (!isEmpty(amount)) sheet.rows.push_back({{name}, {ifPriced(all, amount.cost), amount.gpus}});
  };
  addRow("(productive)", all.split.productive);
  addRow("(idle)", all.split.idle);
  addRow("(unmeasured)", all.split.unmeasured);
  for (const auto& [blame, amount] : all.split.badput) addRow(blame.cause, amount);
  sheet.sort();
  return sheet;
}

CostSheet PeriodBill::sheet() const {
  if (by_ == "cause") return byCause();
  if (by_ == "action") return savings();
  CostSheet sheet{keys(),
                  {{"cost", "COST"},
                   {"allocatedGPUHours", "GPU-H", Hours},
                   {"productiveGPUHours", "PRODUCTIVE GPU-H", Hours},
                   {"productiveCost", "PRODUCTIVE", Money, true},
                   {"badputCost", "BADPUT"},
                   {"idleCost", "IDLE"},
                   {"unmeasuredCost", "UNMEASURED"},
                   {"storageCost", "STORAGE"},
                   {"costPerProductiveGPUHour", "PER GPU-H", Money, true}}};
  const auto causes = total().split.badput;
  for (const auto& [blame, amount] : causes) {
    sheet.measures.push_back({"badputCost." + blame.cause, blame.cause, Money, true});
  }
  for (const auto& [names, row] : rows()) {
    const Charge& charge = row.charge;
    const model::Split& split = charge.split;
    const auto priced = [&](double cost) { return ifPriced(charge, cost); };
    CostSheet::Row& line = sheet.rows.emplace_back(CostSheet::Row{
        names,
        {priced(split.total().cost), row.allocatedGpuHours, split.productive.gpus,
         priced(split.productive.cost), priced(split.lost().cost), priced(split.idle.cost),
         priced(split.unmeasured.cost), priced(charge.storage),
         charge.unpricedGpus > 0 ? std::nullopt : split.costPerProductiveGpuHour()}});
    for (const auto& [blame, amount] : causes)
      line.figures.push_back(priced(split.lostTo(blame.cause).cost));
  }
  sheet.sort();
  return sheet;
}

CostSheet PeriodBill::savings() const {
  CostSheet sheet{{"action", "mode", "method"}, {{"saved", "SAVED"}}};
  for (const auto& [saving, amount] : model::byAction(savings_)) {
    const auto mode = saving.observed ? model::Mode::Observe : model::Mode::Enforce;
    sheet.rows.push_back({{std::string(api::spell(saving.action)), std::string(api::spell(mode)),
                           std::string(methodOf(saving))},
                          {amount}});
  }
  sheet.sort();
  return sheet;
}

std::string PeriodBill::headline() const {
  if (!span_) return "No bill is stored for that period.";
  const Charge all = total();
  const model::Amount sum = all.split.total();
  const auto cost = ifPriced(all, sum.cost);
  return fmt::format("From {} to {} UTC{}: {} GPU-hours{}.", minuteOf(span_->from),
                     minuteOf(span_->to), ns_.empty() ? "" : ", in " + ns_, quantity(sum.gpus),
                     cost ? " for " + money(cost) : "");
}

std::vector<std::string> PeriodBill::notes() const {
  std::vector<std::string> notes;
  if (const double unpriced = total().unpricedGpus; unpriced > 0) {
    notes.push_back(quantity(unpriced) + " GPU-hours had no price, and add nothing to the costs.");
  }
  const auto isMerged = [](const auto& row) {
    return std::ranges::count(row.first, model::others) > 0;
  };
  if (std::ranges::any_of(rows(), isMerged)) {
    notes.push_back(fmt::format(
        "{} stands for the smallest workloads, which were merged to keep the bill small.",
        model::others));
  }
  return notes;
}

}  // namespace goodput::cli
