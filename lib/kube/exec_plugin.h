#pragma once

#include <optional>
#include <stop_token>
#include <string>

#include "kube/config.h"
#include "kube/time.h"

namespace goodput::kube {

/// A token, a certificate with its key, or both.
struct ExecCredential {
  std::string token;
  std::string certificatePem;
  std::string keyPem;
  std::optional<Time> expiry;
};

/// Runs `config.exec`. Throws ConfigError, which never quotes what the plugin printed.
ExecCredential runExecPlugin(const Config& config, const std::stop_token& stop);

}  // namespace goodput::kube
