#include <fmt/core.h>

#include "fleet/fixture.h"
#include "plugin.h"

namespace goodput::cli {
namespace {

using namespace ::testing;

constexpr auto kResources = R"(
apiVersion: goodput.dev/v1alpha1
kind: GPUPool
metadata: {name: h100}
spec: {nodeSelector: {matchLabels: {pool: h100}}, price: {nodeHourly: 32}}
---
apiVersion: goodput.dev/v1alpha1
kind: NodeHealthPolicy
metadata: {name: gpu}
spec: {nodeSelector: {matchLabels: {pool: h100}}, mode: Enforce}
)";

class OnACluster : public fleet::ClusterTest {
 protected:
  OnACluster() : ClusterTest(test::ControlPlaneOptions{}) {}

  test::Result run(const test::Arguments& arguments) const {
    return plugin(test::joined({"--kubeconfig", plane.kubeconfig()}, arguments));
  }
  std::string screen(const test::Arguments& arguments) const { return screenOf(run(arguments)); }
  json::Document data(const test::Arguments& arguments) const {
    return json::Document(run(test::joined(arguments, {"-o", "json"})).checked());
  }
  /// Applies a resource with its status, as the operator would have written it.
  void applyWithStatus(const std::string& manifest) const {
    apply(manifest);
    plane
        .kubectl({"patch", "-f", "-", "--subresource=status", "--type=merge", "-p", manifest},
                 manifest)
        .checked();
  }
};

TEST_F(OnACluster, InitLeadsFromAnInstalledChartToABillWithNoFileEdited) {
  install();
  startOperator();
  const auto add = [&](const std::string& name, int gpus, const fleet::Labels& labels) {
    fleet.addNode(name, {.gpus = gpus, .labels = labels});
  };
  const std::string type = "node.kubernetes.io/instance-type";
  add("gke", 8,
      {{"cloud.google.com/gke-nodepool", "a3"}, {"nvidia.com/gpu.product", "NVIDIA_H100"}});
  add("own", 8, {{"nvidia.com/gpu.product", "NVIDIA_H100"}});
  add("large", 8, {{"karpenter.sh/nodepool", "mixed"}, {type, "p5.48xlarge"}});
  add("small", 1, {{"karpenter.sh/nodepool", "mixed"}, {type, "g6.xlarge"}});
  add("booting", 0, {{"karpenter.sh/nodepool", "mixed"}, {type, "g6.xlarge"}});
  add("no-gpu", 0, {{"karpenter.sh/nodepool", "mixed"}, {type, "m7i.large"}});
  createPod({.name = "train", .node = "gke", .specPatch = R"({"volumes": [
    {"name": "data", "nfs": {"server": "filer.example.com", "path": "/"}},
    {"name": "keys", "csi": {"driver": "secrets-store.csi.k8s.io"}}]})"});

  const test::Result unpriced = run({"init", "--price", "g6.xlarge=1"});
  EXPECT_THAT(unpriced.err, says("--price a3=HOURLY", "--price p5.48xlarge=HOURLY",
                                 "the tier filer-example-com counts as free"));
  EXPECT_THAT(unpriced.out, Not(HasSubstr("secrets-store")));
  apply(unpriced.out);
  const test::Result flat = run({"init", "--node-price", "32"});
  EXPECT_THAT(flat.out, says("nodeHourly: 32"));
  EXPECT_THAT(flat.err, Not(HasSubstr("lacks a price")));
  expectRefusal(run({"init", "--price", "a4=1"}), 2, "is named \"a4\"");
  expectRefusal(run({"init", "--price", "32"}), 2, "is not like h100=32.50");

