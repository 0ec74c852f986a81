#include "cli/replay/roster.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "model/text.h"
#include "telemetry/directory.h"

namespace goodput::cli {
namespace {

using namespace std::chrono_literals;
using telemetry::Series;

constexpr std::string_view labelPrefix = "label_";
// No label of kube-state-metrics' has this spelling.
constexpr auto hasGpus = "has GPUs";
// A query sees a series for this long after its last sample, so asking more often finds no more.
constexpr model::Duration lookback = 5min;
const std::vector<std::string> exporterPods{"*exporter*", "*goodput*agent*"};

/// "nvidia.com/gpuCount" is "label_nvidia_com_gpu_count".
std::string asMetricLabel(std::string_view key) {
  std::string label(labelPrefix);
  unsigned char last = '_';
  for (const unsigned char c : key) {
    if (std::isupper(c) != 0 && (std::islower(last) != 0 || std::isdigit(last) != 0)) label += '_';
    label += std::isalnum(c) != 0 ? static_cast<char>(std::tolower(c)) : '_';
    last = c;
  }
  return label;
}

telemetry::Steps sparse(const telemetry::Steps& steps, int most) {
  const model::Duration whole = steps[steps.count - 1] - steps.first;
  const int gaps = std::min(static_cast<int>((whole + lookback - 1ms) / lookback), most);
  return {steps.first, whole / std::max(gaps, 1), gaps + 1};
}

/// Every GPU metric, or else those that show a kind of device on the host.
telemetry::MetricNames metricsOf(bool gpus) {
  telemetry::MetricNames names;
  for (const telemetry::Signal& signal : telemetry::signals()) {
    const bool ofGpu = telemetry::isOfGpu(signal);
    if (gpus ? ofGpu : !ofGpu && signal.coverage)
      names.insert(signal.metrics.begin(), signal.metrics.end());
  }
  if (!gpus) names.insert("node_hwmon_chip_names");
  return names;
}

/// What is known so far of who is who.
struct Draft {
  void addPod(const Series& series, std::string_view node) {
    pods.push_back(std::make_shared<const model::Pod>(
        model::Pod{.meta = {std::string(series["pod"]), std::string(series["namespace"])},
                   .node = std::string(node),
                   .ip = std::string(series["pod_ip"])}));
  }

  model::Cluster cluster() const {
    model::ByName<std::vector<std::string>> addresses;
    for (const auto& [address, owners] : nodesAt) {
      if (owners.size() == 1 && !address.empty()) addresses[*owners.begin()].push_back(address);
    }
    model::Cluster cluster{.pods = pods};
    for (const auto& [name, own] : labels) {
      if (name.empty()) continue;
      cluster.nodes.push_back(std::make_shared<const model::Node>(model::Node{
          .meta = {.name = name, .uid = name},
          .labels = model::Labels(std::vector<model::Labels::Pair>(own.begin(), own.end())),
          .addresses = addresses[name]}));
    }
    return cluster;
  }

