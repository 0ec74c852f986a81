#include "model/throughput/teams.h"

namespace goodput::model::throughput {

Teams::Teams(const std::vector<Share>& shares, const Bandwidth& bandwidth,
             const ByName<Labels>& namespaces, const std::set<std::string_view>& waiting)
    : shares_(&shares), labels_(&namespaces), ceilingMBps_(bandwidth.ceilingMBps.value_or(0)) {
  double reserved = 0;
  for (const Share& share : shares) reserved += share.reservedMBps;
  if (reserved > ceilingMBps_) honoured_ = ceilingMBps_ / reserved;
  for (const auto& [ns, tenant] : bandwidth.tenants()) enter(ns).wantedMBps += tenant.wantedMBps;
  for (const std::string_view ns : waiting) enter(ns).waiting = true;
  divide();
}

Team& Teams::enter(std::string_view ns) {
  if (const std::string* key = lookUp(keys_, ns)) return teams_.at(*key);
  Team team{std::string(ns)};
  std::string key = team.name;
  const Labels* labels = labels_ ? lookUp(*labels_, ns) : nullptr;
  for (std::size_t i = 0; labels && i < shares_->size(); ++i) {
    const Share& share = (*shares_)[i];
    if (!share.namespaces.matches(*labels)) continue;
    team = {share.name, share.weight, honoured_ * share.reservedMBps};
    // No namespace has a slash in its name.
    key = '/' + share.name;
    break;
  }
  team.shareMBps = dueOf(team, level_);
  keys_.emplace(ns, key);
  return teams_.try_emplace(key, team).first->second;
}

const Team* Teams::of(std::string_view ns) const {
  const std::string* key = lookUp(keys_, ns);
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
