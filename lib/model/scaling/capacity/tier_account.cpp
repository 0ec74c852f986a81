#include "model/scaling/capacity/tier_account.h"

#include <algorithm>

namespace goodput::model::scaling {

using throughput::Readers;
using throughput::Team;

void TierAccount::book(std::string_view ns, const Readers& readers) {
  bandwidth.add(ns, readers);
  teams.enter(ns).wantedMBps += readers.wantedMBps;
}

void TierAccount::claim(std::string_view ns, const Readers& held) {
  const Team* team = teams.of(ns);
  if (!contended || !team || team->wantedMBps + held.wantedMBps > team->shareMBps) return;
  if (std::ranges::any_of(owed, [&](const auto& each) { return each.first == team; })) return;
  if (held.vouchedFor().wantedMBps > 0) owed.emplace_back(team, held.vouchedFor());
}

std::vector<Readers> TierAccount::owedAhead(std::string_view ns, const Readers& readers) const {
  std::vector<Readers> ahead;
  const Team* team = owed.empty() ? nullptr : teams.of(ns);
  if (!team || team->wantedMBps + readers.wantedMBps <= team->shareMBps) return ahead;
  for (const auto& [other, lacking] : owed) {
    if (other != team) ahead.push_back(lacking);
  }
  return ahead;
}

bool TierAccount::reservedFor(std::string_view ns, const Readers& readers) const {
  const Team* team = teams.of(ns);
  return team && team->reservedMBps > 0 &&
         team->wantedMBps + readers.wantedMBps <= team->reservedMBps;
}

}  // namespace goodput::model::scaling
