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

/// Throws std::runtime_error for output that holds no usable credential.
ExecCredential parseExecCredential(const std::string& text, const std::string& apiVersion);

/// Runs `config.exec`. Throws ConfigError, which never quotes what the plugin printed.
ExecCredential runExecPlugin(const Config& config, const std::stop_token& stop);

}  // namespace goodput::kube
