#include "model/throughput/teams.h"

namespace goodput::model::throughput {

Teams::Teams(const std::vector<Share>& shares, const Bandwidth& bandwidth,
             const ByName<Labels>& namespaces, const std::set<std::string_view>& waiting)
    : shares_(&shares), labels_(&namespaces), ceilingMBps_(bandwidth.ceilingMBps.value_or(0)) {
  double reserved = 0;
  for (const Share& share : shares) reserved += share.reservedMBps;
  if (reserved > ceilingMBps_) honoured_ = ceilingMBps_ / reserved;
  for (const auto& [tenant, reads] : bandwidth.tenants())
    enter(tenant).wantedMBps += reads.wantedMBps;
  for (const std::string_view tenant : waiting) enter(tenant).waiting = true;
  divide();
}

const Share* Teams::shareOf(std::string_view tenant, std::string_view ns) const {
  if (!shares_) return nullptr;
  for (const Share& share : *shares_) {
    if (std::ranges::count(share.localQueues, tenant) > 0) return &share;
  }
  const Labels* labels = lookUp(*labels_, ns);
  for (const Share& share : *shares_) {
    if (labels && share.namespaces && share.namespaces->matches(*labels)) return &share;
  }
  return nullptr;
}

Team& Teams::enter(std::string_view tenant) {
  if (const std::string* key = lookUp(keys_, tenant)) return teams_.at(*key);
  const std::string ns(tenant.substr(0, tenant.find('/')));
  const Share* share = shareOf(tenant, ns);
  Team team = share ? Team{share->name, share->weight, honoured_ * share->reservedMBps} : Team{ns};
  // No namespace has a slash in its name.
  const std::string key = share ? '/' + share->name : ns;
  team.shareMBps = dueOf(team, level_);
  keys_.emplace(tenant, key);
  return teams_.try_emplace(key, team).first->second;
}

const Team* Teams::of(std::string_view tenant) const {
  const std::string* key = lookUp(keys_, tenant);
  return key ? &teams_.at(*key) : nullptr;
}

std::vector<Team> Teams::active() const {
  std::vector<Team> teams;
  for (const auto& [key, team] : teams_) {
    if (team.wantedMBps > 0 || team.waiting) teams.push_back(team);
  }
  std::ranges::stable_sort(teams, std::greater<>(), &Team::wantedMBps);
  return teams;
}

double Teams::dueOf(const Team& team, double level) const {
  return std::min(ceilingMBps_, team.reservedMBps + team.weight * level);
}

// The highest level at which the teams together take no more than there is.
void Teams::divide() {
  const auto taken = [&](double level) {
    double sum = 0;
    for (const auto& [key, team] : teams_) {
      sum += team.waiting ? dueOf(team, level) : std::min(dueOf(team, level), team.wantedMBps);
    }
    return sum;
  };
  double step = ceilingMBps_;
  for (int halvings = 0; halvings < 30; ++halvings, step /= 2) {
    if (taken(level_ + step) <= ceilingMBps_) level_ += step;
  }
  for (auto& [key, team] : teams_) team.shareMBps = dueOf(team, level_);
}

}  // namespace goodput::model::throughput
