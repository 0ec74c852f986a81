#include "fleet/objects.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "json/value.h"

namespace goodput::fleet {
namespace {

Json podTemplate(const PodSpec& pod) {
  Json container{{"name", "main"}, {"image", pod.image}};
  if (pod.gpus > 0) container["resources"]["limits"][kGpuResource] = pod.gpus;
  Json spec{{"containers", Json::array({container})},
            {"restartPolicy", "Never"},
            {"nodeName", pod.node},
            {"nodeSelector", pod.nodeSelector}};
  spec.merge_patch(Json::parse(pod.specPatch));
  return {{"metadata", {{"labels", pod.labels}, {"annotations", pod.annotations}}}, {"spec", spec}};
}

std::string manifest(Json object, const char* apiVersion, const char* kind, const PodSpec& pod) {
  object["apiVersion"] = apiVersion;
  object["kind"] = kind;
  object["metadata"]["name"] = pod.name;
  object["metadata"]["namespace"] = pod.ns;
  return object.dump();
}

}  // namespace

std::string podManifest(const PodSpec& pod) { return manifest(podTemplate(pod), "v1", "Pod", pod); }

std::string jobManifest(const PodSpec& pod, int pods) {
  return manifest({{"spec", {{"parallelism", pods}, {"template", podTemplate(pod)}}}}, "batch/v1",
                  "Job", pod);
}

std::string sliceManifest(const std::string& node, int gpus) {
  Json spec{{"driver", "gpu.nvidia.com"},
            {"nodeName", node},
            {"pool", {{"name", node}, {"generation", 1}, {"resourceSliceCount", 1}}}};
  for (int i = 0; i < gpus; ++i) {
    Json device{{"name", fmt::format("gpu-{}", i)},
                {"capacity", {{"memory", {{"value", "80Gi"}}}}}};
    for (const auto& [key, value] : Labels{{"type", "gpu"},
                                           {"uuid", fmt::format("GPU-{}-{}", node, i)},
                                           {"productName", "NVIDIA H100 80GB HBM3"},
                                           {"brand", "Nvidia"},
                                           {"architecture", "Hopper"}}) {
      device["attributes"][key]["string"] = value;
    }
    spec["devices"].push_back(std::move(device));
  }
  return Json{{"metadata", {{"name", node}}}, {"spec", spec}}.dump();
}

}  // namespace goodput::fleet