  const test::Result priced =
      run({"init", "--price=a3=30", "--price=nvidia-h100=20", "--price=p5.48xlarge=50",
           "--price=g6.xlarge=1", "--price=filer-example-com=0.5"});
  EXPECT_THAT(priced.err, Not(HasSubstr("--price")));
  apply(priced.out);
  const auto hourly = [&](const std::string& pool) {
    return resource("gpupools", pool)["status"]["economics"]["hourlyCost"].number();
  };
  ASSERT_EVENTUALLY(hourly("a3"), Optional(30.5));
  ASSERT_EVENTUALLY(hourly("nvidia-h100"), Optional(20));
  ASSERT_EVENTUALLY(hourly("mixed"), Optional(52));
  ASSERT_EVENTUALLY(screen({"status"}), says("102.50"));
  EXPECT_THAT(run({"init"}).err, says("nothing to add"));
  EXPECT_THAT(
      run({"doctor"}).out,
      Not(AnyOf(HasSubstr("No GPUPool"), HasSubstr("No NodeHealthPolicy"), HasSubstr("Conflict"))));
}

TEST_F(OnACluster, InitGivesTheChartsValuesForExportersThatMountTheHost) {
  for (const auto& [name, volumes] :
       fleet::Labels{{"real", "[{name: a, hostPath: {path: /proc}}]"}, {"look-alike", "[]"}}) {
    apply(fmt::format(R"(
apiVersion: apps/v1
kind: DaemonSet
metadata: {{name: {0}}}
spec:
  selector: {{matchLabels: {{app: {0}, tier: host}}}}
  template:
    metadata: {{labels: {{app: {0}, tier: host}}}}
    spec:
      containers: [{{name: a, image: example.com/node-exporter, ports: [{{containerPort: 9101}}]}}]
      volumes: {1}
)",
                      name, volumes));
  }
  const std::string values = run({"init", "--values"}).checked();
  EXPECT_THAT(values, Not(HasSubstr("look-alike")));
  install(values);
  EXPECT_THAT(kubectl({"get", "deployments", "-A", "-o", "json"}),
              HasSubstr("--scrape=default+hostPath/app=real,tier=host:9101"));
}

TEST_F(OnACluster, ChargesOneDegradedNodeAWholeGangsLossAndSaysSo) {
  install();
  apply(kResources);
  fleet.setWorkload("train", {.gang = true});
  const auto nodes = fleet.addNodes("gpu", 8);
  fleet.change("gpu-3", [](fleet::Hardware& hardware) {
    hardware.arrays = {fleet::RaidArray::rebuilding(0.12)};
    hardware.speedLimit = 0.4;
  });
  for (const std::string& name : nodes) {
    fleet.change(name, [](fleet::Hardware& hardware) { hardware.energyCounter = false; });
    createPod({.name = "train-" + name,
               .node = name,
               .labels = {{"jobset.sigs.k8s.io/jobset-name", "train"}}});
  }
  auto& replica = startOperator();

  // 60% of eight nodes at 32.
  ASSERT_EVENTUALLY(squeezed(run({"explain", "node/gpu-3"}).out),
                    says("JobSet default/train loses 153.60 an hour (60% of its GPU time) to this "
                         "node, counting its wait on 7 other nodes",
                         "Its faults cost 153.60 an hour", "Taint: Tainted"));
  EXPECT_THAT(screen({"explain", "node", "gpu-3"}),
              says("md0: 3 of 4 members", "NoSchedule at once", "kubectl goodput snooze gpu-3"));
  EXPECT_THAT(screen({"explain", "node/gpu-0"}), says("is Healthy", "loses nothing to a fault"));
  EXPECT_THAT(screen({"explain", "job/train"}),
              says("8 pods running", "RaidDegraded on gpu-3", "Costs it 153.60 an hour"));
  EXPECT_THAT(screen({"explain", "po/train-gpu-0"}),
              says("running on gpu-0", "RaidDegraded on gpu-3"));
  EXPECT_EQ(data({"explain", "node/gpu-3"})["affected"].items().at(0)["hourlyCost"].number(),
            153.6);

  ASSERT_EVENTUALLY(screen({"status"}),
                    says("8 nodes: 7 healthy, 1 faulty, 1 tainted", "256.00 an hour. 40%",
                         "h100 8 256.00 40% 10.00 153.60 RaidDegraded",
                         "1. 153.60 an hour: gpu-3 has RaidDegraded"));
  EXPECT_EQ(data({"status"})["economics"]["badputHourlyCost"].number(), 153.6);
  EXPECT_THAT(screen({"explain", "pool/h100"}), says("RaidDegraded on gpu-3", "256.00 an hour"));
  EXPECT_THAT(screen({"nodes"}),
              says("FINDING gpu-3 h100 Faulty Tainted 40% 19.20 153.60 RaidDegraded"));
  EXPECT_THAT(data({"nodes", "--faulty"})["items"].items(), SizeIs(1));
  EXPECT_THAT(screen({"cost"}), says("h100 256.00 40% 10.00 153.60"));
  EXPECT_THAT(screen({"cost", "--by", "cause"}), says("RaidDegraded 153.60 60%"));

  const test::TempDir files;
  run({"report", "-o", files / "now.html"}).checked();
  EXPECT_THAT(inBrowser(files / "now.html"),
              says("<dd>153.60</dd>", "gpu-3 has RaidDegraded", "<rect class=\"fault\"",
                   "aria-label=\"Productivity against Mean read latency (ms)\""));

  expectRefusal(run({"snooze", "gpu-3", "gpu-33"}), 1, "no Node named \"gpu-33\"");
  EXPECT_FALSE(node("gpu-3")["metadata"]["annotations"]["goodput.dev/snooze-until"]);
  EXPECT_THAT(screen({"snooze", "node/gpu-3", "--for", "2h"}), says("node/gpu-3 snoozed until"));
  ASSERT_EVENTUALLY(taints(), IsEmpty());
  EXPECT_THAT(screen({"explain", "node/gpu-3"}), says("Snoozed until"));
  EXPECT_THAT(screen({"snooze", "gpu-3", "gpu-0", "--cancel"}),
              says("gpu-3 is no longer snoozed", "gpu-0 was not snoozed"));
  ASSERT_EVENTUALLY(taints(), SizeIs(1));

  expectRefusal(run({"cleanup"}), 1, "an operator is running");
  replica.stop();
  EXPECT_THAT(run({"status"}).err, says("no operator is running"));
  EXPECT_THAT(screen({"cleanup", "--dry-run"}), says("would clean node/gpu-3: taint"));
  EXPECT_THAT(taints(), SizeIs(1));
  EXPECT_THAT(screen({"cleanup"}), says("cleaned node/gpu-3: taint"));
  EXPECT_THAT(taints(), IsEmpty());
  EXPECT_THAT(screen({"cleanup"}), says("Nothing of Goodput's is left"));
}

