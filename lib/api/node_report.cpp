#include "api/node_report.h"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "api/conditions.h"
#include "api/economics.h"
#include "api/fields.h"
#include "api/kinds.h"
#include "api/node.h"
#include "api/placement.h"
#include "api/spelling.h"
#include "kube/time.h"

namespace goodput::api {

template <>
inline constexpr auto spellings<model::GpuRecord::Gauge> =
    words("LastXid", "RecentXid", "DoubleBitErrors", "UncorrectableRows");

namespace {

using model::GpuRecord;
using model::State;

Json encodeGpus(const model::Diagnosis& diagnosis) {
  const GpuRecord& record = diagnosis.gpuRecord;
  Json json;
  if (diagnosis.seenGpus.cards > 0) json["cards"] = diagnosis.seenGpus.cards;
  if (diagnosis.seenGpus.devices > 0) json["devices"] = diagnosis.seenGpus.devices;
  if (record.watched != 0) json["roster"] = record.roster;
  if (record.tested) json["tested"] = true;
  for (std::size_t i = 0; i < spellings<GpuRecord::Gauge>.size(); ++i) {
    const auto gauge = static_cast<GpuRecord::Gauge>(i);
    if (record.watches(gauge)) json["watched"].push_back(spell(gauge));
  }
  for (const auto& [gpu, gauge, value] : record.marks) {
    json["readings"].push_back({{"gpu", gpu}, {"gauge", spell(gauge)}, {"value", value}});
  }
  for (const auto& [check, gpu, evidence, bootId, at] : record.faults) {
    json["faults"].push_back({{"check", check},
                              {"gpu", gpu},
                              {"evidence", evidence},
                              {"bootID", bootId},
                              {"since", kube::formatTime(at)}});
  }
  return json;
}

GpuRecord decodeGpuRecord(json::View gpus) {
  unsigned watched = 0;
  for (const auto name : gpus["watched"].items()) {
    if (const auto gauge = parseEnum<GpuRecord::Gauge>(name.text()))
      watched |= GpuRecord::bitOf(*gauge);
  }
  std::vector<GpuRecord::Mark> marks;
  for (const auto each : gpus["readings"].items()) {
    const auto gauge = parseEnum<GpuRecord::Gauge>(each["gauge"].text());
    if (gauge) marks.push_back({each["gpu"].string(), *gauge, each["value"].number().value_or(0)});
  }
  std::vector<GpuRecord::Fault> faults;
  for (const auto each : gpus["faults"].items()) {
    faults.push_back({each["check"].string(), each["gpu"].string(), each["evidence"].string(),
                      each["bootID"].string(), decodeTime(each["since"]).value_or(model::Time{})});
  }
  return {std::move(marks), std::move(faults), watched, gpus["tested"].flag(),
          gpus["roster"].integer()};
}

Json encodeFinding(const model::Finding& finding, model::Time now) {
  Json json{{"name", finding.check},
            {"state", spell(finding.state)},
            {"reason", finding.reason},
            {"scope", spell(finding.scope)},
            {"since", kube::formatTime(finding.since)}};
  if (!finding.evidence.empty()) json["evidence"] = finding.evidence;
  // A healthy check's devices are only under watch.
  if (finding.state != State::Healthy && !finding.devices.empty())
    json["devices"] = finding.devices;
  if (!finding.nextStep.empty()) json["nextStep"] = finding.nextStep;
  if (finding.needsAgent) json["needsAgent"] = true;
  if (finding.timeLeft) json["expectedEnd"] = kube::formatTime(now + *finding.timeLeft);
  return json;
}

Json encodeRecord(const model::TaintRecord& record) {
  Json json{{"state", spell(record.standing)}, {"policy", record.policy}};
  if (!record.checks.empty()) json["checks"] = record.checks;
  for (const model::Time time : record.offences) json["offences"].push_back(kube::formatTime(time));
  if (record.observed) json["observed"] = true;
  if (record.displaced) json["displaced"] = true;
  if (record.releaseAt) json["releaseAt"] = kube::formatTime(*record.releaseAt);
  if (!record.message.empty()) json["message"] = record.message;
  return json;
}

Condition healthCondition(const model::Diagnosis& diagnosis, model::Time fallback) {
  const auto& findings = diagnosis.findings;
  const model::Finding* decisive =
      std::ranges::find(findings, diagnosis.health, &model::Finding::state);
  if (decisive == findings.end()) {
    return {"Healthy", std::nullopt, "NoSignal", "No check that may taint has a signal.", fallback};
  }
  if (diagnosis.health == State::Healthy) return {"Healthy", true, "NoFault", "", decisive->since};
  return {"Healthy", diagnosis.health == State::Faulty ? std::optional(false) : std::nullopt,
          decisive->check, decisive->evidence, decisive->since};
}

}  // namespace

Json newNodeReport(const model::Node& node) {
  return {{"apiVersion", nodeReports.apiVersion()},
          {"kind", nodeReports.name},
          {"metadata", {{"name", node.meta.name}, {"ownerReferences", ownedBy(node)}}}};
}

Json encodeNodeReport(const model::FleetNode& member, const model::Diagnosis& diagnosis,
                      const model::TaintRecord* record, const model::NodeAccount* account,
                      model::Time now) {
  Json status{{"nodeUID", member.node->meta.uid},
              {"updated", kube::formatTime(now)},
              {"health", spell(diagnosis.health)},
              {"checks", Json::array()}};
  if (member.pool) status["pool"] = member.pool->meta.name;
  if (member.policy) status["policy"] = member.policy->meta.name;
  for (const auto& finding : diagnosis.findings) {
    status["checks"].push_back(encodeFinding(finding, now));
  }
  if (Json gpus = encodeGpus(diagnosis); !gpus.is_null()) status["gpus"] = std::move(gpus);
  if (record) status["taint"] = encodeRecord(*record);
  if (diagnosis.readMBps) status["readMBps"] = rounded(*diagnosis.readMBps, 0);
  if (diagnosis.localReadMBps) status["localReadMBps"] = rounded(*diagnosis.localReadMBps, 0);
  if (diagnosis.readLatencySeconds) {
    status["readLatencySeconds"] = rounded(*diagnosis.readLatencySeconds, 6);
  }
  if (Json capacity = encodeCapacity(member, diagnosis); !capacity.is_null()) {
    status["capacity"] = std::move(capacity);
  }
  if (account) status["economics"] = encodeEconomics(account->economics);
  if (account && account->causedHourlyCost > 0) {
    status["causedHourlyCost"] = rounded(account->causedHourlyCost, 2);
  }
  // A report has no spec, so its generation never moves.
  addConditions(status, {healthCondition(diagnosis, member.node->meta.created)}, 1, {}, now);
  return status;
}

model::Diagnosis decodeDiagnosis(json::View status) {
  const auto stateOf = [](json::View word) {
    return parseEnum<State>(word.text()).value_or(State::Unknown);
  };
  model::Diagnosis diagnosis{
      .nodeUid = status["nodeUID"].string(),
      .health = stateOf(status["health"]),
      .seenGpus = {status["gpus"]["cards"].integer(), status["gpus"]["devices"].integer()},
      .gpuRecord = decodeGpuRecord(status["gpus"])};
  std::vector<model::Finding> findings;
  for (const auto check : status["checks"].items()) {
    const model::Verdict verdict{
        .state = stateOf(check["state"]),
        .reason = check["reason"].string(),
        .scope = parseEnum<model::Scope>(check["scope"].text()).value_or(model::Scope::Node),
        .evidence = check["evidence"].string(),
        .nextStep = check["nextStep"].string(),
        .devices = check["devices"].strings()};
    findings.push_back({verdict, check["name"].string(),
                        decodeTime(check["since"]).value_or(model::Time{}), true,
                        check["needsAgent"].flag()});
  }
  diagnosis.findings = std::move(findings);
  return diagnosis;
}

model::TaintRecord decodeTaintRecord(json::View status) {
  using Standing = model::TaintRecord::Standing;
  const auto taint = status["taint"];
  model::TaintRecord record{
      .nodeUid = status["nodeUID"].string(),
      .standing = parseEnum<Standing>(taint["state"].text()).value_or(Standing::Clear),
      .policy = taint["policy"].string(),
      .checks = taint["checks"].strings(),
      .observed = taint["observed"].flag(),
      .displaced = taint["displaced"].flag(),
      .releaseAt = decodeTime(taint["releaseAt"]),
      .message = taint["message"].string()};
  for (const auto offence : taint["offences"].items()) {
    if (const auto time = decodeTime(offence)) record.offences.push_back(*time);
  }
  return record;
}

}  // namespace goodput::api
