#pragma once

#include <string>

#include "support/control_plane.h"
#include "support/relay.h"

namespace goodput::fleet {

/// What the API server shows to the operators and to nobody else, so that it can rotate alone.
class ServingCertificate {
 public:
  ServingCertificate() { issue(); }

  /// A new one, which is its own CA.
  void issue() const;

  std::string file() const { return files_ / "serving.crt"; }
  std::string apiServerFlag() const;

 private:
  test::TempDir files_;
};

/// The operators' way to the API server: through a relay, with a token and a CA in files, as in a
/// pod. The server needs priority and fairness switched on.
class Access {
 public:
  /// For an existing ServiceAccount.
  Access(const test::ControlPlane& plane, const ServingCertificate& certificate, std::string ns,
         std::string serviceAccount);

  std::string kubeconfig() const { return files_ / "kubeconfig"; }

  /// Issues a new token and revokes the last, which the server remembers for ten seconds more.
  /// Returns the revoked one.
  std::string rotateToken();

  /// Returns once the server shows a certificate that the last CA does not vouch for.
  void rotateCa() const;

  /// While throttled, the server answers 429 to all but one request at a time. Leases are exempt.
  void setThrottled(bool throttled) const;
  bool hasAnswered429() const;

  test::Relay relay;

 private:
  const test::ControlPlane& plane_;
  const ServingCertificate& certificate_;
  std::string ns_, serviceAccount_;
  test::TempDir files_;
  std::string token_;
};

}  // namespace goodput::fleet
