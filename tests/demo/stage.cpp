#include "stage.h"

#include <fmt/core.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <thread>

namespace goodput::demo {
namespace {

std::atomic<bool> interrupted = false;

void print(std::string_view text) {
  if (interrupted) throw Interrupted{};
  fmt::print("{}\n", text);
  std::fflush(stdout);
}

std::string bold(std::string_view text) {
  return isatty(STDOUT_FILENO) ? fmt::format("\033[1m{}\033[0m", text) : std::string(text);
}

}  // namespace

void catchInterrupts() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
    std::signal(number, [](int) { interrupted = true; });
  }
}

void waitForInterrupt() {
  while (!interrupted) std::this_thread::sleep_for(std::chrono::milliseconds(100));
  throw Interrupted{};
}

void heading(std::string_view text) { print("\n" + bold(fmt::format("=== {} ===", text))); }

void narrate(std::string_view text) { print(fmt::format("\n{}", text)); }

void show(const fleet::Cluster& cluster, const test::Arguments& arguments) {
  std::string command = "$ kubectl";
  for (const std::string& argument : arguments) {
    const bool plain = argument.find_first_of(" *[{\"") == std::string::npos;
    command += plain ? " " + argument : " '" + argument + "'";
  }
  std::string output = cluster.kubectl(arguments);
  if (output.ends_with('\n')) output.pop_back();
  print(fmt::format("\n{}\n{}", bold(command), output));
}

void await(std::string_view what, const std::function<bool()>& condition) {
  if (!test::eventually([&] { return interrupted || condition(); })) {
    throw std::runtime_error(fmt::format("gave up waiting for {}", what));
  }
  if (interrupted) throw Interrupted{};
}

}  // namespace goodput::demo
