// Each pod here has the owner and the labels that its framework's controller gives it.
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
};

model::Pod podWith(const Marks& marks) {
  const std::string owner = R"({"controller": true, "uid": "owner-uid", "kind": ")" +
                            marks.ownerKind + R"(", "name": ")" + marks.ownerName + R"("})";
  return decodePod(
      json::Document(R"({"metadata": {"name": "pod", "namespace": "ml", "uid": "pod-uid",
        "ownerReferences": [{"kind": "ConfigMap", "name": "bystander"}, )" +
                     (marks.ownerKind.empty() ? "{}" : owner) + R"(], "labels": {)" + marks.labels +
                     R"(}, "annotations": {)" + marks.annotations +
                     R"(}}, "spec": {"containers": [{"name": ")" + marks.container + R"("}]}})")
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
  for (const char* kind : {"Job", "StatefulSet", "RayCluster", "ReplicaSet", "TFJob"}) {
    const model::Pod pod = podWith({kind, "train-1"});
    EXPECT_EQ(*pod.workload, (Workload{kind, "ml", "train-1", "owner-uid"}));
    EXPECT_THAT(pod.gang, IsNull()) << kind;
  }
}

TEST(Grouping, KubeflowsSynchronousJobsAreGangs) {
  for (const std::string kind : {"PyTorchJob", "MPIJob", "JAXJob", "PaddleJob", "XGBoostJob"}) {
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
