// Each pod here has the owner and the labels that its framework's controller gives it.
#include "api/workload.h"

#include <gmock/gmock.h>

#include <string>

#include "api/pod.h"
#include "api/workload_report.h"

namespace goodput::api {
namespace {

using namespace ::testing;
using model::Gang;
using model::Workload;

struct Marks {
  std::string ownerKind;
  std::string ownerName;
  /// The members of JSON objects.
  std::string labels;
  std::string annotations;
  std::string container = "main";
  /// The items of a JSON array.
  std::string env;
};

model::Pod podWith(const Marks& marks) {
  const std::string owner = R"({"controller": true, "uid": "owner-uid", "kind": ")" +
                            marks.ownerKind + R"(", "name": ")" + marks.ownerName + R"("})";
  return decodePod(
      json::Document(R"({"metadata": {"name": "pod", "namespace": "ml", "uid": "pod-uid",
        "ownerReferences": [{"kind": "ConfigMap", "name": "bystander"}, )" +
                     (marks.ownerKind.empty() ? "{}" : owner) + R"(], "labels": {)" + marks.labels +
                     R"(}, "annotations": {)" + marks.annotations +
                     R"(}}, "spec": {"containers": [{"name": ")" + marks.container +
                     R"(", "env": [)" + marks.env + "]}]}}")
          .root());
}

const Workload kBare{"Pod", "ml", "pod", "pod-uid"};
constexpr auto kJobSetLabels =
    R"("jobset.sigs.k8s.io/jobset-name": "llm", "jobset.sigs.k8s.io/jobset-uid": "set-uid")";

TEST(Grouping, ABareOrStaticPodIsItsOwnWorkload) {
  EXPECT_EQ(*podWith({}).workload, kBare);
  EXPECT_EQ(*podWith({"Node", "gpu-0"}).workload, kBare);
}

TEST(Grouping, PodsThatNeedNotRunInStepBelongToTheirControllerAndToNoGang) {
  for (const char* kind : {"Job", "StatefulSet", "RayCluster", "ReplicaSet"}) {
    const model::Pod pod = podWith({kind, "train-1"});
    EXPECT_EQ(*pod.workload, (Workload{kind, "ml", "train-1", "owner-uid"}));
    EXPECT_THAT(pod.gang, IsNull()) << kind;
  }
}

TEST(Grouping, KubeflowsSynchronousJobsAreGangs) {
  for (const std::string kind :
       {"PyTorchJob", "TFJob", "MPIJob", "JAXJob", "PaddleJob", "XGBoostJob"}) {
    const model::Pod pod = podWith({kind, "bert"});
    EXPECT_EQ(*pod.workload, (Workload{kind, "ml", "bert", "owner-uid"}));
    EXPECT_THAT(pod.gang, Pointee(Gang{kind + "/bert"}));
  }
}

TEST(Grouping, ADeploymentStaysOneWorkloadAcrossARollout) {
  const Workload deployment{"Deployment", "ml", "rag-server"};
  EXPECT_EQ(*podWith({"ReplicaSet", "rag-server-5d9c", R"("pod-template-hash": "5d9c")"}).workload,
            deployment);
  EXPECT_EQ(*podWith({"ReplicaSet", "rag-server-77fb", R"("pod-template-hash": "77fb")"}).workload,
            deployment);
}

TEST(Grouping, TheJobsOfAJobSetAreOneWorkloadAndOneGang) {
  for (const char* job : {"llm-leader-0", "llm-workers-3"}) {
    const model::Pod pod = podWith({"Job", job, kJobSetLabels});
    EXPECT_EQ(*pod.workload, (Workload{"JobSet", "ml", "llm", "set-uid"}));
    EXPECT_THAT(pod.gang, Pointee(Gang{"JobSet/llm"}));
  }
}

TEST(Grouping, ATrainJobIsKnownThoughTrainerPutsNoLabelOnItsPods) {
  for (const char* job : {"llm-node-0", "llm-launcher-0"}) {
    const model::Pod pod = podWith({"Job", job, kJobSetLabels, "", "node"});
    EXPECT_EQ(*pod.workload, (Workload{"TrainJob", "ml", "llm", "set-uid"}));
    EXPECT_THAT(pod.gang, Pointee(Gang{"TrainJob/llm"}));
  }
  EXPECT_EQ(podWith({"Job", "llm", "", "", "node"}).workload->kind, "Job");
}

TEST(Grouping, ALeaderWorkerSetIsOneWorkloadWithAGangForEachGroup) {
  const auto member = [](const char* statefulSet, const std::string& group) {
    return podWith({"StatefulSet", statefulSet,
                    R"("leaderworkerset.sigs.k8s.io/name": "vllm",
                       "leaderworkerset.sigs.k8s.io/group-key": ")" +
                        group + '"',
                    R"("leaderworkerset.sigs.k8s.io/size": "4")"});
  };
  const Workload set{"LeaderWorkerSet", "ml", "vllm"};
  EXPECT_EQ(*member("vllm", "a1").workload, set);
  EXPECT_EQ(*member("vllm-1", "b2").workload, set);
  EXPECT_THAT(member("vllm", "a1").gang, Pointee(Gang{"LeaderWorkerSet/a1", 4}));
  EXPECT_THAT(member("vllm-1", "b2").gang, Pointee(Gang{"LeaderWorkerSet/b2", 4}));
}

