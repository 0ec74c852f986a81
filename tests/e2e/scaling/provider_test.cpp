#include "providers/provider.h"

#include <nlohmann/json.hpp>

#include "fleet/fixture.h"
#include "providers/cluster_api_objects.h"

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

TEST_F(ClusterApi, ShrinksNothingWhereAnotherMachineMightGo) {
  clusterApi().addGroup("h100", 3);
  const auto provider = providerOf("MachineDeployment", "h100");
  const auto objection = [&] { return provider->read(Cached).cannotShrink; };
  EXPECT_EQ(objection(), "");

  kubectl({"annotate", "machine", "h100-0", "cluster.x-k8s.io/delete-machine=yes"});
  ASSERT_EVENTUALLY(objection(), HasSubstr("the Machine h100-0 has the annotation"));
  kubectl({"annotate", "machine", "h100-0", "cluster.x-k8s.io/delete-machine-"});
  kubectl({"label", "machine", "h100-2", "--overwrite", "cluster.x-k8s.io/set-name=new"});
  ASSERT_EVENTUALLY(objection(), HasSubstr("the MachineSets h100-set, new"));
  EXPECT_THROW(provider->resize({"h100", 3, 2, {"h100-2"}}), TargetMoved);
  provider->resize({"h100", 3, 4});
  EXPECT_EQ(clusterApi().replicas("h100"), 4);

  copyAs("MachinePool", "pool");
  const auto pool = providerOf("MachinePool", "pool");
  EXPECT_THAT(pool->read(Live).cannotShrink, HasSubstr("goodput.dev/allow-shrink=true"));
  EXPECT_THROW(pool->resize({"pool", 4, 3}), TargetMoved);
  kubectl({"annotate", "machinepool", "pool", "goodput.dev/allow-shrink=true"});
  EXPECT_EQ(pool->read(Live).cannotShrink, "");
  EXPECT_TRUE(pool->read(Live).hidesInstances);
}

TEST_F(ClusterApi, KnowsWhoElseSetsTheReplicasAndWhenNobodyHeedsThem) {
  clusterApi().addGroup("h100", 2);
  const auto provider = providerOf("MachineDeployment", "h100");
  const auto owner = [&] { return provider->read(Live).otherOwner; };
  const auto annotate = [&](const std::string& annotation) {
    kubectl({"annotate", "--overwrite", "machinedeployment", "h100", annotation});
  };
  annotate("cluster.x-k8s.io/replicas-managed-by=");
  EXPECT_THAT(owner(), HasSubstr("managed elsewhere"));
  annotate("cluster.x-k8s.io/replicas-managed-by=false");
  EXPECT_EQ(owner(), "");

  provider->resize({"h100", 2, 3});
  kubectl({"scale", "machinedeployment", "h100", "--replicas=2"});
  EXPECT_THAT(provider->read(Live).refusal, HasSubstr("set its replicas back to 2"));
  EXPECT_EQ(provider->read(Live).refusal, "");

  kube::Client topology(kube::loadConfig({.kubeconfig = plane.kubeconfig()}), "capi-topology");
  Json desired{
      {"apiVersion", "cluster.x-k8s.io/v1beta2"},
      {"kind", "MachineDeployment"},
      {"metadata", {{"name", "h100"}, {"labels", {{"topology.cluster.x-k8s.io/owned", ""}}}}}};
  const std::string path = fleet::kMachineDeployments.path("default", "h100");
  topology.patch(path, kube::PatchType::Apply, desired);
  EXPECT_EQ(owner(), "") << "a topology may leave the replicas to others";
  desired["spec"]["replicas"] = 1;
  topology.patch(path, kube::PatchType::Apply, desired);
  EXPECT_THAT(owner(), HasSubstr("the Cluster's topology"));

  apply(
      "---\n{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, metadata: {name: modelled},"
      " spec: {paused: true}}");
  ASSERT_EVENTUALLY(provider->read(Cached).problem, "its Cluster modelled is paused.");
}

TEST_F(ClusterApi, FindsTheMachinesOfAGroupWithALongName) {
  // The name and its hash are those of Cluster API's own test.
  std::string name;
  for (int i = 0; i < 12; ++i) name += "machineSetName";
  EXPECT_EQ(cluster_api::labelValueOf(name), "hash_FR_ghQ_z");

  name = std::string(64, 'x');
  clusterApi().addGroup("h100", 1);
  copyAs("MachineSet", name);
  kubectl({"label", "machine", "h100-0", "--overwrite",
           "cluster.x-k8s.io/set-name=" + cluster_api::labelValueOf(name)});
  EXPECT_THAT(providerOf("MachineSet", name)->read(Cached).machines, SizeIs(1));
}

}  // namespace
}  // namespace goodput::providers
