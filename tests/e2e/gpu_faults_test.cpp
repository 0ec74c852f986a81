#include <nlohmann/json.hpp>

#include "health_fixture.h"

namespace goodput::fleet {
namespace {

using namespace ::testing;

struct GpuFaults : HealthTest {
  void showXid(const std::string& node, int xid) {
    fleet.change(node, [&](Hardware& hardware) {
      hardware.gpuExporterLines =
          fmt::format("DCGM_FI_DEV_XID_ERRORS{{gpu=\"3\",UUID=\"GPU-{}-3\"}} {}\n", node, xid);
    });
  }
  void patchStatus(const std::string& node, std::string_view status) {
    client.patch(kNodes.path({}, node, "status"), kube::PatchType::Merge,
                 {{"status", Json::parse(status)}});
  }
};

TEST_F(GpuFaults, AnXidOutlastsItsExporterAndTheOperatorAndGoesWithAReboot) {
  for (const char* name : {"stale", "fresh", "application"}) fleet.addNode(name);
  showXid("stale", 79);
  Operator& replica = start();
  applyPolicy("h100", "{rules: [{check: GpuXid, clearAfter: 1s}]}");
  ASSERT_EVENTUALLY(check("stale", "GpuXid"), StartsWith("Healthy/Reported: GPU 3: Xid 79"));

  showXid("fresh", 79);
  showXid("application", 31);
  ASSERT_EVENTUALLY(check("fresh", "GpuXid"), "Faulty/NeedsReset: GPU 3: Xid 79");
  showXid("fresh", 0);
  replica.restart();
  fleet.awaitScrapes(2 * kLongEnough);
  EXPECT_THAT(taints(), ElementsAre(Pair("fresh", "GpuXid:NoSchedule")));

  patchStatus("fresh", R"({"nodeInfo": {"bootID": "second"}})");
  ASSERT_EVENTUALLY(taints(), IsEmpty());
}

TEST_F(GpuFaults, ALostGpuTaintsCostsItsShareAndIsChargedTheWorkThatAGangRedoes) {
  fleet.addNodes("gpu", 3);
  Operator& replica = start();
  applyPolicy("h100", "{rules: [{check: GpuMissing, for: 1s}]}");
  apply(R"(
apiVersion: goodput.dev/v1alpha1
kind: GPUPool
metadata: {name: h100}
spec: {nodeSelector: {matchLabels: {pool: h100}}, price: {nodeHourly: 32}}
)");
  const auto join = [&](const std::string& name, const std::string& node) {
    createPod({.name = name,
               .gpus = 4,
               .node = node,
               .annotations = {{"goodput.dev/gang", "ring"},
                               {"goodput.dev/last-checkpoint", "2020-01-01T00:00:00Z"}}});
  };
  const auto pool = [&] { return resource("gpupools", "h100"); };
  join("a", "gpu-0");
  join("b", "gpu-1");
  fleet.awaitScrapes(kLongEnough);

  patchStatus("gpu-0", R"({"allocatable": {"nvidia.com/gpu": "7"}})");
  ASSERT_EVENTUALLY(taints(), ElementsAre(Pair("gpu-0", "GpuMissing:NoSchedule")));
  ASSERT_EVENTUALLY(pool()["status"]["economics"]["badputHourlyCost"].number(),
                    Optional(DoubleNear(4, 0.2)));
  EXPECT_FALSE(pool()["status"]["totals"]["redone"]);

  kubectl({"delete", "pod", "a"});
  join("c", "gpu-2");
  ASSERT_EVENTUALLY(pool()["status"]["totals"]["redone"].dump(), HasSubstr("GpuMissing"));
  EXPECT_THAT(replica.fetch("/metrics"), HasSubstr("goodput_pool_redone_cost_total{"));
}

}  // namespace
}  // namespace goodput::fleet
