#include "hook/shells.hpp"

#include "util/error.hpp"
#include "util/process.hpp"

#include <fmt/format.h>

#include <unistd.h>

namespace cudaenv {
namespace {

constexpr std::string_view k_mark = " # added by cudaenv init";

} // namespace

const Strings& shell_names() {
  static const Strings k_names{"bash", "zsh", "fish", "tcsh"};
  return k_names;
}

std::optional<Shell> parse_shell(std::string_view name) {
  return enum_named<Shell>(shell_names(), name == "csh" ? "tcsh" : name);
}

Syntax syntax_of(Shell shell) {
  if (shell == Shell::fish) {
    return Syntax::fish;
  }
  return shell == Shell::tcsh ? Syntax::csh : Syntax::sh;
}

std::optional<Shell> detect_shell(const Host& host) {
  const auto parent =
      parse_shell(read_link(fmt::format("/proc/{}/exe", ::getppid())).value_or(Path{}).stem().native());
  return parent ? parent : parse_shell(Path{host.environment.get("SHELL")}.filename().native());
}

Syntax typed_syntax(const Host& host) {
  return syntax_of(detect_shell(host).value_or(Shell::bash));
}

Path startup_file(const Host& host, Shell shell) {
  const Path home = host.home();
  const auto folder = [&](const char* variable, const Path& otherwise) {
    const Path named = host.environment.get(variable);
    return named.empty() ? otherwise : named;
  };
  switch (shell) {
  case Shell::zsh:
    return folder("ZDOTDIR", home) / ".zshrc";
  case Shell::fish:
    return folder("XDG_CONFIG_HOME", home / ".config") / "fish/config.fish";
  case Shell::tcsh: // a new .tcshrc would hide the user's .cshrc
    return home / (is_present(home / ".cshrc") && !is_present(home / ".tcshrc") ? ".cshrc" : ".tcshrc");
  case Shell::bash:
    break;
  }
  return home / ".bashrc";
}

std::string startup_line(Shell shell, bool with_prompt) {
  const std::string path = own_path();
  // csh expands these inside the double quotes around the backquotes, whatever the inner quoting.
  if (path.find_first_of(shell == Shell::tcsh ? "\n\"`$" : "\n") != std::string::npos) {
    throw Error{fmt::format("{} cannot be named in one line of a start-up file", path),
                Hint{"install cudaenv under a plainer path"}};
  }
  const std::string binary = shell_word(path) == path ? path : quote(syntax_of(shell), path);
  const std::string init = fmt::format("{} init {}{}", binary, shell_names()[static_cast<std::size_t>(shell)],
                                       with_prompt ? " --prompt" : "");
  switch (syntax_of(shell)) {
  case Syntax::fish:
    return fmt::format("if test -x {}; {} | source; end{}", binary, init, k_mark);
  case Syntax::csh:
    return fmt::format("if (-x {}) eval \"`{}`\"{}", binary, init, k_mark);
  case Syntax::sh:
    break;
  }
  return fmt::format("if [ -x {} ]; then eval \"$({})\"; fi{}", binary, init, k_mark);
}

std::string with_startup_line(std::string_view text, const std::optional<std::string>& line) {
  Strings lines = split(text, '\n');
  const auto is_ours = [](const std::string& other) {
    return trim(other).ends_with(k_mark) && !trim(other).starts_with('#');
  };
  const auto place = std::ranges::find_if(lines, is_ours) - lines.begin();
  const bool had_one = std::erase_if(lines, is_ours) > 0;
  if (!line) {
    return join(lines, "\n");
  }
  if (!had_one) {
    return fmt::format("{}{}{}\n", text, text.empty() || text.ends_with('\n') ? "" : "\n", *line);
  }
  lines.insert(lines.begin() + place, *line);
  return join(lines, "\n");
}

} // namespace cudaenv
