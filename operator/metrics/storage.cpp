#include <ranges>
#include <set>

#include "operator/metrics/sections.h"

namespace goodput::app::metrics {
namespace {

using namespace model::scaling;

// Tenants decide how many namespaces read from a tier.
constexpr std::size_t mostTeams = 20;

constexpr Metric stepCost{"goodput_tier_step_hourly_cost", "The price of the tier's present step."};
constexpr Metric wanted{"goodput_tier_wanted_bytes_per_second",
                        "What a scaled tier's running and held readers would read."};
constexpr Metric decision{"goodput_tier_decision",
                          "1 for the decision on a tier's size that stands."};
constexpr Metric scalingReady{"goodput_tier_scaling_ready",
                              "Whether nothing hinders scaling the tier."};
constexpr Metric teamWanted{"goodput_tier_team_wanted_bytes_per_second",
                            "What a team's running readers would read from the tier."};
constexpr Metric teamShare{"goodput_tier_team_share_bytes_per_second",
                           "What the team is due of the tier."};

}  // namespace

void addStorage(Page& page, const std::vector<TierPlan>& plans) {
  for (const TierPlan& plan : plans) {
    const Labels tier{{"tier", plan.tier->meta.name}};
    // A share may have the name of a namespace that is not in it. The heavier speaks for both.
    std::set<std::string_view> listed;
    for (const model::throughput::Team& team : plan.teams | std::views::take(mostTeams)) {
      if (!listed.insert(team.name).second) continue;
      page.add(teamWanted, with(tier, {{"team", team.name}}), team.wantedMBps * 1e6);
      page.add(teamShare, with(tier, {{"team", team.name}}), team.shareMBps * 1e6);
    }
    const auto& scaling = plan.scaling;
    if (!scaling) continue;
    page.add(scalingReady, tier, !scaling->trouble);
    page.add(decision,
             with(tier, {{"action", std::string(nameOf(scaling->decision.action))},
                         {"reason", std::string(scaling->decision.reason)}}),
             1);
    if (!scaling->present) continue;
    page.add(stepCost, tier, scaling->present->hourly);
    page.add(wanted, tier, scaling->wantedMBps * 1e6);
  }
}

}  // namespace goodput::app::metrics
