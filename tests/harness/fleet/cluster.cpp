#include "fleet/cluster.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "http/client.h"
#include "support/paths.h"

namespace goodput::fleet {
namespace {

const kube::Resource kDeployments{"apps", "v1", "deployments"};
const kube::Resource kEvents{"", "v1", "events"};

}  // namespace

Operator::Operator(test::Arguments command, const std::string& kubeconfig,
                   test::Environment environment)
    : command_(std::move(command)), environment_(std::move(environment)) {
  command_.at(0) = test::program("goodput-operator");
  for (std::string& argument : command_) {
    const std::string flag = argument.substr(0, argument.find('='));
    if (!flag.ends_with("listen")) continue;
    endpoints_[flag] = fmt::format("127.0.0.1:{}", test::freePort());
    argument = flag + "=" + endpoints_[flag];
  }
  // An extender serves its probes on its one port.
  endpoints_.try_emplace("--listen", endpoints_.begin()->second);
  command_.push_back("--kubeconfig=" + kubeconfig);
}

void Operator::start() {
  process_.emplace(command_,
                   test::ProcessOptions{.environment = environment_, .logFile = files_ / "log"});
  if (!test::eventually([&] { return !process_->running() || !fetch("/readyz").empty(); }) ||
      !process_->running()) {
    throw std::runtime_error("the operator did not become ready:\n" + log());
  }
}

std::string Operator::fetch(const std::string& path) const {
  const http::Reply reply = http::Client().send({.url = "http://" + endpoint() + path});
  return reply.ok() ? reply.body : "";
}

Cluster::Cluster(test::ControlPlaneOptions options)
    : plane(std::move(options)),
      client(kube::loadConfig({.kubeconfig = plane.kubeconfig()}), "fleet"),
      fleet(plane, client) {
  fleet.addNode("system",
                {.gpus = 0, .labels = {{"pool", "system"}}, .cpu = "8", .memory = "32Gi"});
  const Labels labels{{"pod-security.kubernetes.io/warn", "restricted"}};
  client.create(kNamespaces.path(), {{"metadata", {{"name", kNamespace}, {"labels", labels}}}});
}

void Cluster::install(std::string_view values) {
  const auto base =
      files_.write("values.yaml", fmt::format(R"(
interval: 500ms
agent: {{enabled: false}}
nodeSelector: {{pool: system}}
telemetry: {{exporters: {{node: {{port: {}}}, gpu: {{port: {}}}}}}}
)",
                                              fleet.nodeExporterPort(), fleet.gpuExporterPort()));
  plane
      .helm({"upgrade", "--install", "goodput", test::sourcePath("helm/goodput"), "-n", kNamespace,
             "-f", base, "-f", "-"},
            values)
      .checked();
  plane.awaitCrds();
}

void Cluster::uninstall() {
  for (const auto& replica : operators_) replica->kill();
  plane.helm({"uninstall", "goodput", "-n", kNamespace}).checked();
}

Operator& Cluster::startOperator(const test::Arguments& moreFlags, const Launch& launch) {
  const auto deployment = client.get(kDeployments.path(kNamespace, "goodput"));
  const json::View pod = deployment["spec"]["template"]["spec"];
  const json::View container = pod["containers"].items().at(0);
  auto command = test::joined(container["command"].strings(), container["args"].strings());
  mountSecrets(pod, command);
  const std::string kubeconfig =
      launch.kubeconfig.empty()
          ? plane.kubeconfigFor(kNamespace, pod["serviceAccountName"].string())
          : launch.kubeconfig;
  Operator& replica = *operators_.emplace_back(
      std::make_unique<Operator>(test::joined(command, moreFlags), kubeconfig, launch.environment));
  replica.start();
  return replica;
}

void Cluster::mountSecrets(json::View pod, test::Arguments& command) {
  for (const auto mount : pod["containers"].items().at(0)["volumeMounts"].items()) {
    for (const auto volume : pod["volumes"].items()) {
      const std::string secret = volume["secret"]["secretName"].string();
      if (secret.empty() || volume["name"].text() != mount["name"].text()) continue;
      const std::string folder = mount["mountPath"].string() + '/';
      for (std::string& argument : command) {
        const auto at = argument.find(folder);
        if (at == std::string::npos) continue;
        const std::string key = argument.substr(at + folder.size());
        const std::string content =
            kubectl({"get", "secret", secret, "-n", kNamespace, "-o",
                     fmt::format("go-template={{{{index .data \"{}\" | base64decode}}}}", key)});
        argument = argument.substr(0, at) + std::string(files_.write(secret + key, content));
      }
    }
  }
}

