#include "cli/commands.hpp"

namespace cudaenv {

std::vector<Command> all_commands() {
  std::vector<Command> commands;
  for (const auto describe : {
           sync_command,    use_command,      local_command,       global_command,  link_command,
           exec_command,    env_command,      list_command,        current_command, which_command,
           prefix_command,  root_command,     scan_command,        add_command,     remove_command,
           install_command, lock_command,     uninstall_command,   prune_command,   verify_command,
           doctor_command,  explain_command,  match_command,       init_command,    prompt_command,
           export_command,  complete_command, verify_node_command, hook_command,
       }) {
    commands.push_back(describe());
  }
  return commands;
}

} // namespace cudaenv
