#include "fixture.h"

#include <fmt/core.h>

#include <future>
#include <iostream>
#include <memory>

#include "fleet/cluster.h"
#include "rig/agent_client.h"
#include "support/paths.h"

namespace goodput::node {
namespace {

struct Booted {
  Bed bed;
  kube::Client client{kube::loadConfig({.kubeconfig = bed.plane().kubeconfig()}), "test"};
};

/// A failed boot is thrown again to every test, and not tried again.
Booted& booted() {
  static const auto once =
      std::async(std::launch::deferred, [] { return std::make_unique<Booted>(); }).share();
  return *once.get();
}

json::Document find(const std::string& path) {
  return booted().client.find(path).value_or(json::Document());
}

void await(const std::string& what, const std::function<bool()>& condition) {
  if (!test::eventually(condition, kPatience))
    throw std::runtime_error("waited in vain for " + what);
}

bool hasLeavingPods(const std::string& ns) {
  bool leaving = false;
  booted().client.list(fleet::kPods.path(ns), [&](json::View pod) {
    leaving = leaving || pod["metadata"]["deletionTimestamp"];
  });
  return leaving;
}

}  // namespace

void NodeTest::SetUp() {
  if (!exists(test::cacheFolder() / "node/root.img")) {
    GTEST_SKIP() << "needs Debian on x86-64, and scripts/install test";
  }
  booted();
}

void NodeTest::TearDown() {
  if (IsSkipped()) return;
  const auto& plane = bed().plane();
  if (HasFailure()) {
    for (const test::Arguments& command : std::vector<test::Arguments>{
             {"get", "pods,events", "-A"},
             {"get", "goodput", "-A", "-o=yaml"},
             {"logs", "-n", kNamespace, "-l", "app.kubernetes.io/name=goodput", "--tail=50"}}) {
      std::cout << plane.kubectl(command).out;
    }
    std::cout << bed().describe();
  }
  machine().limitReads(Bed::kDrive, 0);
  machine().holdSync(false);
  if (machine().run("cat /proc/mdstat").find("(F)") != std::string::npos) machine().replaceMember();
  machine().run("iptables -F INPUT; mdadm --wait /dev/md0 || true");
  kubectl({"delete", "jobs,pods", "--all", "--cascade=foreground"});
  kubectl({"label", "namespace", "default", "goodput.dev/admission-"});
  // Fails where the CRDs are not installed.
  plane.kubectl({"delete", "--all", "nodehealthpolicies,poolautoscalers,gpupools,storagetiers"});
  await("the taint to go", [] { return taint().empty(); });
}

Bed& NodeTest::bed() { return booted().bed; }

void NodeTest::install(std::string_view values, const Release& release) {
  bed()
      .plane()
      .helm({"upgrade", "--install", "goodput", release.chart, "-n", kNamespace,
             "--create-namespace", "--set", "image.repository=localhost/goodput", "-f", "-"},
            values)
      .checked();
  kubectl({"rollout", "status", "deployments,daemonsets", "-n", kNamespace});
  await("the old pods to go", [] { return !hasLeavingPods(kNamespace); });
}

void NodeTest::uninstall() {
  bed().plane().helm({"uninstall", "goodput", "-n", kNamespace, "--ignore-not-found"}).checked();
}

std::string NodeTest::kubectl(const test::Arguments& arguments) {
  return bed().plane().kubectl(arguments).checked();
}

std::string NodeTest::goodput(const test::Arguments& arguments) {
  return test::run(test::joined({test::program("kubectl-goodput")}, arguments), {},
                   {{"KUBECONFIG", bed().plane().kubeconfig()}})
      .checked();
}

void NodeTest::apply(std::string_view manifests) { bed().plane().apply(manifests); }

void NodeTest::applyPool(std::string_view moreSpec) {
  apply(fmt::format(R"(
apiVersion: goodput.dev/v1alpha1
kind: GPUPool
metadata: {{name: h100}}
spec:
  nodeSelector: {{matchLabels: {{pool: h100}}}}
  price: {{nodeHourly: 100}}
  {}
)",
                    moreSpec));
}

