#pragma once

#include <string>
#include <string_view>

#include "model/scaling/pass.h"

namespace goodput::model::scaling {

/// How many more nodes a pool may get now, and the reason that it may get no more.
struct Allowance {
  int nodes = 0;
  std::string_view limit;
};

Allowance allowanceOf(Pass& pass, const Supply& supply);

/// What the autoscaler's pools cost an hour, with the nodes on their way and those planned.
double hourlyBill(const Pass& pass);

}  // namespace goodput::model::scaling
