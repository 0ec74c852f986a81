#pragma once

#include <set>

#include "agent/files.h"
#include "agent/page.h"

namespace goodput::agent {

// None of these touches a mount, so a hung one cannot hold them up.

/// Bytes and per-operation times of each NFS export.
void readNfs(const Host& host, Page& page);
/// The requests that each FUSE daemon has yet to answer.
void readFuse(const Host& host, Page& page);
/// The file system that holds each of `paths`.
void readProbedMounts(const Host& host, const std::set<std::string>& paths, Page& page);

}  // namespace goodput::agent
