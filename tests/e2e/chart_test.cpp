#include <nlohmann/json.hpp>

#include <algorithm>
#include <list>

#include "fleet/volumes.h"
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
              AllOf(HasSubstr("node-exporter:9100"), Not(HasSubstr(":9400"))));
  const std::string url = "--set=telemetry.prometheus.url=http://prometheus:9090";
  EXPECT_THAT(render({url, "--set=telemetry.prometheus.extraMatchers=a='b'"}).checked(),
              AllOf(HasSubstr("--prometheus-url=http://prometheus:9090"),
                    HasSubstr("--prometheus-matchers=a='b'"), HasSubstr("--prometheus-exporter="),
                    Not(ContainsRegex("--scrape=[^\n]*:9100"))));
  EXPECT_THAT(
      render({url, "--set=telemetry.prometheus.matchers=job='b'"}).checked(),
      AllOf(HasSubstr("--prometheus-matchers=job='b'"), Not(HasSubstr("--prometheus-exporter="))));
}

TEST(ChartValues, OneNamespaceAndOneSelectorReplaceTheLists) {
  EXPECT_THAT(
      render({"--set=telemetry.exporters.gpu.namespace=mine,telemetry.exporters.gpu.selector=a=b"})
          .checked(),
      AllOf(HasSubstr("--scrape=mine/a=b:9400"), Not(HasSubstr("gpu-operator"))));
}

TEST(ChartValues, EveryExampleInTheManualIsTaken) {
  int examples = 0;
  for (const char* page : {"docs/install.md", "docs/telemetry.md"}) {
    const std::string text = test::readFile(test::sourcePath(page));
    constexpr std::string_view fence = "```yaml\n";
    for (auto at = text.find("```yaml\ntelemetry:"); at != std::string::npos;
         at = text.find("```yaml\ntelemetry:", at), ++examples) {
      at += fence.size();
      const test::TempDir files{{"values", text.substr(at, text.find("```", at) - at)}};
      const test::Result result = render({"-f", files / "values"});
      EXPECT_TRUE(result.ok()) << result.err;
    }
  }
  EXPECT_GE(examples, 3);
}

using Chart = HealthTest;

TEST_F(Chart, FindsTheUsualExportersUnaidedAndNoLookAlike) {
  struct Case {
    std::string node, ns;
    Labels labels;
    std::string hostPath;
  };
  const Labels standalone{{"app.kubernetes.io/name", "dcgm-exporter"}};
  const std::string podResources = "/var/lib/kubelet/pod-resources";
  const std::vector<Case> cases{
      {"operator", "gpu-operator", {{"app", "nvidia-dcgm-exporter"}}},
      {"dra", "gpu-operator", {{"app", "nvidia-dcgm-exporter-dra"}}},
      {"openshift", "nvidia-gpu-operator", {{"app", "nvidia-dcgm-exporter"}}, podResources},
      {"tenant-as-openshift", "nvidia-gpu-operator", {{"app", "nvidia-dcgm-exporter"}}},
      {"tenant-as-operator", "gpu-operator-resources", {{"app", "nvidia-dcgm-exporter"}}},
      {"tenant-as-standalone", "dcgm-exporter", standalone},
      {"gke", "gke-managed-system", {{"app.kubernetes.io/name", "gke-managed-dcgm-exporter"}}},
      {"standalone", "kube-system", standalone},
      {"beside-tenants", "default", standalone, podResources},
      {"tenant-in-default", "default", standalone},
      {"tenant-with-data", "default", standalone, "/mnt/nvme"},
      {"tenant-elsewhere", "ml", standalone, podResources}};
  std::list<Exporter> exporters;
  for (const auto& [node, ns, labels, hostPath] : cases) {
    fleet.addNode(node, {.gpus = 0});
    apply("apiVersion: v1\nkind: Namespace\nmetadata: {name: " + ns + "}");
    const std::string address = newAddress();
    exporters.emplace_back(address, fleet.gpuExporterPort(),
                           [] { return "DCGM_FI_DEV_GPU_TEMP{UUID=\"a\"} 105\n"; });
    const auto volumes = fmt::format(
        R"({{"volumes": [{{"name": "host", "hostPath": {{"path": "{}"}}}}]}})", hostPath);
    createPod({.name = node,
               .ns = ns,
               .gpus = 0,
               .node = node,
               .labels = labels,
               .annotations = {{kAddressAnnotation, address}},
               .specPatch = hostPath.empty() ? "{}" : volumes});
  }
  start();
  // Nodes enough that the faults are not taken for a shared cause.
  fleet.addNodes("plain", 4);
  applyPolicy();

  ASSERT_EVENTUALLY(taints(), ElementsAre(Key("beside-tenants"), Key("dra"), Key("gke"),
                                          Key("openshift"), Key("operator"), Key("standalone")));
  fleet.awaitScrapes(kLongEnough);
  const auto scraped = [](const Exporter& exporter) { return exporter.scrapes() > 0; };
  EXPECT_EQ(std::ranges::count_if(exporters, scraped), 6);
}

