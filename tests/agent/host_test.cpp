#include <numeric>

#include "agent/sources/disks.h"
#include "agent/sources/kernel.h"
#include "agent/sources/mounts.h"
#include "agent/sources/network.h"
#include "agent/sources/nvme.h"
#include "agent/sources/probe.h"
#include "agent/sources/xids.h"
#include "agent/text.h"
#include "reading.h"

namespace goodput::agent {
namespace {

using test::TempDir;
using testing::HasSubstr;
using testing::IsEmpty;

TEST(Page, KeepsAnyLabelValueAsText) {
  Page page;
  page.add({"a", Kind::Gauge, "A."}, {{"path", "/dé\"jà\\\n\xff/x"}}, 1);
  EXPECT_THAT(page.text(), testing::EndsWith("a{path=\"/dé\\\"jà\\\\\\n\uFFFD/x\"} 1\n"));
}

TEST(Page, GroupsAFamilyAndLeavesOutWhatIsAbsent) {
  Page page;
  page.add({"a", Kind::Counter, "A."}, {{"n", "1"}}, 1798232732000000);
  page.add({"b", Kind::Gauge, "B."}, {}, 0.25);
  page.add({"c", Kind::Gauge, "C."}, {}, std::nullopt);
  page.add({"a", Kind::Counter, "A."}, {{"n", "2"}}, 0);
  EXPECT_EQ(page.text(),
            "# HELP a A.\n# TYPE a counter\na{n=\"1\"} 1798232732000000\na{n=\"2\"} 0\n"
            "# HELP b B.\n# TYPE b gauge\nb 0.25\n");
}

TEST(NvmeTemperatures, FindsADriveWhoseChipIsNamedAfterItsPciPath) {
  const TempDir tree{{"sys/devices/0000:00:01.0/0000:02:00.0/nvme/nvme3/model", ""},
                     {"sys/class/hwmon/hwmon0/name", "coretemp\n"},
                     {"sys/class/hwmon/hwmon0/temp1_input", "99000\n"},
                     {"sys/class/hwmon/hwmon1/name", "nvme\n"},
                     {"sys/class/hwmon/hwmon1/temp1_input", "80850\n"},
                     {"sys/class/hwmon/hwmon1/temp1_max", "65261850\n"},
                     {"sys/class/hwmon/hwmon1/temp1_crit", "-273150\n"},
                     {"sys/class/hwmon/hwmon1/temp1_alarm", "1\n"},
                     {"sys/class/hwmon/hwmon1/temp2_input", "99000\n"}};
  link(tree, "sys/class/hwmon/hwmon1/device", "../../../devices/0000:00:01.0/0000:02:00.0");
  const std::string chip = "{chip='0000:00:01_0_0000:02:00_0',";
  EXPECT_EQ(read(readNvmeTemperatures, hostIn(tree)),
            (Series{{"node_hwmon_chip_names" + chip + "chip_name='nvme'}", 1},
                    {"goodput_nvme_chip_info" + chip + "device='nvme3'}", 1},
                    {"node_hwmon_temp_celsius" + chip + "sensor='temp1'}", 80.85},
                    {"node_hwmon_temp_alarm" + chip + "sensor='temp1'}", 1}}));
}

TEST(NvmeTemperatures, ASilentDriveIsNotTakenForOneThatIsGone) {
  const auto page = pageOf(readNvmeTemperatures, hostIn({{"sys/class/hwmon/hwmon0/name", "nvme"}}));
  EXPECT_THAT(page.problem(), HasSubstr("hwmon0/temp1_input"));
}

TEST(NvmeTemperatures, AgreesWithNodeExporterOnThePublicDrive) {
  SKIP_WITHOUT_SHARED_DATA();
  const TempDir tree{{"sys/devices/nvme/nvme0/model", ""}};
  std::filesystem::create_directories(tree / "sys/class/hwmon");
  std::filesystem::copy(sample("hwmon-nvme/nvme0/hwmon3"), tree / "sys/class/hwmon/hwmon3");
  link(tree, "sys/class/hwmon/hwmon3/device", tree / "sys/devices/nvme/nvme0");

  const auto ours = only(read(readNvmeTemperatures, hostIn(tree)), "node_");
  EXPECT_EQ(ours.size(), 5);
  for (const auto& [key, value] : ours) EXPECT_DOUBLE_EQ(value, publishedIn("hwmon-nvme").at(key));
}

TEST(SmartLog, KeepsWearApartFromHeatAndAddsUpBothLevels) {
  SmartLog log{4, 301 % 256, 301 / 256, 100, 10, 100};
  log[161] = 1;
  log[192] = 2;
  log[196] = 1;
  log[224] = 30;
  log[230] = 1;
  Page page;
  reportSmartLog("nvme0", log, page);
  EXPECT_EQ(seriesOf(page),
            (Series{{"goodput_nvme_critical_warning{device='nvme0'}", 4},
                    {"goodput_nvme_temperature_celsius{device='nvme0'}", 28},
                    {"goodput_nvme_available_spare_percent{device='nvme0'}", 100},
                    {"goodput_nvme_spare_threshold_percent{device='nvme0'}", 10},
                    {"goodput_nvme_media_errors_total{device='nvme0'}", 256},
                    {"goodput_nvme_over_temperature_seconds_total{device='nvme0'}", 180},
                    {"goodput_nvme_throttled_seconds_total{device='nvme0'}", 65566}}));
}

TEST(SmartLog, AsksOnlyLocalControllersAndNamesOneThatItCannot) {
  const TempDir tree{{"sys/class/nvme/nvme0/transport", "tcp\n"}};
  EXPECT_THAT(read(readSmartLogs, hostIn(tree)), IsEmpty());
  tree.write("sys/class/nvme/nvme1/transport", "pcie\n");
  EXPECT_THAT(pageOf(readSmartLogs, hostIn(tree)).problem(), HasSubstr("dev/nvme1: No such file"));
}

TEST(Disks, ReportsWholeDisksInBytesAndSeconds) {
  const auto series = read(readDisks, hostIn({{"proc/diskstats",
                                               "259 0 nvme0n1 10 0 8 1500 20 0 4 250 3 9900 12000\n"
                                               "259 1 nvme0n1p1 1 1 1 1 1 1 1 1 1 1 1\n"
                                               "8 1 sda1 1 1 1 1 1 1 1 1 1 1 1\n"
                                               "7 0 loop0 1 1 1 1 1 1 1 1 1 1 1\n"
                                               "8 16 sdb 1 1\n"},
                                              {"sys/block/nvme0n1/device/model", "Fast 4T   \n"},
                                              {"sys/block/nvme0n1/device/transport", "pcie\n"}}));
  EXPECT_EQ(series,
            (Series{{"node_disk_reads_completed_total{device='nvme0n1'}", 10},
                    {"node_disk_read_bytes_total{device='nvme0n1'}", 4096},
                    {"node_disk_read_time_seconds_total{device='nvme0n1'}", 1.5},
                    {"node_disk_writes_completed_total{device='nvme0n1'}", 20},
                    {"node_disk_written_bytes_total{device='nvme0n1'}", 2048},
                    {"node_disk_write_time_seconds_total{device='nvme0n1'}", 0.25},
                    {"node_disk_io_now{device='nvme0n1'}", 3},
                    {"node_disk_io_time_seconds_total{device='nvme0n1'}", 9.9},
                    {"node_disk_io_time_weighted_seconds_total{device='nvme0n1'}", 12},
                    {"goodput_disk_info{device='nvme0n1',model='Fast 4T',transport='pcie'}", 1}}));
}

TEST(Disks, TellsHowEachIsReached) {
  const TempDir tree{{"sys/block/nvme1n1/device/nvme2/transport", "rdma\n"},
                     {"sys/devices/host3/session1/3:0:0:1/model", ""},
                     {"sys/devices/host4/rport-4:0-1/4:0:0:1/model", ""}};
  link(tree, "sys/block/sda/device", tree / "sys/devices/host3/session1/3:0:0:1");
  link(tree, "sys/block/sdb/device", tree / "sys/devices/host4/rport-4:0-1/4:0:0:1");
  for (const auto& [disk, transport] : std::map<std::string, std::string>{
           {"nvme1n1", "rdma"}, {"sda", "iscsi"}, {"sdb", "fc"}, {"sdp", ""}, {"rbd0", "rbd"}}) {
    tree.write("proc/diskstats", "1 0 " + disk + " 0 0 0 0 0 0 0 0 0 0 0\n");
    EXPECT_THAT(
        read(readDisks, hostIn(tree)),
        has({{"goodput_disk_info{device='" + disk + "',model='',transport='" + transport + "'}",
              1}}));
  }
}

TEST(Kernel, ReadsIowaitPressureAndDirtyPages) {
  const TempDir tree{
      {"proc/stat", "cpu  100 0 50 900 500082 0 25 0 0 0\ncpu0 1 1 1 1 1 1 1 1 1 1\n"},
      {"proc/pressure/io", "some avg10=1.00 total=58000000\nfull avg10=0.50 total=1500\n"},
      {"proc/meminfo", "Dirty:      2 kB\nWritebackTmp:  9 kB\nWriteback:   1 kB\n"},
      {"proc/vmstat", "nr_dirty_threshold 20\nnr_dirty 7\nnr_writeback 1\n"}};
  EXPECT_THAT(read(readCpu, hostIn(tree)),
              has({{"node_cpu_seconds_total{cpu='all',mode='iowait'}", 5000.82},
                   {"node_cpu_seconds_total{cpu='all',mode='softirq'}", 0.25}}));
  EXPECT_EQ(read(readPressure, hostIn(tree)),
            (Series{{"node_pressure_io_waiting_seconds_total", 58},
                    {"node_pressure_io_stalled_seconds_total", 0.0015}}));
  EXPECT_EQ(read(readMeminfo, hostIn(tree)),
            (Series{{"node_memory_Dirty_bytes", 2048}, {"node_memory_Writeback_bytes", 1024}}));

  const auto partial = pageOf(readVmstat, hostIn(tree));
  EXPECT_THAT(seriesOf(partial), has({{"node_vmstat_nr_dirty", 7}}));
  EXPECT_THAT(partial.problem(), HasSubstr("nr_dirty_background_threshold"));
}

TEST(Network, ReadsTheHostsNamespaceRatherThanThePods) {
  const TempDir tree{
      {"proc/self/net/dev", "eth0: 1 0\n"},
      {"proc/1/net/dev", "Inter-| Receive\n face |bytes\n  eth1:123456789012 5\n"},
      {"proc/net/snmp", "Ip: OutSegs\nIp: 1\nTcp: MaxConn OutSegs RetransSegs\nTcp: -1 900 7\n"}};
  EXPECT_EQ(read(readNetdev, hostIn(tree)),
            (Series{{"node_network_receive_bytes_total{device='eth1'}", 123456789012}}));
  EXPECT_EQ(read(readTcp, hostIn(tree)),
            (Series{{"node_netstat_Tcp_OutSegs", 900}, {"node_netstat_Tcp_RetransSegs", 7}}));
}

Series pausesIn(std::string_view ethtoolOutput) {
  Page page;
  for (const auto line : lines(ethtoolOutput)) {
    const auto colon = line.rfind(':');
    if (const auto value = parseNumber(trimmed(line.substr(colon + 1)))) {
      reportNicStatistic("eth0", trimmed(line.substr(0, colon)), *value, page);
    }
  }
  return seriesOf(page);
}

TEST(Network, KeepsPauseCountersUnderNodeExportersNames) {
  EXPECT_EQ(pausesIn("rx_bytes: 1\nrx_prio3_pause_duration: 2\ntx_pause_storm_error_events: 3\n"
                     "port.tx_pause: 4\n"),
            (Series{{"node_ethtool_received_prio3_pause_duration{device='eth0'}", 2},
                    {"node_ethtool_transmitted_pause_storm_error_events{device='eth0'}", 3},
                    {"node_ethtool_port_transmitted_pause{device='eth0'}", 4}}));
}

TEST(Network, ReadsThePublicNicsAndInfinibandPorts) {
  SKIP_WITHOUT_SHARED_DATA();
  std::vector<std::size_t> counters;
  for (const auto& name : entries(sample("ethtool"))) {
    counters.push_back(pausesIn(contents(sample("ethtool") / name)).size());
  }
  EXPECT_THAT(counters, testing::ElementsAre(56, 7));

  const TempDir tree;
  link(tree, "sys/class/infiniband", sample("infiniband") / entries(sample("infiniband")).at(0));
  const std::string wait = "node_infiniband_port_transmit_wait_total";
  EXPECT_THAT(read(readInfiniband, hostIn(tree)),
              has({{wait + "{device='mlx5_0',port='1'}", 2489603687},
                   {wait + "{device='mlx5_bond_0',port='1'}", 2489603687},
                   {"node_infiniband_state_id{device='mlx5_0',port='1'}", 4},
                   {"node_infiniband_physical_state_id{device='mlx5_0',port='1'}", 5},
                   {"node_infiniband_rate_bytes_per_second{device='mlx5_0',port='1'}", 5e10}}));
}

TEST(Xids, AreTheDriversOwnOfTheLastFiveMinutes) {
  const auto now =
      std::chrono::steady_clock::now().time_since_epoch() / std::chrono::microseconds(1);
  const auto record = [](int priority, long at, const std::string& text) {
    return std::to_string(priority) + ",1," + std::to_string(at) + ",-;NVRM: " + text + '\n';
  };
  const TempDir tree;
  tree.write("dev/kmsg",
             record(4, 0, "GPU at PCI:0000:3b:00: GPU-a1") +
                 record(4, now - 400'000'000, "Xid (PCI:0000:3b:00): 48, pid=1, old") +
                 record(4, now, "Xid (PCI:0000:3b:00): 79, GPU has fallen off the bus.") +
                 record(4, now, "Xid (PCI:0000:5e:00): 31, pid=7, name=python") +
                 record(12, now, "Xid (PCI:0000:3b:00): 95, written by a program"));
  EXPECT_EQ(read(XidReader(), hostIn(tree)),
            (Series{{"DCGM_EXP_XID_ERRORS_COUNT{UUID='GPU-a1',xid='79'}", 1},
                    {"DCGM_EXP_XID_ERRORS_COUNT{UUID='0000:5e:00',xid='31'}", 1}}));
}

TEST(Mounts, CountsAnNfsExportOnceHoweverManyPodsMountIt) {
  const std::string mount = R"(device filer:/my\040data mounted on /a with fstype nfs statvers=1.1
	opts:	ro,vers=3,proto=tcp,mountaddr=10.0.0.9,mountvers=3
	bytes:	1 0 0 0 4096 0 1 0
	xprt:	tcp 832 0 1
	per-op statistics
	        NULL: 0 0 0 0 0 0 0 0
	        READ: 10 11 1 2000 4096 6 2500 3000 0

device /dev/sda1 mounted on / with fstype ext4
)";
  const std::string operations = "node_mountstats_nfs_operations_";
  const std::string where = "{export='filer:/my data',mountaddr='10.0.0.9',";
  const auto reads = "_total" + where + "operation='READ',protocol='tcp'}";
  EXPECT_EQ(
      read(readNfs, hostIn({{"proc/self/mountstats", mount + mount}})),
      (Series{{"node_mountstats_nfs_total_read_bytes_total" + where + "protocol='tcp'}", 4096},
              {operations + "requests" + reads, 10},
              {operations + "major_timeouts" + reads, 1},
              {operations + "response_time_seconds" + reads, 2.5},
              {operations + "request_time_seconds" + reads, 3}}));
}

TEST(Mounts, NamesTheMountOfAFuseConnectionAndOfAProbedPath) {
  const TempDir tree{{"sys/fs/fuse/connections/52/waiting", "3\n"},
                     {"proc/1/mountinfo", R"(1 0 8:1 / / rw - ext4 /dev/sda1 rw
2 1 0:40 / /mnt/my\040set rw shared:5 - autofs systemd-1 rw
3 2 0:52 / /mnt/my\040set rw shared:6 master:1 - fuse.gcsfuse bucket rw
)"}};
  EXPECT_EQ(
      read(readFuse, hostIn(tree)),
      (Series{{"goodput_fuse_waiting_requests{connection='52',mountpoint='/mnt/my set'}", 3}}));
  Page page;
  readProbedMounts(hostIn(tree), {"/mnt/my set/a", "/mnt/my sets"}, page);
  EXPECT_EQ(
      seriesOf(page),
      (Series{{"goodput_probe_info{fstype='fuse.gcsfuse',path='/mnt/my set/a',source='bucket'}", 1},
              {"goodput_probe_info{fstype='ext4',path='/mnt/my sets',source='/dev/sda1'}", 1}}));
}

TEST(Proc, ReadsEveryPublicTree) {
  SKIP_WITHOUT_SHARED_DATA();
  using Reader = void (*)(const Host&, Page&);
  const std::vector<std::tuple<const char*, Reader, const char*, std::vector<double>>> sums{
      {"diskstats",
       readDisks,
       "node_disk_read_bytes_total{device='sda'}",
       {457127936, 513713216512, 513713216512}},
      {"stat", readCpu, "iowait", {35.52, 35.52}},
      {"pressure/io", readPressure, "waiting", {159.886802, 0.000015}},
      {"meminfo", readMeminfo, "Dirty", {1077248, 786432}},
      {"vmstat", readVmstat, "nr_dirty_threshold", {270390}},
      {"mountstats", readNfs, "read_bytes", {2420428436, 1210214218, 1135026624928}},
      {"mountstats",
       readNfs,
       "requests_total{export='2.2.2.2:/nfsdata/',mountaddr='',operation='READ'",
       {0, 0, 9797}}};
  for (const auto& [file, reader, part, expected] : sums) {
    std::vector<double> found;
    for (const auto& tree : entries(sample("proc"))) {
      if (!exists(sample("proc") / tree / file)) continue;
      auto& sum = found.emplace_back();
      for (const auto& one : only(read(reader, {.proc = sample("proc") / tree}), part)) {
        sum += one.second;
      }
    }
    EXPECT_EQ(found, expected) << file;
  }
}

TEST(Quantile, IsTheNearestRank) {
  std::vector<double> values(1000);
  std::iota(values.begin(), values.end(), 1);
  EXPECT_EQ(quantile(values, 0.5), 500);
  EXPECT_EQ(quantile(values, 0.99), 990);
  EXPECT_EQ(quantile(values, 0.999), 999);
  EXPECT_EQ(quantile({7}, 0.5), 7);
}

}  // namespace
}  // namespace goodput::agent
