#include "cli/help.hpp"

#include "util/terminal.hpp"

#include <fmt/format.h>

namespace cudaenv {
namespace {

std::string guess_for(const std::vector<Command>& commands, const std::string& word) {
  if (!word.empty() && is_digit(word.front())) {
    return fmt::format("did you mean 'cudaenv use {}'?", word);
  }
  Strings similar;
  for (const Command& command : commands) {
    if (!command.hidden &&
        (std::ranges::is_permutation(word, command.name) || word.starts_with(command.name.substr(0, 3)))) {
      similar.push_back(command.name);
    }
  }
  return similar.empty() ? "see 'cudaenv --help'"
                         : fmt::format("did you mean '{}'?", join(similar, "' or '"));
}

} // namespace

std::string overview(const std::vector<Command>& commands) {
  std::vector<Row> rows;
  for (const Command& command : commands) {
    if (!command.hidden) {
      rows.push_back({{"  " + command.name, Style::bold}, {command.summary}});
    }
  }
  return "Selects a CUDA toolkit and its components, such as cuDNN and NCCL, and proves that they work.\n\n"
         "Usage: cudaenv COMMAND [ARGUMENTS]\n\n" +
         format_table(rows) + "\nSee 'cudaenv COMMAND --help' and 'man cudaenv'.\n";
}

Error not_a_command(const std::vector<Command>& commands, const std::string& word) {
  return Error{fmt::format("'{}' is not a command", word), Hint{guess_for(commands, word)}, ErrorKind::usage};
}

} // namespace cudaenv
