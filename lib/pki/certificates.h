#pragma once

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

/// Makes and judges X.509 certificates. All of them, and their keys, are PEM text.
namespace goodput::pki {

using Time = std::chrono::sys_time<std::chrono::milliseconds>;

struct KeyPair {
  std::string certificate;
  std::string key;

  bool operator==(const KeyPair&) const = default;
};

/// A server's certificate, and the CA that signed it.
struct Identity {
  KeyPair ca;
  KeyPair server;

  bool operator==(const Identity&) const = default;
};

/// Whether the key is the first certificate's.
bool matches(const KeyPair& pair);

/// `stored`, with a new certificate for each that is missing, unusable, or in the last third of its
/// life: ten years for the CA, and one for the server. A renewed CA keeps its key and its name, so
/// a client that still trusts the former CA accepts the new server certificate.
Identity renewed(Identity stored, const std::vector<std::string>& hosts, Time now);

/// What clients should trust, given what they trust now and the CA that this replica serves under.
/// The others stay beside it until `published` has been `unchangedFor` an hour, since some replicas
/// may still use them.
/// Throws std::runtime_error if `ca` holds no certificate.
std::string trustBundle(std::string_view published, std::string_view ca,
                        std::chrono::milliseconds unchangedFor);

}  // namespace goodput::pki
