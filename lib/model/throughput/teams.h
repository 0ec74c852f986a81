#pragma once

#include <algorithm>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "model/throughput/bandwidth.h"
#include "model/tier.h"

namespace goodput::model::throughput {

/// The namespaces and queues of one of a tier's shares, or else a single namespace.
struct Team {
  std::string name;
  double weight = 1;
  double reservedMBps = 0;
  double wantedMBps = 0;
  /// What it is due of the tier, given what the others want.
  double shareMBps = 0;
  /// One of its workloads is held for the tier.
  bool waiting = false;

  /// Below 1 while it is under its share.
  double standing() const { return wantedMBps / std::max(shareMBps, 1e-9); }
};

/// Divides a tier among teams. Each is due its reservation and a part of the rest by weight, and
/// what one does not want goes to the others.
class Teams {
 public:
  Teams() = default;
  /// `waiting` names the tenants with work that is held for the tier.
  Teams(const std::vector<Share>& shares, const Bandwidth& bandwidth,
        const ByName<Labels>& namespaces, const std::set<std::string_view>& waiting);

  /// Enters the tenant, as `tenantOf` names it, if it is new.
  Team& enter(std::string_view tenant);
  /// Null for a tenant that was never entered.
  const Team* of(std::string_view tenant) const;
  std::size_t size() const { return teams_.size(); }
  /// Those that read from the tier or wait for it, heaviest first.
  std::vector<Team> active() const;

 private:
  const Share* shareOf(std::string_view tenant, std::string_view ns) const;
  void divide();
  double dueOf(const Team& team, double level) const;

  const std::vector<Share>* shares_ = nullptr;
  const ByName<Labels>* labels_ = nullptr;
  double ceilingMBps_ = 0;
  /// What is left of each reservation on a tier that is smaller than all of them.
  double honoured_ = 1;
  /// What each unit of weight is due.
  double level_ = 0;
  ByName<Team> teams_;
  /// By tenant.
  ByName<std::string> keys_;
};

}  // namespace goodput::model::throughput
