#pragma once

#include <vector>

#include "cli/command.h"

namespace goodput::cli {

Command initCommand();
Command statusCommand();
Command nodesCommand();
Command explainCommand();
Command queueCommand();
Command costCommand();
Command doctorCommand();
Command diagnoseCommand();
Command replayCommand();
Command simulateCommand();
Command reportCommand();
Command snoozeCommand();
Command pauseCommand();
Command resumeCommand();
Command cleanupCommand();

/// In the order of --help.
inline std::vector<Command> commands() {
  return {
      initCommand(),   statusCommand(), nodesCommand(),    explainCommand(), queueCommand(),
      costCommand(),   doctorCommand(), diagnoseCommand(), replayCommand(),  simulateCommand(),
      reportCommand(), snoozeCommand(), pauseCommand(),    resumeCommand(),  cleanupCommand(),
  };
}

}  // namespace goodput::cli
