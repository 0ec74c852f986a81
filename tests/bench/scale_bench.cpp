// The operator beside kube-scheduler on a real API server, with 500 nodes and then 5,000.
#include <nlohmann/json.hpp>

#include <sstream>
#include <thread>

#include "api/kinds.h"
#include "figures.h"
#include "fleet/cluster.h"
#include "loaded_cluster.h"
#include "rig/reaction.h"

namespace goodput::bench {
namespace {

using namespace std::chrono_literals;

constexpr auto kSteadySpan = 60s;

struct Figures {
  double schedulerMebibytes = 0;
  double downloadSeconds = 0;
  double readySeconds = 0;
  double bareMebibytes = 0;
  /// The rest are with telemetry.
  double mebibytes = 0;
  double cores = 0;
  double writesPerSecond = 0;
  double nodeWrites = 0;
  std::vector<double> taintMilliseconds;
  std::vector<double> plainWriteMilliseconds;
};

/// By the API server's own count, to resources that match.
double writesTo(const test::ControlPlane& plane, const std::string& matcher) {
  std::istringstream page(plane.kubectl({"get", "--raw=/metrics"}).checked());
  double writes = 0;
  for (std::string line; std::getline(page, line);) {
    const auto has = [&](const std::string& part) { return line.find(part) != std::string::npos; };
    if (!line.starts_with("apiserver_request_total{") || !has(matcher)) continue;
    if (has("verb=\"GET\"") || has("verb=\"LIST\"") || has("verb=\"WATCH\"")) continue;
    writes += std::stod(line.substr(line.rfind(' ')));
  }
  return writes;
}

double downloadSeconds(const test::ControlPlane& plane) {
  return wallSeconds([&] {
    test::run({"curl", "--fail", "--silent", "--http1.1", "--cacert", plane.caFile(), "--cert",
               plane.adminCertificateFile(), "--key", plane.adminKeyFile(), "-o", "/dev/null",
               plane.url() + "/api/v1/nodes", "-o", "/dev/null", plane.url() + "/api/v1/pods"})
        .checked();
  });
}

void printTimes(std::string_view what, const std::vector<double>& milliseconds) {
  fmt::print("  {} {}: p50 {:.1f} ms, p99 {:.1f} ms\n", milliseconds.size(), what,
             percentile(milliseconds, 50), percentile(milliseconds, 99));
}

/// The API server's own part of a fault's time: one PATCH, until a watch shows it.
double plainWriteMilliseconds(kube::Client& watcher, kube::Client& writer,
                              const std::string& node) {
  const auto setTaints = [&](const Json& taints) {
    writer.patch(api::nodes.path("", node), kube::PatchType::Merge,
                 {{"spec", {{"taints", taints}}}});
  };
  const Json taint{{"key", fleet::kTaintKey}, {"effect", "NoSchedule"}};
  const double time =
      rig::millisecondsToTaint(watcher, node, [&] { setTaints(Json::array({taint})); });
  setTaints(Json::array());
  return time;
}

class Run {
 public:
  Run(int nodes, std::chrono::seconds settling)
      : nodes_(nodes), settling_(settling), cluster_(nodes) {
    figures.downloadSeconds = downloadSeconds(cluster_.plane);
    runBare();
    runWithTelemetry();
    fmt::print(
        "{} nodes, {} pods\n  peak MiB: kube-scheduler {:.0f}, operator {:.0f}, with telemetry "
        "{:.0f}\n  ready in {:.1f} s, plain download {:.1f} s\n  steady: {:.3f} cores, {:.2f} "
        "writes a second\n",
        nodes, 6 * nodes, figures.schedulerMebibytes, figures.bareMebibytes, figures.mebibytes,
        figures.readySeconds, figures.downloadSeconds, figures.cores, figures.writesPerSecond);
    printTimes("faults behind a backlog of reports", figures.taintMilliseconds);
    printTimes("taints written plainly between them", figures.plainWriteMilliseconds);
  }

  Figures figures;

 private:
  /// Reports are written in order, so the last node's shows whether there is a backlog.
  std::string lastReportsHealth() {
    const auto path = api::nodeReports.path("", LoadedCluster::nodeName(nodes_ - 1));
    const auto report = cluster_.client.find(path);
    return report ? (*report)["status"]["health"].string() : "";
  }

