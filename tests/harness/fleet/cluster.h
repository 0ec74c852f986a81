#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "fleet/cluster_api.h"
#include "fleet/fleet.h"

namespace goodput::fleet {

/// Chart values that grant every right.
inline constexpr auto kAllPermissions = "permissions: {taint: true, scale: true, evict: true}\n";

inline constexpr auto kTaintKey = "status-taint.cluster-autoscaler.kubernetes.io/goodput-degraded";

struct Launch {
  /// In place of the one for the Deployment's ServiceAccount.
  std::string kubeconfig;
  test::Environment environment;
};

/// One replica of the operator, as a local process. Its log spans its restarts.
class Operator {
 public:
  /// Each flag that ends in `listen` is moved to a free loopback port.
  Operator(test::Arguments command, const std::string& kubeconfig,
           test::Environment environment = {});

  /// Returns once it is ready.
  void start();
  void restart() {
    kill();
    start();
  }
  /// Sends SIGTERM, and returns the exit code.
  std::optional<int> stop() { return process_->stop(); }
  void kill() { process_.reset(); }
  const test::Process& process() const { return *process_; }

  /// The HOST:PORT that a flag was given.
  std::string endpoint(const std::string& flag = "--listen") const { return endpoints_.at(flag); }
  /// Such as "/metrics"; empty unless the answer is a success.
  std::string fetch(const std::string& path) const;
  std::string log() const { return test::readFile(files_ / "log"); }

 private:
  test::Arguments command_;
  test::Environment environment_;
  std::map<std::string, std::string> endpoints_;
  test::TempDir files_;
  std::optional<test::Process> process_;
};

/// Everything at once: a real control plane, a modelled fleet, and the chart.
class Cluster {
 public:
  static constexpr auto kNamespace = "goodput-system";

  /// Tests that bind their own pods start faster with `{}`.
  explicit Cluster(test::ControlPlaneOptions options = {.scheduler = true,
                                                        .controllerManager = true});

  /// `helm upgrade --install goodput`, with these values over those that point the chart at the
  /// fleet's exporters and sample them every 500ms. The chart's pods land on the node `system`.
  void install(std::string_view values = kAllPermissions);
  /// Stops the operators, as deleting their Deployment would, and runs `helm uninstall`.
  void uninstall();
  /// Runs one more replica with the Deployment's own command and ServiceAccount.
  Operator& startOperator(const test::Arguments& moreFlags = {}, const Launch& launch = {});
  /// No Service works here, so this points the admission webhook at a replica on loopback.
  void routeWebhookTo(const Operator& replica);
  /// Made on first use.
  ClusterApi& clusterApi();

  void apply(std::string_view manifests) const { plane.apply(manifests); }
  /// Throws if it fails.
  std::string kubectl(const test::Arguments& arguments) const;
  void createPod(const PodSpec& pod);
  void createJob(const PodSpec& pod, int pods);
  void resizeJob(const std::string& name, int pods, const std::string& ns = "default");

  /// These read the API server, and give an empty document for what does not exist.
  json::Document node(const std::string& name);
  json::Document pod(const std::string& name, const std::string& ns = "default");
  /// One of ours: `resource("gpupools", "h100")`.
  json::Document resource(const std::string& plural, const std::string& name,
                          const std::string& ns = {});
  /// The nodes that carry our taint, each with its VALUE:EFFECT.
  std::map<std::string, std::string> taints();
  /// The nodes of the running pods that match a label selector, sorted.
  std::vector<std::string> nodesRunning(const std::string& selector,
                                        const std::string& ns = "default");
  /// "REASON: MESSAGE" for each Event about an object of this name.
  std::vector<std::string> events(const std::string& name);
  /// The operators' logs and our resources, for a test that failed.
  std::string describe() const;

  test::ControlPlane plane;
  kube::Client client;
  Fleet fleet;

 private:
  /// Writes out the Secrets' files that the command names, and points it at them.
  void mountSecrets(json::View pod, test::Arguments& command);

  test::TempDir files_;
  std::optional<ClusterApi> clusterApi_;
  std::vector<std::unique_ptr<Operator>> operators_;
};

/// "STATUS/REASON: MESSAGE" of one of an object's conditions; empty if it has none of that type.
std::string condition(const json::Document& object, std::string_view type);

}  // namespace goodput::fleet
