#include "support/files.h"

#include <algorithm>

#include "agent/sources/disks.h"
#include "agent/sources/kernel.h"
#include "agent/sources/mounts.h"
#include "agent/sources/network.h"
#include "agent/sources/nvme.h"
#include "agent/sources/raid.h"
#include "cli/command.h"
#include "cli/input/manifests.h"
#include "cli/simulate/scenario_file.h"
#include "cli/simulate/traces.h"
#include "kube/exec_plugin.h"
#include "kube/kubeconfig.h"
#include "support/paths.h"
#include "targets.h"
#include "telemetry/page.h"

namespace goodput::fuzz {
namespace {

constexpr auto kKubeconfig = R"(current-context: a
contexts: [{name: a, context: {cluster: c, user: u, namespace: ml}}]
clusters: [{name: c, cluster: {server: "https://127.0.0.1:1", tls-server-name: api}}]
users:
  - name: u
    user:
      exec: {apiVersion: client.authentication.k8s.io/v1, command: login, interactiveMode: Never,
             args: [x], env: [{name: A, value: b}]}
)";

constexpr auto kExecCredential = R"({"kind": "ExecCredential", "apiVersion": "v1", "status": {
  "token": "abc", "expirationTimestamp": "2027-01-02T15:04:05Z"}})";

constexpr auto kMountstats = R"(device srv:/data mounted on /mnt/data with fstype nfs4 statvers=1.1
	bytes:	1 2 3 4 5 6 7 8
	per-op statistics
	        READ: 1298 1298 0 207680 1210292152 6 79386 79407 0
)";

constexpr auto kFaults = R"([
  {"node_id": "a", "event_time": 0.5, "event_type": "fault_start", "fault_type": {"Class": "Fan"}},
  {"node_id": "a", "event_time": 1.5, "event_type": "fault_end", "fault_type": {"Class": "Fan"}}])";

const test::TempDir& folder() {
  static const test::TempDir files;
  return files;
}

std::string example(const std::string& name) {
  return test::readFile(test::sourcePath("examples/" + name));
}

/// Any file of /proc or /sys that the agent reads. A reader that throws only fails its own source.
bool procfs(const std::string& text) {
  for (const char* name :
       {"stat", "pressure/io", "meminfo", "vmstat", "diskstats", "1/net/dev", "1/net/snmp",
        "1/mountstats", "1/mountinfo", "spl/kstat/zfs/tank/state"}) {
    folder().write(std::string("proc/") + name, text);
  }
  folder().write("sys/class/hwmon/hwmon0/name", "nvme");
  for (const char* name :
       {"hwmon/hwmon0/temp1_input", "infiniband/mlx5_0/ports/1/counters/port_xmit_wait"}) {
    folder().write(std::string("sys/class/") + name, text);
  }
  const agent::Host host{folder() / "proc", folder() / "sys", folder() / "dev"};
  agent::Page page;
  for (const auto read :
       {agent::readCpu, agent::readPressure, agent::readMeminfo, agent::readVmstat,
        agent::readDisks, agent::readNetdev, agent::readTcp, agent::readNfs, agent::readFuse,
        agent::readZfs, agent::readNvmeTemperatures, agent::readInfiniband}) {
    unlessRefused<std::runtime_error>([&] { read(host, page); });
  }
  unlessRefused<std::runtime_error>([&] { agent::readProbedMounts(host, {"/mnt/data"}, page); });
  require(telemetry::readPage(page.text()).badLines == 0, "the agent writes no bad line");
  return !page.empty();
}

bool smartLog(const std::string& bytes) {
  agent::SmartLog log{};
  std::copy_n(bytes.begin(), std::min(bytes.size(), log.size()), log.begin());
  agent::Page page;
  agent::reportSmartLog("nvme0", log, page);
  return !page.empty();
}

bool kubeconfig(const std::string& text) {
  return unlessRefused<kube::ConfigError>(
      [&] { kube::readKubeconfig({folder().write("kubeconfig", text)}, ""); });
}

bool execCredential(const std::string& text) {
  return unlessRefused<std::runtime_error>([&] {
    const auto credential = kube::parseExecCredential(text, "v1");
    require(!credential.token.empty() || !credential.keyPem.empty(), "a credential holds a secret");
  });
}

bool manifests(const std::string& text) {
  return unlessRefused<cli::UsageError>(
      [&] { cli::readManifests({folder().write("policy.yaml", text)}); });
}

bool scenario(const std::string& text) {
  return unlessRefused<cli::UsageError>(
      [&] { cli::loadScenario(folder().write("scenario.yaml", text), {}); });
}

bool jobTrace(const std::string& text) {
  return unlessRefused<cli::UsageError>([&] { cli::parseJobTrace(text, "jobs.csv"); });
}

bool faultTrace(const std::string& text) {
  return unlessRefused<cli::UsageError>([&] { cli::parseFaultTrace(text, "faults.json", 4); });
}

}  // namespace

std::vector<Target> fileTargets() {
  return {
      {"procfs",
       procfs,
       {"cpu  10 20 30 40 50 60 70 80 0 0\n", "some avg10=0.00 avg60=0.00 total=1234\n",
        "Dirty:  120 kB\nnr_dirty 30\n", "41850\n", " 259 0 nvme0n1 1 2 3 4 5 6 7 8 9 10 11\n",
        "Tcp: OutSegs RetransSegs\nTcp: 100 2\n", kMountstats,
        "36 35 0:52 / /mnt/data rw,noatime master:1 - fuse.gcsfuse my\\040bucket rw\n"}},
      {"smartLog", smartLog, {std::string(512, '\x02')}},
      {"kubeconfig", kubeconfig, {kKubeconfig}},
      {"execCredential", execCredential, {kExecCredential}},
      {"manifests",
       manifests,
       {example("node-health-policy.yaml"), example("gpu-pool.yaml"),
        example("storage-tiers.yaml")}},
      {"scenario", scenario, {example("scenarios/my-fleet.yaml")}},
      {"jobTrace", jobTrace, {"timestamp,duration,\"num_gpus\"\n2017-10-09 08:00:00,3600,16\n"}},
      {"faultTrace", faultTrace, {kFaults}}};
}

}  // namespace goodput::fuzz
