#include "scene.h"

#include <fmt/core.h>

#include "support/paths.h"

namespace goodput::docs {
namespace {

std::string folderOf(const std::filesystem::path& program) { return program.parent_path(); }

fleet::Volume::Spec volumeOn(const test::ControlPlane& plane) {
  fleet::Volume::Spec spec{.name = "imagenet", .storageClass = "datasets"};
  if (fleet::servesVolumeAttributesClasses(plane)) spec.classes = {"20g", "80g"};
  return spec;
}

}  // namespace

Scene::Scene() : volume(plane, volumeOn(plane)) {
  // No controller binds volumes here.
  kubectl({"patch", "pv/imagenet", "-p",
           R"({"spec": {"claimRef": {"namespace": "default", "name": "imagenet"}}})"});
  fleet.setTier("datasets", {.sharedMBps = 20'000});
  setReads(1'000);
  fleet.setWorkload("finetune", {.fraction = 0.99, .readMBps = 200});
  // One job after the other, so that `train` runs on the faulty node every time.
  for (int nodes = 0; const auto& [job, pods] : {std::pair("train", 6), {"finetune", 2}}) {
    for (int i = 0; i < pods; ++i) {
      fleet.addNode(fmt::format("h100-{}", nodes++),
                    {.labels = {{"cloud.google.com/gke-nodepool", "h100"}},
                     .hardware = {.energyCounter = false, .tier = "datasets"}});
    }
    createJob({.name = job, .image = job, .specPatch = volume.mount()}, pods);
    if (!test::eventually([&] { return std::ssize(nodesRunning("job-name")) == nodes; }))
      throw std::runtime_error(fmt::format("{} did not start", job));
  }
  install("");
  replica = &startOperator();
}

test::Result Scene::shell(const std::string& commands) const {
  const std::string preamble =
      fmt::format("cd '{}'; PATH='{}:{}:{}':$PATH; unset NO_COLOR\n", test::sourcePath(""),
                  folderOf(test::program("kubectl-goodput")), folderOf(test::tool("kubectl")),
                  folderOf(test::tool("helm")));
  return test::run({"bash", "-euo", "pipefail", "-c", preamble + commands}, {},
                   {{"KUBECONFIG", plane.kubeconfig()},
                    {"KUBECACHEDIR", cache_.path()},
                    // Debian's etcd cannot serve the streaming lists that Helm would ask for.
                    {"KUBE_FEATURE_WatchListClient", "false"}});
}

void Scene::startRebuild() {
  fleet.change(kFaultyNode, [](fleet::Hardware& hardware) {
    hardware.arrays = {fleet::RaidArray::rebuilding(0.12)};
    hardware.speedLimit = 0.15;
  });
}

void Scene::finishRebuild() {
  fleet.change(kFaultyNode, [](fleet::Hardware& hardware) {
    hardware.arrays = {{}};
    hardware.speedLimit = 1;
  });
}

void Scene::setReads(double mbps) {
  fleet.setWorkload("train", {.fraction = 0.99, .readMBps = mbps});
}

}  // namespace goodput::docs
