#include "pki/certificates.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <algorithm>
#include <memory>
#include <stdexcept>

namespace goodput::pki {
namespace {

using namespace std::chrono_literals;

constexpr std::chrono::days caLifetime{3650};
constexpr std::chrono::days serverLifetime{365};
/// A certificate starts this long before it is made, for clients whose clocks are behind.
constexpr auto clockSkew = 1h;
constexpr auto caOverlap = 1h;

template <auto release>
struct Release {
  void operator()(auto* object) const { release(object); }
};

template <typename Object, auto release>
using Owned = std::unique_ptr<Object, Release<release>>;
using Bio = Owned<BIO, BIO_free>;
using Certificate = Owned<X509, X509_free>;
using Key = Owned<EVP_PKEY, EVP_PKEY_free>;

void require(bool succeeded) {
  if (succeeded) return;
  const char* reason = ERR_reason_error_string(ERR_get_error());
  throw std::runtime_error(std::string("cannot make a certificate: ") + (reason ? reason : "?"));
}

/// Null unless the text holds a further object of the type.
template <typename Object>
Object* readNext(BIO* text, Object* (*read)(BIO*, Object**, pem_password_cb*, void*)) {
  const auto noPassword = [](char*, int, int, void*) { return -1; };
  Object* object = read(text, nullptr, noPassword, nullptr);
  // An error that stays queued would fail this thread's next TLS call.
  ERR_clear_error();
  return object;
}

Bio reader(std::string_view pem) {
  Bio text(BIO_new(BIO_s_mem()));
  BIO_write(text.get(), pem.data(), static_cast<int>(pem.size()));
  return text;
}

Key keyIn(std::string_view pem) {
  return Key(readNext(reader(pem).get(), PEM_read_bio_PrivateKey));
}

Certificate certificateIn(std::string_view pem) {
  return Certificate(readNext(reader(pem).get(), PEM_read_bio_X509));
}

std::string written(const auto& write) {
  const Bio text(BIO_new(BIO_s_mem()));
  require(write(text.get()));
  char* data = nullptr;
  const long size = BIO_get_mem_data(text.get(), &data);
  return {data, data + size};
}

std::string pemOf(const Certificate& certificate) {
  return written([&](BIO* text) { return PEM_write_bio_X509(text, certificate.get()); });
}

std::string newKey() {
  const Key key(EVP_EC_gen("P-256"));
  require(key != nullptr);
  return written([&](BIO* text) {
    return PEM_write_bio_PrivateKey(text, key.get(), nullptr, nullptr, 0, nullptr, nullptr);
  });
}

/// Each certificate, written in one way, so that equal ones have equal text.
std::vector<std::string> split(std::string_view bundle) {
  const Bio text = reader(bundle);
  std::vector<std::string> certificates;
  while (const Certificate next{readNext(text.get(), PEM_read_bio_X509)}) {
    certificates.push_back(pemOf(next));
  }
  return certificates;
}

Time timeOf(const ASN1_TIME* time) {
  std::tm parts{};
  ASN1_TIME_to_tm(time, &parts);
  return Time(std::chrono::seconds(timegm(&parts)));
}

Time startOf(const Certificate& certificate) {
  return timeOf(X509_get0_notBefore(certificate.get()));
}

bool isFresh(const KeyPair& pair, Time now) {
  if (!matches(pair)) return false;
  const Certificate certificate = certificateIn(pair.certificate);
  const Time start = startOf(certificate);
  const Time end = timeOf(X509_get0_notAfter(certificate.get()));
  return start <= now && now < end - (end - start) / 3;
}

bool vouchesFor(const Identity& identity, const std::vector<std::string>& hosts) {
  const Certificate server = certificateIn(identity.server.certificate);
  const bool signedByCa = X509_verify(server.get(), keyIn(identity.ca.key).get()) == 1;
  ERR_clear_error();
  return signedByCa && std::ranges::all_of(hosts, [&](const std::string& host) {
           return X509_check_host(server.get(), host.c_str(), host.size(), 0, nullptr) == 1;
         });
}

struct Profile {
  std::string name;
  std::chrono::days lifetime;
  /// Each by its id, with a value as in openssl.cnf.
  std::vector<std::pair<int, std::string>> extensions;
};

Profile caProfile() {
  return {"goodput-ca",
          caLifetime,
          {{NID_basic_constraints, "critical,CA:TRUE,pathlen:0"},
           {NID_key_usage, "critical,keyCertSign"},
           {NID_subject_key_identifier, "hash"}}};
}

Profile serverProfile(const std::vector<std::string>& hosts) {
  std::string names;
  for (const std::string& host : hosts) names += (names.empty() ? "DNS:" : ",DNS:") + host;
  return {"goodput",
          serverLifetime,
          {{NID_basic_constraints, "critical,CA:FALSE"},
           {NID_key_usage, "critical,digitalSignature"},
           {NID_ext_key_usage, "serverAuth"},
           {NID_authority_key_identifier, "keyid"},
           {NID_subject_alt_name, names}}};
}

/// A certificate for `key`, signed by `ca`, or else by that key itself.
KeyPair issue(const Profile& profile, const std::string& key, const KeyPair* ca, Time now) {
  const Certificate made(X509_new());
  const Certificate caCertificate = ca ? certificateIn(ca->certificate) : nullptr;
  X509* issuer = ca ? caCertificate.get() : made.get();
  const Owned<BIGNUM, BN_free> serial(BN_new());
  const auto setTime = [](ASN1_TIME* field, Time time) {
    return ASN1_TIME_set(field, std::chrono::system_clock::to_time_t(time)) != nullptr;
  };
  const auto* name = reinterpret_cast<const unsigned char*>(profile.name.c_str());

  require(made && serial && X509_set_version(made.get(), X509_VERSION_3));
  require(BN_rand(serial.get(), 127, BN_RAND_TOP_ONE, BN_RAND_BOTTOM_ANY));
  require(BN_to_ASN1_INTEGER(serial.get(), X509_get_serialNumber(made.get())) != nullptr);
  require(setTime(X509_getm_notBefore(made.get()), now - clockSkew));
  require(setTime(X509_getm_notAfter(made.get()), now + profile.lifetime));
  require(X509_NAME_add_entry_by_NID(X509_get_subject_name(made.get()), NID_commonName,
                                     MBSTRING_ASC, name, -1, -1, 0));
  require(X509_set_issuer_name(made.get(), X509_get_subject_name(issuer)));
  require(X509_set_pubkey(made.get(), keyIn(key).get()));

  X509V3_CTX context{};
  X509V3_set_ctx(&context, issuer, made.get(), nullptr, nullptr, 0);
  for (const auto& [id, value] : profile.extensions) {
    const Owned<X509_EXTENSION, X509_EXTENSION_free> extension(
        X509V3_EXT_conf_nid(nullptr, &context, id, value.c_str()));
    require(extension && X509_add_ext(made.get(), extension.get(), -1));
  }
  require(X509_sign(made.get(), keyIn(ca ? ca->key : key).get(), EVP_sha256()) > 0);
  return {pemOf(made), key};
}

}  // namespace

bool matches(const KeyPair& pair) {
  const Certificate certificate = certificateIn(pair.certificate);
  const Key key = keyIn(pair.key);
  const bool matching = certificate && key && X509_check_private_key(certificate.get(), key.get());
  ERR_clear_error();
  return matching;
}

Identity renewed(Identity stored, const std::vector<std::string>& hosts, Time now) {
  if (!isFresh(stored.ca, now)) {
    stored.ca = issue(caProfile(), keyIn(stored.ca.key) ? stored.ca.key : newKey(), nullptr, now);
  }
  if (!isFresh(stored.server, now) || !vouchesFor(stored, hosts)) {
    stored.server = issue(serverProfile(hosts), newKey(), &stored.ca, now);
  }
  return stored;
}

std::string trustBundle(std::string_view published, std::string_view ca,
                        std::chrono::milliseconds unchangedFor) {
  const std::vector<std::string> own = split(ca);
  if (own.empty()) throw std::runtime_error("the CA holds no certificate");
  const std::vector<std::string> before = split(published);

  std::vector<std::string> trusted = before;
  for (const std::string& certificate : own) {
    if (std::ranges::count(trusted, certificate) == 0) trusted.push_back(certificate);
  }
  if (trusted == before && unchangedFor >= caOverlap) trusted = own;
  // Keeping the text spares a write, which would take the field from whoever made it.
  if (trusted == before) return std::string(published);

  std::string bundle;
  for (const std::string& certificate : trusted) bundle += certificate;
  return bundle;
}

}  // namespace goodput::pki