TEST_F(OnACluster, TheDoctorNamesEachGapAndItsSetting) {
  for (const char* command : {"status", "nodes", "cost", "doctor", "report"}) {
    expectRefusal(run({command}), 1, "Goodput is not installed");
  }
  install("{}");
  EXPECT_THAT(screen({"doctor"}), says("No operator is running", "No node has GPUs"));
  EXPECT_THAT(screen({"status"}), says("No node has a report yet"));

  apply(kResources);
  fleet.addNode("gpu-0");
  fleet.addNode("stray", {.labels = {{"pool", "other"}}});
  fleet.vacateNodeExporter("stray");
  createPod({.name = "own-dcgm-exporter", .gpus = 0, .node = "gpu-0"});
  startOperator();
  ASSERT_EVENTUALLY(
      squeezed(run({"doctor"}).out),
      AllOf(
          says("NodeHealthPolicy gpu: PermissionMissing", "permissions.taint",
               "so they have no price. Nodes stray", "RaidDegraded has no signal. Nodes stray Fix",
               "NvmeFailing has no signal. Nodes gpu-0, stray Fix Set the chart's agent.smart=true",
               "Pod default/own-dcgm-exporter does not tolerate"),
          Not(says("No operator is running"))));
  EXPECT_EQ(data({"doctor"})["findings"].items().at(0)["severity"].text(), "Problem");

  expectRefusal(run({"explain", "node/nowhere"}), 1, "no Node named \"nowhere\"");
  expectRefusal(run({"explain", "node/system"}), 1, "has no report");
  expectRefusal(run({"explain", "poolautoscaler/training"}), 2, "Try pool/NAME");
  expectRefusal(run({"explain", "pool/a100"}), 1, "no GPUPool named");
  expectRefusal(run({"explain", "job/x", "-n", "ml"}), 1, "in the namespace ml");
  expectRefusal(run({"nodes", "--pool", "a100"}), 1, "no GPUPool named");
  expectRefusal(run({"cleanup", "--context", "none"}), 1, "none");
  expectRefusal(run({"cleanup", "-n", "ml"}), 2, "covers the whole cluster");
}

