#include "api/workload_report.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cctype>
#include <cstdint>

#include "api/conditions.h"
#include "api/economics.h"
#include "api/kinds.h"
#include "kube/time.h"

namespace goodput::api {
namespace {

constexpr std::size_t mostListedNodes = 256;
constexpr std::size_t longestStem = 200;

// FNV-1a. The name is stored, so unlike std::hash it must be the same in every build.
std::uint32_t stableHash(std::string_view text) {
  std::uint32_t hash = 2166136261U;
  for (const unsigned char byte : text) hash = (hash ^ byte) * 16777619U;
  return hash;
}

}  // namespace

std::string workloadReportName(const model::Workload& workload) {
  // A name taken from a label may hold capitals and underscores, which an object's name may not.
  std::string stem;
  for (const unsigned char c : (workload.kind + '-' + workload.name).substr(0, longestStem)) {
    stem += std::isalnum(c) != 0 ? static_cast<char>(std::tolower(c)) : '-';
  }
  const auto hash = stableHash(workload.uid.empty() ? workload.name : workload.uid);
  return fmt::format("{}-{:05x}", stem, hash >> 12);
}

Json newWorkloadReport(const model::Workload& workload) {
  return {{"apiVersion", workloadReports.apiVersion()},
          {"kind", workloadReports.name},
          {"metadata", {{"name", workloadReportName(workload)}, {"namespace", workload.ns}}}};
}

Json encodeWorkloadReport(const model::Workload& workload, const model::WorkloadAccount& account,
                          model::Time now) {
  Json status{{"workload", {{"kind", workload.kind}, {"name", workload.name}}},
              {"updated", kube::formatTime(now)},
              {"pods", account.pods},
              {"economics", encodeEconomics(account.economics)},
              {"totals", encodeTotals(account.totals, account.economics.priced)}};
  if (!workload.uid.empty()) status["workload"]["uid"] = workload.uid;
  if (account.ended) status["ended"] = kube::formatTime(*account.ended);
  for (std::size_t i = 0; i < std::min(account.nodes.size(), mostListedNodes); ++i) {
    status["nodes"].push_back(account.nodes[i]);
  }
  for (const auto& [pool, level] : account.powerLevels) {
    status["powerLevels"].push_back({{"pool", pool}, {"workingFraction", rounded(level, 3)}});
  }
  const Condition running{"Running", !account.ended, account.ended ? "Ended" : "HoldsGPUs", "",
                          account.ended.value_or(account.totals.since)};
  addConditions(status, {running}, 1, {}, now);
  return status;
}

model::Workload decodeReportedWorkload(json::View report) {
  const auto workload = report["status"]["workload"];
  return {workload["kind"].string(), report["metadata"]["namespace"].string(),
          workload["name"].string(), workload["uid"].string()};
}

model::ByName<double> decodePowerLevels(json::View report) {
  model::ByName<double> levels;
  for (const auto each : report["status"]["powerLevels"].items()) {
    if (const auto level = each["workingFraction"].number()) levels[each["pool"].string()] = *level;
  }
  return levels;
}

}  // namespace goodput::api
