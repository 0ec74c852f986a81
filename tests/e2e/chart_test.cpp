#include "health_fixture.h"
#include "support/paths.h"

namespace goodput::fleet {
namespace {

using namespace ::testing;

test::Result render(const test::Arguments& arguments) {
  return test::run(
      test::joined({"helm", "template", "goodput", test::sourcePath("helm/goodput")}, arguments));
}

TEST(ChartValues, AMistakeIsRefusedByName) {
  EXPECT_THAT(render({"--set=permissions.taints=true"}).err, HasSubstr("taints"));
  for (const std::string value :
       {"interval=15", "interval=2h", "leaseDuration=5ms", "taintKey=a b"}) {
    EXPECT_THAT(render({"--set=" + value}).err, HasSubstr(value.substr(0, value.find('='))));
  }
  EXPECT_THAT(render({"--set=telemetry.exporters.amd.port=5000"}).err, HasSubstr("selector"));
}

TEST(ChartValues, PrometheusTakesThePlaceOfTheExporters) {
  EXPECT_THAT(render({"--set=telemetry.exporters.gpu=null"}).checked(),
              AllOf(HasSubstr("node-exporter:9100"), Not(HasSubstr("dcgm-exporter:9400"))));
  EXPECT_THAT(render({"--set=telemetry.prometheus.url=http://prometheus:9090"}).checked(),
              AllOf(HasSubstr("--prometheus-url=http://prometheus:9090"),
                    Not(HasSubstr("node-exporter:9100"))));
}

using Chart = HealthTest;

TEST_F(Chart, GrantsEachRightOnlyWhenAskedTo) {
  const auto rights = [&] {
    const std::map<std::string, test::Arguments> questions{
        {"evict", {"create", "pods", "--subresource=eviction"}},
        {"delete pods", {"delete", "pods"}},
        {"conditions", {"patch", "nodes", "--subresource=status"}},
        {"jobs", {"create", "jobs"}},
        {"machines", {"patch", "machines.cluster.x-k8s.io"}},
        {"patch nodes", {"patch", "nodes"}},
        {"patch pods", {"patch", "pods"}},
        {"read secrets", {"get", "secrets"}},
        {"scale", {"patch", "machinedeployments.cluster.x-k8s.io", "--subresource=scale"}}};
    std::vector<std::string> granted;
    for (const auto& [name, question] : questions) {
      // Jobs are the one right that is granted in a single namespace.
      const test::Arguments ask{"auth", "can-i", name == "jobs" ? "--namespace=default" : "-A",
                                "--as=system:serviceaccount:goodput-system:goodput"};
      if (plane.kubectl(test::joined(ask, question)).ok()) granted.push_back(name);
    }
    return granted;
  };
  clusterApi();

  install("");
  EXPECT_THAT(rights(), IsEmpty());
  install("permissions: {taint: true}");
  ASSERT_EVENTUALLY(rights(), ElementsAre("conditions", "patch nodes"));
  install("permissions: {scale: true}");
  ASSERT_EVENTUALLY(rights(), ElementsAre("machines", "patch nodes", "patch pods", "scale"));
  install("permissions: {evict: true}");
  ASSERT_EVENTUALLY(rights(), ElementsAre("evict"));
  install("permissions: {prefetch: true}");
  ASSERT_EVENTUALLY(rights(), ElementsAre("patch pods"));
  install("jobs: {namespace: default}");
  ASSERT_EVENTUALLY(rights(), ElementsAre("jobs", "patch nodes"));
  install("admission: {enabled: true}");
  ASSERT_EVENTUALLY(rights(), ElementsAre("patch pods"));
  install(kAllPermissions);
  ASSERT_EVENTUALLY(rights(), ElementsAre("conditions", "evict", "machines", "patch nodes",
                                          "patch pods", "scale"));
}

TEST_F(Chart, PassesRestrictedPodSecurityAndTakesEveryExample) {
  fleet.addNode("gpu-0");
  clusterApi().addGroup("h100", 0);
  start();
  const auto manifests =
      render({"-n", kNamespace, "-s", "templates/operator.yaml", "-s", "templates/cleanup.yaml",
              "-s", "templates/scheduler.yaml", "-s", "templates/network.yaml",
              "--set=scheduler.enabled=true,networkPolicy.enabled=true",
              "--set=telemetry.prometheus.url=https://prometheus,telemetry.prometheus.caSecret=ca",
              "--set=telemetry.prometheus.tokenSecret=token"});
  const auto verdict =
      plane.kubectl({"apply", "--server-side", "--force-conflicts", "--dry-run=server", "-f", "-"},
                    manifests.checked());
  EXPECT_EQ(verdict.err, "");

  kubectl({"apply", "-f", test::sourcePath("examples")});

  for (const auto& [plural, name] : Labels{{"gpupools", "h100"},
                                           {"nodehealthpolicies", "gpu-nodes"},
                                           {"storagetiers", "object-store"}}) {
    ASSERT_EVENTUALLY(condition(resource(plural, name), "Ready"), StartsWith("True")) << plural;
  }
}

class RunningChart : public HealthTest {
 protected:
  RunningChart() : HealthTest({.scheduler = true, .controllerManager = true}) {}
};

TEST_F(RunningChart, UninstallingRemovesOurMarksAndKeepsTheUsersResources) {
  fleet.addNode("gpu-0", {.taints = {{"example.com/theirs"}},
                          .hardware = {.arrays = {RaidArray::memberFailed()}}});
  install(std::string(kAllPermissions) + "taintKey: example.com/goodput");
  Operator& replica = startOperator();
  applyPolicy();
  ASSERT_EVENTUALLY(marks("gpu-0"), IsSupersetOf({"example.com/goodput", "GoodputRaidDegraded"}));
  ASSERT_EVENTUALLY(nodesRunning("app.kubernetes.io/component=operator", kNamespace), SizeIs(2));
  createPod({.name = "gated", .specPatch = R"({"schedulingGates": [
      {"name": "goodput.dev/admission"}, {"name": "example.com/theirs"}]})"});
  kubectl({"annotate", "pod/gated", "goodput.dev/prefetch-batches=8"});
  // It would lift the removal taint itself.
  replica.kill();
  fleet.addNode("new",
                {.taints = {{"startup-taint.cluster-autoscaler.kubernetes.io/goodput-warming"}}});
  fleet.addNode("old",
                {.taints = {{"status-taint.cluster-autoscaler.kubernetes.io/goodput-removing"}}});

  uninstall();

  EXPECT_THAT(kubectl({"get", "node/new", "node/old", "pod/gated", "-o=json"}),
              Not(AnyOf(HasSubstr("goodput-"), HasSubstr("prefetch-batches"))));
  EXPECT_THAT(marks("gpu-0"), IsEmpty());
  EXPECT_EQ(kubectl({"get", "node/gpu-0", "-o=jsonpath={.spec.taints[*].key}"}),
            "example.com/theirs");
  EXPECT_THAT(condition(node("gpu-0"), "Ready"), StartsWith("True"));
  EXPECT_EQ(pod("gated")["spec"]["schedulingGates"].dump(), R"([{"name":"example.com/theirs"}])");
  EXPECT_TRUE(resource("nodehealthpolicies", "h100").root());
  EXPECT_THAT(kubectl({"get", "clusterroles,clusterrolebindings", "-o=name"}),
              Not(HasSubstr("goodput")));
}

}  // namespace
}  // namespace goodput::fleet
