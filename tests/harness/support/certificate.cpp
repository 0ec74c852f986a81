#include "support/certificate.h"

#include "support/process.h"

namespace goodput::test {

CertificateFiles selfSigned(const TempDir& folder, const std::string& name,
                            const std::string& validFor) {
  CertificateFiles files{folder / (name + ".crt"), folder / (name + ".key")};
  run({"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
       "-subj", "/CN=" + name, "-addext", "subjectAltName=" + validFor, "-keyout", files.key,
       "-out", files.certificate})
      .checked();
  return files;
}

}  // namespace goodput::test
