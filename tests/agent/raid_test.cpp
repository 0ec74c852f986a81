#include "agent/sources/raid.h"

#include <regex>

#include "agent/text.h"
#include "reading.h"

namespace goodput::agent {
namespace {

using namespace std::chrono_literals;
using test::TempDir;
using testing::IsEmpty;

const std::string kMirror =
    "md0 : active raid1 sda1[0] sdb1[1]\n 100 blocks super 1.2 [2/2] [UU]\n";
const std::string kStripe =
    "md0 : active raid0 nvme0n2[1] nvme0n1[0]\n 780000000 blocks super 1.2 1024k chunks\n";
const std::string kHalfAssembled = "md1 : inactive sdc[0](S)\n 100 blocks super 1.2\n";

/// "md0 1/2 recover 8%, md1 0/0 failed"
std::string summary(const Series& series) {
  std::map<std::string, std::string> arrays;
  const auto each = [&](const char* part, const auto& describe) {
    for (const auto& [key, value] : only(series, part)) {
      arrays[std::string(between(key, "device='", "'"))] += describe(key, static_cast<int>(value));
    }
  };
  each("unreadable", [](auto, int) { return " unreadable"; });
  each("node_md_disks{", [](auto key, int count) {
    return contains(key, "active") ? " " + std::to_string(count) : "";
  });
  each("required", [](auto, int count) { return "/" + std::to_string(count); });
  each("md_failed", [](auto, int failed) { return failed ? " failed" : ""; });
  each("action", [](auto key, int) { return " " + std::string(between(key, "action='", "'")); });
  each("progress", [&](auto key, int) {
    return " " + std::to_string(static_cast<int>(series.at(key) * 100)) + "%";
  });
  std::string text;
  for (const auto& [name, state] : arrays) text += (text.empty() ? "" : ", ") + name + state;
  return text;
}

Series readMd(const TempDir& tree) { return read(MdReader(), hostIn(tree)); }
Series readMd(const std::string& mdstat) { return readMd(TempDir{{"proc/mdstat", mdstat}}); }

TEST(Md, ReportsARebuildAgainstItsOwnTotal) {
  const auto series = readMd(R"(Personalities : [raid5]
md3 : active raid5 sdd[4] sda[0] sdb2[1] nvme0n1p3[2] sde[5](F) sdb3[6](W)(S)
      3000000000 blocks super 1.2 level 5, 512k chunk, algorithm 2 [4/3] [UUU_]
      [==========>..........]  recovery = 50.0% (500000000/1000000000) finish=83.5min speed=100000K/sec
      bitmap: 0/30 pages [0KB], 65536KB chunk, file: /var/check=resync

unused devices: <none>
)");
  EXPECT_EQ(summary(series), "md3 3/4 recover 50%");
  EXPECT_THAT(series, has({{"goodput_md_sync_remaining_seconds{device='md3'}", 5010},
                           {"node_md_disks{device='md3',state='failed'}", 1},
                           {"node_md_disks{device='md3',state='spare'}", 1},
                           {"node_md_state{device='md3',state='active'}", 0},
                           {"node_md_state{device='md3',state='recovering'}", 1},
                           {"goodput_md_member_info{device='md3',member='sdb'}", 1},
                           {"goodput_md_member_info{device='md3',member='nvme0n1'}", 1}}));
}

TEST(Md, CountsARemovedDiskAsMissing) {
  EXPECT_EQ(summary(readMd("md0 : active raid1 sda[0]\n 100 blocks [2/1] [U_]\n")), "md0 1/2");
}

TEST(Md, TellsAQueuedScrubFromAQueuedRebuildByItsMembers) {
  EXPECT_EQ(summary(readMd(kMirror + " [=>..]  check =  6.0% (6/100) finish=3.2min speed=9K/sec\n"
                                     "md1 : active raid1 sda2[0] sdb2[1]\n"
                                     " 100 blocks [2/2] [UU]\n \tresync=DELAYED\n"
                                     "md2 : active raid1 sda3[0] sdb3[2]\n"
                                     " 100 blocks [2/1] [U_]\n \tresync=DELAYED\n"
                                     "md3 : active raid1 sda4[0] sdb4[1] sdc4[2](R)\n"
                                     " 100 blocks [2/3] [UU]\n \trecover=REMOTE\n")),
            "md0 2/2 check 6%, md1 2/2 queued, md2 1/2 queued, md3 3/2 queued");
}

TEST(Md, LeavesOutAMetadataContainerButNotAHalfAssembledArray) {
  EXPECT_EQ(summary(readMd("md126 : active raid1 sda[1] sdb[0]\n"
                           " 900 blocks super external:/md127/0 [2/2] [UU]\n\n"
                           "md127 : inactive sda[1](S) sdb[0](S)\n"
                           " 5000 blocks super external:imsm\n" +
                           kHalfAssembled)),
            "md1 0/0 failed, md126 2/2");
}

TEST(Md, GivesAnArrayThatHasJustAppearedTimeToBeAssembled) {
  const TempDir tree{{"proc/mdstat", kMirror}};
  MdReader reader;
  const auto at = [&](std::chrono::seconds time) {
    Page page;
    reader(hostIn(tree), page, MdReader::Time(time));
    return summary(seriesOf(page));
  };
  EXPECT_EQ(at(0s), "md0 2/2");
  tree.write("proc/mdstat", "md0 : inactive sda1[0]\n 100 blocks\n" + kHalfAssembled);
  EXPECT_EQ(at(1s), "md0 0/0 failed");
  EXPECT_EQ(at(5s), "md0 0/0 failed");
  EXPECT_EQ(at(6s), "md0 0/0 failed, md1 0/0 failed");
}

TEST(Md, SeesEachWayInWhichAStripeFails) {
  EXPECT_EQ(summary(readMd(kStripe)), "md0 2/2");
  EXPECT_EQ(summary(readMd("md0 : broken raid0 sda[0] sdb[1]\n 9 blocks\n")), "md0 2/2 failed");
  EXPECT_EQ(summary(readMd("md0 : active linear sda[0](F) sdb[1]\n 9 blocks\n")), "md0 1/2 failed");
  EXPECT_EQ(
      summary(readMd({{"proc/mdstat", kStripe}, {"sys/block/md0/md/array_state", "broken\n"}})),
      "md0 2/2 failed");

  const TempDir pulled{{"proc/mdstat", kStripe}};
  link(pulled, "sys/block/md0/md/dev-nvme0n1/block", pulled.path());
  link(pulled, "sys/block/md0/md/dev-nvme0n2/block", pulled / "gone");
  EXPECT_EQ(summary(readMd(pulled)), "md0 1/2 failed");
}

TEST(Md, TakesFromSysfsWhatMdstatDoesNotSay) {
  EXPECT_EQ(summary(readMd({{"proc/mdstat", kMirror},
                            {"sys/block/md0/md/sync_action", "check\n"},
                            {"sys/block/md0/md/sync_completed", "delayed\n"}})),
            "md0 2/2 queued");
  EXPECT_EQ(summary(readMd({{"proc/mdstat", kMirror + " [>.] resync = 1.0% (1/100) finish=1min\n"},
                            {"sys/block/md0/md/sync_action", "repair\n"}})),
            "md0 2/2 repair 1%");
}

TEST(Md, AnUnreadableArrayHidesNoOther) {
  EXPECT_EQ(summary(readMd("md1 : asleep\nmd2 : active raid1 sda[0]\n 9 blocks [x/y]\n"
                           "md3 : active raid1 sda[0]\nmd4\n" +
                           kMirror)),
            "md0 2/2, md1 unreadable, md2 unreadable, md3 unreadable, md4 unreadable");
}

TEST(Md, ReadsACopyWithWindowsLineEnds) {
  EXPECT_EQ(readMd(std::regex_replace(kMirror, std::regex("\n"), "\r\n")), readMd(kMirror));
}

TEST(Md, NoFileMeansNoArraysButAnEmptyOneIsNotBelieved) {
  EXPECT_THAT(readMd(TempDir()), IsEmpty());
  EXPECT_THAT(readMd(std::string("Personalities :\nmd0 : inactive\n")), IsEmpty());
  EXPECT_THROW(readMd(std::string()), std::runtime_error);
}

TEST(Md, ProgressIsNotAChangeOfState) {
  const auto stateAt = [](const std::string& line) {
    return pageOf(MdReader(), hostIn({{"proc/mdstat", kMirror + line}})).state();
  };
  EXPECT_EQ(stateAt("check = 1% (1/100) finish=9min"), stateAt("check = 2% (2/100) finish=8min"));
  EXPECT_NE(stateAt("check = 1% (1/100) finish=9min"), stateAt(""));
}

TEST(Md, ReadsEveryPublicMdstat) {
  SKIP_WITHOUT_SHARED_DATA();
  const std::string fixtures =
      "md0 2/2, md00 1/1, md10 2/2, md101 3/3, md11 2/2 queued, md12 2/2, md120 2/2, md126 2/2, "
      "md127 2/2, md201 2/2 check 5%, md3 8/8, md4 0/0 failed, ";
  const std::string more = "md6 1/2 recover 8%, md7 3/4, md8 2/2 resync 8%, md9 4/4 queued";
  // Model-labelled, in the order of the files' names.
  const std::vector<std::string> expected{fixtures + more,
                                          fixtures + "md42 2/3 reshape 56%, " + more,
                                          "",
                                          "md_d0 5/5",
                                          "md0 3/4",
                                          "md0 2/2, md1 2/2, md2 2/2, md3 10/10",
                                          "md127 5/6 recover 12%",
                                          "md0 7/7",
                                          "md1 4/6",
                                          "md0 0/0 failed",
                                          "md0 2/2, md1 2/2, md2 0/0 failed",
                                          "md125 6/6, md126 2/2, md128 2/2, md129 2/2",
                                          "md127 0/0 failed",
                                          "md127 2/2",
                                          "md127 3/4 reshape 2%",
                                          "md127 2/2",
                                          "md0 8/8, md1 8/8, md2 8/8, md3 8/8",
                                          "md1 8/8",
                                          "",
                                          "md0 3/4",
                                          "md0 2/2, md1 2/2, md2 12/12 check 94%",
                                          "md0 2/2, mdf1 unreadable",
                                          "md0 2/2, md1 2/2, md2 12/12 check 94%"};
  std::vector<std::string> found;
  for (const auto& name : entries(sample("mdstat"))) {
    if (name.ends_with(".mdstat"))
      found.push_back(summary(readMd(contents(sample("mdstat") / name))));
  }
  EXPECT_THAT(found, testing::ElementsAreArray(expected));
}

TEST(Md, ReadsThePublicSysfsTree) {
  SKIP_WITHOUT_SHARED_DATA();
  const TempDir tree{{"proc/mdstat", R"(
md0 : active raid0 sdg[0] sdh[1]
md1 : active raid1 sdi[0] sdj[1]
      9 blocks [2/2] [UU]
md4 : active raid4 sdk[0] sdl[1] sdm[2]
      9 blocks [3/3] [UUU]
md5 : active raid5 sdn[0] sdo[1] sdp[2](F) sdaa[3](S)
      9 blocks [3/2] [UU_]
md6 : active raid6 sdq[0] sdr[1] sds[2] sdt[4]
      9 blocks [4/3] [UUU_]
      recovery = 75.0% (784944/1046528)
md7 : inactive sda[0](S)
      9 blocks super 1.2
md8 : active raid5 sdy[0] sdz[1]
      9 blocks [11/11] [UUUUUUUUUUU]
      reshape = 0.0% (0/9)
md10 : active raid10 sdu[0] sdv[1] sdw[2] sdx[3]
      9 blocks [4/4] [UUUU]
)"}};
  link(tree, "sys/block", sample("md-sysfs") / entries(sample("md-sysfs")).at(0));
  EXPECT_EQ(summary(readMd(tree)),
            "md0 2/2, md1 2/2, md10 4/4, md4 3/3, md5 2/3, md6 3/4 recover 75%, "
            "md8 11/11 reshape 0%");
}

TEST(Zfs, AnUnreadablePoolHidesNoOther) {
  const auto page = pageOf(readZfs, hostIn({{"proc/spl/kstat/zfs/arcstats", "hits 4 1\n"},
                                            {"proc/spl/kstat/zfs/lost/state", ""},
                                            {"proc/spl/kstat/zfs/tank/state", "DEGRADED\n"}}));
  EXPECT_THAT(seriesOf(page), has({{"node_zfs_zpool_state{state='degraded',zpool='tank'}", 1},
                                   {"node_zfs_zpool_state{state='online',zpool='tank'}", 0}}));
  EXPECT_THAT(page.problem(), testing::HasSubstr("lost"));
}

TEST(Zfs, AgreesWithNodeExporterOnThePublicPools) {
  SKIP_WITHOUT_SHARED_DATA();
  const TempDir tree;
  link(tree, "proc/spl/kstat/zfs", sample("zfs/kstat"));
  const auto ours = read(readZfs, hostIn(tree));
  EXPECT_EQ(ours.size(), 4 * 7);
  EXPECT_THAT(publishedIn("zfs"), has(ours));
}

}  // namespace
}  // namespace goodput::agent
