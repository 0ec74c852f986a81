#include "api/pod.h"

#include <gmock/gmock.h>

#include <string>

#include "api/scaling/cluster_objects.h"
#include "model/names.h"

namespace goodput::api {
namespace {

model::Pod daemonOn(const std::string& node) {
  return decodePod(json::Document(R"({
      "metadata": {"name": "exporter-)" +
                                  node + R"(", "namespace": "monitoring",
        "ownerReferences": [{"controller": true, "kind": "DaemonSet", "name": "exporter"}]},
      "spec": {"tolerations": [{"effect": "NoSchedule", "operator": "Exists"}],
        "affinity": {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {
          "nodeSelectorTerms": [{"matchFields":
            [{"key": "metadata.name", "operator": "In", "values": [")" +
                                  node + R"("]}]}]}}}}})")
                       .root());
}

TEST(DaemonPod, KeepsItsTolerationsInOneCopyForAllNodes) {
  const model::Pod first = daemonOn("a");
  const model::Pod second = daemonOn("b");
  const std::string key(model::names::defaultTaintKey);
  EXPECT_TRUE(first.constraints().tolerates({key, "RaidDegraded", model::Effect::NoSchedule}));
  EXPECT_FALSE(first.constraints().tolerates({key, "RaidDegraded", model::Effect::NoExecute}));
  EXPECT_EQ(first.constrained, second.constrained);
}

TEST(Volume, IsSharedIfManyNodesSeeTheSameData) {
  const auto shared = [](const std::string& spec) {
    return decodeVolume(json::Document(R"({"spec": )" + spec + "}").root()).shared;
  };
  EXPECT_TRUE(shared(R"({"accessModes": ["ReadWriteOnce", "ReadOnlyMany"], "csi": {}})"));
  EXPECT_FALSE(shared(R"({"accessModes": ["ReadWriteOnce"], "csi": {}})"));
  EXPECT_FALSE(shared(R"({"accessModes": ["ReadWriteMany"], "hostPath": {"path": "/data"}})"));
}

}  // namespace
}  // namespace goodput::api
