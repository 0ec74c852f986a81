#include "tutorial.h"

#include <fmt/core.h>

#include "fleet/fixture.h"
#include "scene.h"
#include "support/paths.h"

namespace goodput::docs {
namespace {

using namespace ::testing;

TEST(ShownOutput, MayDifferOnlyInSpacingTimesNoiseAndWhatItLeavesOut) {
  const std::string printed = "READS  20,100 MB/s\nHeld for 12s: StorageBound, until 10:04:59 UTC.";
  EXPECT_TRUE(shows("READS 20,000 MB/s Held for 1m03s: ... until 15:00:00 UTC.", printed));
  EXPECT_FALSE(shows("READS 18,000 MB/s", printed));
  EXPECT_FALSE(shows("READS MB/s", printed));
  EXPECT_FALSE(shows("Held ... READS", printed));
  EXPECT_FALSE(shows("Held ... AboveCeiling", printed));
}

class Tutorial : public Test, public Scene {
 protected:
  void SetUp() override {
    if (!fleet::servesVolumeAttributesClasses(plane)) GTEST_SKIP() << "needs Kubernetes 1.34";
  }

  void TearDown() override {
    if (HasFailure()) std::cout << describe();
  }

  /// Runs the page's next block, which must contain `phrase`. A block whose output is shown only
  /// reads, so it is run until it prints that.
  std::string follow(const std::string& phrase) {
    const auto& [commands, shown] = steps.at(next++);
    if (commands.find(phrase) == std::string::npos)
      throw std::runtime_error(fmt::format("expected {} in:\n{}", phrase, commands));
    test::Result result;
    const bool asShown = test::eventually([&] {
      result = shell(commands);
      return shown.empty() || (result.ok() && shows(shown, result.out));
    });
    // The log is where an author finds the output for the page.
    std::cout << "$ " << commands << result.out << result.err << std::endl;
    if (!asShown || !result.ok()) throw std::runtime_error("the tutorial shows:\n" + shown);
    return result.out;
  }

  /// The page keeps the default timers, which are minutes.
  void hurry(const std::string& resource, const std::string& spec) const {
    kubectl({"patch", resource, "--type=merge", "-p", R"({"spec": )" + spec + '}'});
  }

  void observe() {
    follow("goodput init");
    follow("goodput status");
  }

  void taint() {
    hurry("nodehealthpolicy/h100", R"({"rules": [{"check": "RaidDegraded", "clearAfter": "1s"}]})");
    startRebuild();
    follow("nodes --faulty");
    EXPECT_THAT(taints(), IsEmpty());

    follow("permissions.taint=true");
    follow("get node h100-4");
    EXPECT_THAT(taints(), ElementsAre(Key(kFaultyNode)));
    EXPECT_THAT(nodesRunning("job-name=train"), Contains(kFaultyNode));

    finishRebuild();
    ASSERT_EVENTUALLY(taints(), IsEmpty());
  }

  void buyBandwidth() {
    follow("volumeAttributes:");
    hurry("storagetier/datasets", R"({"scaling": {"window": "3s"}})");
    setReads(8'000);
    follow("goodput status");
    follow("explain tier/datasets");
    EXPECT_EQ(volume.asked(), "20g");

    follow("permissions.storage=true");
    ASSERT_EVENTUALLY(volume.asked(), "80g");
    fleet.setTier("datasets", {.sharedMBps = 80'000});
    volume.finishChange();
    follow("explain tier/datasets");
    follow("goodput status");
  }

  void chooseCeiling() {
    EXPECT_THAT(shell("kubectl goodput cost --by workload -A").checked(),
                AllOf(HasSubstr("PER GPU-H"), HasSubstr("train")));
    EXPECT_THAT(follow("goodput simulate"), AllOf(HasSubstr("PER PRODUCTIVE GPU-H"),
                                                  HasSubstr("MEAN WAIT"), HasSubstr("\ngoodput ")));
  }

  void hold() {
    follow("kind: PoolAutoscaler");
    hurry("poolautoscaler/training", R"({"window": "4s", "startupGrace": "0s"})");

    follow("admission.enabled=true");
    rollOut();
    setReads(25'000);
    follow("goodput status");
    follow("patch job");
    follow("goodput queue");
    follow("explain job/train");
    EXPECT_EQ(gatedPods(), 2);
    EXPECT_THAT(nodesRunning("job-name=train"), SizeIs(6));
    ASSERT_EVENTUALLY(events("train"), Contains(StartsWith("StorageBound: 2 more nodes")));

    setReads(8'000);
    ASSERT_EVENTUALLY(gatedPods(), 0);
  }

  /// The modelled kubelet runs no operator, so this does what the Deployment's rollout would.
  void rollOut() {
    replica->stop();
    replica = &startOperator();
    routeWebhookTo(*replica);
    ASSERT_EVENTUALLY(plane
                          .kubectl({"create", "--dry-run=server", "-o=json", "-f", "-"},
                                   fleet::podManifest({"probe"}))
                          .out,
                      HasSubstr("schedulingGates"));
  }

  std::size_t gatedPods() const {
    return std::ranges::count(
        kubectl({"get", "pods", R"(-o=jsonpath={range ..schedulingGates[*]}{"\n"}{end})"}), '\n');
  }

  const std::vector<Step> steps = stepsOf(test::readFile(test::sourcePath("docs/tutorial.md")));
  std::size_t next = 0;
};

TEST_F(Tutorial, EveryCommandDoesWhatThePageSays) {
  observe();
  ASSERT_NO_FATAL_FAILURE(taint());
  ASSERT_NO_FATAL_FAILURE(buyBandwidth());
  chooseCeiling();
  ASSERT_NO_FATAL_FAILURE(hold());
  follow("goodput pause");
  EXPECT_THAT(kubectl({"get", "pauses", "-o=name"}), Not(IsEmpty()));
  follow("goodput resume");
  EXPECT_THAT(kubectl({"get", "pauses", "-o=name"}), IsEmpty());
  EXPECT_EQ(next, steps.size());
}

}  // namespace
}  // namespace goodput::docs
