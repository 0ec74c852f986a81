// The agent's memory and CPU beside node_exporter's, both with their defaults, on this machine.
#include <thread>

#include "figures.h"
#include "rig/agent_client.h"
#include "support/paths.h"

namespace goodput::bench {
namespace {

using namespace std::chrono_literals;

std::string freeEndpoint() { return fmt::format("127.0.0.1:{}", test::freePort()); }

struct Contender {
  Contender(const test::Arguments& command, const std::string& listenFlag)
      : process(test::joined(command, {listenFlag + "=" + endpoint})) {
    client.awaitReady();
  }

  std::string endpoint = freeEndpoint();
  rig::AgentClient client{endpoint};
  test::Process process;
};

/// All the CPU that each uses over the run, whatever it does between scrapes, for each scrape.
std::vector<double> cpuPerScrape(const std::vector<Contender*>& contenders, int scrapes,
                                 std::chrono::seconds pause) {
  std::vector<double> used;
  for (const auto* contender : contenders) used.push_back(cpuMilliseconds(contender->process));
  for (int i = 0; i < scrapes; ++i) {
    for (auto* contender : contenders) {
      if (!contender->client.get("/metrics").ok()) throw std::runtime_error("a scrape failed");
    }
    std::this_thread::sleep_for(pause);
  }
  for (std::size_t i = 0; i < used.size(); ++i) {
    used[i] = (cpuMilliseconds(contenders[i]->process) - used[i]) / scrapes;
  }
  return used;
}

}  // namespace

void measure(Targets& targets) {
  const test::TempDir data{{"shard", std::string(1 << 20, 'x')}};
  Contender peer({"prometheus-node-exporter"}, "--web.listen-address");
  Contender agent({test::program("goodput-agent")}, "--listen");
  Contender probing({test::program("goodput-agent"), "--probe", data.path()}, "--listen");
  const std::vector all{&peer, &agent, &probing};

  const auto busy = cpuPerScrape(all, 300, 0s);
  const auto paced = cpuPerScrape(all, 4, 15s);
  fmt::print("{:24}{:>10}{:>28}{:>22}\n", "", "peak MiB", "CPU ms/scrape, back to back",
             "scraped every 15 s");
  for (int i = 0; const auto* name : {"node_exporter", "agent", "agent with one probe"}) {
    fmt::print("{:24}{:10.1f}{:28.2f}{:22.2f}\n", name, peakMebibytes(all[i]->process), busy[i],
               paced[i]);
    ++i;
  }
  targets.atMost("memory", 100 * peakMebibytes(agent.process) / peakMebibytes(peer.process), 50,
                 "%");
  targets.atMost("CPU, back to back", 100 * busy[1] / busy[0], 20, "%");
  targets.atMost("CPU, every 15 s", 100 * paced[1] / paced[0], 20, "%");
}

}  // namespace goodput::bench
