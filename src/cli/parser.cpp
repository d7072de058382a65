// The only file that includes CLI11, which takes longer to compile than any other ten.
#include "cli/parser.hpp"

#include "util/terminal.hpp"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

namespace cudaenv {
namespace {

/// The first word from `from` on that is neither an option nor an option's value.
std::size_t skip_options(const Command& command, const Strings& words, std::size_t from) {
  while (from < words.size() && words[from].starts_with('-') && words[from] != "--") {
    const auto option = std::ranges::find(command.parameters, words[from], &Parameter::name);
    from += option != command.parameters.end() && !option->value.empty() ? 2 : 1;
  }
  return std::min(from, words.size());
}

/// Takes off the end of `words` what is passed on unread.
Strings split_off_rest(const Command& command, Strings& words) {
  auto end = std::ranges::find(words, "--");
  if (command.rest == Command::Rest::program) {
    // "exec 11.2 -- git log" has a SPEC; "exec git log -- file" has none.
    const std::size_t first = skip_options(command, words, 0);
    const std::size_t second = skip_options(command, words, first + 1);
    if (end != words.begin() + static_cast<std::ptrdiff_t>(second) || end == words.end()) {
      end = words.begin() + static_cast<std::ptrdiff_t>(first);
    }
  }
  if (command.rest == Command::Rest::none || end == words.end()) {
    return {};
  }
  Strings rest(*end == "--" ? end + 1 : end, words.end());
  words.erase(end, words.end());
  return rest;
}

CLI::Option* declare(CLI::App& app, const Parameter& parameter) {
  if (parameter.is_option() && parameter.value.empty()) {
    return app.add_flag(parameter.name, parameter.help)->disable_flag_override();
  }
  const std::string choices = parameter.choices.empty() ? "" : ": " + join(parameter.choices, ", ");
  CLI::Option* option = app.add_option(parameter.name, CLI::callback_t{}, parameter.help + choices);
  option->type_name(parameter.value)->required(parameter.count == Parameter::Count::required);
  if (parameter.count == Parameter::Count::many) {
    option->expected(1, -1)
        ->allow_extra_args(!parameter.is_option())
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  }
  return option;
}

} // namespace

std::optional<Arguments> parse_arguments(const Command& command, const Strings& words) {
  const Hint usage{fmt::format("see 'cudaenv {} --help'", command.name)};
  Strings own = words;
  Arguments arguments{.rest = split_off_rest(command, own)};
  CLI::App app{command.summary, "cudaenv " + command.name};
  app.set_help_flag("-h,--help", "show this help");
  std::vector<const CLI::Option*> options;
  for (const Parameter& parameter : command.parameters) {
    options.push_back(declare(app, parameter));
  }
  try {
    app.parse(Strings(own.rbegin(), own.rend()));
  } catch (const CLI::CallForHelp&) {
    print(app.help());
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    const std::string cause = error.what();
    throw Error{cause.starts_with("The ") ? "t" + cause.substr(1) : cause, usage, ErrorKind::usage};
  }

  for (std::size_t i = 0; i < options.size(); ++i) {
    const Parameter& parameter = command.parameters[i];
    for (const std::string& value : options[i]->results()) {
      if (!parameter.choices.empty() && !contains(parameter.choices, value)) {
        throw Error{
            fmt::format("{} is one of {}, not '{}'", parameter.name, join(parameter.choices, ", "), value),
            usage, ErrorKind::usage};
      }
      arguments.given[parameter.name].push_back(value);
    }
  }
  return arguments;
}

} // namespace cudaenv
