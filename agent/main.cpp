#include <CLI/CLI.hpp>

#include <csignal>
#include <cstdio>

#include "agent/catalog.h"
#include "agent/service.h"

namespace goodput::agent {
namespace {

using namespace std::chrono_literals;

struct Options {
  Settings settings;
  std::string listen = ":9477";
  bool once = false;
};

void declareFlags(CLI::App& app, Options& options) {
  auto& [host, nvmlLibrary, probePaths, probeTiming, disabled] = options.settings;
  const auto absolute = [](const std::string& path) {
    return path.starts_with('/') ? "" : "\"" + path + "\" is not an absolute path";
  };
  app.option_defaults()->always_capture_default();
  app.set_version_flag("--version", "goodput-agent " GOODPUT_VERSION);
  app.add_option("--listen", options.listen, "Where to serve /metrics and /healthz")
      ->type_name("HOST:PORT");
  app.add_flag("--once", options.once, "Print one page and exit");
  app.add_option("--proc", host.proc, "The host's /proc")->check(CLI::ExistingDirectory);
  app.add_option("--sys", host.sys, "The host's /sys")->check(CLI::ExistingDirectory);
  app.add_option("--dev", host.dev, "The host's /dev, for NVMe SMART logs");
  app.add_option("--root", host.root, "The host's /, for probes")->check(CLI::ExistingDirectory);
  app.add_option("--probe", probePaths, "A folder, file or block device whose reads are timed")
      ->type_name("PATH")
      ->check(absolute);
  app.add_option("--probe-interval", probeTiming.intervalSeconds, "Seconds between a path's reads")
      ->check(CLI::Range(0.001, 3600.0));
  app.add_option("--probe-timeout", probeTiming.timeoutSeconds,
                 "Seconds without an answer after which a path is stalled")
      ->check(CLI::Range(0.001, 3600.0));
  app.add_option("--nvml-library", nvmlLibrary, "NVIDIA's management library");
  app.add_option("--disable", disabled, "Sources to leave out, by their collector label")
      ->type_name("NAME")
      ->delimiter(',');
}

void printOnce(const Settings& settings) {
  auto* monitor = new Monitor(catalog(settings), [] {});
  std::fputs(monitor->page(5s).c_str(), stdout);
  std::quick_exit(std::fflush(stdout) == 0 ? 0 : 1);
}

void serve(const Options& options) {
  Service service;
  auto sources = catalog(options.settings);
  const http::Server server({.listen = options.listen},
                            std::bind_front(&Service::handle, &service));
  std::fprintf(stderr, "listening on port %d\n", server.port());
  service.run(*new Monitor(std::move(sources), [&] { service.wake(); }));
}

int refuse(const std::exception& error, int exitCode) {
  std::fprintf(stderr, "goodput-agent: %s\n", error.what());
  return exitCode;
}

}  // namespace
}  // namespace goodput::agent

int main(int argc, char** argv) {
  using namespace goodput::agent;
  // There is nothing to save, and a thread on a hung mount cannot be waited for.
  for (const int signal : {SIGTERM, SIGINT}) std::signal(signal, [](int) { std::_Exit(0); });

  CLI::App app("Serves a node's storage, network and GPU readings.", "goodput-agent");
  Options options;
  declareFlags(app, options);
  try {
    app.parse(argc, argv);
    options.once ? printOnce(options.settings) : serve(options);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::Error& error) {
    return refuse(error, 2);
  } catch (const std::invalid_argument& error) {
    return refuse(error, 2);
  } catch (const std::exception& error) {
    return refuse(error, 1);
  }
}
