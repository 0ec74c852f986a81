// What scaling is told of the pods that the fleet does not hold: those that have succeeded, and
// those that Volcano has yet to allow.
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "api/pod.h"
#include "api/scaling/cluster_objects.h"
#include "api/scaling/succeeded_pods.h"
#include "api/scaling/volcano.h"
#include "kube/time.h"

namespace goodput::api {
namespace {

using namespace ::testing;
using namespace std::chrono_literals;
using model::Gang;
using model::Workload;

constexpr auto kNoon = "2026-05-01T12:00:00Z";

template <typename T>
model::Shared<T> decoded(T (*decode)(json::View), const Json& object) {
  return std::make_shared<const T>(decode(json::Document(object.dump()).root()));
}

Json patched(Json object, const char* patch) {
  object.merge_patch(Json::parse(patch));
  return object;
}

Json ownedBy(const std::string& apiVersion, const std::string& kind, const std::string& name) {
  return Json::array({{{"apiVersion", apiVersion},
                       {"kind", kind},
                       {"name", name},
                       {"uid", name + "-uid"},
                       {"controller", true}}});
}

TEST(JobDeadline, RunsFromTheStartUntilTheJobEndsOrIsSuspended) {
  const Json job{{"metadata", {{"name", "train"}, {"namespace", "ml"}}},
                 {"spec", {{"activeDeadlineSeconds", 600}}},
                 {"status", {{"startTime", kNoon}}}};
  EXPECT_EQ(*decoded(decodeJobDeadline, job),
            (JobDeadline{"ml/train", *kube::parseTime(kNoon) + 10min}));
  for (const char* patch :
       {R"({"spec": {"activeDeadlineSeconds": null}})", R"({"spec": {"suspend": true}})",
        R"({"status": null})",
        R"({"status": {"conditions": [{"type": "Failed", "status": "True"}]}})"}) {
    EXPECT_EQ(*decoded(decodeJobDeadline, patched(job, patch)), std::nullopt) << patch;
  }
}

/// A member of a gang of three.
Json member(const std::string& job, const char* patch = "{}") {
  return patched(
      {{"metadata",
        {{"namespace", "ml"},
         {"ownerReferences", ownedBy("batch/v1", "Job", job)},
         {"annotations", {{"goodput.dev/gang", "ring"}, {"goodput.dev/gang-size", "3"}}}}}},
      patch);
}

TEST(SucceededMembers, MatterOnlyToAGangThatWaitsWithTooFewPods) {
  const auto waits = decoded(decodePod, member("a"));
  const auto runs = decoded(decodePod, member("a", R"({"spec": {"nodeName": "gpu-0"}})"));
  EXPECT_THAT(findShortGangs({waits, runs}, {}), ElementsAre(Key("ml/Gang/ring")));
  EXPECT_THAT(findShortGangs({runs, runs}, {}), IsEmpty());
  EXPECT_THAT(findShortGangs({waits, runs, runs}, {}), IsEmpty());
  EXPECT_THAT(findShortGangs({waits, runs, runs}, {{"ml/Gang/ring", 4}}), SizeIs(1));
}

TEST(SucceededMembers, AreThoseOfTheGangsPresentRun) {
  const ShortGang gang = findShortGangs({decoded(decodePod, member("now"))}, {}).begin()->second;
  const auto count = [&](std::size_t pods, const Json& pod) {
    return countSucceeded(gang, {pods, decoded(decodeSucceededPod, pod)});
  };
  EXPECT_EQ(count(2, member("now")), 2);
  EXPECT_EQ(count(3, member("now")), 3);
  EXPECT_EQ(count(1, member("launcher")), 1);
  EXPECT_EQ(count(3, member("yesterday")), 0);
  model::List<SucceededPod> bare;
  for (const char* name : {"a", "b", "c", "d"}) {
    Json pod = member(name);
    pod["metadata"].erase("ownerReferences");
    pod["metadata"]["name"] = name;
    bare.push_back(decoded(decodeSucceededPod, pod));
  }
  EXPECT_EQ(countSucceeded(gang, bare), 1) << "three of them were an earlier run";
  EXPECT_EQ(count(2, member("now", R"({"metadata": {"namespace": "other"}})")), 0);
  EXPECT_EQ(count(2, member("now", R"({"metadata": {"deletionTimestamp": "now"}})")), 0);
}

TEST(SucceededMembers, CountThoughVolcanoGaveThemAGroupOfOne) {
  const auto pod = decoded(decodeSucceededPod, member("train", R"({"metadata": {"annotations":
      {"goodput.dev/gang": null, "scheduling.k8s.io/group-name": "auto"}}})"));
  EXPECT_EQ(countSucceeded({"ml", "Job/train", 3}, {pod}), 1);
}

class ExpectedPods : public Test {
 protected:
  static Json group(const std::string& name, int minMember, int gpus, const char* patch = "{}") {
    const Json minResources{{"cpu", "12"},
                            {"pods", minMember},
                            {"count/pods", minMember},
                            {"nvidia.com/gpu", gpus},
                            {"requests.nvidia.com/gpu", gpus}};
    return patched(
        {{"apiVersion", "scheduling.volcano.sh/v1beta1"},
         {"metadata", {{"name", name}, {"namespace", "ml"}, {"creationTimestamp", kNoon}}},
         {"spec", {{"minMember", minMember}, {"minResources", minResources}}},
         {"status", {{"phase", "Pending"}}}},
        patch);
  }

