#include "fleet/simulation.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace goodput::fleet {
namespace {

// Shares of the power limit: with no pod, while waiting for data, and at full speed.
constexpr double kIdlePower = 0.10;
constexpr double kWaitingPower = 0.22;
constexpr double kWorkingPower = 0.60;

// Max-min fairness: small demands are met whole, and the others split what is left evenly.
std::vector<double> fairShares(std::vector<double> demands, double capacity) {
  std::vector<double*> ascending;
  for (double& demand : demands) ascending.push_back(&demand);
  std::ranges::sort(ascending, {}, [](const double* demand) { return *demand; });
  auto waiting = static_cast<double>(demands.size());
  for (double* demand : ascending) {
    *demand = std::min(*demand, capacity / waiting--);
    capacity -= *demand;
  }
  return demands;
}

void advance(NodeState& node) {
  const auto now = std::chrono::steady_clock::now();
  const double seconds = std::chrono::duration<double>(now - node.asOf).count();
  node.asOf = now;
  node.uptimeSeconds += seconds;
  for (GpuState& gpu : node.gpus) gpu.joules += gpu.watts * seconds;
  for (auto& [uid, tenant] : node.tenants) {
    tenant.productiveSeconds += tenant.fraction * seconds;
    node.bytesRead += tenant.readMBps * 1e6 * seconds;
  }
}

}  // namespace

void Simulation::addNode(const std::string& name, int gpus, Hardware hardware) {
  const std::lock_guard lock(mutex_);
  nodes_[name] = {
      .name = name, .hardware = std::move(hardware), .gpus = std::vector<GpuState>(gpus)};
  settled_ = false;
}

void Simulation::removeNode(const std::string& name) {
  const std::lock_guard lock(mutex_);
  nodes_.erase(name);
  settled_ = false;
}

void Simulation::change(const std::string& node, const std::function<void(Hardware&)>& edit) {
  const std::lock_guard lock(mutex_);
  edit(nodes_.at(node).hardware);
  settled_ = false;
}

void Simulation::setTier(const std::string& name, Tier tier) {
  const std::lock_guard lock(mutex_);
  tiers_[name] = tier;
  settled_ = false;
}

void Simulation::setWorkload(const std::string& name, Workload workload) {
  const std::lock_guard lock(mutex_);
  workloads_[name] = std::move(workload);
  settled_ = false;
}

Workload Simulation::workloadOf(const std::string& pod) const {
  const std::lock_guard lock(mutex_);
  return findWorkload(pod).second;
}

bool Simulation::startPod(const std::string& node, Tenant tenant) {
  const std::lock_guard lock(mutex_);
  const auto found = nodes_.find(node);
  if (found == nodes_.end()) return false;
  if (found->second.tenants.emplace(tenant.uid, tenant).second) {
    for (GpuState& gpu : found->second.gpus) {
      if (gpu.tenant.empty() && tenant.gpus-- > 0) gpu.tenant = tenant.uid;
    }
    settled_ = false;
  }
  return true;
}

void Simulation::stopPod(const std::string& node, const std::string& uid) {
  const std::lock_guard lock(mutex_);
  const auto found = nodes_.find(node);
  if (found == nodes_.end()) return;
  advance(found->second);
  found->second.tenants.erase(uid);
  for (GpuState& gpu : found->second.gpus) {
    if (gpu.tenant == uid) gpu.tenant.clear();
  }
  settled_ = false;
}

NodeState Simulation::read(const std::string& node) {
  const std::lock_guard lock(mutex_);
  if (!settled_) settle();
  const auto found = nodes_.find(node);
  if (found == nodes_.end()) return {};
  advance(found->second);
  return found->second;
}

const Simulation::Workloads::value_type& Simulation::findWorkload(const std::string& pod) const {
  for (std::string name = pod;;) {
    if (const auto found = workloads_.find(name); found != workloads_.end()) return *found;
    const auto dash = name.rfind('-');
    name.resize(dash == std::string::npos ? 0 : dash);
  }
}

// Changes take effect at the next reading, so that loading a large fleet is not quadratic.
void Simulation::settle() {
  std::map<std::string, std::vector<NodeState*>> byTier;
  for (auto& [name, node] : nodes_) {
    advance(node);
    byTier[node.hardware.tier].push_back(&node);
  }
  for (const auto& [tier, nodes] : byTier) shareBandwidth(tiers_[tier], nodes);
  paceGangs();
  for (auto& [name, node] : nodes_) drawPower(node);
  settled_ = true;
}

void Simulation::shareBandwidth(const Tier& tier, const std::vector<NodeState*>& nodes) const {
  std::vector<std::vector<double>> podDemands;
  std::vector<double> nodeDemands;
  for (NodeState* node : nodes) {
    auto& demands = podDemands.emplace_back();
    for (auto& [uid, tenant] : node->tenants) {
      const Workload& workload = findWorkload(tenant.name).second;
      tenant.fraction = std::min(workload.fraction, node->hardware.speedLimit);
      demands.push_back(workload.readMBps * tenant.fraction);
    }
    nodeDemands.push_back(std::min(std::reduce(demands.begin(), demands.end()), tier.perNodeMBps));
  }
  const auto nodeShares = fairShares(nodeDemands, tier.sharedMBps);
  for (std::size_t n = 0; n < nodes.size(); ++n) {
    const auto shares = fairShares(podDemands[n], nodeShares[n]);
    for (std::size_t p = 0; auto& [uid, tenant] : nodes[n]->tenants) {
      if (podDemands[n][p] > 0) tenant.fraction *= shares[p] / podDemands[n][p];
      ++p;
    }
  }
}

void Simulation::paceGangs() {
  std::map<std::string, double> slowest;
  for (const auto& [name, node] : nodes_) {
    for (const auto& [uid, tenant] : node.tenants) {
      double& pace = slowest.try_emplace(findWorkload(tenant.name).first, 1).first->second;
      pace = std::min(pace, tenant.fraction);
    }
  }
  for (auto& [name, node] : nodes_) {
    for (auto& [uid, tenant] : node.tenants) {
      const auto& [workloadName, workload] = findWorkload(tenant.name);
      if (workload.gang) tenant.fraction = slowest[workloadName];
      tenant.readMBps = workload.readMBps * tenant.fraction;
    }
  }
}

void Simulation::drawPower(NodeState& node) const {
  const double limit = node.hardware.gpuLimitWatts;
  for (GpuState& gpu : node.gpus) {
    gpu.watts = limit * kIdlePower;
    gpu.utilizationPercent = 0;
    if (gpu.tenant.empty()) continue;
    const Tenant& tenant = node.tenants.at(gpu.tenant);
    const Workload& workload = findWorkload(tenant.name).second;
    gpu.watts =
        workload.watts.value_or(limit * std::lerp(kWaitingPower, kWorkingPower, tenant.fraction));
    // A kernel that waits for data counts as utilisation, which is why that figure misleads.
    // Only what the job loses by itself, such as to a slow loader, leaves the GPU idle.
    const double percent = 80 * workload.fraction + 20 * tenant.fraction;
    gpu.utilizationPercent = workload.utilizationPercent.value_or(std::round(percent));
  }
}

}  // namespace goodput::fleet
