#pragma once

#include <string_view>
#include <utility>
#include <vector>

#include "model/throughput/teams.h"

namespace goodput::model::scaling {

/// What this plan has spent of one tier.
struct TierAccount {
  /// May be null, for pods with no tier.
  Shared<Tier> tier;
  /// With the pods that this plan has placed.
  throughput::Bandwidth bandwidth;
  throughput::Teams teams;
  /// Work is held for it, and more than one team has a stake in it.
  bool contended = false;
  /// For each team that is under its share, its first held request that fits that share.
  std::vector<std::pair<const throughput::Team*, throughput::Readers>> owed;

  void book(std::string_view ns, const throughput::Readers& readers);
  /// Keeps bandwidth that comes free for these held readers, if they fit their team's share.
  void claim(std::string_view ns, const throughput::Readers& held);
  /// What is kept for other teams, where these readers would take their own team over its share.
  std::vector<throughput::Readers> owedAhead(std::string_view ns,
                                             const throughput::Readers& readers) const;
  /// Whether they fit within what is reserved for their team.
  bool reservedFor(std::string_view ns, const throughput::Readers& readers) const;
};

}  // namespace goodput::model::scaling
