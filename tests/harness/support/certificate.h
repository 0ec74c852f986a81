#pragma once

#include <string>

#include "support/files.h"

namespace goodput::test {

struct CertificateFiles {
  std::string certificate;
  std::string key;
};

/// Writes NAME.crt and NAME.key: a new certificate that is its own CA.
CertificateFiles selfSigned(const TempDir& folder, const std::string& name,
                            const std::string& validFor = "IP:127.0.0.1");

}  // namespace goodput::test
