#include "kube/exec_plugin.h"

#include <absl/strings/escaping.h>
#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <unistd.h>

#include <algorithm>
#include <system_error>

#include "json/value.h"
#include "json/view.h"
#include "kube/subprocess.h"

namespace goodput::kube {
namespace {

using namespace std::chrono_literals;

Json clusterInfo(const Config& config) {
  Json cluster{{"server", config.server}};
  if (const std::string& pem = config.tls.caPem; !pem.empty()) {
    cluster["certificate-authority-data"] = absl::Base64Escape(pem);
  }
  if (!config.tls.serverName.empty()) cluster["tls-server-name"] = config.tls.serverName;
  if (config.tls.insecure) cluster["insecure-skip-tls-verify"] = true;
  if (!config.proxyUrl.empty()) cluster["proxy-url"] = config.proxyUrl;
  if (const std::string& settings = config.exec->clusterSettings; !settings.empty()) {
    cluster["config"] = Json::parse(settings);
  }
  return cluster;
}

Command commandFor(const Config& config) {
  const ExecPlugin& plugin = *config.exec;
  const bool interactive = plugin.interactiveMode != "Never" && isatty(STDIN_FILENO) == 1;
  if (plugin.interactiveMode == "Always" && !interactive) {
    throw std::runtime_error("needs a terminal, as its interactiveMode is Always");
  }
  Json info{{"apiVersion", plugin.apiVersion},
            {"kind", "ExecCredential"},
            {"spec", {{"interactive", interactive}}}};
  if (plugin.provideClusterInfo) info["spec"]["cluster"] = clusterInfo(config);

  // A person may have to log in through a browser.
  Command command{plugin.args, plugin.env, interactive, interactive ? 10min : 1min};
  command.words.insert(command.words.begin(), plugin.command);
  command.env.emplace_back("KUBERNETES_EXEC_INFO", info.dump());
  return command;
}

}  // namespace

ExecCredential parseExecCredential(const std::string& text, const std::string& apiVersion) {
  const json::Document output(text);
  if (output["kind"].text() != "ExecCredential" || output["apiVersion"].text() != apiVersion) {
    throw std::runtime_error("did not print an ExecCredential of " + apiVersion);
  }
  const json::View status = output["status"];
  ExecCredential credential{.token = status["token"].string(),
                            .certificatePem = status["clientCertificateData"].string(),
                            .keyPem = status["clientKeyData"].string(),
                            .expiry = parseTime(status["expirationTimestamp"].text())};
  if (credential.certificatePem.empty() != credential.keyPem.empty() ||
      (credential.token.empty() && credential.keyPem.empty())) {
    throw std::runtime_error("must print a token, or a certificate with its key");
  }
  return credential;
}

ExecCredential runExecPlugin(const Config& config, const std::stop_token& stop) {
  const ExecPlugin& plugin = *config.exec;
  try {
    return parseExecCredential(outputOf(commandFor(config), stop), plugin.apiVersion);
  } catch (const std::system_error& error) {
    std::string hint = plugin.installHint.empty() ? "" : ". " + plugin.installHint;
    std::ranges::replace(hint, '\n', ' ');
    throw ConfigError(fmt::format("exec plugin {}: {}{}", plugin.command, error.what(), hint));
  } catch (const std::exception& error) {
    throw ConfigError(fmt::format("exec plugin {}: {}", plugin.command, error.what()));
  }
}

}  // namespace goodput::kube
