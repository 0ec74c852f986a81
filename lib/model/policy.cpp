#include "model/policy.h"

#include <cmath>

namespace goodput::model {

int Quota::of(int nodes) const {
  return static_cast<int>(percent ? std::ceil(amount * nodes / 100) : amount);
}

}  // namespace goodput::model