  /// By node; each node has an entry.
  model::ByName<model::ByName<std::string>> labels;
  model::ByName<std::set<std::string>> nodesAt;
  model::List<model::Pod> pods;
};

/// Names a node after the first label that speaks of one, unless it is known by its address.
void addTarget(Draft& draft, const Series& series, const telemetry::Directory& directory,
               const std::string& nodeLabel, bool gpus) {
  const std::string host(telemetry::hostOf(series["instance"]));
  std::string name(series.firstOf(nodeLabel, "node", "kubernetes_node", "node_name"));
  if (const model::Node* node = name.empty() ? directory.nodeOf(series) : nullptr) {
    name = node->meta.name;
  }
  if (name.empty()) name = series.firstOf("nodename", "Hostname", "hostname");
  if (name.empty()) name = host;

  auto& labels = draft.labels[name];
  if (gpus) labels[hasGpus] = "true";
  draft.nodesAt[host].insert(name);
  if (model::matchesAny(exporterPods, series["pod"])) draft.addPod(series, name);
}

}  // namespace

Roster::Roster(telemetry::PrometheusApi& api, model::Cluster present, const telemetry::Steps& whole)
    : api_(api), present_(std::move(present)) {
  for (const auto& node : present_.nodes) {
    for (const auto& [key, value] : node->labels.pairs()) labelKeys_.insert(asMetricLabel(key));
  }
  ask({{"kube_node_labels"}}, sparse(whole, 48), [&](const Series& series) {
    for (const auto& label : series.labels) labelKeys_.emplace(label.name);
  });
}

void Roster::ask(const telemetry::Query& query, const telemetry::Steps& steps,
                 const std::function<void(const Series&)>& visit) {
  telemetry::forEachSeries(api_, query, steps,
                           [&](const Series& series, json::View) { visit(series); });
}

model::Cluster Roster::during(const telemetry::Steps& steps) {
  const telemetry::Steps few = sparse(steps, steps.count);
  Draft draft{.pods = present_.pods.thawed()};
  for (const auto& node : present_.nodes) {
    auto& labels = draft.labels[node->meta.name];
    for (const auto& [key, value] : node->labels.pairs()) labels[asMetricLabel(key)] = value;
    for (const auto& address : node->addresses) draft.nodesAt[address].insert(node->meta.name);
  }
  ask({.metrics = {"kube_node_info", "kube_node_labels"}}, few, [&](const Series& series) {
    const std::string name(series.firstOf("exported_node", "node"));
    auto& labels = draft.labels[name];
    for (const auto& [key, value] : series.labels) {
      if (key.starts_with(labelPrefix)) labels[std::string(key)] = value;
    }
    draft.nodesAt[std::string(series["internal_ip"])].insert(name);
  });
  ask({{"kube_pod_info"}, R"(pod=~".*(exporter|goodput).*")"}, few,
      [&](const Series& series) { draft.addPod(series, series["node"]); });

  const std::string& nodeLabel = api_.options().nodeLabel;
  const std::string identity =
      "instance,node,kubernetes_node,nodename,node_name,Hostname,hostname,namespace,pod," +
      nodeLabel;
  const auto addTargets = [&](telemetry::MetricNames metrics, bool gpus) {
    const model::Cluster known = draft.cluster();
    const telemetry::Directory directory(known, nodeLabel);
    ask({std::move(metrics), "", "count by (" + identity + ") ({})"}, few,
        [&](const Series& series) { addTarget(draft, series, directory, nodeLabel, gpus); });
  };
  addTargets({"node_uname_info"}, false);
  addTargets(metricsOf(true), true);
  addTargets(metricsOf(false), false);
  return draft.cluster();
}

std::vector<std::string> Roster::adapt(model::Cluster& resources) const {
  std::vector<std::string> notes;
  const auto known = [&](std::string& key, const std::string& owner, std::string_view outcome) {
    if (labelKeys_.contains(asMetricLabel(key))) {
      key = asMetricLabel(key);
      return true;
    }
    notes.push_back(fmt::format(
        "{}: the label {} is not in kube_node_labels, so {}. Add it to kube-state-metrics' "
        "--metric-labels-allowlist, or pass --from-cluster.",
        owner, key, outcome));
    return false;
  };
  const auto adaptSelector = [&](model::Selector& selector, const std::string& owner) {
    for (model::Requirement each : std::exchange(selector.requirements, {})) {
      if (known(each.key, owner, "every node is taken to match it"))
        selector.requirements.push_back(each);
    }
  };

  for (auto& shared : resources.policies) {
    model::Policy policy = *shared;
    const std::string owner = "Policy " + policy.meta.name;
    adaptSelector(policy.nodeSelector, owner);
    auto& domain = policy.budget.perDomain;
    if (domain && !known(domain->topologyKey, owner, "budget.perDomain is left out"))
      domain.reset();
    for (const auto& [rule, signal] : policy.customRules) {
      if (!std::holds_alternative<model::CustomRule::Condition>(signal)) continue;
      notes.push_back(fmt::format("{}: {} reads a node condition, which a replay does not see.",
                                  owner, rule.check));
    }
    shared = std::make_shared<const model::Policy>(std::move(policy));
  }
  for (auto& shared : resources.pools) {
    model::Pool pool = *shared;
    adaptSelector(pool.nodeSelector, "Pool " + pool.meta.name);
    pool.nodeSelector.requirements.push_back({hasGpus, model::Requirement::Operator::Exists});
    shared = std::make_shared<const model::Pool>(std::move(pool));
  }
  return notes;
}

}  // namespace goodput::cli
