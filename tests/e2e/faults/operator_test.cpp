// What the operator's own surroundings can do to it.
#include <csignal>

#include "kube/time.h"
#include "troubled.h"

namespace goodput::fleet {
namespace {

using namespace std::chrono_literals;
using namespace ::testing;

using Faults = Troubled;

TEST_F(Faults, AFrozenLeaderIsReplacedAndWritesNothingWhenItWakes) {
  Operator& first = addReplica();
  ASSERT_NO_FATAL_FAILURE(expectATaintToComeAndGo("h100-0"));
  const Operator& second = addReplica();

  first.process().signal(SIGSTOP);
  fleet.setArray("h100-1", RaidArray::memberFailed());
  ASSERT_EVENTUALLY(second.log(), HasSubstr("wrote taints node=h100-1"));
  fleet.setArray("h100-2", RaidArray::memberFailed());
  const auto before = first.log().size();
  first.process().signal(SIGCONT);

  EXPECT_EQ(first.process().wait(), 1);
  EXPECT_THAT(first.log().substr(before), Not(HasSubstr("wrote taints")));
  EXPECT_LE(overcharge(), 0);
}

TEST_F(Faults, WorkGoesOnAfterTheApiServerRestartsOrConnectionsGoSilent) {
  addReplica();
  const auto revived = [&] {
    revive();
    return taints();
  };
  fleet.setArray("h100-0", RaidArray::memberFailed());
  ASSERT_EVENTUALLY(taints(), SizeIs(1));

  plane.restartApiServer();
  fleet.setArray("h100-1", RaidArray::memberFailed());
  ASSERT_EVENTUALLY(revived(), ElementsAre(Key("h100-0"), Key("h100-1")));

  access->relay.blackHole();
  fleet.setArray("h100-2", RaidArray::memberFailed());
  ASSERT_EVENTUALLY(revived(), ElementsAre(Key("h100-0"), Key("h100-1"), Key("h100-2")));
  EXPECT_LE(overcharge(), 0);
}

TEST_F(Faults, WorkGoesOnWhileThrottledAndAfterTheTokenAndTheCaRotate) {
  access->setThrottled(true);
  Operator& replica = addReplica();
  // Its lists at start-up are the requests that are likeliest to overlap.
  ASSERT_TRUE(test::eventually([&] {
    if (access->hasAnswered429()) return true;
    replica.restart();
    return false;
  }));
  ASSERT_NO_FATAL_FAILURE(expectATaintToComeAndGo("h100-0"));
  access->setThrottled(false);

  const test::Arguments withRevoked{"get",
                                    "nodes",
                                    "--kubeconfig=/dev/null",
                                    "--server=" + plane.url(),
                                    "--certificate-authority=" + plane.caFile(),
                                    "--token=" + access->rotateToken()};
  ASSERT_EVENTUALLY(plane.kubectl(withRevoked).err, HasSubstr("logged in"));
  access->rotateCa();
  access->relay.drop();
  ASSERT_NO_FATAL_FAILURE(expectATaintToComeAndGo("h100-1"));
  EXPECT_THAT(replica.log(), Not(HasSubstr("eyJ")));
}

TEST_F(Faults, AStepOfTheClockFiresNoTimerAndBillsNoHour) {
  if (sanitized()) GTEST_SKIP() << "needs libfaketime";
  const Operator& replica = addReplica();
  fleet.change("h100-0", [](Hardware& hardware) { hardware.drives[0].alarm = true; });
  ASSERT_EVENTUALLY(resource("nodereports", "h100-0")["status"]["health"].string(), "Faulty");

  // Forwards and then back, but not to before the server's certificate was made.
  for (const char* offset : {"+4d", "+2d"}) {
    stepClock(offset);
    fleet.awaitScrapes(6);
    const auto from = replica.log().size();
    ASSERT_NO_FATAL_FAILURE(expectATaintToComeAndGo("h100-1"));
    const auto logged = kube::parseTime(replica.log().substr(from, 24));
    ASSERT_GT(std::chrono::abs(*logged - kube::wallClock()), 24h) << "the clock did not step";

    EXPECT_THAT(taints(), IsEmpty());
    const auto pool = resource("gpupools", "h100");
    EXPECT_LT(pool["status"]["totals"]["cost"].number(), kPrice * kNodeCount / 4);
  }
}

TEST_F(Faults, AHangingExporterOrANamesakeNodeMisleadsNobody) {
  addReplica();
  fleet.setArray("h100-0", RaidArray::memberFailed());
  ASSERT_EVENTUALLY(taints(), SizeIs(1));
  fleet.setMonitoring("h100-0", Monitoring::Hanging);
  ASSERT_NO_FATAL_FAILURE(expectATaintToComeAndGo("h100-1"));
  ASSERT_EVENTUALLY(resource("nodereports", "h100-0")["status"]["health"].string(), "Unknown");
  EXPECT_THAT(taints(), ElementsAre(Key("h100-0")));

  fleet.removeNode("h100-0");
  fleet.addNode("h100-0");
  const auto report = [&] { return resource("nodereports", "h100-0")["status"].dump(); };
  ASSERT_EVENTUALLY(report(), AllOf(HasSubstr(node("h100-0")["metadata"]["uid"].string()),
                                    HasSubstr(R"("health":"Healthy")")));
  EXPECT_THAT(report(), Not(HasSubstr("offences")));
  EXPECT_THAT(taints(), IsEmpty());
}

TEST_F(Faults, DeletingTheCrdsReleasesTaintsAndRestoringThemResumesWork) {
  const Operator& replica = addReplica();
  fleet.setArray("h100-0", RaidArray::memberFailed());
  ASSERT_EVENTUALLY(taints(), SizeIs(1));

  deleteCrds();
  ASSERT_EVENTUALLY(taints(), IsEmpty());

  restoreCrds();
  ASSERT_EVENTUALLY(taints(), ElementsAre(Key("h100-0")));
  ASSERT_EVENTUALLY(resource("nodereports", "h100-9")["status"]["health"].string(), "Healthy");
  ASSERT_EVENTUALLY(resource("gpupools", "h100")["status"]["nodes"].integer(), kNodeCount);
  EXPECT_TRUE(replica.process().running());
  EXPECT_THAT(clusterApi().resizes("h100"), IsEmpty());
}

}  // namespace
}  // namespace goodput::fleet
