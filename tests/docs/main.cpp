// Prints an SVG picture of `kubectl goodput status` during an incident on the modelled fleet.
#include <fmt/core.h>

#include "scene.h"
#include "terminal.h"

namespace goodput::docs {
namespace {

constexpr auto kTier = R"(
apiVersion: goodput.dev/v1alpha1
kind: StorageTier
metadata: {name: datasets}
spec:
  price: {perNodeHourly: 0.10}
  volumes: {storageClasses: [datasets]}
  traffic: {interfaces: [eth1]}
  scaling:
    window: 2s
    volumeAttributes:
      claim: {namespace: default, name: imagenet}
      steps:
        - {className: 20g, sharedMBps: 20000, hourly: 3.14}
        - {className: 80g, sharedMBps: 80000, hourly: 12.54}
)";

/// The bill is a moving mean, so it is read once it has come to what the fleet really does.
void awaitBill(Scene& scene) {
  const auto isTrue = [&] {
    double fraction = 0;
    for (int i = 0; i < 8; ++i) {
      for (const auto& [uid, pod] : scene.fleet.read(fmt::format("h100-{}", i)).tenants)
        fraction += pod.ns == "default" ? pod.fraction / 8 : 0;
    }
    const auto pool = scene.resource("gpupools", "h100");
    const auto billed = pool["status"]["economics"]["productiveFraction"].number();
    return billed && std::abs(*billed - fraction) < 0.002;
  };
  if (!test::eventually(isTrue))
    throw std::runtime_error("the bill did not settle:\n" + scene.describe());
}

std::string statusDuringIncident() {
  Scene scene;
  scene.install("permissions: {taint: true}");
  // With one reader, the list of readers takes one line.
  scene.fleet.setWorkload("finetune", {.fraction = 0.99});
  scene.apply(kTier);
  scene.shell("kubectl goodput init --price h100=32 | kubectl apply -f -").checked();
  scene.kubectl(
      {"patch", "nodehealthpolicy/h100", "--type=merge", "-p", R"({"spec": {"mode": "Enforce"}})"});
  awaitBill(scene);
  scene.startRebuild();
  scene.setReads(8'000);
  awaitBill(scene);
  // A faulty node's report is rewritten only every eight samples.
  scene.fleet.awaitScrapes(10);
  // The plugin uses colour only on a terminal.
  return scene.shell("script -qec 'kubectl goodput status' /dev/null").checked();
}

}  // namespace
}  // namespace goodput::docs

int main() {
  using namespace goodput::docs;
  try {
    fmt::print("{}", drawTerminal("real output, modelled GPUs and storage",
                                  "$ kubectl goodput status\n" + statusDuringIncident()));
  } catch (const std::exception& error) {
    fmt::print(stderr, "status-picture: {}\n", error.what());
    return 1;
  }
}
