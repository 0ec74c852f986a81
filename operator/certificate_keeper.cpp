#include "operator/certificate_keeper.h"

#include <absl/strings/escaping.h>
#include <fcntl.h>
#include <nlohmann/json.hpp>
#include <spdlog/spdlog.h>
#include <sys/mman.h>
#include <unistd.h>

#include "kube/pacing.h"
#include "kube/time.h"
#include "settings/files.h"

namespace goodput::app {
namespace {

const kube::Resource secrets{"", "v1", "secrets"};
const kube::Resource configMaps{"", "v1", "configmaps"};
const kube::Resource webhookConfigurations{"admissionregistration.k8s.io", "v1",
                                           "mutatingwebhookconfigurations"};

std::string fromBase64(json::View field) {
  std::string text;
  return absl::Base64Unescape(field.string(), &text) ? text : "";
}

pki::Identity identityIn(json::View data) {
  return {.ca = {fromBase64(data["ca.crt"]), fromBase64(data["ca.key"])},
          .server = {fromBase64(data["tls.crt"]), fromBase64(data["tls.key"])}};
}

Json secretData(const pki::Identity& identity) {
  return {{"ca.crt", absl::Base64Escape(identity.ca.certificate)},
          {"ca.key", absl::Base64Escape(identity.ca.key)},
          {"tls.crt", absl::Base64Escape(identity.server.certificate)},
          {"tls.key", absl::Base64Escape(identity.server.key)}};
}

int newMemoryFile() {
  const int file = memfd_create("certificate", MFD_CLOEXEC);
  if (file < 0) base::throwErrno("cannot make a file in memory");
  return file;
}

}  // namespace

CertificateKeeper::CertificateKeeper(kube::Client& client, std::string ns,
                                     CertificateOptions options)
    : client_(client),
      ns_(std::move(ns)),
      options_(std::move(options)),
      file_(options_.secret.empty() ? -1 : newMemoryFile()) {}

bool CertificateKeeper::start(std::chrono::milliseconds period, const std::stop_token& stop) {
  reconcile(stop);
  while (!options_.secret.empty() && served_.server.certificate.empty()) {
    if (!kube::sleepFor(std::chrono::seconds(2), stop)) return false;
    reconcile(stop);
  }
  thread_ = std::jthread([this, period](const std::stop_token& finished) {
    while (kube::sleepFor(period, finished)) reconcile(finished);
  });
  return true;
}

std::string CertificateKeeper::file() const { return fmt::format("/proc/self/fd/{}", file_.get()); }

void CertificateKeeper::reconcile(const std::stop_token& stop) {
  const auto attempt = [&](const std::string& object, auto step) {
    if (object.empty()) return;
    try {
      (this->*step)({.stop = stop, .guarded = false});
    } catch (const std::exception& error) {
      if (stop.stop_requested()) return;
      spdlog::warn(R"(cannot keep a certificate current object={} error="{}")", object,
                   error.what());
    }
  };
  attempt(options_.secret, &CertificateKeeper::renew);
  attempt(options_.webhookConfiguration.name, &CertificateKeeper::publishToWebhooks);
  attempt(options_.expanderConfigMap.name, &CertificateKeeper::publishToConfigMap);
}

void CertificateKeeper::renew(const kube::CallOptions& call) {
  const std::string path = secrets.path(ns_, options_.secret);
  const json::Document secret = client_.get(path, call);
  const pki::Identity stored = identityIn(secret["data"]);
  const pki::Identity identity = pki::renewed(stored, options_.hosts, kube::wallClock());
  if (identity != stored && !update(path, secret, {{"data", secretData(identity)}}, call)) return;
  if (identity != served_) serve(identity);
}

void CertificateKeeper::serve(const pki::Identity& identity) {
  const std::string pem = identity.server.certificate + identity.server.key;
  const base::Descriptor next(newMemoryFile());
  // Replacing the descriptor is atomic, so a server never reads half a file.
  if (write(next.get(), pem.data(), pem.size()) != std::ssize(pem) ||
      dup3(next.get(), file_.get(), O_CLOEXEC) < 0) {
    base::throwErrno("cannot write a file in memory");
  }
  served_ = identity;
}

void CertificateKeeper::publishToWebhooks(const kube::CallOptions& call) {
  const CaTarget& target = options_.webhookConfiguration;
  const std::string path = webhookConfigurations.path({}, target.name);
  const json::Document configuration = client_.get(path, call);
  Json changed = Json::array();
  for (const json::View webhook : configuration["webhooks"].items()) {
    const std::string published = fromBase64(webhook["clientConfig"]["caBundle"]);
    const std::string bundle = bundleFor(target, published);
    if (bundle == published) continue;
    changed.push_back({{"name", webhook["name"].string()},
                       {"clientConfig", {{"caBundle", absl::Base64Escape(bundle)}}}});
  }
  if (!changed.empty()) update(path, configuration, {{"webhooks", changed}}, call);
}

void CertificateKeeper::publishToConfigMap(const kube::CallOptions& call) {
  const CaTarget& target = options_.expanderConfigMap;
  const auto slash = target.name.find('/');
  const std::string path =
      configMaps.path(target.name.substr(0, slash), target.name.substr(slash + 1));
  const json::Document configMap = client_.get(path, call);
  const std::string published = configMap["data"]["ca.crt"].string();
  const std::string bundle = bundleFor(target, published);
  if (bundle != published) update(path, configMap, {{"data", {{"ca.crt", bundle}}}}, call);
}

std::string CertificateKeeper::bundleFor(const CaTarget& target, std::string_view published) {
  if (target.caFile.empty() && served_.ca.certificate.empty()) return std::string(published);
  const std::string ca =
      target.caFile.empty() ? served_.ca.certificate : settings::readValue(target.caFile);
  const pki::Time now = kube::wallClock();
  auto& [bundle, since] = seen_[target.name];
  if (std::exchange(bundle, published) != published) since = now;
  return pki::trustBundle(published, ca, now - since);
}

bool CertificateKeeper::update(const std::string& path, const json::Document& read, Json patch,
                               const kube::CallOptions& call) {
  patch["metadata"]["resourceVersion"] = read["metadata"]["resourceVersion"].string();
  try {
    client_.patch(path, kube::PatchType::Strategic, patch, call);
  } catch (const kube::ApiError& error) {
    if (error.isConflict()) return false;
    throw;
  }
  spdlog::info("stored a certificate object={}", path);
  return true;
}

}  // namespace goodput::app
