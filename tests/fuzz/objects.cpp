#include <nlohmann/json.hpp>

#include "api/devices.h"
#include "api/economics.h"
#include "api/extender.h"
#include "api/node.h"
#include "api/node_job.h"
#include "api/node_report.h"
#include "api/pause.h"
#include "api/placement.h"
#include "api/pod.h"
#include "api/policy.h"
#include "api/pool.h"
#include "api/queues/kueue.h"
#include "api/queues/provisioning.h"
#include "api/scaling/cluster_objects.h"
#include "api/scaling/gate.h"
#include "api/scaling/spec.h"
#include "api/scaling/state.h"
#include "api/scaling/steering.h"
#include "api/scaling/succeeded_pods.h"
#include "api/scaling/volcano.h"
#include "api/storage/claims.h"
#include "api/storage/fluid.h"
#include "api/storage/tier.h"
#include "api/workload_autoscaler.h"
#include "api/workload_report.h"
#include "model/pods.h"
#include "providers/cluster_api_objects.h"
#include "targets.h"
#include "telemetry/prometheus.h"

namespace goodput::fuzz {
namespace {

const std::string kPod = R"({
  "metadata": {"name": "a-0", "namespace": "ml", "labels": {"pod-template-hash": "5f2c"},
    "ownerReferences": [{"kind": "ReplicaSet", "name": "a-5f2c", "controller": true}],
    "annotations": {"goodput.dev/gang-size": "8", "goodput.dev/read-mbps": "100",
      "goodput.dev/step-seconds": "0.5", "goodput.dev/restart-cost": "5m",
      "goodput.dev/progress-port": "8000", "goodput.dev/progress-metric": "steps_total",
      "goodput.dev/last-checkpoint": "2027-01-02T15:04:05Z", "goodput.dev/gpu-memory": "40Gi"}},
  "spec": {"priority": 10, "nodeSelector": {"pool": "h100"},
    "tolerations": [{"key": "a", "operator": "Exists"}],
    "containers": [{"image": "train", "ports": [{"hostPort": 80}],
      "resources": {"requests": {"cpu": "500m"}, "limits": {"nvidia.com/mig-3g.40gb": "1"}}}]},
  "status": {"phase": "Running", "podIP": "127.0.0.1", "startTime": "2027-01-02T15:04:05Z"}})";

constexpr auto kNode = R"({
  "metadata": {"name": "gpu", "labels": {"nvidia.com/gpu.replicas": "4"},
    "annotations": {"goodput.dev/snooze-until": "2027-01-02T15:04:05Z"}},
  "spec": {"taints": [{"key": "a", "effect": "NoSchedule"}]},
  "status": {"allocatable": {"nvidia.com/gpu": "8", "memory": "2Ti"},
    "conditions": [{"type": "Ready", "status": "True"}]}})";

/// The fields of several kinds at once.
constexpr auto kOthers = R"({
  "metadata": {"name": "a", "annotations": {
    "cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size": "8",
    "capacity.cluster-autoscaler.kubernetes.io/gpu-count": "8",
    "capacity.cluster-autoscaler.kubernetes.io/labels": "pool=h100,zone=a",
    "capacity.cluster-autoscaler.kubernetes.io/taints": "gpu=yes:NoSchedule"}},
  "spec": {"replicas": 2, "minMember": 4, "selector": {"matchLabels": {"app": "a"}},
    "scaleTargetRef": {"kind": "Deployment", "name": "a"}, "template": {"spec": {"containers": []}}},
  "status": {"disruptionsAllowed": 1, "nodeRef": {"name": "gpu"}},
  "NodeNames": ["gpu"]})";

constexpr auto kResource = R"({
  "metadata": {"name": "h100", "generation": 2},
  "spec": {"nodeSelector": {"matchExpressions": [{"key": "a", "operator": "In", "values": ["b"]}]},
    "rules": [{"check": "RaidDegraded", "for": "1m"}], "budget": {"maxTainted": "10%"},
    "price": {"nodeHourly": 32}, "scaling": {"maxNodes": 4, "provisionTimeout": "15m"},
    "mode": "Enforce", "pools": ["h100"], "maxHold": "2h", "maxReplicas": 8},
  "status": {"checks": [{"name": "RaidDegraded", "state": "Faulty", "since": "2027-01-02T15:04:05Z"}],
    "taint": {"state": "Tainted", "offences": ["2027-01-02T15:04:05Z"]},
    "totals": {"since": "2027-01-02T15:04:05Z", "through": "2027-01-03T15:04:05Z", "cost": 768},
    "steering": [{"pool": "h100", "wantedNodes": 2, "limits": {"cpu": 96}}],
    "memory": {"enforcing": true, "revision": 3}}})";

constexpr auto kReply = R"({"status": "success", "data": {"resultType": "vector", "result": [
  {"metric": {"__name__": "node_md_disks", "device": "md0"}, "values": [[0, "3"], [15.5, "4"]]}]}})";

/// No JSON, however odd, may make a decoder throw.
std::function<bool(const std::string&)> onJson(void (*decode)(const json::Document&)) {
  return [decode](const std::string& text) {
    return unlessRefused<json::ParseError>([&] { decode(json::Document(text)); });
  };
}

