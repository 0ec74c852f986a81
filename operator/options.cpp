#include "operator/options.h"

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include <regex>

#include "api/pod.h"
#include "model/names.h"

namespace goodput::app {
namespace {

using namespace std::chrono_literals;

void addDuration(CLI::App& app, const char* flag, model::Duration& target, model::Duration least,
                 const char* help) {
  const auto parse = [=, &target](const std::string& text) {
    const auto duration = model::parseDuration(text);
    if (!(duration >= least && duration <= 1h)) {
      throw CLI::ValidationError(flag, fmt::format("\"{}\" is not a duration from {} to 1h", text,
                                                   model::formatDuration(least)));
    }
    target = *duration;
  };
  app.add_option_function<std::string>(flag, parse, help)
      ->type_name("DURATION")
      ->default_str(model::formatDuration(target));
}

CLI::Validator matching(const char* pattern, const char* what) {
  return {[=](const std::string& text) {
            return std::regex_match(text, std::regex(pattern))
                       ? ""
                       : fmt::format("\"{}\" is not {}", text.substr(0, 80), what);
          },
          ""};
}

CLI::Validator hostAndPort() { return matching(".{0,255}:[0-9]{1,5}", "HOST:PORT"); }

CLI::Validator httpUrl() { return matching("https?://[^/].{0,2000}", "an http or https URL"); }

CLI::Option* addRules(CLI::App& app, const char* flag, std::vector<telemetry::ScrapeRule>& rules,
                      const char* help) {
  const auto parse = [flag, &rules](const std::vector<std::string>& texts) {
    for (const std::string& text : texts) {
      auto rule = telemetry::parseScrapeRule(text);
      if (!rule) {
        throw CLI::ValidationError(
            flag, fmt::format("\"{}\" is not like monitoring/app=exporter:9100", text));
      }
      rules.push_back(std::move(*rule));
    }
  };
  return app.add_option_function<std::vector<std::string>>(flag, parse, help)
      ->type_name("[https://]NAMESPACE,.../SELECTOR:PORT")
      ->allow_extra_args(false);
}

void addScrapeAccess(CLI::App& app, controllers::ScrapeAccess& access) {
  auto* roots =
      app.add_option("--scrape-ca-file", access.caFile, "The only roots to trust in https scrapes")
          ->check(CLI::ExistingFile);
  app.add_option("--scrape-server-name", access.serverName,
                 "The name in those exporters' certificates; by default the pod's IP");
  app.add_flag("--scrape-insecure-skip-verify", access.insecure, "Take any certificate from them")
      ->excludes(roots);
  app.add_option("--scrape-token-file", access.tokenFile,
                 "A bearer token for them, read for each round")
      ->check(CLI::ExistingFile);
}

void addPrometheus(CLI::App& app, telemetry::PrometheusOptions& options,
                   std::vector<telemetry::ScrapeRule>& exporters) {
  auto* url = app.add_option("--prometheus-url", options.url,
                             "Read telemetry from Prometheus, or anything with its query API")
                  ->check(httpUrl());
  app.add_option("--prometheus-token-file", options.tokenFile,
                 "A bearer token, read for each query")
      ->needs(url);
  app.add_option("--prometheus-ca-file", options.caFile, "The only roots to trust")->needs(url);
  app.add_option("--prometheus-tenant", options.tenant, "Sent as X-Scope-OrgID")->needs(url);
  app.add_option("--prometheus-node-label", options.nodeLabel,
                 "The label that names a series' node, where the usual ones do not")
      ->needs(url);
  app.add_option("--prometheus-matchers", options.matchers,
                 "PromQL matchers for every query, such as cluster=\"a\"")
      ->needs(url);
  addRules(app, "--prometheus-exporter", exporters,
           "Believe only the series of these pods and their namespaces; repeatable")
      ->needs(url);
}

/// The flags --SERVER-listen, --SERVER-cert-file, --SERVER-key-file and --SERVER-ca-file. Returns
/// the first.
CLI::Option* addTlsServer(CLI::App& app, const std::string& server, const char* help,
                          std::string& address, auto& certificateFile, auto& keyFile,
                          std::string& caFile) {
  const std::string flag = "--" + server;
  auto* listen =
      app.add_option(flag + "-listen", address, help)->type_name("HOST:PORT")->check(hostAndPort());
  auto* certificate = app.add_option(flag + "-cert-file", certificateFile,
                                     "Its certificate, in PEM; by default the operator's own")
                          ->check(CLI::ExistingFile);
  auto* key =
      app.add_option(flag + "-key-file", keyFile, "Its key, in PEM")->check(CLI::ExistingFile);
  certificate->needs(listen, key->needs(certificate));
  app.add_option(flag + "-ca-file", caFile, "That certificate's CA, to publish")
      ->needs(certificate);
  return listen;
}

void addTlsServers(CLI::App& app, Options& options) {
  auto& [secret, hosts, webhooks, configMap] = options.certificates;
  auto& [admission, files] = options.admission;
  auto& [expander, tls] = options.expander;

  auto* listen =
      addTlsServer(app, "admission", "Where to serve the webhook that adds the admission gate",
                   admission, files.certificate, files.key, webhooks.caFile);
  app.add_option("--admission-configuration", webhooks.name,
                 "The MutatingWebhookConfiguration in which to publish its CA")
      ->check(matching("[a-z0-9][-.a-z0-9]{0,252}", "a name"))
      ->needs(listen);

  listen = addTlsServer(app, "expander", "Where to serve Cluster Autoscaler's gRPC expander",
                        expander, tls.certificateFile, tls.keyFile, configMap.caFile);
  app.add_option("--expander-configmap", configMap.name, "The ConfigMap in which to publish its CA")
      ->check(matching("[-a-z0-9]{1,63}/[a-z0-9][-.a-z0-9]{0,252}", "NAMESPACE/NAME"))
      ->needs(listen);

  auto* own =
      app.add_option("--certificate-secret", secret,
                     "An existing Secret in --namespace, for the operator's own certificate")
          ->check(matching("[a-z0-9][-.a-z0-9]{0,252}", "a name"));
  own->needs(app.add_option("--certificate-host", hosts, "A name in that certificate; repeatable")
                 ->check(matching("[a-z0-9][-.a-z0-9]{0,252}", "a host name"))
                 ->allow_extra_args(false)
                 ->needs(own));
}

/// What CLI11 cannot express: a server needs one source for its certificate and for its CA.
void requireCertificate(const CLI::App& app, const std::string& server, const std::string& target) {
  const auto has = [&](const std::string& flag) { return app.count(flag) > 0; };
  const std::string flag = "--" + server;
  if (has(flag + "-cert-file")) {
    if (has(target) && !has(flag + "-ca-file")) throw CLI::RequiresError(target, flag + "-ca-file");
  } else if (has(flag + "-listen") && !has("--certificate-secret")) {
    throw CLI::RequiresError(flag + "-listen", flag + "-cert-file or --certificate-secret");
  }
}

void addProviders(CLI::App& app, Options& options) {
  const auto file = [&](const char* flag, std::string& path, const char* help) {
    return app.add_option(flag, path, help)->check(CLI::ExistingFile);
  };
  const auto together = [](CLI::Option* first, CLI::Option* second, CLI::Option* third) {
    first->needs(second->needs(first), third->needs(first));
  };
  file("--cluster-api-kubeconfig", options.managementKubeconfig,
       "Cluster API's management cluster, where that is another");

  rpc::Tls& client = options.externalGrpcTls;
  together(
      file("--external-grpc-ca-file", client.caFile,
           "The roots to trust in externalGRPC providers. Without it they get plaintext"),
      file("--external-grpc-cert-file", client.certificateFile, "The certificate to show them"),
      file("--external-grpc-key-file", client.keyFile, "Its key"));
}

}  // namespace

std::variant<Options, int> parseOptions(int argc, char** argv) {
  Options options{.listen = "127.0.0.1:8080",
                  .taintKey = std::string(model::names::defaultTaintKey),
                  .logLevel = "info",
                  .leaseDuration = 15s,
                  .telemetry = {.interval = 15s},
                  .schedulerName = api::defaultOwnScheduler};
  telemetry::PrometheusOptions prometheus;

  CLI::App app(
      "Taints degraded GPU nodes, prices wasted GPU-hours, and scales on cost per "
      "productive hour.",
      "goodput-operator");
  app.set_version_flag("--version", "goodput-operator " GOODPUT_VERSION);
  app.add_option("--kubeconfig", options.cluster.kubeconfig, "Else KUBECONFIG, else in-cluster");
  app.add_option("--context", options.cluster.context, "The kubeconfig's context to use");
  app.add_option("--namespace", options.ns, "Where its Lease lives; by default its own");
  addRules(app, "--scrape", options.telemetry.scrapes,
           "Scrape /metrics on these pods; repeatable. With the namespace *, only gcsfuse's series "
           "are believed");
  addScrapeAccess(app, options.telemetry.access);
  addPrometheus(app, prometheus, options.telemetry.prometheusExporters);
  addDuration(app, "--interval", options.telemetry.interval, 50ms,
              "The time between samples. Smoothing and staleness are multiples of it");
  app.add_option("--listen", options.listen, "Where to serve /healthz, /readyz and /metrics")
      ->type_name("HOST:PORT")
      ->capture_default_str()
      ->check(hostAndPort());
  addTlsServers(app, options);
  addProviders(app, options);
  app.add_option("--opencost-url", options.priceUrls.openCost,
                 "OpenCost's /metrics page, for pools that import its prices")
      ->check(httpUrl());
  app.add_option("--karpenter-url", options.priceUrls.karpenter, "The same for Karpenter's")
      ->check(httpUrl());
  app.add_option("--job-namespace", options.jobNamespace,
                 "Where warm-ups and recovery tests run; not the operator's own");
  app.add_option("--scheduler-name", options.schedulerName,
                 "The stock scheduler that runs the extender; its pods may be drained")
      ->capture_default_str();
  app.add_option("--extender-listen", options.extenderListen,
                 "Be a kube-scheduler extender, here, and nothing else")
      ->type_name("HOST:PORT")
      ->check(hostAndPort());
  app.add_option("--taint-key", options.taintKey, "The key of the health taint")
      ->capture_default_str()
      ->check(matching("([a-z0-9][-.a-z0-9]{0,252}/)?[[:alnum:]]([-._[:alnum:]]{0,61}[[:alnum:]])?",
                       "a taint's key"));
  addDuration(app, "--lease-duration", options.leaseDuration, 1s,
              "How long a dead leader goes unreplaced");
  app.add_option("--log-level", options.logLevel, "How much to log")
      ->capture_default_str()
      ->check(CLI::IsMember({"debug", "info", "warn", "error"}));
  auto* cleanup = app.add_flag(
      "--cleanup", options.cleanup,
      "Remove Goodput's taints, conditions, annotations and gates, restore NodePools, and exit");
  app.add_option("--cleanup-lease", options.cleanupLeases,
                 "Also delete this Lease from --namespace; repeatable")
      ->allow_extra_args(false)
      ->needs(cleanup);

  try {
    app.parse(argc, argv);
    requireCertificate(app, "admission", "--admission-configuration");
    requireCertificate(app, "expander", "--expander-configmap");
  } catch (const CLI::Success& done) {
    return app.exit(done);
  } catch (const CLI::ParseError& error) {
    fmt::print(stderr, "goodput-operator: {}\n", error.what());
    return 2;
  }
  if (!prometheus.url.empty()) options.telemetry.prometheus = prometheus;
  return options;
}

}  // namespace goodput::app
