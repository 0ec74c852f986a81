// The operator's memory beside kube-scheduler's, with telemetry from 5,000 nodes whose GPUs all
// come by resource claims, and 5,000 Kueue Workloads that it holds.
#include <thread>

#include "api/kinds.h"
#include "figures.h"
#include "fleet/cluster.h"
#include "fleet/crds.h"
#include "loaded_cluster.h"

namespace goodput::bench {

void measure(Targets& targets) {
  using namespace std::chrono_literals;
  constexpr int kNodes = 5000;
  constexpr int kWaiting = 5000;

  LoadedCluster cluster(kNodes, LoadedCluster::Gpus::ByClaims);
  cluster.addWaitingWorkloads(kWaiting);
  fleet::Operator replica({"goodput-operator", "--listen=:0",
                           fmt::format("--scrape=default/app=exporter:{}", cluster.exporterPort)},
                          cluster.plane.kubeconfig());
  replica.start();
  const test::Process scheduler = cluster.startScheduler();
  if (!test::eventually([&] { return cluster.isLastNodePriced(); }, 15min)) {
    throw std::runtime_error(replica.log());
  }
  fmt::print("peak MiB once every node is priced: kube-scheduler {:.0f}, operator {:.0f}\n",
             peakMebibytes(scheduler), peakMebibytes(replica.process()));
  // As long as the means of the reports take to settle.
  const double cpu = cpuMilliseconds(replica.process());
  const double seconds = wallSeconds([] { std::this_thread::sleep_for(21 * 15s); });
  const double peer = peakMebibytes(scheduler);
  const double mebibytes = peakMebibytes(replica.process());
  fmt::print("peak MiB: kube-scheduler {:.0f}, operator {:.0f}; {:.2f} cores\n", peer, mebibytes,
             (cpuMilliseconds(replica.process()) - cpu) / seconds / 1e3);

  int held = 0;
  cluster.client.list(fleet::kWorkloads.path("default"), [&](json::View workload) {
    held += workload["metadata"]["annotations"]["kueue.x-k8s.io/admission-gated-by"] ? 1 : 0;
  });
  const auto pool = cluster.client.get(api::pools.path("", "h100"));
  const auto economics = pool["status"]["economics"];
  targets.atLeast("Workloads held", held, kWaiting, "");
  targets.atMost("cost of GPUs that no claim holds",
                 economics["idleHourlyCost"].number().value_or(1), 0, "");
  targets.atMost("memory", 100 * mebibytes / peer, 20, "%");
}

}  // namespace goodput::bench
