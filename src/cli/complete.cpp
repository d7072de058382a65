// What the scripts in completions/ ask: the candidates for the last word, one a line, or ":folders", ":files"
// or ":programs" for those that the shell knows better.
#include "cli/commands.hpp"
#include "registry/registry.hpp"
#include "util/terminal.hpp"

#include <set>

namespace cudaenv {
namespace {

Strings values_for(const Parameter& parameter, const Store& store) {
  const Offer offer = parameter.offer;
  if (offer == Offer::nothing) {
    return parameter.choices;
  }
  if (offer == Offer::folders || offer == Offer::files || offer == Offer::programs) {
    return {offer == Offer::folders ? ":folders" : offer == Offer::files ? ":files" : ":programs"};
  }
  Strings values = offer == Offer::specs    ? Strings{"latest", "system"}
                   : offer == Offer::cudnns ? Strings{"none"}
                                            : Strings{};
  const auto add = [&](const auto& entry) {
    values.push_back(entry.name);
    if (offer != Offer::names) {
      values.push_back(entry.version.series().text());
    }
  };
  const Registry registry = visible_registry(store);
  if (offer != Offer::cudnns) {
    std::ranges::for_each(registry.toolkits, add);
  }
  if (offer != Offer::specs) {
    std::ranges::for_each(registry.cudnns, add);
  }
  return values;
}

Strings candidates_within(const Command& command, const Strings& before, const std::string& word,
                          const Store& store) {
  const auto& parameters = command.parameters;
  if (const auto dashes = std::ranges::find(before, "--"); dashes != before.end()) {
    return {dashes + 1 == before.end() ? ":programs" : ":files"};
  }
  std::size_t positionals = 0;
  for (std::size_t i = 0; i < before.size(); ++i) {
    const auto option = std::ranges::find(parameters, before[i], &Parameter::name);
    if (option != parameters.end() && !option->value.empty() && ++i == before.size()) {
      return values_for(*option, store);
    }
    positionals += option == parameters.end() ? 1 : 0;
  }
  if (command.rest == Command::Rest::program && !word.starts_with('-') &&
      (positionals > 0 || (!word.empty() && !is_digit(word[0])))) {
    return {positionals > 0 ? ":files" : ":programs"};
  }
  Strings options{"--help"};
  for (const Parameter& parameter : parameters) {
    if (parameter.is_option()) {
      options.push_back(parameter.name);
    } else if (!word.starts_with('-') && (parameter.count == Parameter::Count::many || positionals-- == 0)) {
      return values_for(parameter, store);
    }
  }
  return options;
}

Exit run(const Invocation& call) {
  Strings before = call.arguments.rest;
  const std::string word = before.empty() ? "" : before.back();
  before.resize(std::max<std::size_t>(before.size(), 1) - 1);
  Strings candidates = before.empty() && word.starts_with('-') ? Strings{"--help", "--version"} : Strings{};
  for (const Command& command : all_commands()) {
    if (before.empty() && !command.hidden) {
      candidates.insert(candidates.end(), {command.name, command.alias});
    } else if (!before.empty() && (before[0] == command.name || before[0] == command.alias)) {
      candidates = candidates_within(command, {before.begin() + 1, before.end()}, word, call.store);
    }
  }
  for (const std::string& candidate : std::set<std::string>(candidates.begin(), candidates.end())) {
    if (!candidate.empty() && (candidate.starts_with(word) || candidate.starts_with(':'))) {
      print_line(candidate);
    }
  }
  return Exit::done;
}

} // namespace

Command complete_command() {
  return {.name = "complete",
          .summary = "Complete a command line",
          .run = run,
          .rest = Command::Rest::after_dashes,
          .hidden = true};
}

} // namespace cudaenv
