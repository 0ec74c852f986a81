#include "telemetry/store.h"

#include <gmock/gmock.h>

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

}  // namespace
}  // namespace goodput::telemetry