TEST(Grouping, AGangSchedulerOrAnAnnotationMakesAGangOfAnyPods) {
  const auto gang = [](const char* labels, const char* annotations) {
    return podWith({"Job", "train", labels, annotations}).gang;
  };
  EXPECT_THAT(gang(R"("scheduling.x-k8s.io/pod-group": "g")", ""), Pointee(Gang{"PodGroup/g"}));
  EXPECT_THAT(gang("", R"("scheduling.k8s.io/group-name": "g")"), Pointee(Gang{"Volcano/g"}));
  EXPECT_THAT(gang(R"("kueue.x-k8s.io/pod-group-name": "g")",
                   R"("kueue.x-k8s.io/pod-group-total-count": "3")"),
              Pointee(Gang{"Kueue/g", 3}));
  EXPECT_THAT(gang("", R"("goodput.dev/gang-size": "8")"), Pointee(Gang{"Job/train", 8}));
}

TEST(Grouping, KueueNamesItsGroupInALabelOrAnAnnotation) {
  const std::string group = R"("kueue.x-k8s.io/pod-group-name": "g",
                               "kueue.x-k8s.io/pod-group-total-count": "3")";
  EXPECT_THAT(podWith({"StatefulSet", "web", "", group}).gang, Pointee(Gang{"Kueue/g", 3}));

  const std::string oneByOne = group + R"(, "kueue.x-k8s.io/pod-group-fast-admission": "true")";
  EXPECT_THAT(podWith({"StatefulSet", "web", "", oneByOne}).gang, Pointee(Gang{"Kueue/g"}));
}

TEST(Grouping, TheHostsOfARayReplicaAreAGangAndTheHeadKeepsItsNode) {
  const model::Pod host = podWith({"RayCluster", "ray", R"("ray.io/node-type": "worker",
      "ray.io/worker-group-replica-name": "big-xh3hf")"});
  EXPECT_THAT(host.gang, Pointee(Gang{"Ray/big-xh3hf"}));
  EXPECT_EQ(host.constraints().unmovable, "");

  const model::Pod head = podWith({"RayCluster", "ray", R"("ray.io/node-type": "head")"});
  EXPECT_THAT(head.gang, IsNull());
  EXPECT_EQ(head.constraints().unmovable, "the Ray cluster that it heads");
}

std::string torchNodes(const std::string& value) {
  return R"({"name": "PET_NNODES", "value": ")" + value + R"("})";
}

TEST(Grouping, APyTorchJobsSizeIsTheFewestNodesThatTorchrunIsGiven) {
  const auto size = [](const std::string& env, const char* annotations = "") {
    return podWith({"PyTorchJob", "bert", "", annotations, "pytorch", env}).gang->size;
  };
  EXPECT_EQ(size(torchNodes("2:8")), 2);
  EXPECT_EQ(size(torchNodes("4")), 4);
  EXPECT_EQ(size(torchNodes("1") + ',' + torchNodes("3:5")), 3);
  EXPECT_EQ(size(torchNodes("$(NODES)")), std::nullopt);
  EXPECT_EQ(size(torchNodes("2:8"), R"("goodput.dev/gang-size": "6")"), 6);
}

TEST(Grouping, WithoutItsPodGroupAPodFallsToTheLaterRules) {
  const std::string group = R"("scheduling.k8s.io/group-name": "g")";
  const auto later = [](const Marks& marks) { return gangWithoutPodGroup(podWith(marks)); };
  EXPECT_THAT(later({"ReplicaSet", "web", "", group}), IsNull());
  EXPECT_THAT(later({"Job", "llm-0", kJobSetLabels, group}), Pointee(Gang{"JobSet/llm"}));
  EXPECT_THAT(later({"Job", "train", "", group + R"(, "goodput.dev/gang-size": "8")"}),
              Pointee(Gang{"Job/train", 8}));
  EXPECT_THAT(later({"PyTorchJob", "bert", "", group, "pytorch", torchNodes("2:8")}),
              Pointee(Gang{"PyTorchJob/bert", 2}));
}

TEST(Grouping, AnOwnerThatCouldNotExistIsIgnored) {
  EXPECT_EQ(*podWith({"_Job", "train"}).workload, kBare);
  EXPECT_EQ(*podWith({"Job", std::string(100'000, 'x')}).workload, kBare);
}

TEST(Grouping, AJobThatIsRunAgainGetsANewReport) {
  const std::string first = workloadReportName({"Job", "ml", "Train_1", "first"});
  EXPECT_THAT(first, MatchesRegex("job-train-1-[0-9a-f]{5}"));
  EXPECT_NE(first, workloadReportName({"Job", "ml", "Train_1", "second"}));
}

}  // namespace
}  // namespace goodput::api
