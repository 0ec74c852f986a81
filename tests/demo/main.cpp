#include <fmt/core.h>

#include <cmath>

#include "fleet/volumes.h"
#include "stage.h"
#include "support/paths.h"

namespace goodput::demo {
namespace {

using namespace fleet;

constexpr int kNodeCount = 8;

// Reported figures are means over twenty samples, so they take a moment to settle.
void awaitFraction(Cluster& cluster, double fraction) {
  await(fmt::format("a productive fraction of {}", fraction), [&] {
    const auto pool = cluster.resource("gpupools", "h100");
    const auto reported = pool["status"]["economics"]["productiveFraction"].number();
    return reported && std::abs(*reported - fraction) < 1e-4;
  });
}

void showUtilization(Cluster& cluster) {
  double sum = 0;
  const auto nodes = cluster.clusterApi().nodes("h100");
  for (const auto& node : nodes) sum += cluster.fleet.read(node).gpus[0].utilizationPercent;
  narrate(fmt::format("A GPU utilisation dashboard would read {:.0f}%.",
                      sum / static_cast<double>(nodes.size())));
}

NodeSpec nodeOn(const std::string& tier) {
  return {.hardware = {.energyCounter = false, .tier = tier}};
}

void setTheScene(Cluster& cluster) {
  cluster.fleet.setTier("object-store", {.sharedMBps = 8'000});
  cluster.fleet.setTier("parallel-fs", {.sharedMBps = 100'000});
  cluster.fleet.setWorkload("train", {.fraction = 0.95, .readMBps = 500});
  cluster.clusterApi().addGroup("h100", kNodeCount, nodeOn("object-store"));
  cluster.createJob({.name = "train"}, kNodeCount);
  cluster.install("permissions: {taint: true, scale: true, storage: true}");
  cluster.startOperator();
  cluster.kubectl({"apply", "-f", test::sourcePath("tests/demo/fleet.yaml")});

  narrate("Eight H100 nodes at 32.00 an hour run one training job, and all is well.");
  awaitFraction(cluster, 0.95);
  show(cluster, {"get", "gpupools"});
}

void rebuildThreeArrays(Cluster& cluster) {
  heading("Act 1: three RAID arrays rebuild");
  const auto setArrays = [&](const RaidArray& array, double speedLimit) {
    for (const char* node : {"h100-1", "h100-4", "h100-6"}) {
      cluster.fleet.change(node, [&](Hardware& hardware) {
        hardware.arrays = {array};
        hardware.speedLimit = speedLimit;
      });
    }
  };
  setArrays(RaidArray::rebuilding(0.12), 0.15);
  narrate("Three nodes lose a disk, and their GPUs wait for data. Kubernetes calls them Ready.");
  showUtilization(cluster);
  await("three taints", [&] { return cluster.taints().size() == 3; });
  narrate("Goodput keeps new pods off them and says why:");
  const std::string columns =
      "NAME:metadata.name,TAINT:spec.taints[*].value,EFFECT:spec.taints[*].effect";
  show(cluster, {"get", "nodes", "-l", "pool=h100", "-o", "custom-columns=" + columns});
  await("an Event", [&] { return !cluster.events("h100-4").empty(); });
  show(cluster, {"events", "--for", "node/h100-4"});

  narrate("It also prices the loss:");
  awaitFraction(cluster, (5 * 0.95 + 3 * 0.15) / kNodeCount);
  show(cluster, {"get", "nodereports"});
  show(cluster, {"get", "gpupools"});

  narrate("The rebuilds finish, and the nodes are released.");
  setArrays({}, 1);
  await("the taints to go", [&] {
    return cluster.resource("nodehealthpolicies", "gpu-nodes")["status"]["tainted"].integer() == 0;
  });
  show(cluster, {"get", "nodehealthpolicies"});
}

void saturateTheTier(Cluster& cluster) {
  heading("Act 2: the shared storage saturates");
  cluster.fleet.setWorkload("train", {.fraction = 0.95, .readMBps = 2'500});
  narrate("The job moves to a heavier data set, and wants more than the object store can give.");
  showUtilization(cluster);
  awaitFraction(cluster, 0.40);
  show(cluster, {"get", "gpupools"});

  narrate("It is slow, so its owner asks for two more nodes. They would share the same bandwidth.");
  show(cluster, {"patch", "job/train", "-p", R"({"spec":{"parallelism":10}})"});
  await("a hold", [&] {
    return cluster.resource("poolautoscalers", "training")["status"]["decision"]["action"].text() ==
           "Hold";
  });
  show(cluster, {"get", "poolautoscalers"});
  show(cluster,
       {"get", "poolautoscaler/training", "-o", "jsonpath={.status.decisions[0].message}"});

  narrate("The pool moves to storage that costs fifteen times as much.");
  show(cluster, {"patch", "gpupool/h100", "--type=merge", "-p",
                 R"({"spec":{"storageTier":"parallel-fs"}})"});
  cluster.clusterApi().setShape("h100", nodeOn("parallel-fs"));
  for (const auto& node : cluster.clusterApi().nodes("h100")) {
    cluster.fleet.change(node, [](Hardware& hardware) { hardware.tier = "parallel-fs"; });
  }
  await("ten running pods", [&] { return cluster.nodesRunning("job-name=train").size() == 10; });
  narrate(
      "Now the two nodes are worth buying, and a productive hour costs less than half as much.");
  awaitFraction(cluster, 0.95);
  show(cluster, {"events", "-n", "kube-system", "--for", "poolautoscaler/training"});
  show(cluster, {"get", "gpupools"});
}

void buyBandwidth(Cluster& cluster) {
  heading("Act 3: Goodput buys the bandwidth");
  const Volume volume(cluster.plane, {.name = "imagenet", .classes = {"100g", "200g", "800g"}});
  narrate("The new storage is a volume whose bandwidth can be changed, and Goodput is told how.");
  cluster.kubectl({"apply", "-f", test::sourcePath("tests/demo/ladder.yaml")});
  const auto status = [&](const char* field, const char* part) {
    return cluster.resource("storagetiers", "parallel-fs")["status"][field][part].string();
  };
  await("the step to be read", [&] { return status("decision", "reason") == "Sufficient"; });
  show(cluster, {"get", "storagetier/parallel-fs"});

  narrate("The data set grows again. A hold would only keep the bill from growing.");
  cluster.fleet.setWorkload("train", {.fraction = 0.95, .readMBps = 18'000});
  await("a faster class", [&] { return volume.asked() != "100g"; });
  await("its Event", [&] { return cluster.events("parallel-fs").size() > 1; });
  show(cluster, {"events", "-n", "kube-system", "--for", "storagetier/parallel-fs"});

  narrate("The cloud makes the change. Goodput believes it once it has measured it.");
  cluster.fleet.setTier("parallel-fs", {.sharedMBps = 200'000});
  volume.finishChange();
  await("the step to be measured", [&] { return status("lastChange", "result") == "Confirmed"; });
  awaitFraction(cluster, 0.95);
  show(cluster, {"get", "storagetier/parallel-fs", "-o", "jsonpath={.status.lastChange}"});
  show(cluster, {"get", "gpupools"});

  narrate("The job ends, and the bandwidth is given back.");
  cluster.kubectl({"delete", "job/train"});
  await("the slowest class", [&] { return volume.asked() == "100g"; });
  cluster.fleet.setTier("parallel-fs", {.sharedMBps = 100'000});
  volume.finishChange();
  await("the step to be read", [&] { return status("lastChange", "to") == "100g"; });
  show(cluster, {"get", "storagetier/parallel-fs"});
}

void play(bool keep) {
  heading("Goodput");
  narrate(
      "Real: etcd, kube-apiserver, kube-scheduler, kube-controller-manager, Helm, kubectl, and "
      "the\n"
      "operator, with the chart's own arguments and ServiceAccount. All listen on loopback.\n"
      "Modelled: the machines with their GPUs, disks and exporters, the storage with its driver, "
      "and the cloud.");
  Cluster cluster;
  try {
    setTheScene(cluster);
    rebuildThreeArrays(cluster);
    saturateTheTier(cluster);
    buyBandwidth(cluster);
  } catch (const std::exception&) {
    fmt::print(stderr, "{}", cluster.describe());
    throw;
  }
  if (!keep) return;
  narrate(fmt::format(
      "The cluster stays up until Ctrl-C. In another terminal:\n\n"
      "  export KUBECONFIG={}\n  export PATH={}:{}:$PATH\n  kubectl goodput status",
      cluster.plane.kubeconfig(), std::filesystem::path(test::program("")).parent_path().string(),
      std::filesystem::path(test::tool("kubectl")).parent_path().string()));
  waitForInterrupt();
}

}  // namespace
}  // namespace goodput::demo

int main(int argc, char** argv) {
  using namespace goodput::demo;
  catchInterrupts();
  try {
    play(argc > 1 && std::string_view(argv[1]) == "--keep");
  } catch (const Interrupted&) {
    return 130;
  } catch (const std::exception& error) {
    fmt::print(stderr, "demo: {}\n", error.what());
    return 1;
  }
}
