#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace goodput::agent {

struct MdMember {
  std::string device;
  bool faulty = false;
  bool spare = false;
};

struct MdSync {
  /// In the words of sysfs: recover, resync, check, repair or reshape.
  std::string action;
  /// Delayed behind another array, pending a first write, or running on another host.
  bool queued = false;
  std::optional<double> progress;
  std::optional<double> secondsLeft;
};

struct MdArray {
  enum class State { Active, Inactive, Broken, Unreadable };

  std::string name;
  State state = State::Unreadable;
  /// raid0 or linear: it has no redundancy, and the kernel keeps no count of working members.
  bool striped = false;
  /// Its metadata is IMSM's or DDF's rather than md's own.
  bool external = false;
  /// It only holds such metadata for other arrays, and is inactive when all is well.
  bool container = false;
  std::vector<MdMember> members;
  double wanted = 0;
  double working = 0;
  std::optional<MdSync> sync;
};

/// The arrays of /proc/mdstat. One that makes no sense is Unreadable and hides no other.
std::vector<MdArray> parseMdstat(std::string_view text);

}  // namespace goodput::agent
