#include "rig/machine.h"

#include <fmt/core.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "support/paths.h"

namespace goodput::rig {
namespace {

constexpr int kDrives = 3;
constexpr std::uintmax_t kDriveBytes = 64 << 20;
constexpr int kFirstAgentPort = 9000;
constexpr std::chrono::seconds kGuestPatience = std::chrono::minutes(5);
constexpr auto kMonitorPrompt = "(qemu) ";

MachineOptions forwardingTo(const std::vector<std::string>& agentEndpoints) {
  MachineOptions options;
  for (int port = kFirstAgentPort; const auto& endpoint : agentEndpoints) {
    options.forwards.push_back(fmt::format("hostfwd=tcp:{}-:{}", endpoint, port++));
  }
  return options;
}

}  // namespace

std::optional<std::filesystem::path> guestFolder() {
  const auto folder = test::cacheFolder() / "guest";
  return exists(folder / "kernel") ? std::optional(folder) : std::nullopt;
}

Machine::Line::Line(const std::string& path)
    : socket_(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  const timeval patience{.tv_sec = kGuestPatience.count()};
  setsockopt(socket_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  sockaddr_un address{.sun_family = AF_UNIX};
  path.copy(address.sun_path, sizeof address.sun_path - 1);
  if (connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
    throw std::system_error(errno, std::generic_category(), path);
  }
}

Machine::Line::~Line() { close(socket_); }

std::string Machine::Line::ask(const std::string& question, std::string_view end) const {
  send(socket_, question.data(), question.size(), MSG_NOSIGNAL);
  std::string answer;
  for (char byte = 0; !answer.ends_with(end); answer += byte) {
    if (recv(socket_, &byte, 1, 0) != 1) {
      throw std::runtime_error("no whole answer to " + question + answer);
    }
  }
  return answer.substr(0, answer.size() - end.size());
}

Machine::Machine(const std::vector<std::string>& agentEndpoints)
    : Machine(forwardingTo(agentEndpoints)) {}

Machine::Machine(const MachineOptions& options) {
  test::run({test::sourcePath("tests/harness/rig/guest/pack"), guestFolder().value(),
             files_ / "initramfs", test::program("goodput-agent"), test::program("guest-bucket"),
             test::program("guest-loader")})
      .checked();
  files_.write("console", "");
  qemu_.emplace(qemuCommand(options));
  const auto isUp = [&] { return console().find("guest is up") != std::string::npos; };
  if (!test::eventually([&] { return isUp() || !qemu_->running(); }, kGuestPatience) || !isUp()) {
    throw std::runtime_error("the guest did not boot: " + qemu_->log() + console());
  }
  shell_.emplace(files_ / "shell");
  monitor_.emplace(files_ / "monitor");
  monitor_->ask("", kMonitorPrompt);
  run(fmt::format("until [ $(ls /dev/nvme?n1 | wc -l) = {} ]; do sleep 0.1; done", kDrives));
}

test::Arguments Machine::qemuCommand(const MachineOptions& options) const {
  std::string network = "user,id=net,restrict=on";
  for (const auto& rule : options.forwards) network += ',' + rule;
  test::Arguments command{"qemu-system-x86_64", "-nodefaults", "-no-reboot"};
  const auto add = [&](const char* option, std::string value) {
    command.insert(command.end(), {option, std::move(value)});
  };
  add("-accel", "tcg");
  add("-m", std::to_string(options.memoryMiB));
  add("-display", "none");
  add("-kernel", *guestFolder() / "kernel");
  add("-initrd", files_ / "initramfs");
  // On a busy host the timer check can fail, and a watchdog can take the wait for a lock-up.
  // The other clocks are slow to emulate, and QEMU translates a program anew for each new address.
  add("-append",
      "console=ttyS0 quiet panic=-1 no_timer_check nowatchdog mitigations=off cryptomgr.notests "
      "tsc=reliable norandmaps init_on_alloc=0 audit=0 apparmor=0");
  add("-serial", "file:" + files_ / "console");
  add("-serial", "unix:" + files_ / "shell" + ",server=on,wait=off");
  add("-monitor", "unix:" + files_ / "monitor" + ",server=on,wait=off");
  add("-netdev", network);
  add("-device", "virtio-net-pci,netdev=net,romfile=");
  // Unconnected. Of the NICs that QEMU has, this one's driver counts pause frames.
  add("-device", "i82557b,romfile=");
  for (int drive = 0; drive < kDrives; ++drive) {
    const auto image = files_.write(fmt::format("drive{}", drive), "");
    std::filesystem::resize_file(image, kDriveBytes);
    add("-drive", fmt::format("if=none,id=drive{},format=raw,cache=unsafe,file={}", drive, image));
    add("-device", fmt::format("nvme,id=nvme{0},serial={0},drive=drive{0}", drive));
  }
  for (const auto& disk : options.disks) {
    add("-drive", "if=virtio,format=raw,snapshot=on,file=" + disk);
  }
  return command;
}

std::string Machine::run(const std::string& commands) {
  const auto script = fmt::format("{{ {}\n}} </dev/null; echo \"<status>$?</status>\"\n", commands);
  const auto answer = shell_->ask(script, "</status>\n");
  if (!answer.ends_with("<status>0")) throw std::runtime_error(commands + " failed: " + answer);
  return answer.substr(0, answer.rfind("<status>"));
}

void Machine::command(const std::string& monitorCommand) {
  const auto answer = monitor_->ask(monitorCommand + "\n", kMonitorPrompt);
  // The first line is the echo.
  const auto complaint = answer.substr(answer.find('\n') + 1);
  if (!complaint.empty()) throw std::runtime_error(monitorCommand + " failed: " + complaint);
}

void Machine::startAgent(int index, const std::string& flags) {
  run(fmt::format("goodput-agent --listen 10.0.2.15:{} {} >/dev/console 2>&1 &",
                  kFirstAgentPort + index, flags));
}

void Machine::createMirror() {
  run("mdadm --create /dev/md0 --run --assume-clean --level=1 -n 2 /dev/nvme0n1 /dev/nvme1n1");
}

void Machine::failMember() { run("mdadm /dev/md0 --fail /dev/nvme1n1"); }

void Machine::replaceMember() {
  run("mdadm /dev/md0 --remove /dev/nvme1n1 && mdadm --zero-superblock /dev/nvme1n1 && "
      "mdadm /dev/md0 --add /dev/nvme1n1");
}

void Machine::holdSync(bool held) {
  run(fmt::format("echo {} | tee /proc/sys/dev/raid/speed_limit_m*", held ? 100 : 1'000'000));
}

std::string Machine::mountBucket(const std::string& mountpoint) {
  return run(
      fmt::format("mkdir -p {0}; guest-bucket -f {0} >/dev/console 2>&1 &\n"
                  "until [ -e {0}/shard ]; do sleep 0.1; done; printf $!",
                  mountpoint));
}

void Machine::setCriticalWarning(int drive, int bits) {
  command(fmt::format("qom-set /machine/peripheral/nvme{} smart_critical_warning {}", drive, bits));
}

void Machine::limitReads(int drive, int bytesPerSecond) {
  command(fmt::format("block_set_io_throttle drive{} 0 {} 0 0 0 0", drive, bytesPerSecond));
}

}  // namespace goodput::rig