TEST_F(OnACluster, TheDoctorTellsOneSourceThatIsGoneFromAllAndNamesAnExporterThatIsNotRead) {
  install();
  apply(kResources);
  fleet.addNode("gpu-0");
  fleet.addDaemon("gpu-0", {"theirs", "kube-public", {{"app", "nvidia-dcgm-exporter"}}});
  const int port = test::freePort();
  const fleet::Exporter agent(
      fleet.addDaemon("gpu-0", {"agent", "monitoring", {{"app", "agent"}}}), port, [] {
        return "goodput_probe_read_latency_seconds{path=\"/data\",quantile=\"0.5\"} 0.001\n"
               "goodput_probe_read_latency_seconds{path=\"/data\",quantile=\"0.99\"} 0.002\n";
      });
  auto& withAgent = startOperator({fmt::format("--scrape=monitoring/app=agent:{}", port)});
  ASSERT_EVENTUALLY(resource("nodereports", "gpu-0")["status"]["checks"].dump(),
                    HasSubstr("TailLatency"));

  withAgent.stop();
  startOperator();
  ASSERT_EVENTUALLY(screen({"doctor"}),
                    says("Suggestion These checks have lost their signal: TailLatency. The others",
                         "DaemonSet kube-public/theirs has an exporter's labels"));
  EXPECT_THAT(screen({"doctor"}), Not(says("Telemetry has stopped")));

  fleet.setMonitoring("gpu-0", fleet::Monitoring::Down);
  ASSERT_EVENTUALLY(screen({"doctor"}), says("Telemetry has stopped"));
}

TEST_F(OnACluster, AddsUpWorkloadsByNamespaceAndKeepsNamesAsTextInCsv) {
  install();
  const auto report = [&](const char* ns, const char* id, const char* name, double fraction) {
    applyWithStatus(fmt::format(R"(
apiVersion: goodput.dev/v1alpha1
kind: WorkloadReport
metadata: {{name: {1}, namespace: {0}}}
status:
  workload: {{kind: "{2}", name: {1}}}
  pods: 1
  economics: {{hourlyCost: 32, productiveFraction: {3}, productiveHourlyCost: {4},
              badputHourlyCost: {5}, costPerProductiveGPUHour: {6}}}
  totals: {{since: "2026-01-01T00:00:00Z", productiveCost: 60, badput: [{{cause: SlowDisk, cost: 40}}]}}
)",
                                ns, id, name, fraction, 32 * fraction, 32 * (1 - fraction),
                                4 / fraction));
  };
  report("default", "a", "Job", 1);
  report("default", "b", "=1+1,x", 0.25);
  report("kube-system", "c", "Job", 0.5);

  EXPECT_THAT(screen({"cost", "--by", "namespace"}),
              says("default 64.00 62% 6.40 24.00 200.00 80.00 kube-system 32.00 50% 8.00"));
  EXPECT_THAT(data({"cost", "--by=workload"})["items"].items(), SizeIs(2));
  EXPECT_THAT(data({"cost", "--by=workload", "-A"})["items"].items(), SizeIs(3));
  EXPECT_THAT(run({"cost", "--by", "workload", "-o", "csv"}).checked(),
              AllOf(StartsWith("namespace,workload,hourlyCost,productiveFraction,"),
                    says("\ndefault,\"'=1+1,x/b\",32.00,0.250,16.00,24.00,")));
  EXPECT_THAT(screen({"cost", "--by", "cause", "-n", "kube-system"}),
              says("SlowDisk 0.00 0% 40.00"));
}

