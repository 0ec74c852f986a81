// Each stage by itself: given a fleet and a request, the wanted verdict.
#include "model/scaling/admission/admission.h"
#include "model/scaling/demand/demand.h"
#include "model/scaling/pricing/quote.h"
#include "model/scaling/removal/clearance.h"
#include "world.h"

namespace goodput::model::scaling {
namespace {

using ::testing::DoubleNear;
using ::testing::Optional;
using Given = std::function<void(World&)>;

template <typename Row>
class Table : public World, public ::testing::WithParamInterface<Row> {};

constexpr auto byName = [](const auto& info) { return info.param.name; };

std::string_view reasonOf(const std::optional<Refusal>& refusal) {
  return refusal ? scaling::reasonOf(*refusal) : "";
}

/// Two full nodes run `train`.
Given training(double fraction, const Given& more = [](World&) {}) {
  return [=](World& world) {
    world.addNodes(2);
    world.natures["train"].pace = fraction;
    world.establish({"train", 2});
    more(world);
  };
}

/// `train` wants more than twice what its tier delivers.
Given fullTier(const Given& more = [](World&) {}) {
  return [=](World& world) {
    world.tiers[0].sharedMBps = world.sharedMBps["slow"] = 20'000;
    world.natures["train"].mbpsPerGpu = 3000;
    training(1, more)(world);
  };
}

PoolScaling& limits(World& world) { return *world.pools[0].scaling; }

struct Priced {
  std::string name;
  Given given;
  /// Of a productive GPU-hour, for one more node of `train`.
  std::optional<double> cost;
  std::string_view objection;
  CostHold heldFor = CostHold::None;
};
void PrintTo(const Priced& row, std::ostream* out) { *out << row.name; }

using Pricing = Table<Priced>;

TEST_P(Pricing, Quotes) {
  const Priced& row = GetParam();
  row.given(*this);
  submit({"train"});
  inspect([&](const Round& round, Ledger& ledger) {
    const Quote got = quote(round, ledger, round.pools[0], {pods.back(), 8, 0, row.heldFor});
    EXPECT_EQ(reasonOf(got.objection), row.objection);
    if (row.cost) {
      EXPECT_THAT(got.marginalCost(), Optional(DoubleNear(*row.cost, 0.005)));
    } else {
      EXPECT_EQ(got.marginalCost(), std::nullopt);
    }
  });
}

INSTANTIATE_TEST_SUITE_P(
    Stage, Pricing,
    ::testing::Values(
        Priced{"Unmeasured", [](World&) {}, 4.01},
        Priced{"AtFortyPercent", training(0.4), 10.03, "AboveCeiling"},
        Priced{"JustUnderTheCeiling", training(0.7), 5.73},
        Priced{"JustUnderItButHeld", training(0.7), 5.73, "AboveCeiling", CostHold::AboveCeiling},
        Priced{"WithNoCeiling", training(0.4, [](World& w) { w.autoscaler.ceiling.reset(); }),
               10.03},
        Priced{"OnATwiceAsFastGpu", training(0.4, [](World& w) { w.pools[0].relativeSpeed = 2; }),
               5.02},
        Priced{"WithNoPrice", training(0.4, [](World& w) { w.pools[0].nodeHourly.reset(); })},
        Priced{"WithinTheMinimum", training(0.4, [](World& w) { limits(w).minNodes = 3; }), 0},
        Priced{"WithinTheCommitment", training(0.4, [](World& w) { limits(w).committedNodes = 3; }),
               0},
        Priced{"BeyondTheCommitment", training(0.4, [](World& w) { limits(w).committedNodes = 2; }),
               10.03, "AboveCeiling"},
        Priced{"OnAFullTier", fullTier(), {}, "StorageBound"},
        Priced{"OnAFullTierForNothing",
               fullTier([](World& w) { limits(w).committedNodes = 9; }),
               {},
               "StorageBound"},
        Priced{"OnAFullTierWithNoPrice",
               fullTier([](World& w) { w.pools[0].nodeHourly.reset(); }),
               {},
               "StorageBound"},
        Priced{"OnAFullTierWithNoCeiling",
               fullTier([](World& w) { w.autoscaler.ceiling.reset(); })},
        Priced{"OnAFullTierOnPremises",
               fullTier([](World& w) {
                 w.autoscaler.ceiling.reset();
                 w.pools[0].nodeHourly.reset();
                 limits(w).committedNodes = 9;
               }),
               {},
               "StorageBound"}),
    byName);

struct Served {
  std::string name;
  Given given;
  Job job;
  /// Of the job's pods, how many may start now and how many wait for a node on its way.
  int admitted = 0;
  int granted = 0;
  int newNodes = 0;
  std::string_view refusal;
};
void PrintTo(const Served& row, std::ostream* out) { *out << row.name; }

using Admitting = Table<Served>;

TEST_P(Admitting, Serves) {
  Served row = GetParam();
  row.given(*this);
  row.job.gated = true;
  submit(row.job);
  inspect([&](const Round& round, Ledger& ledger) {
    Demand demand = gatherDemand(round, ledger, {}, {}, {});
    const Outcome got = admit(round, ledger, std::move(demand.requests), {}).outcomes.at(0);
    EXPECT_EQ(std::ssize(got.admitted), row.admitted);
    EXPECT_EQ(got.granted.empty() ? 0 : got.granted.at("h100"), row.granted);
    EXPECT_EQ(ledger.accountOf(round.pools[0]).planned, row.newNodes);
    EXPECT_EQ(reasonOf(got.refusal), row.refusal);
  });
}

/// That many free nodes, in a pool of at most `most`.
Given free(int nodes, int most = 64) {
  return [=](World& world) {
    world.addNodes(nodes);
    limits(world).maxNodes = most;
  };
}

INSTANTIATE_TEST_SUITE_P(
    Stage, Admitting,
    ::testing::Values(
        Served{"OnFreeNodes", free(2), {"new", 2}, 2},
        Served{"PartlyOnNewNodes", free(2), {"new", 3}, 2, 1, 1},
        Served{"UpToTheMaximum", free(1, 2), {"new", 3}, 1, 1, 1, "AtMaximum"},
        Served{"UpToTheBudget",
               [](World& w) { w.autoscaler.maxHourlyCost = 70; },
               {"new", 3},
               0,
               2,
               2,
               "OverBudget"},
        Served{"NothingTooDear", training(0.4), {"train", 2}, 0, 0, 0, "AboveCeiling"},
        Served{"AHighPriorityAtAnyPrice",
               training(0.4, [](World& w) { w.autoscaler.alwaysScaleFromPriority = 5; }),
               {.name = "train", .priority = 5},
               0,
               1,
               1},
        Served{"OnlyWhatIsPaidFor",
               training(0.4,
                        [](World& w) {
                          w.addNodes(1);
                          limits(w).minNodes = 3;
                        }),
               {"train", 2},
               1,
               0,
               0,
               "AboveCeiling"},
        Served{"NoNewNodeForAPaidOneThatIsCordoned",
               training(0.4,
                        [](World& w) {
                          w.addNodes(2);
                          w.node("h100-3").cordoned = true;
                          limits(w).minNodes = 4;
                        }),
               {"train", 2},
               1,
               0,
               0,
               "AboveCeiling"},
        Served{"AGangTogether", free(2), {.name = "new", .pods = 3, .gang = 3}, 0, 3, 1},
        Served{"NoPartOfAGang",
               free(2, 2),
               {.name = "new", .pods = 3, .gang = 3},
               0,
               0,
               0,
               "AtMaximum"},
        Served{"NoGangBeforeItIsWhole",
               free(3),
               {.name = "new", .pods = 2, .gang = 3},
               0,
               0,
               0,
               "Gathering"},
        Served{"AGangFromItsMinimum",
               free(4, 4),
               {.name = "new", .pods = 6, .gang = 2},
               4,
               0,
               0,
               "AtMaximum"},
        Served{"NothingTooLarge", free(1), {"new", 1, 9}, 0, 0, 0, "NoPoolFits"}),
    byName);

struct Checked {
  std::string name;
  /// For the one-GPU pod on the node that is to go, which would fit on another.
  std::function<void(World&, Pod&)> given;
  std::optional<Blocker::Kind> blocker;
};
void PrintTo(const Checked& row, std::ostream* out) { *out << row.name; }

using Removing = Table<Checked>;

TEST_P(Removing, Checks) {
  addNodes(2);
  submit({"tenant", 1, 1});
  step();
  GetParam().given(*this, pods.back());
  inspect([&](const Round& round, Ledger& ledger) {
    const FleetNode& node = *round.snapshot.fleet.member("h100-0");
    const Clearance got =
        NodeCheck(round, ledger, {}).clear(round.pools[0], node, Retirement::Reason::Unneeded);
    EXPECT_EQ(got.blocker() ? std::optional(got.blocker()->kind) : std::nullopt,
              GetParam().blocker);
    EXPECT_EQ(got.evictions().size(), got.blocker() ? 0U : 1U);
    EXPECT_EQ(got.nodes(), 0) << "it goes only once it is empty";
    const Slot* other = ledger.capacity.slotOf(*round.snapshot.fleet.member("h100-1"));
    EXPECT_EQ(other && other->planned > 0, !got.blocker())
        << "only a cleared pod keeps its new place";
  });
}

using enum Blocker::Kind;

INSTANTIATE_TEST_SUITE_P(
    Stage, Removing,
    ::testing::Values(
        Checked{"AMovablePod", [](World&, Pod&) {}},
        Checked{"ABarePod", [](World&, Pod& pod) { pod.controllerKind.clear(); }, NoController},
        Checked{"AGangsPod", [](World&, Pod& pod) { pod.gang = std::make_shared<Gang>("ring"); },
                RunningGang},
        Checked{"ALocalVolume",
                [](World&, Pod& pod) { constrain({.localVolumes = {"cache"}})(pod); }, LocalVolume},
        Checked{"AnAttachedVolume",
                [](World&, Pod& pod) { constrain({.claims = {"default/disk"}})(pod); },
                AttachedVolume},
        Checked{"PodAffinity",
                [](World&, Pod& pod) { constrain({.unmodelled = "pod affinity"})(pod); },
                OwnConstraint},
        Checked{"NowhereToGo", [](World& w, Pod&) { w.node("h100-1").cordoned = true; }, NoRoom},
        Checked{"OnlyAFaultyNodeToGoTo", [](World& w, Pod&) { w.fault("h100-1"); }, NoRoom},
        Checked{"ASuccessorThatWouldBeHeld", [](World& w, Pod&) { w.autoscaler.ceiling = 1; },
                WouldBeHeld},
        Checked{"ASpentBudget",
                [](World& w, Pod&) {
                  w.budgets = {
                      std::make_shared<DisruptionBudget>(Meta{"keep", "default"}, Selector{}, 0)};
                },
                BudgetSpent},
        Checked{"AnotherBusyGpu", [](World& w, Pod&) { w.strayWork["h100-0"] = {""}; }, BusyGpu},
        Checked{"AnUnreadyNode", [](World& w, Pod&) { w.node("h100-0").conditions.clear(); },
                NotReady},
        Checked{"AProviderThatWouldChoose",
                [](World& w, Pod&) { w.groups["h100"].cannotShrink = "a rollout"; },
                ProviderWouldChoose}),
    byName);

}  // namespace
}  // namespace goodput::model::scaling
