#include "bed.h"

#include <fmt/core.h>

#include <filesystem>

#include "support/paths.h"

namespace goodput::node {
namespace {

constexpr auto kSetUpPatience = std::chrono::minutes(15);
/// Where the guest finds the API server. cluster.yaml names it too.
constexpr auto kApiServer = "10.0.2.100:443";

// No node lifecycle: on a busy host the guest may miss a heartbeat, and must not be evicted for it.
constexpr auto kControllers =
    "job,deployment,replicaset,statefulset,daemonset,disruption,garbagecollector,podgc,namespace,"
    "serviceaccount,root-ca-cert-publisher,endpointslice,persistentvolume-binder,pv-protection,"
    "pvc-protection";

}  // namespace

Release Release::present() { return {test::sourcePath("helm/goodput")}; }

std::optional<Release> Release::last() {
  const auto chart = test::cacheFolder() / "release/chart";
  if (!exists(chart)) return std::nullopt;
  return Release{chart};
}

Bed::Bed() {
  // The API server speaks to a proxy without TLS only on a Unix socket.
  proxy_.emplace(test::Arguments{"socat", fmt::format("UNIX-LISTEN:{},fork", files_ / "proxy"),
                                 fmt::format("TCP:127.0.0.1:{}", proxyPort_)});
  controllerManager_.emplace(test::Arguments{
      "kube-controller-manager", fmt::format("--controllers={}", kControllers),
      "--kubeconfig=" + plane_.kubeconfig(), "--root-ca-file=" + plane_.caFile(),
      "--leader-elect=false", "--secure-port=0", "--feature-gates=WatchListClient=false"});
  machine_.createMirror();
  machine_.run("mkdir /bed && mount -o ro /dev/vdb /bed && /bed/start");

  const auto await = [&](const test::Arguments& command) {
    if (test::eventually([&] { return plane_.kubectl(command).ok(); }, kSetUpPatience)) return;
    throw std::runtime_error(plane_.kubectl(command).err + describe());
  };
  await({"wait", "node", kNode, "--for=create"});
  await({"wait", "node", kNode, "--for=condition=Ready"});
  await({"patch", "node", kNode, "--subresource=status", "-p",
         R"({"status": {"capacity": {"nvidia.com/gpu": "1"}}})"});
  await({"apply", "-f", test::sourcePath("tests/e2e/node/cluster.yaml")});
  await({"wait", "daemonsets", "--all", "-A", "--for=jsonpath={.status.numberReady}=1"});
  await({"wait", "node", kNode, R"(--for=jsonpath={.status.allocatable.nvidia\.com/gpu}=1)"});
}

std::string Bed::describe() {
  return machine_.console() + machine_.run("tail -n 20 /var/log/kube*.log /var/log/containerd.log");
}

test::ControlPlaneOptions Bed::planeOptions() const {
  // Whatever the API server sends to a pod, a Service or the kubelet goes through the guest's
  // proxy.
  const auto egress = files_.write("egress.yaml", fmt::format(R"(
apiVersion: apiserver.k8s.io/v1beta1
kind: EgressSelectorConfiguration
egressSelections:
  - name: cluster
    connection: {{proxyProtocol: HTTPConnect, transport: {{uds: {{udsName: "{}"}}}}}}
)",
                                                              files_ / "proxy"));
  return {.scheduler = true,
          .apiServerFlags = {"--egress-selector-config-file=" + egress,
                             "--kubelet-preferred-address-types=InternalIP",
                             "--disable-admission-plugins=TaintNodesByCondition"}};
}

rig::MachineOptions Bed::machineOptions() const {
  const std::string url = plane_.url();
  return {.memoryMiB = 3072,
          .forwards = {fmt::format("hostfwd=tcp:127.0.0.1:{}-:8888", proxyPort_),
                       fmt::format("guestfwd=tcp:{}-cmd:socat - TCP:{}", kApiServer,
                                   url.substr(url.rfind('/') + 1))},
          .disks = {test::cacheFolder() / "node/root.img", packDisk()}};
}

std::string Bed::packDisk() const {
  files_.write("disk/ca.crt", test::readFile(plane_.caFile()));
  files_.write("disk/client.crt", test::readFile(plane_.adminCertificateFile()));
  files_.write("disk/client.key", test::readFile(plane_.adminKeyFile()));
  files_.write("disk/kubeconfig", fmt::format(R"(
apiVersion: v1
kind: Config
current-context: bed
contexts: [{{name: bed, context: {{cluster: bed, user: node}}}}]
users: [{{name: node, user: {{client-certificate: client.crt, client-key: client.key}}}}]
clusters:
  - name: bed
    cluster: {{server: "https://{}", tls-server-name: kubernetes, certificate-authority: ca.crt}}
)",
                                              kApiServer));
  const test::Process pack(
      {test::sourcePath("tests/e2e/node/guest/pack"), files_.path(), test::program("")});
  if (pack.wait(kSetUpPatience) != 0)
    throw std::runtime_error("cannot build the images: " + pack.log());
  return files_ / "disk.img";
}

}  // namespace goodput::node
