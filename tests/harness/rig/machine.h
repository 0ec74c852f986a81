#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/process.h"

namespace goodput::rig {

/// The kernel and programs that scripts/install prepared, on the systems where it can.
std::optional<std::filesystem::path> guestFolder();

struct MachineOptions {
  int memoryMiB = 512;
  /// QEMU's `hostfwd` and `guestfwd` rules: the only ways in and out.
  std::vector<std::string> forwards;
  /// ext4 images for /dev/vda and on. The first becomes the root. The files are never changed.
  std::vector<std::string> disks;
};

/// Debian's kernel under QEMU's emulation, with the drives /dev/nvme0n1 to /dev/nvme2n1, mdadm,
/// the agent and the programs of guest/. It is up once constructed, and can reach nothing outside.
class Machine {
 public:
  /// Each HOST:PORT will lead to the agent with that index.
  explicit Machine(const std::vector<std::string>& agentEndpoints);
  explicit Machine(const MachineOptions& options);

  /// Runs shell commands in the guest and returns their output. Throws if the last one fails.
  std::string run(const std::string& commands);
  void startAgent(int index, const std::string& flags = "");
  /// What the guest has written to /dev/console.
  std::string console() const { return test::readFile(files_ / "console"); }

  /// Makes /dev/md0, a mirror of the first two drives that is in sync from the start.
  void createMirror();
  void failMember();
  /// Takes the failed member out and adds it again, blank, which starts a rebuild.
  void replaceMember();
  /// Whether a scrub or rebuild crawls, so that it lasts, or runs at full speed.
  void holdSync(bool held);
  /// Mounts a guest-bucket, and returns the process id of its daemon.
  std::string mountBucket(const std::string& mountpoint);

  /// These act on the emulated hardware, unknown to the guest.
  void setCriticalWarning(int drive, int bits);
  /// 0 lifts the limit.
  void limitReads(int drive, int bytesPerSecond);

 private:
  /// A conversation over one of QEMU's sockets.
  class Line {
   public:
    explicit Line(const std::string& path);
    Line(const Line&) = delete;
    ~Line();

    /// Returns what came before `end`.
    std::string ask(const std::string& question, std::string_view end) const;

   private:
    int socket_;
  };

  test::Arguments qemuCommand(const MachineOptions& options) const;
  void command(const std::string& monitorCommand);

  test::TempDir files_;
  std::optional<test::Process> qemu_;
  std::optional<Line> shell_;
  std::optional<Line> monitor_;
};

}  // namespace goodput::rig

#define SKIP_WITHOUT_GUEST()                     \
  if (!::goodput::rig::guestFolder())            \
  GTEST_SKIP() << "needs Debian on x86-64, and " \
                  "scripts/install"
