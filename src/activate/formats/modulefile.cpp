#include "activate/formats/modulefile.hpp"

#include "activate/formats/common.hpp"
#include "activate/other_tools.hpp"
#include "fit/notes.hpp"
#include "util/error.hpp"

#include <fmt/format.h>

namespace cudaenv {
namespace {

constexpr std::string_view k_heading = "#%Module1.0\n# Written by 'cudaenv export modules' for the toolkit ";

/// Lmod turns each value into Lua. On the way it escapes no backslash or double quote, and encodes UTF-8
/// twice.
std::string tcl_word(std::string_view variable, std::string_view value) {
  require_quotable("a modulefile", variable, value, "\\{}\"");
  if (std::ranges::any_of(value, [](unsigned char c) { return c > 0x7f; })) {
    throw Error{fmt::format("a modulefile cannot quote what is not ASCII in {}: {}", variable, value),
                Hint{"give that folder a plainer name"}};
  }
  return fmt::format("{{{}}}", value);
}

} // namespace

std::string format_modulefile(const Selection& selection, const Tree& tree) {
  const Changes changes = plan_changes(selection, tree);
  std::string removals;
  std::string settings;
  for (const auto& [variable, entries] : changes.lists) {
    const std::string separator(1, separator_of(variable));
    const std::string arguments = fmt::format("{}{} {}\n", separator == ":" ? "" : "--delim { } ", variable,
                                              tcl_word(variable, join(entries, separator)));
    removals += "  remove-path " + arguments;
    settings += (last_entry_wins(variable) ? "append-path " : "prepend-path ") + arguments;
  }
  for (const auto& [variable, value] : changes.scalars) {
    if (variable != k_prompt_variable) { // that one says what the hook selected
      settings += fmt::format("setenv {} {}\n", variable, tcl_word(variable, value));
    }
  }
  return fmt::format(
      "{}{}\n"
      "# The next export replaces this file. To keep your edits, delete the line above.\n"
      "module-whatis {{{}}}\n"
      "proc ModulesHelp {{}} {{ puts stderr {{{}}} }}\n"
      "conflict cuda\n\n"
      "# An entry that is there already would keep its place, perhaps behind another toolkit.\n"
      "if {{[module-info mode load]}} {{\n{}}}\n\n"
      "{}setenv {} {}\n",
      k_heading, selection.toolkit.name, describe(selection),
      note_on_export("This module", selection.toolkit), removals, settings, k_module_variable,
      tcl_word(k_module_variable, tree.root.native()));
}

std::optional<std::string> modulefile_toolkit(std::string_view text) {
  return text.starts_with(k_heading) ? std::optional<std::string>{text_after(text, k_heading)} : std::nullopt;
}

} // namespace cudaenv
