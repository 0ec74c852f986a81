#pragma once

#include <string>
#include <vector>

#include "kube/config.h"

namespace goodput::kube {

/// Merges kubeconfig files and resolves `context`, or the current one if that is empty. Throws
/// ConfigError.
Config readKubeconfig(const std::vector<std::string>& paths, const std::string& context);

}  // namespace goodput::kube
