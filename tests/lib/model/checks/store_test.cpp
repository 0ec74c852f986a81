#include "telemetry/store.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <random>

namespace goodput::telemetry {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::UnorderedElementsAre;

TEST(TelemetryStore, TellsOfEachNodeThatWasHeardFellSilentOrWasForgotten) {
  Store store(15s);
  model::Time now;
  std::uint64_t seen = 0;
  const auto changed = [&] {
    store.expire(now);
    const Store::Changes changes = store.changesSince(seen);
    seen = changes.revision;
    return changes.nodes;
  };
  const auto hear = [&](const char* node) { store.put({node}, {}, now, now); };

  hear("a");
  hear("b");
  EXPECT_THAT(changed(), UnorderedElementsAre("a", "b"));
  EXPECT_THAT(changed(), IsEmpty());
  now += 45s;
  hear("b");
  EXPECT_THAT(changed(), ElementsAre("b"));
  now += 30s;
  EXPECT_THAT(changed(), ElementsAre("a"));
  now += 2h;
  store.expire(now);
  now += 2min;
  EXPECT_THAT(changed(), UnorderedElementsAre("a", "b"));
  now += 2h;
  EXPECT_THAT(changed(), IsEmpty());
  EXPECT_THAT(store.changesSince(0).nodes, IsEmpty());
}

TEST(TelemetryStore, WaitsToHearFromAQuietExporterButNotFromATenant) {
  Store store(15s);
  const model::Time start;
  store.put({"a", "sidecar", "1", true}, {}, start, start);
  store.put({"a", "gpu"}, {}, start + 10s, start + 10s);
  store.put({"a", "host"}, {}, start + 30s, start + 30s);

  EXPECT_EQ(store.sample("a").heardAt, start + 10s);
}

/// The kernel's counter rises by half a second each second, whichever pod reads it.
void hearAgent(Store& store, const std::string& pod, model::Time now) {
  const auto page = fmt::format("node_pressure_io_waiting_seconds_total {}",
                                model::toSeconds(now.time_since_epoch()) / 2);
  store.put({"a", "agent", pod}, readPage(page), now, now);
}

TEST(TelemetryStore, ALivePageNeverGoesToTheStaleFeedOfAnEarlierPod) {
  Store store(15s);
  model::Time now;
  for (const char* pod : {"first", "second", "third"}) hearAgent(store, pod, now += 1s);
  for (int i = 0; i < 20; ++i) {
    store.expire(now += 15s);
    hearAgent(store, "third", now);
    ASSERT_EQ(store.sample("a").host.ioPressureShare, 0.5) << i;
  }
  EXPECT_EQ(store.sample("a").heardAt, now);
}

TEST(TelemetryStore, ReplacingAPodAnyNumberOfTimesResetsNoRateAndDelaysNoTimer) {
  std::mt19937 random(1);
  Store store(15s);
  model::Time now;
  int pod = 0;
  hearAgent(store, "0", now);
  for (int i = 0; i < 500; ++i) {
    store.expire(now += 15s);
    const Origin former{"a", "agent", std::to_string(pod)};
    const bool replaced = random() % 3 == 0;
    // A rollout with a surge starts the new pod before it ends the old.
    const bool surge = replaced && random() % 2 == 0;
    if (replaced && !surge) store.depart(former, now);
    hearAgent(store, std::to_string(pod += replaced ? 1 : 0), now);
    if (surge) {
      ASSERT_EQ(store.sample("a").host.ioPressureShare, 0.5) << i;
      hearAgent(store, std::to_string(pod), now += 15s);
      store.depart(former, now);
    }
    ASSERT_EQ(store.sample("a").host.ioPressureShare, 0.5) << i;
    ASSERT_EQ(store.sample("a").heardAt, now) << i;
  }
}

TEST(TelemetryStore, APodThatGoesWithNoSuccessorLeavesItsDevicesLost) {
  Store store(15s);
  const model::Time start;
  const Origin origin{"a", "host", "1"};
  store.put(origin, readPage(R"(node_md_disks_required{device="md0"} 2)"), start, start);
  store.depart(origin, start);
  store.expire(start + 2min);
  EXPECT_EQ(store.sample("a").sights.raid, model::SourceCoverage::Lost);
}

}  // namespace
}  // namespace goodput::telemetry
