#include "cli/commands.hpp"
#include "cli/parser.hpp"
#include "hook/hook.hpp"
#include "util/terminal.hpp"

#include <fmt/format.h>

namespace cudaenv {
namespace {

std::string overview(const std::vector<Command>& commands) {
  std::vector<Row> rows;
  for (const Command& command : commands) {
    if (!command.hidden) {
      rows.push_back({{"  " + command.name, Style::bold}, {command.summary}});
    }
  }
  return "Selects a CUDA toolkit and a cuDNN, and proves that they work.\n\n"
         "Usage: cudaenv COMMAND [ARGUMENTS]\n\n" +
         format_table(rows) + "\nSee 'cudaenv COMMAND --help' and 'man cudaenv'.\n";
}

const Command& find_command(const std::vector<Command>& commands, const std::string& name) {
  Strings similar;
  for (const Command& command : commands) {
    if (name == command.name || (!name.empty() && name == command.alias)) {
      return command;
    }
    if (!command.hidden &&
        (std::ranges::is_permutation(name, command.name) || name.starts_with(command.name.substr(0, 3)))) {
      similar.push_back(command.name);
    }
  }
  throw Error{fmt::format("'{}' is not a command", name),
              Hint{!name.empty() && is_digit(name.front())
                       ? fmt::format("did you mean 'cudaenv use {}'?", name)
                   : similar.empty() ? "see 'cudaenv --help'"
                                     : fmt::format("did you mean '{}'?", join(similar, "' or '"))},
              ErrorKind::usage};
}

Exit dispatch(Strings words) {
  const Host host = Host::current();
  if (rerun_without_evaluation(host, words)) {
    return Exit::done;
  }
  const std::vector<Command> commands = all_commands();
  if (words.empty()) {
    print_message(overview(commands));
    return Exit::usage;
  }
  if (words[0] == "help" && words.size() > 1) {
    words = {words[1], "--help"};
  }
  if (words[0] == "--help" || words[0] == "-h" || words[0] == "help") {
    print(overview(commands));
    return Exit::done;
  }
  if (words[0] == "--version") {
    print_line("cudaenv " CUDAENV_RELEASE);
    return Exit::done;
  }
  const Command& command = find_command(commands, words[0]);
  auto arguments = parse_arguments(command, {words.begin() + 1, words.end()});
  if (!arguments) {
    return Exit::done;
  }
  // Apart, because if it throws inside the braces, GCC 12 destroys the other members after their scope ends.
  const Store store = Store::of(host);
  return command.run({std::move(*arguments), host, store});
}

} // namespace
} // namespace cudaenv

int main(int argc, char** argv) {
  return cudaenv::run_main([&] { return cudaenv::dispatch({argv + 1, argv + argc}); });
}
