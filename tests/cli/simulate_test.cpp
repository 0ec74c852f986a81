#include <regex>

#include "json/view.h"
#include "plugin.h"

namespace goodput::cli {
namespace {

using namespace ::testing;

constexpr auto kSmall = R"(base: storage-stressed
duration: 6h
jobs: {offeredGPUs: 32}
storage: {sharedMBps: 12000}
scaling: {initialNodes: 2, maxNodes: 8}
placement: {nodes: 8, offeredGPUs: 40}
)";

constexpr auto kJobs =
    "timestamp,duration,num_gpus\n"
    "2017-10-09 08:00:00,3600,16\n"
    "2017-10-09 07:00:00,1800.0,1\n";

class Simulate : public Test {
 protected:
  test::Result run(std::string_view scenario, const test::Arguments& more = {}) const {
    return plugin(test::joined({"simulate", "--scenario", files.write("my.yaml", scenario)}, more));
  }

  test::Result replay(std::string_view jobs, const test::Arguments& more = {}) const {
    files.write("jobs.csv", jobs);
    return run("jobs: {trace: jobs.csv, appetites: [{mbpsPerGPU: 20, weight: 1}]}\n",
               test::joined({"--policy=pending-pods"}, more));
  }

  test::TempDir files;
};

std::vector<std::string> namesIn(json::View list, const std::vector<std::string>& figures) {
  std::vector<std::string> names;
  for (const auto each : list.items()) {
    names.push_back(each["name"].string());
    for (const std::string& figure : figures) EXPECT_GE(each[figure].number(), 0) << figure;
  }
  return names;
}

TEST_F(Simulate, PrintsEveryPolicyWithItsWaitAndItsWorkBesideItsCost) {
  const json::Document study(run(kSmall, {"-o", "json"}).checked());
  EXPECT_THAT(namesIn(study["scaling"],
                      {"costPerProductiveGPUHour", "productiveGPUHours", "meanWaitSeconds"}),
              ElementsAre("pending-pods", "utilization", "static-cap", "goodput", "goodput-ungated",
                          "oracle"));
  EXPECT_THAT(namesIn(study["placement"], {"fragmentation", "stall", "throughput"}),
              ElementsAre("scalar", "bestfit", "random", "ragp-5d", "tetris", "goodput"));
  EXPECT_THAT(screenOf(run(kSmall, {"--seeds=2"})),
              says("All figures are modelled", "the mean of 2 seeds", "GPU-H DONE MEAN WAIT",
                   "Mean wait by appetite", "3,177", "FRAGMENTATION"));
}

TEST_F(Simulate, WritesAPageInWhichTheScenariosNameStaysText) {
  run(std::string(kSmall) + "name: <img src=x>\n", {"--report", files / "page.html"}).checked();
  EXPECT_THAT(inBrowser(files / "page.html"),
              AllOf(says("&lt;img src=x&gt;", "goodput-ungated", "Fleet heat map"),
                    Not(HasSubstr("<img"))));
}

/// The widths of the bars in a panel of the chart of policies, by the policy's name.
std::map<std::string, double> barsOf(const std::string& page, const std::string& panel) {
  const std::regex bar(R"re(width="([\d.]+)" height="[\d.]+"><title>)re" + panel + ", ([\\w-]+): ");
  std::map<std::string, double> widths;
  for (std::sregex_iterator each(page.begin(), page.end(), bar), end; each != end; ++each)
    widths[(*each)[2]] = std::stod((*each)[1]);
  return widths;
}

TEST_F(Simulate, ChartsEachPolicysCostAndWaitsToScale) {
  const json::Document study(
      run(kSmall, {"--only=scaling", "-o=json", "--report", files / "page.html"}).checked());
  const std::string page = test::readFile(files / "page.html");
  const auto costs = barsOf(page, "Cost of a productive GPU-hour");
  const auto waits = barsOf(page, "Mean wait of all jobs");
  const auto heavyWaits = barsOf(page, "Mean wait of the heaviest readers");
  const auto costOf = [](json::View each) { return *each["costPerProductiveGPUHour"].number(); };
  const auto waitOf = [](json::View each) { return *each["meanWaitSeconds"].number(); };
  const auto heavyWaitOf = [&](json::View each) {
    return waitOf(each["waitByAppetite"].items().back());
  };

  const auto policies = study["scaling"].items();
  ASSERT_EQ(policies.at(3)["name"].text(), "goodput");
  const double perCost = costs.at("goodput") / costOf(policies[3]);
  const double perSecond = heavyWaits.at("goodput") / heavyWaitOf(policies[3]);
  EXPECT_GT(std::min(costs.at("goodput"), heavyWaits.at("goodput")), 20);
  for (const auto each : policies) {
    const std::string name = each["name"].string();
    EXPECT_NEAR(costs.at(name), perCost * costOf(each), 0.5) << name;
    EXPECT_NEAR(waits.at(name), perSecond * waitOf(each), 0.5) << name;
    EXPECT_NEAR(heavyWaits.at(name), perSecond * heavyWaitOf(each), 0.5) << name;
  }
  EXPECT_THAT(page,
              HasSubstr(">All figures are modelled: 6h of my, as the mean of 1 seed.</text>"));
}

TEST_F(Simulate, ChartsOnlyWhatWasRun) {
  const test::Arguments report{"--report", files / "page.html"};
  replay(kJobs, report).checked();
  EXPECT_THAT(test::readFile(files / "page.html"),
              AllOf(HasSubstr("Mean wait of all jobs"), Not(HasSubstr("the heaviest readers"))));
  run(kSmall, test::joined({"--only=placement"}, report)).checked();
  EXPECT_THAT(test::readFile(files / "page.html"), Not(HasSubstr("<svg")));
}

TEST_F(Simulate, ReadsATraceHoweverItWasSaved) {
  const auto clean = replay(kJobs, {"-o=json"}).checked();
  EXPECT_EQ(json::Document(clean)["scaling"].items().at(0)["productiveGPUHours"].number(), 16.5);
  EXPECT_EQ(replay("\xEF\xBB\xBFsep=;\nJobs, 2017\n\"Num_GPUs\";note;timestamp ; duration\r\n\r\n"
                   "1;\"a;\nb\";2017-10-09T07:00:00Z;1800\r\n16;;2017-10-09 08:00:00;3600\r\n;;;",
                   {"-o=json"})
                .checked(),
            clean);
  EXPECT_THAT(screenOf(replay(kJobs)), says("what its jobs read is an assumption"));
}

TEST_F(Simulate, PlaysATracesOutageOnTheJobThatItHits) {
  const auto faults = files.write("faults.json", R"([
    {"node_id": "a", "event_time": 0.01, "event_type": "fault_start", "fault_type": {"Class": "GPU"}},
    {"node_id": "a", "event_time": 0.02, "event_type": "fault_end", "fault_type": {"Class": "GPU"}}])");
  const json::Document study(run("{faults: {traceNodes: 1}, scaling: {maxNodes: 1}}",
                                 {"--faults", faults, "--jobs",
                                  files.write("jobs.csv", "timestamp,duration,num_gpus\n0,3600,8"),
                                  "--policy=pending-pods", "-o=json"})
                                 .checked());
  EXPECT_EQ(study["scaling"].items().at(0)["restarts"].number(), 1);
  EXPECT_EQ(study["scaling"].items().at(0)["finishedJobs"].number(), 1);
}

