#include <sys/resource.h>

#include "figures.h"

int main() {
  // Thousands of modelled exporters each take a socket.
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);

  goodput::bench::Targets targets;
  try {
    goodput::bench::measure(targets);
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 2;
  }
  return targets.exitCode();
}