void Cluster::routeWebhookTo(const Operator& replica) {
  const std::string endpoint = replica.endpoint("--admission-listen");
  const std::string port = endpoint.substr(endpoint.find(':') + 1);
  kubectl({"patch", "service", "goodput-admission", "-n", kNamespace, "--type=merge", "-p",
           R"({"spec": {"type": "ExternalName", "externalName": "localhost"}})"});
  Json patch;
  for (const int webhook : {0, 1}) {
    patch.push_back({{"op", "add"},
                     {"path", fmt::format("/webhooks/{}/clientConfig/service/port", webhook)},
                     {"value", std::stoi(port)}});
  }
  kubectl({"patch", "mutatingwebhookconfiguration", "goodput-admission", "--type=json", "-p",
           patch.dump()});
}

ClusterApi& Cluster::clusterApi() {
  return clusterApi_ ? *clusterApi_ : clusterApi_.emplace(plane, client, fleet);
}

std::string Cluster::kubectl(const test::Arguments& arguments) const {
  return plane.kubectl(arguments).checked();
}

void Cluster::createPod(const PodSpec& pod) {
  client.create(kPods.path(pod.ns), Json::parse(podManifest(pod)));
}

void Cluster::createJob(const PodSpec& pod, int pods) {
  client.create(kJobs.path(pod.ns), Json::parse(jobManifest(pod, pods)));
}

void Cluster::resizeJob(const std::string& name, int pods, const std::string& ns) {
  client.patch(kJobs.path(ns, name), kube::PatchType::Merge, {{"spec", {{"parallelism", pods}}}});
}

json::Document Cluster::node(const std::string& name) {
  return client.find(kNodes.path({}, name)).value_or(json::Document());
}

json::Document Cluster::pod(const std::string& name, const std::string& ns) {
  return client.find(kPods.path(ns, name)).value_or(json::Document());
}

json::Document Cluster::resource(const std::string& plural, const std::string& name,
                                 const std::string& ns) {
  const kube::Resource ours{"goodput.dev", "v1alpha1", plural};
  return client.find(ours.path(ns, name)).value_or(json::Document());
}

std::map<std::string, std::string> Cluster::taints() {
  std::map<std::string, std::string> taints;
  client.list(kNodes.path(), [&](json::View node) {
    for (const json::View taint : node["spec"]["taints"].items()) {
      if (taint["key"].text() != kTaintKey) continue;
      taints[node["metadata"]["name"].string()] +=
          fmt::format("{}:{}", taint["value"].text(), taint["effect"].text());
    }
  });
  return taints;
}

std::vector<std::string> Cluster::nodesRunning(const std::string& selector, const std::string& ns) {
  std::vector<std::string> nodes;
  client.list(kPods.path(ns),
              [&](json::View pod) { nodes.push_back(pod["spec"]["nodeName"].string()); },
              {.labels = selector, .fields = "status.phase=Running"});
  std::ranges::sort(nodes);
  return nodes;
}

std::vector<std::string> Cluster::events(const std::string& name) {
  std::vector<std::string> events;
  const auto note = [&](json::View event) {
    events.push_back(fmt::format("{}: {}", event["reason"].text(), event["message"].text()));
  };
  client.list(kEvents.path(), note, {.fields = "involvedObject.name=" + name});
  return events;
}

std::string Cluster::describe() const {
  std::string text = plane.kubectl({"get", "goodput,nodes,pods", "-A", "-o", "wide"}).out;
  for (const auto& replica : operators_) text += "\n--- operator log ---\n" + replica->log();
  return text;
}

std::string condition(const json::Document& object, std::string_view type) {
  for (const json::View entry : object["status"]["conditions"].items()) {
    if (entry["type"].text() != type) continue;
    return fmt::format("{}/{}: {}", entry["status"].text(), entry["reason"].text(),
                       entry["message"].text());
  }
  return {};
}

}  // namespace goodput::fleet
