#include "rig/agent_cluster.h"

#include <fmt/core.h>

#include <algorithm>

namespace goodput::rig {
namespace {

const kube::Resource kDaemonSets{"apps", "v1", "daemonsets"};

}  // namespace

AgentCluster::AgentCluster(std::string_view interval) : Cluster(test::ControlPlaneOptions{}) {
  install(fmt::format(R"(
interval: {}
permissions: {{taint: true}}
agent: {{enabled: true, port: {}}}
telemetry: {{exporters: {{node: null}}}}
)",
                      interval, agentPort_));
}

std::string AgentCluster::addAgentNode(const std::string& name) {
  fleet::Daemon daemon{.name = "goodput-agent", .ns = kNamespace};
  const auto daemonSet = client.get(kDaemonSets.path(daemon.ns, daemon.name));
  for (const auto& [key, value] : daemonSet["spec"]["template"]["metadata"]["labels"].fields()) {
    daemon.labels.emplace(key, value.text());
  }
  fleet.addNode(name);
  return fmt::format("{}:{}", fleet.addDaemon(name, daemon), agentPort_);
}

void AgentCluster::enforce(std::string_view rules) {
  apply(fmt::format(R"(
apiVersion: goodput.dev/v1alpha1
kind: NodeHealthPolicy
metadata: {{name: gpu-nodes}}
spec:
  nodeSelector: {{matchLabels: {{pool: h100}}}}
  mode: Enforce
  budget: {{maxTainted: 100%, maxNewPerMinute: 10000}}
  rules: {}
)",
                    rules));
  startOperator();
}

std::string AgentCluster::finding(const std::string& node, std::string_view check) {
  const auto report = resource("nodereports", node);
  for (const auto one : report["status"]["checks"].items()) {
    if (one["name"].text() != check) continue;
    return fmt::format("{}/{}/{}: {}", one["state"].text(), one["reason"].text(),
                       one["scope"].text(), one["evidence"].text());
  }
  return "";
}

void AgentCluster::awaitWholeArrays(const std::vector<std::string>& nodes) {
  const auto isWhole = [&](const auto& name) {
    return finding(name, "RaidDegraded").starts_with("Healthy");
  };
  if (!test::eventually([&] { return taints().empty() && std::ranges::all_of(nodes, isWhole); })) {
    throw std::runtime_error("the arrays are not whole\n" + describe());
  }
}

}  // namespace goodput::rig
