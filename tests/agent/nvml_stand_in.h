#pragma once

/// What a test can change in the stand-in library, which exports one as `standIn`.
struct NvmlStandIn {
  bool driverLoaded = true;
  bool firstGpuLost = false;
  unsigned long long clockEventReasons = 0;
  int sessions = 0;
};
