#include "api/cost_report.h"

#include <absl/strings/escaping.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <stdexcept>

#include "api/economics.h"
#include "api/fields.h"
#include "api/kinds.h"
#include "api/spelling.h"
#include "gzip/gzip.h"
#include "kube/time.h"

namespace goodput::api {
namespace {

using model::Amount;
using model::Charge;
using model::Payer;
using model::Saving;

constexpr auto expiresLabel = "goodput.dev/expires";
/// A report is read back and added to at every write, so rounding must stay far below a cent.
constexpr int lineDecimals = 7;
constexpr std::size_t mostUnpackedBytes = std::size_t{64} << 20;

/// As 20261229, since a selector can compare only numbers.
std::string dateNumber(model::Time time) {
  std::string date = costReportName(Period::Day, time);
  std::erase(date, '-');
  return date;
}

Json encodeLine(const Payer& payer, const Charge& charge) {
  Json line = Json::object();
  for (const auto& [field, text] : {std::pair("namespace", &payer.ns),
                                    {"pool", &payer.pool},
                                    {"workload", &payer.workload},
                                    {"queue", &payer.queue},
                                    {"labels", &payer.labels}}) {
    if (!text->empty()) line[field] = *text;
  }
  const auto hoursAndCost = [](const Amount& amount) {
    return Json{rounded(amount.gpus, lineDecimals), rounded(amount.cost, lineDecimals)};
  };
  const model::Split& split = charge.split;
  for (const auto& [field, amount] : {std::pair("productive", split.productive),
                                      {"idle", split.idle},
                                      {"unmeasured", split.unmeasured}}) {
    if (amount.gpus > 0 || amount.cost > 0) line[field] = hoursAndCost(amount);
  }
  for (const auto& [blame, amount] : split.badput)
    line["badput"][blame.cause] = hoursAndCost(amount);
  if (charge.storage > 0) line["storageCost"] = rounded(charge.storage, lineDecimals);
  if (charge.unpricedGpus > 0)
    line["unpricedGPUHours"] = rounded(charge.unpricedGpus, lineDecimals);
  return line;
}

std::pair<Payer, Charge> decodeLine(json::View line) {
  const auto amountOf = [](json::View hoursAndCost) {
    const auto items = hoursAndCost.items();
    if (items.size() != 2) return Amount{};
    return Amount{.gpus = items[0].number().value_or(0), .cost = items[1].number().value_or(0)};
  };
  Charge charge{
      {amountOf(line["productive"]), amountOf(line["idle"]), amountOf(line["unmeasured"])},
      line["storageCost"].number().value_or(0),
      line["unpricedGPUHours"].number().value_or(0)};
  for (const auto& [cause, amount] : line["badput"].fields()) {
    charge.split.addBadput({std::string(cause)}, amountOf(amount));
  }
  return {Payer{line["namespace"].string(), line["pool"].string(), line["workload"].string(),
                line["queue"].string(), line["labels"].string()},
          std::move(charge)};
}

// As fields, the lines of a large cluster would take hundreds of MiB in the API server's cache.
std::string packLines(const model::CostReport& report) {
  std::string text = "[";
  for (const auto& [payer, charge] : report.lines) {
    text.append(text.size() > 1 ? ",\n" : "").append(encodeLine(payer, charge).dump());
  }
  return absl::Base64Escape(gzip::compress(text + "]\n"));
}

json::Document unpackLines(std::string_view packed) {
  std::string bytes;
  if (!absl::Base64Unescape({packed.data(), packed.size()}, &bytes)) {
    throw std::runtime_error("it is not base64");
  }
  return json::Document(gzip::expand(bytes, mostUnpackedBytes));
}

}  // namespace

std::string costReportName(Period period, model::Time within) {
  return kube::formatTime(within).substr(0, period == Period::Day ? 10 : 7);
}

std::string expiredBy(model::Time now) { return expiresLabel + ('<' + dateNumber(now)); }

Json encodeCostReport(Period period, const model::CostReport& report) {
  const model::Time lastKept =
      period == Period::Day
          ? report.from + model::daysKept
          : model::monthOf(report.from, model::monthsKept + 1) - model::Duration(1);
  Json labels{{expiresLabel, dateNumber(lastKept)}};
  if (period == Period::Day) labels[openLabel] = "true";

  Amount total;
  for (const auto& [payer, charge] : report.lines) total += charge.split.total();
  Json bill{{"from", kube::formatMicroTime(report.from)},
            {"through", kube::formatMicroTime(report.through)},
            {"cost", rounded(total.cost, 2)},
            {"gpuHours", rounded(total.gpus, 2)},
            {"lines", packLines(report)}};
  for (const auto& [saving, amount] : report.savings) {
    Json& each = bill["savings"].emplace_back(Json{{"action", spell(saving.action)},
                                                   {"observed", saving.observed},
                                                   {"amount", rounded(amount, lineDecimals)}});
    if (!saving.tier.empty()) each.update({{"tier", saving.tier}, {"step", saving.step}});
  }
  return {{"apiVersion", costReports.apiVersion()},
          {"kind", costReports.name},
          {"metadata", {{"name", costReportName(period, report.from)}, {"labels", labels}}},
          {"bill", std::move(bill)}};
}

model::CostReport decodeCostReport(json::View object) {
  const json::View bill = object["bill"];
  model::CostReport report{decodeTime(bill["from"]).value_or(model::Time()),
                           decodeThrough(object).value_or(model::Time())};
  try {
    const json::Document lines = unpackLines(bill["lines"].text());
    for (const json::View line : lines.root().items()) {
      report.lines.insert(report.lines.end(), decodeLine(line));
    }
  } catch (const std::runtime_error& error) {
    throw std::runtime_error("the lines of the CostReport " + object["metadata"]["name"].string() +
                             " are damaged: " + error.what());
  }
  for (const json::View each : bill["savings"].items()) {
    if (const auto action = parseEnum<Saving::Action>(each["action"].text())) {
      report.savings[{*action, each["observed"].flag(), each["tier"].string(),
                      each["step"].string()}] = each["amount"].number().value_or(0);
    }
  }
  return report;
}

std::optional<model::Time> decodeThrough(json::View costReport) {
  return decodeTime(costReport["bill"]["through"]);
}

}  // namespace goodput::api