void builtIn(const json::Document& object) {
  api::decodePod(object.root()).requests.gpus();
  model::countCards(api::decodeNode(object.root()));
  api::decodeDisruptionBudget(object.root());
  api::decodeDaemonSet(object.root());
  api::decodeVolume(object.root());
  api::decodeSourceOfVolume(object.root());
  api::decodeClassOfClaim(object.root());
  api::fluid::decodeDataset(object.root());
  api::fluid::decodeDataLoad(object.root());
  api::decodePodGroup(object.root());
  api::decodeJobDeadline(object.root());
  api::decodeSucceededPod(object.root());
  api::volcano::decodeJob(object.root());
  api::volcano::decodeQueue(object.root());
  api::dra::decodeSlice(object.root());
  api::dra::decodeClass(object.root());
  api::dra::decodeClaim(object.root());
  api::kueue::decodeWorkload(object.root());
  api::kueue::decodeQuotaHolder(object.root());
  api::kueue::addGatePatch(object.root());
  api::provisioning::decodeRequest(object.root());
  api::decodeHpa(object.root());
  api::decodeJob(object.root());
  api::decodeCandidates(object.root());
  providers::cluster_api::decodeMachine(object.root());
  providers::cluster_api::decodeGroup(object.root());
}

/// The fields of a Workload, a ClusterQueue, a ProvisioningRequest, a slice and a claim.
const std::string kQueued = R"({
  "metadata": {"name": "a", "labels": {"kueue.x-k8s.io/queue-name": "q"}, "ownerReferences": [{"apiVersion": "v1", "kind": "Pod"}],
    "annotations": {"kueue.x-k8s.io/admission-gated-by": "a/b, goodput.dev/admission"}},
  "spec": {"driver": "gpu.nvidia.com", "nodeName": "n", "provisioningClassName": "check-capacity.autoscaling.x-k8s.io",
    "podSets": [{"count": 2, "minCount": 1, "template": {"spec": {"containers": [{}]}}}],
    "resourceGroups": [{"flavors": [{"resources": [{"name": "gpu", "nominalQuota": "8"}]}]}],
    "selectors": [{"cel": {"expression": "device.driver == 'gpu.nvidia.com'"}}],
    "devices": {"requests": [{"exactly": {"count": 2}}]}},
  "status": {"admission": {"podSetAssignments": [{"count": 2, "resourceUsage": {"gpu": "8"}}]}}})";

void ours(const json::Document& object) {
  api::decodePolicy(object.root());
  api::decodePool(object.root());
  api::decodeTier(object.root());
  api::decodePause(object.root());
  api::decodeAutoscaler(object.root());
  api::decodeWorkloadAutoscaler(object.root());
  api::decodeDiagnosis(object["status"]);
  api::decodeTaintRecord(object["status"]);
  api::decodeTotals(object["status"]["totals"]);
  api::decodeReplicaMemory(object["status"]);
  api::decodeSteerings(object.root());
  api::decodeReportedWorkload(object.root());
  api::decodeAppetites(object.root());
  api::decodeCapacity(object.root());
  api::encodeTierState(api::decodeTierState(object["status"]["memory"]));
  api::encodeState(api::decodeState(object["status"]["memory"]));
}

void review(const json::Document& request) {
  const json::Document answer(api::answerAdmissionReview(
      request.root(), true, [](const auto& pod) { return model::wantsGpus(*pod); }));
  require(answer["response"]["allowed"].flag(), "the webhook refuses no pod");
}

bool borrowedNote(const std::string& note) {
  const Json nodePool{{"metadata", {{"annotations", {{"goodput.dev/borrowed", note}}}}},
                      {"spec", {{"weight", 1}, {"limits", {{"cpu", "96"}}}}}};
  const json::Document stored(nodePool.dump(-1, ' ', false, Json::error_handler_t::replace));
  return api::nodePoolPatch(stored.root(), {.limits = {{"cpu", 96}}})["spec"]["weight"] != 1;
}

void reply(const json::Document& answer) {
  telemetry::PageBuilder page;
  std::vector<telemetry::Label> labels;
  const telemetry::Steps steps{model::Time(), std::chrono::seconds(15), 2};
  for (const auto result : answer["data"]["result"].items()) {
    page.add(telemetry::seriesOf(result, labels));
    telemetry::forEachValue(result, steps, [](int step, double) {
      require(step == 0 || step == 1, "a value falls on a step");
    });
  }
  page.finish();
}

}  // namespace

std::vector<Target> objectTargets() {
  return {{"builtInObject", onJson(builtIn), {kPod, kNode, kOthers, kQueued}},
          {"ownObject", onJson(ours), {kResource}},
          {"admissionReview",
           onJson(review),
           {R"({"request": {"uid": "1", "operation": "CREATE", "object": )" + kPod + "}}"}},
          {"borrowedNote",
           borrowedNote,
           {R"({"weight": {"was": 10, "set": 1}})",
            R"({"weight": {"was": 10, "set": 1}, "cpu": {"set": 96, "was": )" +
                std::string(20'000, '[') + std::string(20'000, ']') + "}}"}},
          {"prometheusReply", onJson(reply), {kReply}}};
}

}  // namespace goodput::fuzz
