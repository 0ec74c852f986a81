#include "targets.h"

namespace goodput::fuzz {

std::vector<Target> targets() {
  std::vector<Target> all;
  for (const auto& some : {textTargets(), fileTargets(), objectTargets()}) {
    all.insert(all.end(), some.begin(), some.end());
  }
  return all;
}

}  // namespace goodput::fuzz
