#include "providers/provider.h"

#include <nlohmann/json.hpp>

#include "fleet/fixture.h"

namespace goodput::providers {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::SizeIs;
using enum Provider::Read;

class ClusterApi : public fleet::ClusterTest {
 protected:
  ClusterApi() : ClusterTest(test::ControlPlaneOptions{}) {}

  std::unique_ptr<Provider> providerOf(const std::string& kind, const std::string& name) {
    return connect({.clusterApi = {{kind, "default", name}}}, {client}, [] {});
  }

  /// Another kind of group with the MachineDeployment's spec.
  void copyAs(const std::string& kind, const std::string& name) {
    const auto original = client.get(fleet::kMachineDeployments.path("default", "h100"));
    Json spec = Json::parse(original["spec"].dump());
    if (kind == "MachinePool") spec.erase("selector");
    apply(Json{{"apiVersion", "cluster.x-k8s.io/v1beta2"},
               {"kind", kind},
               {"metadata", {{"name", name}}},
               {"spec", spec}}
              .dump());
  }
};

TEST_F(ClusterApi, ResizesEachKindOnceAndRemovesTheChosenMachine) {
  const auto provider = providerOf("MachineDeployment", "h100");
  EXPECT_EQ(provider->read(Cached).problem, "Cluster API is not installed.");
  clusterApi().addGroup("h100", 3);
  ASSERT_EVENTUALLY(provider->read(Cached).machines, SizeIs(3));
  EXPECT_THAT(providerOf("MachineDeployment", "typo")->read(Cached).problem,
              HasSubstr("there is no MachineDeployment default/typo"));
  EXPECT_THAT(providerOf("MachineSet", "h100-set")->read(Cached).problem,
              HasSubstr("belongs to the MachineDeployment h100"));

  kubectl({"annotate", "machine", "h100-0", "cluster.x-k8s.io/delete-machine=goodput"});
  const auto successor = providerOf("MachineDeployment", "h100");
  ASSERT_EQ(successor->read(Cached).target, 3);
  for (int i = 0; i < 2; ++i) successor->resize({"h100", 3, 2, {"h100-1"}});
  ASSERT_EVENTUALLY(clusterApi().nodes("h100"), ElementsAre("h100-0", "h100-2"))
      << "a stale mark is taken off";
  EXPECT_THROW(provider->resize({"h100", 3, 5}), TargetMoved);
  EXPECT_THAT(clusterApi().resizes("h100"), ElementsAre(2));

  for (const char* kind : {"MachineSet", "MachinePool"}) {
    copyAs(kind, "plain");
    const auto other = providerOf(kind, "plain");
    ASSERT_THAT(other->read(Cached).problem, IsEmpty());
    other->resize({"plain", 2, 4});
    EXPECT_EQ(other->read(Live).target, 4) << kind;
  }

  const std::string capacity = "capacity.cluster-autoscaler.kubernetes.io/";
  kubectl({"annotate", "machinedeployment", "h100", capacity + "gpu-count=4", capacity + "cpu=96",
           capacity + "labels=a=b,c=d", capacity + "taints=gpu=true:NoSchedule"});
  const auto shape = provider->read(Live).shape.value();
  EXPECT_EQ(shape.allocatable, (model::Resources{96, 0, {{"nvidia.com/gpu", 4}}}));
  EXPECT_EQ(shape.labels["c"], "d");
  EXPECT_THAT(shape.taints, ElementsAre(model::Taint{"gpu", "true"}));
}

}  // namespace
}  // namespace goodput::providers
