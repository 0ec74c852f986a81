// The operator's memory beside kube-scheduler's on a real API server with 5,000 nodes and 30,000
// pods, or as many nodes as the argument says.
#include <nlohmann/json.hpp>
#include <sys/resource.h>

#include <atomic>
#include <deque>
#include <mutex>
#include <thread>

#include "api/kinds.h"
#include "busy_node.h"
#include "figures.h"
#include "fleet/cluster.h"
#include "support/paths.h"

namespace goodput::bench {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

// A listener for each node would take more open files than a process usually may have.
constexpr int nodesPerAddress = 5;

constexpr auto resources = R"(
{apiVersion: goodput.dev/v1alpha1, kind: StorageTier, metadata: {name: tier}, spec: {price: {}}}
---
apiVersion: goodput.dev/v1alpha1
kind: GPUPool
metadata: {name: h100}
spec: {nodeSelector: {matchLabels: {pool: h100}}, price: {nodeHourly: 32}, storageTier: tier}
---
apiVersion: goodput.dev/v1alpha1
kind: NodeHealthPolicy
metadata: {name: h100}
spec: {nodeSelector: {matchLabels: {pool: h100}}}
)";

double secondsSince(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

/// Every node serves the same page, which is made afresh each second.
class Exporters {
 public:
  explicit Exporters(int nodes) {
    for (int i = 0; i < nodes; i += nodesPerAddress) {
      servers_.emplace_back(addresses.emplace_back(fleet::newAddress()), port,
                            [this] { return page(); });
    }
  }

  const int port = test::freePort();
  std::vector<std::string> addresses;

 private:
  std::string page() {
    const std::lock_guard lock(mutex_);
    const int second = static_cast<int>(secondsSince(start_));
    if (std::exchange(second_, second) != second) page_ = busyNodePage(second, second % 3 - 1);
    return page_;
  }

  Clock::time_point start_ = Clock::now();
  std::mutex mutex_;
  int second_ = -1;
  std::string page_;
  std::deque<fleet::Exporter> servers_;
};

/// With the many labels that feature discovery puts on a GPU node.
Json nodeManifest(const std::string& name) {
  Json labels{{"pool", "h100"}, {"kubernetes.io/hostname", name}};
  for (int i = 0; i < 50; ++i) labels[fmt::format("feature.node.kubernetes.io/cpu-{}", i)] = "true";
  const Json capacity{{"cpu", "192"}, {"memory", "2Ti"}, {"pods", "110"}, {"nvidia.com/gpu", "8"}};
  return {{"metadata", {{"name", name}, {"labels", labels}}},
          {"status",
           {{"capacity", capacity},
            {"conditions", Json::array({{{"type", "Ready"}, {"status", "True"}}})}}}};
}

Json podManifest(const std::string& node, const std::string& app, const std::string& owner,
                 int gpus) {
  Json pod = Json::parse(fleet::podManifest({.name = fmt::format("{}-{}", app, node),
                                             .gpus = gpus,
                                             .node = node,
                                             .labels = {{"app", app}, {"revision", "5f2c1d9b7"}}}));
  pod["metadata"]["ownerReferences"].push_back({{"apiVersion", "v1"},
                                                {"kind", gpus > 0 ? "Job" : "DaemonSet"},
                                                {"name", owner},
                                                {"uid", fmt::format("{:0>36}", owner)},
                                                {"controller", true}});
  for (int i = 0; i < 20; ++i) {
    pod["spec"]["containers"][0]["env"].push_back(
        {{"name", fmt::format("SETTING_{}", i)}, {"value", std::string(60, 'x')}});
  }
  return pod;
}

void addNode(kube::Client& client, int index, const std::string& address) {
  const auto node = fmt::format("gpu-{:04}", index);
  client.create(api::nodes.path(), nodeManifest(node));
  const auto pods = api::pods.path("default");
  client.create(pods, podManifest(node, "train", fmt::format("train-{}", index / 8), 8));
  for (const char* app : {"exporter", "driver", "proxy", "logs", "network"}) {
    client.create(pods, podManifest(node, app, app, 0));
  }
  client.patch(api::pods.path("default", "exporter-" + node, "status"), kube::PatchType::Merge,
               {{"status", {{"phase", "Running"}, {"podIP", address}}}});
}

void load(kube::Client& client, int nodes, const Exporters& exporters) {
  std::atomic<int> next = 0;
  std::vector<std::jthread> writers(8);
  for (auto& writer : writers) {
    writer = std::jthread([&] {
      for (int i = next++; i < nodes; i = next++) {
        addNode(client, i, exporters.addresses[i / nodesPerAddress]);
      }
    });
  }
}

/// Runs a replica until it has written every report and `intervals` more have passed.
double operatorPeak(const test::ControlPlane& plane, kube::Client& client, int nodes,
                    const test::Arguments& flags, int intervals) {
  const auto start = Clock::now();
  fleet::Operator replica(test::joined({"goodput-operator", "--listen=:0"}, flags),
                          plane.kubeconfig());
  replica.start();
  fmt::print("operator ready in {:.1f} s\n", secondsSince(start));
  const auto last = api::nodeReports.path("", fmt::format("gpu-{:04}", nodes - 1));
  if (!test::eventually([&] { return client.find(last).has_value(); }, 10min)) {
    throw std::runtime_error("the reports were not written:\n" + replica.log());
  }
  std::this_thread::sleep_for(intervals * 15s);
  const auto economics = client.get(api::pools.path("", "h100"))["status"]["economics"].dump();
  fmt::print("pool: {}\n", economics);
  const double peak = peakMebibytes(replica.process());
  replica.stop();
  return peak;
}

bool measure(int nodes) {
  const test::ControlPlane plane;
  kube::Client client(kube::loadConfig({plane.kubeconfig()}));
  plane.kubectl({"apply", "-f", test::sourcePath("crds")}).checked();
  plane.kubectl({"wait", "--for=condition=Established", "crd", "--all"}).checked();
  plane.apply(resources);
  const Exporters exporters(nodes);
  load(client, nodes, exporters);

  // Started here, since the test bed's own scheduler is tuned to trade memory for CPU.
  const test::Process scheduler({"kube-scheduler", "--kubeconfig=" + plane.kubeconfig(),
                                 "--leader-elect=false", "--secure-port=0",
                                 "--feature-gates=WatchListClient=false"});
  const double alone = operatorPeak(plane, client, nodes, {}, 2);
  const double watching = operatorPeak(
      plane, client, nodes, {fmt::format("--scrape=default/app=exporter:{}", exporters.port)}, 6);
  const double peer = peakMebibytes(scheduler);

  fmt::print(
      "{} nodes, {} pods; peak MiB: kube-scheduler {:.0f}, operator {:.0f}, with telemetry "
      "{:.0f}\n",
      nodes, 6 * nodes, peer, alone, watching);
  const bool lean = atMost("caches and reports", 100 * alone / peer, 12.5, "%");
  return atMost("with telemetry", 100 * watching / peer, 25, "%") && lean;
}

}  // namespace
}  // namespace goodput::bench

int main(int argc, char** argv) {
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
  return goodput::bench::measure(argc > 1 ? std::stoi(argv[1]) : 5000) ? 0 : 1;
}
