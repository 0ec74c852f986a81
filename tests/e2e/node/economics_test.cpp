// The bill, against the Job's own timing.
#include <fmt/core.h>

#include "fixture.h"

namespace goodput::node {
namespace {

using namespace testing;

struct Economics : NodeTest {
  struct Shares {
    /// By the Job's own clock.
    double fed;
    /// Of what the pool's totals grew by.
    double billedProductive;
    double unmeasured;
  };

  /// Over the Job's next `seconds`.
  static Shares measure(double seconds) {
    const auto pool = [] { return resource("gpupools", "h100"); };
    const auto firstBill = pool();
    const Timing first = timing();
    const Timing last = awaited([] { return timing(); },
                                Field(&Timing::elapsedSeconds, Ge(first.elapsedSeconds + seconds)));
    const auto lastBill = pool();
    const auto growth = [&](const char* total) {
      return lastBill["status"]["totals"][total].number().value_or(0) -
             firstBill["status"]["totals"][total].number().value_or(0);
    };
    return {last.fedShareSince(first), growth("productiveCost") / growth("cost"),
            growth("unmeasuredCost") / growth("cost")};
  }

  /// Waits until rates and stored totals, of four intervals each, are clear of the last change.
  static void settle() { measure(16); }

  static void expectTheBillToMatchTheJob(const Matcher<double>& fed) {
    settle();
    // An emulated processor can itself starve the Job or its exporters for a while. Such a span is
    // not the case under test, whatever was billed for it.
    const Shares shares =
        awaited([] { return measure(20); },
                AllOf(Field(&Shares::fed, fed), Field(&Shares::unmeasured, Lt(0.02))));
    fmt::print("The Job was fed {:.3f} of the time, and billed as {:.3f} productive\n", shares.fed,
               shares.billedProductive);
    EXPECT_THAT(shares.fed, fed);
    EXPECT_NEAR(shares.billedProductive, shares.fed, 0.1);
  }

  static void starve(const Training& training, const std::string& basis) {
    install();
    applyPool();
    applyPolicy();
    start(training);
    expectTheBillToMatchTheJob(Gt(0.85));
    EXPECT_THAT(finding("IoSaturated"), StartsWith("Healthy"));

    // Two batches a second, where it could take five.
    machine().limitReads(Bed::kDrive, 512 << 10);
    ASSERT_EVENTUALLY(finding("IoSaturated"), AllOf(StartsWith("Faulty"), HasSubstr("nvme2n1")));
    expectTheBillToMatchTheJob(Lt(0.5));
    ASSERT_EVENTUALLY(badput(), Contains(Pair("IoSaturated", Gt(45))));
    ASSERT_EVENTUALLY(resource("nodereports", kNode)["status"]["economics"]["basis"].string(),
                      basis);
    EXPECT_EQ(taint(), "");
  }

  static std::string saturatedSince() {
    const auto report = resource("nodereports", kNode);
    for (const auto check : report["status"]["checks"].items()) {
      if (check["name"].text() == "IoSaturated") return check["since"].string();
    }
    return {};
  }
};

TEST_F(Economics, AQueuedReaderOnAThrottledDriveIsBilledByItsCounter) {
  ASSERT_NO_FATAL_FAILURE(starve({.reader = "queued"}, "Progress"));

  // node_exporter goes on seeing the drive, so new agents must not interrupt the finding.
  const std::string since = saturatedSince();
  for (int replaced = 0; replaced < 3; ++replaced) {
    kubectl({"delete", "pods", "-n", kNamespace, "-l", "app.kubernetes.io/component=agent"});
    kubectl({"rollout", "status", "daemonsets", "-n", kNamespace});
  }
  settle();
  EXPECT_THAT(finding("IoSaturated"), StartsWith("Faulty"));
  EXPECT_EQ(saturatedSince(), since);
}

TEST_F(Economics, ABufferedReaderWithNoCounterIsBilledByItsPower) {
  starve({.reader = "buffered", .declaresProgress = false}, "Power");
}

}  // namespace
}  // namespace goodput::node
