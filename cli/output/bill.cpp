#include "cli/output/bill.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "cli/output/figures.h"
#include "cli/output/table.h"

namespace goodput::cli {
namespace {

void addLosses(Bill& total, const Bill& part, double weight) {
  for (const Bill::Loss& loss : part.losses) {
    auto known = std::ranges::find(total.losses, loss.cause, &Bill::Loss::cause);
    if (known == total.losses.end()) known = total.losses.insert(known, {loss.cause});
    known->cost += loss.cost;
    known->fraction += loss.fraction * weight;
  }
}

std::string headline(const Bill& bill) {
  std::string text = bill.priced ? money(bill.cost) + " an hour. " : "No price is set. ";
  if (!bill.fraction) return text + "No GPU time is measured.";
  text += percent(bill.fraction) +
          (bill.weighedByCost ? " of the measured bill" : " of measured GPU time") +
          " is productive";
  if (!bill.basis.empty()) text += fmt::format(" (basis: {})", bill.basis);
  if (bill.perProductiveGpuHour) {
    text += ", at " + money(bill.perProductiveGpuHour) + " a productive GPU-hour";
  }
  return text + '.';
}

}  // namespace

Bill::Bill(json::View economics, double count)
    : size(count),
      priced(economics["hourlyCost"]),
      cost(economics["hourlyCost"].number().value_or(0)),
      productive(economics["productiveHourlyCost"].number().value_or(0)),
      badput(economics["badputHourlyCost"].number().value_or(0)),
      idle(economics["idleHourlyCost"].number().value_or(0)),
      unmeasured(economics["unmeasuredHourlyCost"].number().value_or(0)),
      lowPower(economics["lowPowerHourlyCost"].number().value_or(0)),
      fraction(economics["productiveFraction"].number()),
      perProductiveGpuHour(economics["costPerProductiveGPUHour"].number()),
      basis(economics["basis"].text()) {
  for (const auto each : economics["badput"].items()) {
    losses.push_back({each["cause"].string(), each["node"].string(),
                      each["hourlyCost"].number().value_or(0),
                      each["fraction"].number().value_or(0)});
  }
}

Bill Bill::sum(const std::vector<Bill>& bills) {
  const bool byCost = std::ranges::all_of(
      bills, [](const Bill& bill) { return !bill.fraction || bill.measured() > 0; });
  const auto weightOf = [&](const Bill& bill) {
    return !bill.fraction ? 0 : byCost ? bill.measured() : bill.size;
  };
  double weights = 0;
  for (const Bill& bill : bills) weights += weightOf(bill);

  Bill total;
  total.weighedByCost = byCost && std::ranges::count_if(bills, weightOf) > 1;
  double productiveGpus = 0;
  for (const Bill& bill : bills) {
    total.priced |= bill.priced;
    for (const auto field : {&Bill::size, &Bill::cost, &Bill::productive, &Bill::badput,
                             &Bill::idle, &Bill::unmeasured, &Bill::lowPower}) {
      total.*field += bill.*field;
    }
    if (weightOf(bill) == 0) continue;
    const double weight = weightOf(bill) / weights;
    total.fraction = total.fraction.value_or(0) + *bill.fraction * weight;
    addLosses(total, bill, weight);
    if (bill.perProductiveGpuHour > 0)
      productiveGpus += bill.measured() / *bill.perProductiveGpuHour;
  }
  if (productiveGpus > 0) total.perProductiveGpuHour = total.measured() / productiveGpus;
  std::ranges::stable_sort(total.losses, std::greater(),
                           [](const Loss& loss) { return std::pair(loss.cost, loss.fraction); });
  return total;
}

std::optional<double> Bill::ifPriced(double amount) const {
  return priced ? std::optional(amount) : std::nullopt;
}

void printBill(const Bill& bill) {
  printWrapped("  ", headline(bill));
  Table table{{"GOES TO", numeric("AN HOUR"), numeric("SHARE"), " "}};
  const auto add = [&](const std::string& name, double cost, double fraction, Tone tone) {
    const double share = bill.cost > 0 ? cost / bill.cost : fraction;
    if (share < 0.0005 && cost < 0.005) return;
    std::string bar = "▏";
    for (long i = 1; i < std::lround(share * 30); ++i) bar.insert(0, "█");
    table.rows.push_back({name, money(bill.ifPriced(cost)), percent(share), {bar, tone}});
  };
  double rest = bill.fraction ? 1 - *bill.fraction : 0;
  add("Productive", bill.productive, bill.fraction.value_or(0), Tone::Good);
  for (const auto& [cause, node, cost, fraction] : bill.losses) {
    add(node.empty() ? cause : cause + " on " + node, cost, fraction, Tone::Bad);
    rest -= fraction;
  }
  // What is left of fractions that were rounded is not idle time.
  add("Idle", bill.idle, rest > 0.005 ? rest : 0, Tone::Warning);
  add("Unmeasured", bill.unmeasured, 0, Tone::Faint);
  if (!table.rows.empty()) table.print(false, 2);
  if (bill.lowPower < 0.005) return;
  printWrapped("  ", money(bill.lowPower) +
                         " of the productive cost is busy at low power, with no known cause. That "
                         "is normal for memory-bound work; a progress counter would tell.");
}

}  // namespace goodput::cli
