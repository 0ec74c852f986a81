#include "fleet/kubelet.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <set>

#include "fleet/objects.h"
#include "kube/quantity.h"
#include "kube/time.h"
#include "support/paths.h"

namespace goodput::fleet {
namespace {

test::Arguments localCommand(json::View pod, json::View container) {
  auto command = test::joined(container["command"].strings(), container["args"].strings());
  if (command.empty() || !pod["metadata"]["labels"]["job-name"]) return {};
  command[0] = test::program(std::filesystem::path(command[0]).filename().string());
  return std::filesystem::exists(command[0]) ? command : test::Arguments{};
}

Json conditions(const char* status) {
  Json list = Json::array();
  for (const char* type : {"Ready", "ContainersReady"}) {
    list.push_back({{"type", type},
                    {"status", status},
                    {"lastTransitionTime", kube::formatTime(kube::wallClock())}});
  }
  return list;
}

}  // namespace

Kubelet::Kubelet(const test::ControlPlane& plane, kube::Client& client, Simulation& simulation,
                 int workloadPort)
    : plane_(plane),
      client_(client),
      simulation_(simulation),
      workloadPort_(workloadPort),
      pods_(client, kPods, {.fieldSelector = "spec.nodeName!="}, decode, [this] { wake(); }),
      loop_("kubelet", due_, [this] { step(); }) {}

Kubelet::Pod Kubelet::decode(json::View object) {
  const json::View metadata = object["metadata"];
  const auto containers = object["spec"]["containers"].items();
  Pod pod{.tenant = {.uid = metadata["uid"].string(),
                     .ns = metadata["namespace"].string(),
                     .name = metadata["name"].string(),
                     .container = containers.at(0)["name"].string()},
          .node = object["spec"]["nodeName"].string(),
          .phase = object["status"]["phase"].string(),
          .address = metadata["annotations"][kAddressAnnotation].string(),
          .serviceAccount = object["spec"]["serviceAccountName"].string("default"),
          .command = localCommand(object, containers.at(0)),
          .deleted = static_cast<bool>(metadata["deletionTimestamp"])};
  for (const json::View container : containers) {
    const auto gpus = kube::parseQuantity(container["resources"]["limits"][kGpuResource].text());
    pod.tenant.gpus += static_cast<int>(gpus.value_or(0));
  }
  return pod;
}

void Kubelet::step() {
  const auto pods = pods_.list();

  // Stopping comes first: a new pod may need the GPUs of one that has just gone.
  std::set<std::string> alive;
  for (const auto& pod : *pods) {
    if (pod->active() && !pod->deleted) alive.insert(pod->tenant.uid);
  }
  std::erase_if(sandboxes_, [&](const auto& entry) {
    if (alive.contains(entry.first)) return false;
    simulation_.stopPod(entry.second.node, entry.first);
    return true;
  });

  for (const auto& pod : *pods) {
    const Tenant& tenant = pod->tenant;
    const auto sandbox = sandboxes_.find(tenant.uid);
    if (pod->deleted && pod->active()) {
      writeStatus(*pod, {{"phase", "Failed"}, {"conditions", conditions("False")}});
    } else if (pod->deleted) {
      client_.remove(kPods.path(tenant.ns, tenant.name), tenant.uid, {.graceful = false});
    } else if (pod->phase == "Pending") {
      start(*pod);
    } else if (sandbox != sandboxes_.end() && sandbox->second.process) {
      reportExit(*pod, *sandbox->second.process);
    }
  }
}

void Kubelet::start(const Pod& pod) {
  if (!simulation_.startPod(pod.node, pod.tenant)) return;
  if (!sandboxes_.contains(pod.tenant.uid)) sandboxes_.emplace(pod.tenant.uid, createSandbox(pod));
  const std::string& address = sandboxes_.at(pod.tenant.uid).address;
  const std::string now = kube::formatTime(kube::wallClock());
  const Json container{{"name", pod.tenant.container},
                       {"ready", true},
                       {"state", {{"running", {{"startedAt", now}}}}}};
  writeStatus(pod, {{"phase", "Running"},
                    {"containerStatuses", Json::array({container})},
                    {"podIP", address},
                    {"podIPs", Json::array({{{"ip", address}}})},
                    {"startTime", now},
                    {"conditions", conditions("True")}});
}

Kubelet::Sandbox Kubelet::createSandbox(const Pod& pod) {
  Sandbox sandbox{.node = pod.node, .address = pod.address.empty() ? newAddress() : pod.address};
  if (simulation_.workloadOf(pod.tenant.name).metricsPage) {
    sandbox.exporter = std::make_unique<Exporter>(sandbox.address, workloadPort_, [this, pod] {
      const double seconds = simulation_.read(pod.node).tenants[pod.tenant.uid].productiveSeconds;
      const auto page = simulation_.workloadOf(pod.tenant.name).metricsPage;
      return page ? page(seconds) : "";
    });
  }
  if (!pod.command.empty()) {
    const auto kubeconfig = plane_.kubeconfigFor(pod.tenant.ns, pod.serviceAccount);
    sandbox.process = std::make_unique<test::Process>(
        pod.command, test::ProcessOptions{.environment = {{"KUBECONFIG", kubeconfig}}});
  }
  return sandbox;
}

void Kubelet::reportExit(const Pod& pod, const test::Process& process) {
  if (process.running()) return wake();
  const bool succeeded = process.wait() == 0;
  if (!succeeded) fmt::print(stderr, "pod {} failed:\n{}", pod.tenant.name, process.log());
  writeStatus(pod,
              {{"phase", succeeded ? "Succeeded" : "Failed"}, {"conditions", conditions("False")}});
}

void Kubelet::writeStatus(const Pod& pod, const Json& status) {
  const auto written = client_.patch(kPods.path(pod.tenant.ns, pod.tenant.name, "status"),
                                     kube::PatchType::Strategic, {{"status", status}});
  pods_.accept(written.root());
}

}  // namespace goodput::fleet