void NodeTest::applyPolicy(std::string_view rules) {
  apply(fmt::format(R"(
apiVersion: goodput.dev/v1alpha1
kind: NodeHealthPolicy
metadata: {{name: gpu-nodes}}
spec:
  nodeSelector: {{matchLabels: {{pool: h100}}}}
  mode: Enforce
  rules: {}
)",
                    rules));
}

void NodeTest::submit(const Training& training) {
  const std::string progress = fmt::format(
      R"(goodput.dev/progress-metric: train_steps_total, goodput.dev/progress-port: "8000", )"
      R"(goodput.dev/reference-rate: "{}")",
      1 / training.stepSeconds);
  const std::string volume =
      training.claim.empty()
          ? fmt::format("hostPath: {{path: {}}}", training.data)
          : fmt::format("persistentVolumeClaim: {{claimName: {}}}", training.claim);
  apply(fmt::format(R"(
apiVersion: batch/v1
kind: Job
metadata: {{name: {}}}
spec:
  template:
    metadata:
      annotations: {{{}}}
    spec:
      restartPolicy: Never
      terminationGracePeriodSeconds: 1
      containers:
        - name: trainer
          image: localhost/tools:1
          command: [guest-trainer, /data, {}, "{}"]
          resources: {{requests: {{cpu: 200m}}, limits: {{nvidia.com/gpu: 1}}}}
          volumeMounts: [{{name: data, mountPath: /data}}, {{name: gpu, mountPath: /gpu}}]
      volumes:
        - {{name: data, {}}}
        - {{name: gpu, hostPath: {{path: /gpu}}}}
)",
                    training.name, training.declaresProgress ? progress : "", training.reader,
                    training.stepSeconds, volume));
}

void NodeTest::start(const Training& training) {
  submit(training);
  await(training.name + " to take a step", [&] { return timing(training.name).steps > 0; });
}

Timing NodeTest::timing(const std::string& job) {
  const std::string pod = podOf(job)["metadata"]["name"].string();
  const auto path = fmt::format("/api/v1/namespaces/default/pods/{}:8000/proxy/metrics", pod);
  auto series = rig::parseSeries(bed().plane().kubectl({"get", "--raw", path}).out);
  return {.steps = series["train_steps_total"],
          .waitedSeconds = series["train_waited_seconds_total"],
          .elapsedSeconds = series["train_elapsed_seconds_total"]};
}

json::Document NodeTest::node() { return find(fleet::kNodes.path({}, kNode)); }

json::Document NodeTest::podOf(const std::string& job) {
  json::Document found;
  booted().client.list(fleet::kPods.path("default"),
                       [&](json::View pod) { found = json::Document(pod.dump()); },
                       {.labels = "job-name=" + job});
  return found;
}

json::Document NodeTest::resource(const std::string& plural, const std::string& name) {
  return find(kube::Resource{"goodput.dev", "v1alpha1", plural}.path({}, name));
}

std::string NodeTest::taint() {
  const auto stored = node();
  for (const auto taint : stored["spec"]["taints"].items()) {
    if (taint["key"].text() != fleet::kTaintKey) continue;
    return fmt::format("{}:{}", taint["value"].text(), taint["effect"].text());
  }
  return {};
}

std::map<std::string, std::string> NodeTest::findings() {
  std::map<std::string, std::string> findings;
  const auto report = resource("nodereports", kNode);
  for (const auto check : report["status"]["checks"].items()) {
    findings[check["name"].string()] = fmt::format(
        "{}/{}: {}", check["state"].text(), check["reason"].text(), check["evidence"].text());
  }
  return findings;
}

std::map<std::string, double> NodeTest::badput() {
  std::map<std::string, double> costs;
  const auto report = resource("nodereports", kNode);
  for (const auto loss : report["status"]["economics"]["badput"].items()) {
    costs[loss["cause"].string()] += loss["hourlyCost"].number().value_or(0);
  }
  return costs;
}

}  // namespace goodput::node