TEST(ChartValues, NoContainerRunsWithTheRootGroup) {
  const test::ControlPlane plane;
  for (const std::string file : {"operator", "agent", "scheduler", "cleanup"}) {
    const auto manifests = render({"-s", "templates/" + file + ".yaml", "-n", "default",
                                   "--set=scheduler.enabled=true,agent.mountStatistics=true"});
    EXPECT_EQ(plane
                  .kubectl({"create", "--dry-run=server", "-f", "-", "-o=jsonpath={..runAsGroup}"},
                           manifests.checked())
                  .checked(),
              "65532")
        << file;
  }
}

TEST_F(Chart, GrantsEachRightOnlyWhenAskedTo) {
  const auto rights = [&] {
    const std::map<std::string, test::Arguments> questions{
        {"evict", {"create", "pods", "--subresource=eviction"}},
        {"claims", {"patch", "persistentvolumeclaims"}},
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
  install("permissions: {storage: true}");
  ASSERT_EVENTUALLY(rights(), ElementsAre("claims"));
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
  if (servesVolumeAttributesClasses(plane))
    kubectl({"apply", "-f", test::sourcePath("examples/storage")});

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

// The chart is a stand-in for the GPU Operator's: it puts each list on a pod, as that one does.
TEST_F(RunningChart, TheManualsTolerationsLetTheGpuOperatorsPodsPastItsOwnTaintAndOurs) {
  fleet.addNode("gpu-0",
                {.taints = {{"nvidia.com/gpu", "present"},
                            {kTaintKey, "GpuThermal"},
                            {"startup-taint.cluster-autoscaler.kubernetes.io/goodput-warming"}}});
  const std::string manual = test::readFile(test::sourcePath("docs/install.md"));
  const auto start = manual.find("daemonsets:\n");
  const test::TempDir chart{
      {"Chart.yaml", "{apiVersion: v2, name: stand-in, version: 1.0.0}"},
      {"values.yaml", manual.substr(start, manual.find("```", start) - start)},
      {"templates/pods.yaml", R"(
{{- range $i, $set := list .Values.daemonsets (index .Values "node-feature-discovery" "worker") }}
---
apiVersion: v1
kind: Pod
metadata: {name: pod-{{ $i }}, namespace: default, labels: {app: stand-in}}
spec:
  nodeSelector: {pool: h100}
  tolerations: {{ toJson $set.tolerations }}
  containers: [{name: main, image: modelled}]
{{- end }})"}};

  apply(test::run({"helm", "template", chart.path()}).checked());

  ASSERT_EVENTUALLY(nodesRunning("app=stand-in"), ElementsAre("gpu-0", "gpu-0"));
}

TEST_F(RunningChart, UninstallingLeavesTheMarkOfAMachineWhoseDeletionIsDue) {
  install();
  for (const std::string group : {"lowered", "handed-on"}) {
    clusterApi().addGroup(group, 1, {.gpus = 0});
    // The modelled Cluster API deletes no Machine that it did not make, as if it were slow.
    Json leaving = Json::parse(kubectl({"get", "machine", group + "-0", "-o=json"}));
    leaving["metadata"] = {{"name", group + "-1"},
                           {"labels", leaving["metadata"]["labels"]},
                           {"ownerReferences", leaving["metadata"]["ownerReferences"]},
                           {"annotations", {{"cluster.x-k8s.io/delete-machine", "goodput"}}}};
    client.create(kMachines.path("default"), leaving);
  }
  kubectl({"scale", "machineset/lowered-set", "--replicas=2"});
  clusterApi().addGroup("restored", 1, {.gpus = 0});
  kubectl({"annotate", "machine/restored-0", "cluster.x-k8s.io/delete-machine=goodput"});

  uninstall();

  const auto machine = [&](const char* name) {
    return kubectl({"get", "machine", name, "-o=json"});
  };
  EXPECT_THAT(machine("lowered-1"), HasSubstr("delete-machine"));
  EXPECT_THAT(machine("handed-on-1"), HasSubstr("delete-machine"));
  EXPECT_THAT(machine("restored-0"), Not(HasSubstr("delete-machine")));
}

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

  clusterApi().addGroup("other", 1, {.gpus = 0, .labels = {{"pool", "other"}}});
  ASSERT_EVENTUALLY(kubectl({"get", "machines", "-o=name"}), Not(IsEmpty()));
  kubectl({"annotate", "machines", "--all", "cluster.x-k8s.io/delete-machine=goodput"});
  EXPECT_THAT(kubectl({"get", "leases", "-n", kNamespace, "-o=name"}), HasSubstr("goodput"));

  uninstall();

  EXPECT_THAT(kubectl({"get", "machines", "-o=json"}), Not(HasSubstr("delete-machine")));
  EXPECT_EQ(kubectl({"get", "leases", "-n", kNamespace, "-o=name"}), "");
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
