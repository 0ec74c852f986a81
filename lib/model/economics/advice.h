#pragma once

#include <string>
#include <vector>

#include "model/checks/diagnosis.h"
#include "model/economics/accounts.h"

namespace goodput::model {

/// What a pool would pay on another StorageTier.
struct Advice {
  std::string tier;
  double costPerProductiveHour = 0;
  /// As a share of what it pays now.
  double saving = 0;
  std::string assumption;
};

/// Best first. Empty unless the pool loses time to its tier and another would cost it less.
std::vector<Advice> adviseOnStorage(const Pool& pool, const PoolAccount& account,
                                    const Fleet& fleet, const FleetDiagnosis& diagnosis);

}  // namespace goodput::model
