#pragma once

#include <stop_token>

#include "kube/client.h"
#include "operator/options.h"

namespace goodput::app {

/// Runs until `stop`, and returns true; or until the lease is lost, and returns false.
bool runOperator(kube::Client& client, Options options, std::stop_source stop);

/// Serves the scheduler until `stop`.
bool runExtender(kube::Client& client, const Options& options, const std::stop_token& stop);

}  // namespace goodput::app
