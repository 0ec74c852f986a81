#include <fmt/core.h>
#include <malloc.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <csignal>
#include <thread>

#include "api/cleanup.h"
#include "operator/operator.h"

namespace goodput::app {
namespace {

void startLogging(const std::string& level) {
  spdlog::set_default_logger(spdlog::stderr_logger_mt("goodput"));
  spdlog::set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %l %v", spdlog::pattern_time_type::utc);
  spdlog::set_level(spdlog::level::from_str(level));
}

/// Call it before any other thread starts, so that all of them leave these signals to this one.
std::jthread stopOnSignal(std::stop_source stop) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return std::jthread([signals, stop](const std::stop_token& finished) mutable {
    const timespec patience{.tv_nsec = 200'000'000};
    while (!finished.stop_requested()) {
      if (sigtimedwait(&signals, nullptr, &patience) > 0) stop.request_stop();
    }
  });
}

bool cleanUp(kube::Client& client, const Options& options) {
  api::Cleanup cleanup = api::cleanUp(client, false);
  const std::string& ns = options.ns.empty() ? client.config().defaultNamespace : options.ns;
  for (const std::string& name : options.cleanupLeases)
    api::removeLease(client, {name, ns}, cleanup);
  for (const auto& line : cleanup.cleaned) spdlog::info("cleaned object=\"{}\"", line);
  for (const auto& line : cleanup.failures) spdlog::error("cannot clean cause=\"{}\"", line);
  return cleanup.failures.empty();
}

bool run(const Options& options) {
  // One thread makes what another frees, so a heap for each would hold a tenth more.
  mallopt(M_ARENA_MAX, 1);
  startLogging(options.logLevel);
  // On the stack, GCC 12 takes it for uninitialised.
  static const std::stop_source stop;
  const auto signals = options.cleanup ? std::jthread() : stopOnSignal(stop);
  kube::Client client(kube::loadConfig(options.cluster), "goodput-operator/" GOODPUT_VERSION);
  if (options.cleanup) return cleanUp(client, options);
  if (!options.extenderListen.empty()) return runExtender(client, options, stop.get_token());
  return runOperator(client, options, stop);
}

}  // namespace
}  // namespace goodput::app

int main(int argc, char** argv) {
  const auto parsed = goodput::app::parseOptions(argc, argv);
  if (const int* status = std::get_if<int>(&parsed)) return *status;
  try {
    return goodput::app::run(std::get<goodput::app::Options>(parsed)) ? 0 : 1;
  } catch (const std::exception& error) {
    fmt::print(stderr, "goodput-operator: {}\n", error.what());
    return dynamic_cast<const std::invalid_argument*>(&error) ? 2 : 1;
  }
}
