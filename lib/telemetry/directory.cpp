#include "telemetry/directory.h"

namespace goodput::telemetry {

std::string_view hostOf(std::string_view instance) {
  if (instance.starts_with('[')) return instance.substr(1, instance.find(']') - 1);
  return instance.substr(0, instance.find(':'));
}

Directory::Directory(const model::Cluster& cluster, std::string nodeLabel)
    : nodeLabel_(std::move(nodeLabel)) {
  for (const auto& node : cluster.nodes) nodes_.emplace(node->meta.name, node.get());
  for (const auto& node : cluster.nodes) {
    for (const std::string& address : node->addresses) nodes_.emplace(address, node.get());
  }
  for (const auto& pod : cluster.pods) {
    pods_.emplace(pod->meta.key(), pod.get());
    // A finished pod's address may already be another's.
    if (pod->phase == model::Pod::Phase::Finished || pod->ip.empty()) continue;
    const model::Node* node = named(pod->node);
    if (node && nodes_.emplace(pod->ip, node).second) podsByAddress_.emplace(pod->ip, pod.get());
  }
}

const model::Node* Directory::named(std::string_view nameOrAddress) const {
  const auto found = nodes_.find(nameOrAddress);
  return found == nodes_.end() ? nullptr : found->second;
}

const model::Node* Directory::nodeOf(const Series& series) const {
  for (const auto label : {series[nodeLabel_], series["node"], series["kubernetes_node"],
                           series["nodename"], series["node_name"]}) {
    if (const model::Node* node = named(label)) return node;
  }
  if (const model::Node* node = named(hostOf(series["instance"]))) return node;
  // Whether it names the exporter or the workload, that pod is on the node.
  const auto pod = pods_.find(std::string(series["namespace"]).append("/").append(series["pod"]));
  if (pod != pods_.end()) return named(pod->second->node);
  return named(series.firstOf("Hostname", "hostname"));
}

const model::Pod* Directory::podAt(std::string_view address) const {
  const auto found = podsByAddress_.find(address);
  return found == podsByAddress_.end() ? nullptr : found->second;
}

bool Directory::holdsNoGpu(const std::string& pod) const {
  const auto found = pods_.find(pod);
  return found != pods_.end() && found->second->requests.gpus() == 0;
}

}  // namespace goodput::telemetry