TEST_F(Simulate, AQuoteWithinAFieldHidesNoRow) {
  const json::Document study(
      replay("# timestamp is in seconds\ntimestamp,duration,num_gpus,note\n0,60,1,3.5\" "
             "disk\n0,60,1,\"a \"\"b\"\",\nc\"\n0,60,1,2.5\" disk\n",
             {"-o=json"})
          .checked());
  EXPECT_EQ(study["scaling"].items().at(0)["finishedJobs"].number(), 3);
  expectRefusal(replay("timestamp,duration,num_gpus,note\n0,60,1,\"open\n0,60,1,\"b\"\n"), 2,
                "jobs.csv:2: has an unclosed quote");
}

TEST_F(Simulate, NamesEachMistakeAndItsPlace) {
  expectRefusal(plugin({"simulate", "--scenario=calm"}), 2, "nor one of balanced, bursty");
  expectRefusal(run("duration: 1h\nnode: {gpu: 4}"), 2, "my.yaml:2: node.gpu: unknown field");
  expectRefusal(run("duration: soon"), 2, "my.yaml:1: duration: must be a duration");
  expectRefusal(run("node: {cpus: 8}"), 2, "jobs.cpusPerGPU: max is 24, but a node has only 1");
  expectRefusal(run("duration: 30000d"), 2, "over a million jobs");
  expectRefusal(run(kSmall, {"--seeds=0"}), 2, "from 1 to 1000");
  expectRefusal(run(kSmall, {"--policy=magic"}), 2, "one of pending-pods");
  expectRefusal(replay("when,duration,num_gpus\n"), 2,
                "jobs.csv:1: the header has no column timestamp");
  expectRefusal(replay("timestamp;duration;num_gpus\n0;3.600;1\n"), 2, "may group thousands");
  expectRefusal(replay("timestamp,duration,num_gpus\n43017.33,60,1\n"), 2, "day numbers");
  expectRefusal(replay(std::string(kJobs) + "0,60,half\n"), 2,
                "jobs.csv:4: \"half\" is not a number of GPUs");
  expectRefusal(run(kSmall, {"--faults", files.write("f.json", "[{}]")}), 2,
                "event 0 needs a node_id");
}

}  // namespace
}  // namespace goodput::cli