  void add(const Json& group) { objects.groups.push_back(decoded(decodePodGroup, group)); }

  void addGroupOfJob(int minMember) {
    Json ofJob = group("llm-group", minMember, 16, R"({"spec": {"priorityClassName": "high"}})");
    ofJob["metadata"]["ownerReferences"] = ownedBy("batch.volcano.sh/v1alpha1", "Job", "llm");
    objects.groups = {decoded(decodePodGroup, ofJob)};
  }

  void addJob() {
    objects.jobs = model::List<volcano::Job>{decoded(volcano::decodeJob, Json::parse(R"({
      "metadata": {"name": "llm", "namespace": "ml", "uid": "llm-uid"},
      "spec": {"volumes": [{"volumeClaimName": "data"}], "tasks": [
        {"name": "worker", "replicas": 4, "minAvailable": 2, "template": {
          "metadata": {"annotations": {"goodput.dev/read-mbps": "100"}},
          "spec": {"nodeSelector": {"pool": "h100"}, "schedulingGates": [{"name": "later"}],
            "containers": [{"image": "llm:1", "resources": {"limits": {"nvidia.com/gpu": 8}}}]}}},
        {"name": "launcher", "replicas": 1, "template": {"spec": {"containers": [{}]}}}]}})"))};
  }

  model::List<model::Pod> expected() const { return volcano::expectedPods(objects, pods); }

  /// "NAME:GPUS" for each.
  std::vector<std::string> summary() const {
    std::vector<std::string> lines;
    for (const auto& pod : expected()) {
      lines.push_back(pod->meta.name + ':' +
                      std::to_string(static_cast<int>(pod->requests.gpus())));
    }
    return lines;
  }

  volcano::Objects objects{
      .priorityClasses = {
          decoded(volcano::decodePriorityClass, {{"metadata", {{"name", "high"}}}, {"value", 100}}),
          decoded(volcano::decodePriorityClass,
                  {{"metadata", {{"name", "usual"}}}, {"value", 7}, {"globalDefault", true}})}};
  model::List<model::Pod> pods;
};

TEST_F(ExpectedPods, LookAsTheJobsOwnWill) {
  addGroupOfJob(3);
  addJob();
  ASSERT_THAT(summary(), ElementsAre("llm-worker-0:8", "llm-worker-1:8", "llm-launcher-0:0"));

  const model::Pod pod = *expected().front();
  EXPECT_EQ(*pod.workload, (Workload{"Job", "ml", "llm", "llm-uid"}));
  EXPECT_THAT(pod.gang, Pointee(Gang{"Volcano/llm-group"}));
  EXPECT_EQ(pod.meta.created, kube::parseTime(kNoon));
  EXPECT_EQ(pod.priority, 100);
  EXPECT_EQ(pod.image, "llm:1");
  EXPECT_EQ(pod.hints().readMBps, 100);
  EXPECT_THAT(pod.constraints().nodes.terms, SizeIs(1));
  EXPECT_THAT(pod.constraints().claims, ElementsAre("ml/data"));
  EXPECT_EQ(pod.phase, model::Pod::Phase::Pending);
  EXPECT_TRUE(pod.unschedulable);
  EXPECT_THAT(pod.gates, IsEmpty());
}

TEST_F(ExpectedPods, AreAsManyAsMinMember) {
  addJob();
  addGroupOfJob(4);
  EXPECT_THAT(summary(), ElementsAre("llm-worker-0:8", "llm-worker-1:8", "llm-worker-2:8",
                                     "llm-launcher-0:0"));
  addGroupOfJob(1);
  EXPECT_THAT(expected(), ElementsAre(Pointee(Field(&model::Pod::gang, IsNull()))));
  addGroupOfJob(6);
  EXPECT_THAT(summary(), IsEmpty()) << "the Job has five pods, and can never start";
}

TEST_F(ExpectedPods, WaitForTheirJobUnlessJobsCannotBeRead) {
  addGroupOfJob(2);
  EXPECT_THAT(summary(), ElementsAre("llm-group-worker-0:8", "llm-group-worker-1:8"));
  objects.jobs.emplace();
  EXPECT_THAT(summary(), IsEmpty());
}

TEST_F(ExpectedPods, ShareMinResourcesInWholeGpus) {
  add(group("mpi", 3, 16));
  ASSERT_THAT(summary(), ElementsAre("mpi-worker-0:8", "mpi-worker-1:8", "mpi-helper-0:0"));

  const model::Pod pod = *expected().front();
  EXPECT_EQ(pod.requests, (model::Resources{.cpus = 4, .others = {{"nvidia.com/gpu", 8}}}));
  EXPECT_EQ(*pod.workload, (Workload{"PodGroup", "ml", "mpi"}));
  EXPECT_EQ(pod.priority, 7);
  EXPECT_TRUE(
      pod.constraints().tolerates({"nvidia.com/gpu", "present", model::Effect::NoSchedule}));
}

TEST_F(ExpectedPods, AreNoneForAGroupThatNoNodeWouldGivePods) {
  for (
      const char* patch :
      {R"({"status": {"phase": "Running"}})", R"({"status": {"succeeded": 1}})",
       R"({"spec": {"minResources": null}})", R"({"apiVersion": "scheduling.x-k8s.io/v1alpha1"})",
       R"({"metadata": {"deletionTimestamp": "now"}})",
       R"({"metadata": {"ownerReferences": [{"apiVersion": "apps/v1", "kind": "ReplicaSet"}]}})"}) {
    objects.groups = {decoded(decodePodGroup, group("g", 2, 16, patch))};
    EXPECT_THAT(summary(), IsEmpty()) << patch;
  }
}

TEST_F(ExpectedPods, GiveWayToTheFirstRealPod) {
  add(group("g", 2, 16));
  pods = {decoded(
      decodePod,
      member("a", R"({"metadata": {"annotations": {"scheduling.k8s.io/group-name": "g"}}})"))};
  EXPECT_THAT(summary(), IsEmpty());
}

TEST_F(ExpectedPods, StayWithinTheirQueueByPriority) {
  const Json queue = Json::parse(R"({"metadata": {"name": "default"},
      "spec": {"capability": {"nvidia.com/gpu": "16", "cpu": "0"}},
      "status": {"state": "Open", "allocated": {"nvidia.com/gpu": "8"}}})");
  objects.queues = {decoded(volcano::decodeQueue, queue)};
  add(group("a", 1, 8));
  add(group("b", 1, 8, R"({"spec": {"priorityClassName": "high"}})"));
  add(group("c", 1, 8, R"({"spec": {"queue": "other"}})"));
  EXPECT_THAT(summary(), ElementsAre("b-worker-0:8", "c-worker-0:8"));

  objects.queues = {
      decoded(volcano::decodeQueue, patched(queue, R"({"status": {"state": "Closed"}})"))};
  EXPECT_THAT(summary(), ElementsAre("c-worker-0:8"));
}

TEST_F(ExpectedPods, AreBoundedAndHugeGroupsCrowdNobodyOut) {
  add(group("absurd", 2'000'000'000, 2'000'000'000));
  add(group("big", volcano::mostExpectedPods, volcano::mostExpectedPods));
  add(group("negative", -3, 8));
  add(group("small", 2, 2));
  EXPECT_THAT(summary(),
              ElementsAre("negative-worker-0:8", "small-worker-0:1", "small-worker-1:1"));
}

}  // namespace
}  // namespace goodput::api
