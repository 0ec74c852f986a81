#pragma once

#include <algorithm>
#include <string>

#include "model/checks/diagnosis.h"

namespace goodput::model {

/// A cluster and its diagnosis as values that a test edits.
struct World {
  Node& addNode(const std::string& name, double gpus = 8) {
    Node& node = nodes[name] = {.meta = {.name = name, .uid = name}};
    node.allocatable.add("nvidia.com/gpu", gpus);
    diagnoses[name] = {.nodeUid = name};
    return node;
  }

  static Workload jobNamed(const std::string& name) { return {"Job", "ml", name}; }

  Pod& addPod(const std::string& name, const std::string& node, double gpus = 8) {
    Pod& pod = pods[name] = {.meta = {name, "ml", name}, .workload = jobNamed("train")};
    pod.node = node;
    pod.requests.add("nvidia.com/gpu", gpus);
    return pod;
  }

  /// Keeps the finding's start unless its state changes. The reference lasts until the node's
  /// next `find`.
  Finding& find(const std::string& node, const std::string& check, State state,
                Scope scope = Scope::Node) {
    Diagnosis& diagnosis = diagnoses[node];
    auto findings = diagnosis.findings.thawed();
    if (!diagnosis.finding(check)) findings.push_back({{}, check, now});
    diagnosis.findings = std::move(findings);
    auto* finding = const_cast<Finding*>(diagnosis.finding(check));
    if (finding->state != state) finding->since = now;
    finding->state = state;
    diagnosis.health = std::ranges::max(diagnosis.findings, {}, &Finding::state).state;
    finding->scope = scope;
    return *finding;
  }

  Fleet fleet() const {
    return resolve({listOf(nodes), listOf(pods), listOf(policies), listOf(pools), listOf(tiers),
                    listOf(pauses)});
  }

  FleetDiagnosis diagnosis() const {
    FleetDiagnosis all;
    for (const auto& [name, each] : diagnoses) {
      all.nodes.push_back({name, std::make_shared<Diagnosis>(each)});
    }
    return all;
  }

  template <typename T>
  static List<T> listOf(const ByName<T>& values) {
    List<T> list;
    for (const auto& [name, value] : values) list.push_back(std::make_shared<T>(value));
    return list;
  }

  Time now{1000h};
  ByName<Node> nodes;
  ByName<Pod> pods;
  ByName<Policy> policies;
  ByName<Pool> pools;
  ByName<Tier> tiers;
  ByName<Pause> pauses;
  ByName<Diagnosis> diagnoses;
};

}  // namespace goodput::model