  void runBare() {
    fleet::Operator replica({"goodput-operator", "--listen=:0"}, cluster_.plane.kubeconfig());
    figures.readySeconds = wallSeconds([&] { replica.start(); });
    const test::Process scheduler = cluster_.startScheduler();
    if (!test::eventually([&] { return !lastReportsHealth().empty(); }, 10min)) {
      throw std::runtime_error("the reports were not written:\n" + replica.log());
    }
    std::this_thread::sleep_for(30s);
    figures.bareMebibytes = peakMebibytes(replica.process());
    figures.schedulerMebibytes = peakMebibytes(scheduler);
    replica.stop();
  }

  void runWithTelemetry() {
    const int agentPort = test::freePort();
    const std::string node = LoadedCluster::nodeName(0);
    rig::Breakable agent(fmt::format("{}:{}", cluster_.addDaemon(node, "agent"), agentPort));
    fleet::Operator replica(
        {"goodput-operator", "--listen=:0", fmt::format("--scrape=default/app=agent:{}", agentPort),
         fmt::format("--scrape=default/app=exporter:{}", cluster_.exporterPort)},
        cluster_.plane.kubeconfig());
    replica.start();
    // A watch uses up its connection, and the operator's writes have one ready.
    kube::Client writer(kube::loadConfig({cluster_.plane.kubeconfig()}));
    writer.get(api::nodes.path("", node));
    // The first is left out: it waits for the operator to take the lead.
    agent.millisecondsToTaint(cluster_.client, node);
    do {
      std::this_thread::sleep_for(100ms);
      figures.plainWriteMilliseconds.push_back(
          plainWriteMilliseconds(cluster_.client, writer, LoadedCluster::nodeName(1)));
      std::this_thread::sleep_for(100ms);
      figures.taintMilliseconds.push_back(agent.millisecondsToTaint(cluster_.client, node));
    } while (lastReportsHealth() != "Healthy");

    awaitSteadiness(replica);
    const double writes = writesTo(cluster_.plane, "");
    const double nodeWrites = writesTo(cluster_.plane, "resource=\"nodes\"");
    const double cpu = cpuMilliseconds(replica.process());
    const double seconds = wallSeconds([] { std::this_thread::sleep_for(kSteadySpan); });
    figures.cores = (cpuMilliseconds(replica.process()) - cpu) / seconds / 1e3;
    figures.writesPerSecond = (writesTo(cluster_.plane, "") - writes) / seconds;
    figures.nodeWrites = writesTo(cluster_.plane, "resource=\"nodes\"") - nodeWrites;
    figures.mebibytes = peakMebibytes(replica.process());
  }

  void awaitSteadiness(const fleet::Operator& replica) {
    const auto priced = [&] { return cluster_.isLastNodePriced(); };
    if (!test::eventually(priced, 10min)) throw std::runtime_error(replica.log());
    std::this_thread::sleep_for(settling_);
  }

  int nodes_;
  std::chrono::seconds settling_;
  LoadedCluster cluster_;
};

}  // namespace

void measure(Targets& targets) {
  const Figures small = Run(500, 45s).figures;
  // Each report is written once more when its means have settled, 21 intervals after a change.
  const Figures large = Run(5000, 21 * 15s + 45s).figures;
  const double peer = large.schedulerMebibytes;
  targets.atMost("memory, caches and reports", 100 * large.bareMebibytes / peer, 12.5, "%");
  targets.atMost("memory, with telemetry", 100 * large.mebibytes / peer, 25, "%");
  targets.atMost("time to ready", large.readySeconds / large.downloadSeconds, 1.5, " downloads");
  targets.atMost("writes to Nodes", large.nodeWrites, 0, "");
  targets.atMost("writes in all", large.writesPerSecond, 5, " a second");
  targets.atMost("CPU, 500 to 5,000 nodes", large.cores / small.cores, 12, " times");
  targets.atMost("memory, 500 to 5,000 nodes", large.mebibytes / small.mebibytes, 12, " times");
}

}  // namespace goodput::bench
