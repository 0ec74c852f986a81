// What every provider that resizes must do, under the operator as the chart runs it. The clouds
// are modelled.
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "fleet/fixture.h"
#include "grpc_cloud.h"
#include "support/paths.h"

namespace goodput::fleet {
namespace {

using namespace std::chrono_literals;
using namespace ::testing;

const std::string kValues = std::string(kAllPermissions) + "leaseDuration: 5s\n";

/// The group `h100`, with one node at first, and the chart set up to reach it.
struct Backend {
  virtual ~Backend() = default;

  /// Its entry in `spec.scaling`.
  virtual std::string spec() const = 0;
  virtual std::vector<int> resizes() const = 0;
  virtual std::vector<std::string> nodes() const = 0;
  /// The next purchase stays unfinished, until resume().
  virtual void pause() = 0;
  virtual bool purchaseBegun() const = 0;
  virtual void resume() = 0;
  virtual void runOut() = 0;
};

class ClusterApiBackend : public Backend {
 public:
  explicit ClusterApiBackend(Cluster& cluster) : machines_(cluster.clusterApi()) {
    machines_.addGroup("h100", 1);
  }

  std::string spec() const override { return "clusterAPI: {namespace: default, name: h100}"; }
  std::vector<int> resizes() const override { return machines_.resizes("h100"); }
  std::vector<std::string> nodes() const override { return machines_.nodes("h100"); }
  void pause() override { machines_.setCloud("h100", {.bootDelay = 1h}); }
  bool purchaseBegun() const override { return resizes().back() > std::ssize(nodes()); }
  void resume() override { machines_.setCloud("h100", {}); }
  void runOut() override { machines_.setCloud("h100", {.capacity = 0, .reportsFailure = true}); }

 private:
  ClusterApi& machines_;
};

class GrpcBackend : public Backend {
 public:
  explicit GrpcBackend(Cluster& cluster) : cloud_(&cluster.fleet, 1) {
    const auto [ca, certificate, key] = cloud_.clientTls();
    cluster.kubectl({"create", "secret", "generic", "cloud", "-n", Cluster::kNamespace,
                     "--from-file=ca.crt=" + ca, "--from-file=tls.crt=" + certificate,
                     "--from-file=tls.key=" + key});
    cluster.install(kValues + "externalGRPC: {tlsSecret: cloud}");
  }

  std::string spec() const override {
    return fmt::format("externalGRPC: {{address: '{}', nodeGroup: h100}}", cloud_.address());
  }
  std::vector<int> resizes() const override { return cloud_.resizes(); }
  std::vector<std::string> nodes() const override { return cloud_.nodes(); }
  void pause() override { cloud_.pause(); }
  bool purchaseBegun() const override { return cloud_.hanging(); }
  void resume() override { cloud_.resume(); }
  void runOut() override { cloud_.runOut(); }

 private:
  GrpcCloud cloud_;
};

/// One API server plays both clusters: the operator's own account loses every right to Cluster API.
void installWithManagementCluster(Cluster& cluster) {
  cluster.kubectl({"apply", "-f", test::sourcePath("examples/management-cluster")});
  cluster.kubectl({"create", "secret", "generic", "management", "-n", Cluster::kNamespace,
                   "--from-file=value=" + cluster.plane.kubeconfigFor("default", "goodput")});
  cluster.install(kValues + "clusterAPI: {kubeconfigSecret: management}");

  const std::string role = "/apis/rbac.authorization.k8s.io/v1/clusterroles/goodput";
  const auto stored = cluster.client.get(role);
  Json rules;
  for (const auto rule : stored["rules"].items()) {
    const std::string group = rule["apiGroups"].strings().front();
    if (group != "cluster.x-k8s.io" && group != "*") rules.push_back(Json::parse(rule.dump()));
  }
  cluster.client.patch(role, kube::PatchType::Merge, {{"rules", rules}});
}

class EveryProvider : public ClusterTest, public WithParamInterface<std::string> {
 protected:
  EveryProvider() : ClusterTest({.scheduler = true}) {}

  std::unique_ptr<Backend> connect() {
    if (GetParam() == "ExternalGrpc") return std::make_unique<GrpcBackend>(*this);
    auto backend = std::make_unique<ClusterApiBackend>(*this);
    GetParam() == "ClusterApi" ? install(kValues) : installWithManagementCluster(*this);
    return backend;
  }

  void submit(const std::string& name) { createPod({.name = name, .labels = {{"app", "train"}}}); }
  std::vector<std::string> running() { return nodesRunning("app=train"); }
  std::string decisions() {
    return resource("poolautoscalers", "training")["status"]["decisions"].dump();
  }
};

TEST_P(EveryProvider, GrowsRemovesTheChosenNodeBuysNothingTwiceAndGivesUpOnAFailure) {
  const auto backend = connect();
  submit("a");
  ASSERT_EVENTUALLY(running(), ElementsAre("h100-0"));
  apply(fmt::format(R"(
apiVersion: goodput.dev/v1alpha1
kind: GPUPool
metadata: {{name: h100}}
spec:
  nodeSelector: {{matchLabels: {{pool: h100}}}}
  price: {{nodeHourly: 32}}
  scaling: {{maxNodes: 8, {}}}
---
apiVersion: goodput.dev/v1alpha1
kind: PoolAutoscaler
metadata: {{name: training}}
spec: {{pools: [h100], mode: Enforce, scaleDown: {{unneededFor: 5s}}}}
)",
                    backend->spec()));
  Operator& leader = startOperator();

  submit("b");
  ASSERT_EVENTUALLY(running(), ElementsAre("h100-0", "h100-1"));

  backend->pause();
  submit("c");
  ASSERT_EVENTUALLY(backend->purchaseBegun(), true);
  leader.kill();
  leader.start();
  ASSERT_EVENTUALLY(leader.fetch("/metrics"), HasSubstr("\ngoodput_leader 1"));
  fleet.awaitScrapes(8);
  backend->resume();
  ASSERT_EVENTUALLY(running(), ElementsAre("h100-0", "h100-1", "h100-2"));
  EXPECT_THAT(backend->resizes(), ElementsAre(2, 3));

  // Neither the oldest nor the newest, which a provider might pick by itself.
  kubectl({"delete", "pod/b"});
  ASSERT_EVENTUALLY(backend->nodes(), ElementsAre("h100-0", "h100-2"));

  backend->runOut();
  submit("d");
  ASSERT_EVENTUALLY(decisions(), HasSubstr("BackingOff"));
  ASSERT_EVENTUALLY(backend->resizes(), ElementsAre(2, 3, 2, 3, 2));
  EXPECT_THAT(running(), ElementsAre("h100-0", "h100-2"));
}

INSTANTIATE_TEST_SUITE_P(, EveryProvider, Values("ClusterApi", "ManagementCluster", "ExternalGrpc"),
                         [](const auto& each) { return each.param; });

}  // namespace
}  // namespace goodput::fleet