TEST_F(OnACluster, ExplainsAHoldAndWarnsOfARivalAutoscaler) {
  install();
  apply(R"(
apiVersion: goodput.dev/v1alpha1
kind: GPUPool
metadata: {name: h100}
spec:
  nodeSelector: {matchLabels: {pool: h100}}
  scaling: {maxNodes: 4, clusterAPI: {kind: MachineDeployment, namespace: default, name: h100}}
)");
  applyWithStatus(R"(
apiVersion: goodput.dev/v1alpha1
kind: PoolAutoscaler
metadata: {name: training}
spec: {pools: [h100], mode: Enforce, maxCostPerProductiveGPUHour: 6}
status:
  memory: {enforcing: true}
  decisions:
    - workload: {kind: JobSet, namespace: default, name: train}
      action: Hold
      reason: AboveCeiling
      since: "2024-01-01T10:00:00Z"
      message: 2 more nodes would cost 10.03
      options: [{pool: h100, nodes: 2, marginalCostPerProductiveGPUHour: 10.03}]
)");
  createPod({.name = "train-0",
             .labels = {{"jobset.sigs.k8s.io/jobset-name", "train"}},
             .specPatch = R"({"schedulingGates": [{"name": "goodput.dev/admission"}]})"});
  for (const char* subject : {"job/train", "jobsets.jobset.x-k8s.io/train", "pod/train-0"}) {
    EXPECT_THAT(
        screen({"explain", subject}),
        says("waiting at Goodput's gate", "Hold: AboveCeiling", "2 nodes in h100, at 10.03"));
  }
  EXPECT_THAT(data({"status"})["actions"].dump(), says("JobSet default/train has been held"));

  kubectl({"create", "deployment", "rival", "--image=example.com/cluster-autoscaler:v1"});
  EXPECT_THAT(screen({"doctor"}),
              says("default/rival is another autoscaler", "spec.scaling.clusterAutoscaler"));
}

TEST_F(OnACluster, QueueListsTheHoldsInOrderWithTheirTimes) {
  expectRefusal(run({"queue"}), 1, "Goodput is not installed");
  install();
  EXPECT_THAT(screen({"queue"}), says("No workload is held."));
  EXPECT_EQ(data({"queue"})["queue"].dump(), "[]");

  createPod({.name = "late"});
  applyWithStatus(R"(
apiVersion: goodput.dev/v1alpha1
kind: PoolAutoscaler
metadata: {name: training}
spec: {pools: [h100]}
status:
  memory: {enforcing: true}
  decisions:
    - {workload: {kind: Pod, namespace: default, name: late}, action: Hold, reason: StorageBound,
       queue: cost, position: 10, since: "2020-01-01T00:00:00Z", startsBy: "2100-01-01T16:00:00Z",
       message: The tier is full.}
    - {workload: {kind: Job, namespace: ml, name: bought}, action: ScaleUp, reason: WithinCeiling}
    - {pool: h100, action: Hold, reason: BackingOff}
    - {workload: {kind: Job, namespace: ml, name: big}, action: Hold, reason: AtMaximum,
       queue: pool/h100, position: 2}
    - {workload: {kind: Job, namespace: ml, name: first}, action: Hold, reason: AboveCeiling,
       queue: cost, position: 1, startsBy: "2020-01-01T00:00:00Z"}
)");
  applyWithStatus(R"(
apiVersion: goodput.dev/v1alpha1
kind: PoolAutoscaler
metadata: {name: watching}
spec: {pools: [a100]}
status: {decisions: [{workload: {kind: Job, namespace: ml, name: old}, action: Hold, reason: Old}]}
)");

  EXPECT_THAT(screen({"queue"}),
              MatchesRegex("AUTOSCALER QUEUE POSITION WORKLOAD REASON WAITED STARTS BY "
                           "training cost 1 Job ml/first AboveCeiling - overdue "
                           "training cost 10 Pod default/late StorageBound [0-9dh]+ in [0-9dh]+ "
                           "training pool/h100 2 Job ml/big AtMaximum - no limit "
                           "watching - - Job ml/old Old - - "
                           "watching only observes.*"));
  EXPECT_THAT(run({"queue", "-o", "wide"}).out, says("2100-01-01T16:00:00Z  The tier is full."));
  EXPECT_THAT(screen({"queue", "-n", "web"}), says("No workload is held in the namespace web."));
  const auto mine = data({"queue", "-n", "default"});
  ASSERT_THAT(mine["queue"].items(), SizeIs(1));
  EXPECT_THAT(mine["queue"].dump(),
              says(R"("autoscaler":"training")", R"("enforced":true)", R"("position":10)",
                   R"("startsBy":"2100-01-01T16:00:00Z")"));
  EXPECT_THAT(run({"queue", "-o", "yaml"}).out, says("position: 2"));
  EXPECT_THAT(screen({"explain", "pod/late"}),
              says("Position 10 in the queue", "Starts by 2100-01-01T16:00:00Z (in "));

  run({"pause"}).checked();
  EXPECT_THAT(screen({"queue"}), StartsWith("Goodput is paused."));
  kubectl({"create", "serviceaccount", "tenant"});
  expectRefusal(plugin({"queue", "--kubeconfig", plane.kubeconfigFor("default", "tenant")}), 1,
                "forbidden");
}

