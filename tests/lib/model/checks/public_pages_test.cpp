// Pages that real exporters wrote. The expected values were read off them by other means.
#include <gmock/gmock.h>

#include <algorithm>
#include <filesystem>

#include "model/gpu_models.h"
#include "support/files.h"
#include "support/paths.h"
#include "watched.h"

namespace goodput::test {
namespace {

using namespace ::testing;

class PublicPages : public Test {
 protected:
  void SetUp() override { SKIP_WITHOUT_SHARED_DATA(); }

  void show(const std::string& file) { node.show(readFile(*sharedData("telemetry/" + file))); }

  Watched node;
};

TEST_F(PublicPages, NoPageLosesALineButTheTitlesThatPeopleTypedIn) {
  int pages = 0;
  for (const auto& entry :
       std::filesystem::recursive_directory_iterator(*sharedData("telemetry"))) {
    const auto& path = entry.path();
    if (path.extension() != ".prom" && path.parent_path().filename() != "node-exporter") continue;
    const auto everything = [](std::string_view) { return true; };
    const std::string page = readFile(path);
    const bool titled = path.filename().string().starts_with("a100") && !page.starts_with('#') &&
                        !page.starts_with("DCGM");
    const int rules = page.find("\n-----") == std::string::npos ? 0 : 2;
    EXPECT_EQ(telemetry::parseExposition(page, everything, [](const auto&) {}),
              titled ? 1 + rules : 0)
        << path;
    ++pages;
  }
  EXPECT_GE(pages, 23);
}

TEST_F(PublicPages, DcgmExporter) {
  struct Expected {
    std::string file;
    std::size_t devices;
    Reading watts, celsius, limit;
    double fraction;
  };
  for (const auto& expected :
       std::vector<Expected>{{"a100-4-active-workloads", 4, 112.252, 35, 400, 0.408493},
                             {"a100-active-1g.5gb", 1, 115.294, 37, 400, 0.999892},
                             {"a100-active-2-1g.5gb-2g.10gb", 3, 116.043, 37, 400, 0.999917},
                             {"a100-empty-mig-disabled", 1, 45.999, 29, 400, 0},
                             {"a100-emtpy-mig-enabled", 1, 75.96, 32, 400, 0.000033},
                             {"a100-idle-1g.5gb-allocated", 1, 75.69, 32, 400, 0},
                             {"a100-vgpu-vks", 1, {}, {}, 400, 0},
                             {"h100-8gpu-aicr", 8, 113.611, 30, 700, 0},
                             {"l4-kops", 1, 16.365, 31, 72, 0},
                             {"l40s-upcloud", 1, 35.686, 32, 350, 0},
                             {"t4-1-workload", 2, 28.722, 55, 70, 0},
                             {"t4-ericsson", 1, 68.244, 74, 70, 0.91}}) {
    SCOPED_TRACE(expected.file);
    Watched fresh;
    fresh.show(readFile(*sharedData("telemetry/dcgm/" + expected.file + ".prom")));
    const auto gpus = fresh.sample().gpus;
    ASSERT_EQ(gpus.size(), expected.devices);
    EXPECT_EQ(gpus[0].watts, expected.watts);
    EXPECT_EQ(gpus[0].celsius, expected.celsius);
    EXPECT_EQ(gpuModel(*gpus[0].model).limitWatts, expected.limit);
    EXPECT_EQ(fresh.verdict("GpuThermal"), expected.celsius ? "Healthy/Healthy" : "absent");
    const GpuLoad busiest = std::ranges::max(fresh.diagnosis().gpus, {}, &GpuLoad::utilization);
    EXPECT_DOUBLE_EQ(busiest.productivity->fraction, expected.fraction);
    EXPECT_EQ(busiest.productivity->basis, Basis::Utilization);
  }
}

TEST_F(PublicPages, DcgmExporterNamesThePodThatHoldsAGpu) {
  show("dcgm/h100-8gpu-aicr.prom");
  EXPECT_EQ(*node.sample().gpus[0].pod, "dynamo-workload/vllm-agg-0-vllmdecodeworker-s65j5");
  EXPECT_EQ(*node.sample().gpus[1].pod, "");
}

TEST_F(PublicPages, PagesWithNothingUsableGiveNoFinding) {
  for (const char* file : {"dcgm/sentinel-2020-readme.prom", "amd/doc-examples.prom"}) {
    show(file);
    EXPECT_THAT(node.diagnosis().findings, IsEmpty()) << file;
    EXPECT_THAT(node.diagnosis().gpus, IsEmpty()) << file;
  }
}

TEST_F(PublicPages, EveryVersionOfNodeExporterShowsTheSameDegradedArrays) {
  node.policy.rules = {{.check = "RaidDegraded", .ignoreDevices = {"pool*"}}};
  for (const std::string version : {"-v0.18.1.subset", "-v1.0.1.subset", "-v1.9.1.subset", ""}) {
    SCOPED_TRACE(version);
    show("node-exporter/e2e-output" + version + ".txt");
    EXPECT_THAT(node.finding("RaidDegraded").evidence,
                MatchesRegex("md7: 3 of 4 members; md6: 1 of 2 members, rebuild under way|"
                             "md6: 1 of 2 members; md7: 3 of 4 members"));
    EXPECT_GE(node.sample().disks.size(), 14U);
    EXPECT_THAT(node.sample().drives, IsEmpty());
  }
}

TEST_F(PublicPages, Zfs) {
  show("zfs/node_zfs_zpool_state.prom");
  EXPECT_EQ(node.finding("RaidDegraded").evidence,
            "pool2 has failed or is offline; poolz1 is degraded");
}

TEST_F(PublicPages, MegaRaid) {
  show("storcli/generated-storcli.prom");
  EXPECT_EQ(node.sample().volumes.size(), 2U);
  EXPECT_EQ(node.verdict("RaidDegraded"), "Healthy/Healthy");
}

TEST_F(PublicPages, NvmeSensors) {
  show("hwmon-nvme/generated-node_exporter-1.5.0.prom");
  const NvmeDrive drive = node.sample().drives.at(0);
  EXPECT_EQ(drive.celsius, 43.85);
  EXPECT_NEAR(*drive.limitCelsius, 84.85, 1e-9);
  EXPECT_EQ(node.verdict("NvmeThermal"), "Healthy/Healthy");
}

TEST_F(PublicPages, AWornDriveInSmartctlExporterIsNeitherHotNorFailing) {
  show("smartctl/smartctl_exporter-example.prom");
  EXPECT_THAT(node.sample().drives, ElementsAre(Field(&NvmeDrive::celsius, 37)));
  EXPECT_EQ(node.verdict("NvmeFailing"), "Healthy/Worn");
  EXPECT_EQ(node.diagnosis().health, State::Healthy);
}

TEST_F(PublicPages, AmdExporter) {
  show("amd/metrics_mini.prom");
  EXPECT_THAT(node.sample().gpus,
              ElementsAre(AllOf(Field(&Gpu::watts, 41), Field(&Gpu::utilization, 0))));
}

}  // namespace
}  // namespace goodput::test
