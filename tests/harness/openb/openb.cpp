#include "openb/openb.h"

#include <algorithm>
#include <fstream>
#include <sstream>

#include "sim/rng.h"
#include "sim/world.h"

namespace goodput::test {
namespace {

using namespace model::placement;

/// GPUs are counted in thousandths, which add up exactly.
constexpr double whole = 1000;

/// Both files begin with a name, CPUs, memory and GPUs. Pods then give their share of each GPU.
std::vector<Vector> read(const std::filesystem::path& path, bool pods) {
  std::vector<Vector> rows;
  std::ifstream file(path);
  std::string line;
  for (std::getline(file, line); std::getline(file, line);) {
    std::ranges::replace(line, ',', ' ');
    std::istringstream fields(line);
    std::string name;
    Vector row;
    double share = whole;
    fields >> name >> row[Cpus] >> row[Memory] >> row[Gpus];
    if (pods) fields >> share;
    row[Gpus] *= share;
    if (pods || row[Gpus] > 0) rows.push_back(row);
  }
  return rows;
}

struct Host {
  Site site;
  /// What is free on each GPU, least first.
  std::vector<double> gpus;

  /// The GPUs that have room for this much of one.
  std::span<double> withRoom(double share) {
    return {std::ranges::lower_bound(gpus, share), gpus.end()};
  }
};

}  // namespace

Openb::Openb(const std::filesystem::path& traces)
    : nodes_(read(traces / "openb_node_list_all_node.csv", false)),
      pods_(read(traces / "openb_pod_list_default.csv", true)) {}

Vector Openb::largestNode() const {
  Vector largest;
  for (const Vector& node : nodes_) {
    std::ranges::transform(largest, node, largest.begin(), std::ranges::max);
  }
  return largest;
}

double Openb::fill(const sim::Rule& rule, std::uint32_t seed, bool anyGpu) const {
  sim::Rng rng = sim::rngOf(seed, sim::Stream::Jobs);
  std::vector<Host> hosts;
  double capacity = 0;
  for (const Vector& node : nodes_) {
    hosts.push_back({{node}, std::vector(static_cast<std::size_t>(node[Gpus] / whole), whole)});
    capacity += node[Gpus];
  }
  std::vector<Vector> pods = pods_;
  std::ranges::shuffle(pods, rng);
  std::ranges::shuffle(hosts, rng);

  double allocated = 0;
  double asked = 0;
  for (std::size_t i = 0; asked < capacity; ++i) {
    const Vector& pod = pods[i < pods.size() ? i : rng() % pods.size()];
    asked += pod[Gpus];
    const double share = std::min(pod[Gpus], whole);
    const std::size_t count = share > 0 ? static_cast<std::size_t>(pod[Gpus] / share) : 0;

    Host* chosen = nullptr;
    Fit best;
    for (Host& host : hosts) {
      if (!sim::hasRoom(host.site, pod) || host.withRoom(share).size() < count) continue;
      const Fit fit = rule(pod, host.site);
      if (chosen && !fit.betterThan(best)) continue;
      chosen = &host;
      best = fit;
    }
    if (!chosen) continue;
    const std::span<double> gpus = chosen->withRoom(share);
    if (anyGpu) std::ranges::shuffle(gpus, rng);
    for (double& free : gpus.first(count)) free -= share;
    std::ranges::sort(chosen->gpus);
    chosen->site.used += pod;
    allocated += pod[Gpus];
  }
  return 100 * allocated / capacity;
}

}  // namespace goodput::test