TEST_F(OnACluster, EveryCommandSaysWhatItWasNotAllowedToRead) {
  install();
  apply(kResources);
  createPod({.name = "mine"});
  kubectl({"create", "serviceaccount", "auditor"});
  kubectl({"create", "clusterrole", "auditor", "--verb=get,list",
           "--resource=nodes,pods,gpupools,nodehealthpolicies,nodereports,storagetiers",
           "--resource=workloadreports"});
  kubectl({"create", "clusterrolebinding", "auditor", "--clusterrole=auditor",
           "--serviceaccount=default:auditor"});
  const test::Arguments auditor{"--kubeconfig", plane.kubeconfigFor("default", "auditor")};
  ASSERT_EVENTUALLY(plugin(test::joined(auditor, {"status"})).exitCode, 0);

  const std::vector<std::pair<test::Arguments, std::string>> partial{
      {{"status"}, "leases, pauses, poolautoscalers"},
      {{"explain", "pool/h100"}, "poolautoscalers"},
      {{"doctor"}, "deployments"},
      {{"nodes"}, "leases"},
      {{"cost"}, "leases"}};
  for (const auto& [command, kinds] : partial) {
    const test::Result result = plugin(test::joined(auditor, command));
    EXPECT_EQ(result.exitCode, 0) << command[0];
    EXPECT_THAT(result.err, says("you may not list", kinds)) << command[0];
    EXPECT_THAT(run(command).err, Not(says("you may not list"))) << command[0];
  }
  // Without its holds, the answer about a workload would be wrong rather than short.
  expectRefusal(plugin(test::joined(auditor, {"explain", "pod/mine"})), 1,
                "queuereports.goodput.dev is forbidden");
}

TEST_F(OnACluster, APoolWithNoProviderIsAcceptedAndNobodyComplains) {
  const auto pool = [](std::string_view providers) {
    return fmt::format(R"(
apiVersion: goodput.dev/v1alpha1
kind: GPUPool
metadata: {{name: h100}}
spec:
  nodeSelector: {{matchLabels: {{pool: h100}}}}
  price: {{nodeHourly: 32}}
  scaling: {{minNodes: 1, committedNodes: 2, maxNodes: 4, {}}}
)",
                       providers);
  };
  fleet.addNodes("gpu", 2);
  install();
  const auto two = pool("karpenter: {nodePool: a}, clusterAutoscaler: {nodeGroup: b}");
  EXPECT_THAT(plane.kubectl({"apply", "-f", "-"}, two).err, says("must name at most one provider"));
  apply(pool(""));
  apply(R"(
apiVersion: goodput.dev/v1alpha1
kind: PoolAutoscaler
metadata: {name: training}
spec: {pools: [h100], mode: Enforce}
)");
  const auto& replica = startOperator();
  const auto readiness = [&] {
    return fleet::condition(resource("poolautoscalers", "training"), "Ready");
  };

  ASSERT_EVENTUALLY(readiness(), StartsWith("True"));
  fleet.awaitScrapes(4);
  EXPECT_THAT(readiness(), StartsWith("True"));
  EXPECT_THAT(replica.log(), Not(AnyOf(HasSubstr("Z error "), HasSubstr("pool=h100"))));
  EXPECT_THAT(screen({"doctor"}), Not(AnyOf(says("GPUPool h100"), says("PoolAutoscaler"))));
}

}  // namespace
}  // namespace goodput::cli
