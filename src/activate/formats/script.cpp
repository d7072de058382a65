#include "activate/formats/script.hpp"

#include <fmt/format.h>

namespace cudaenv {

std::vector<Assignment> assignments(const Environment& before, const Environment& after,
                                    const Strings& also) {
  Strings names = before.differences(after);
  std::ranges::copy_if(also, std::back_inserter(names),
                       [&](const std::string& name) { return after.find(name) && !contains(names, name); });
  std::ranges::sort(names);
  std::vector<Assignment> changes;
  for (const std::string& name : names) {
    changes.emplace_back(name, after.find(name));
  }
  move_to_front(changes, [](const Assignment& change) { return change.second.has_value(); });
  return changes;
}

std::string quote(Syntax syntax, std::string_view text) {
  // csh expands history inside quotes. It and fish read backslashes there, which in some encodings are also
  // the second byte of a character.
  constexpr std::array k_special{"'", "'\\", "'\\!\n"}; // in the order of Syntax
  const std::string_view special = k_special.at(static_cast<std::size_t>(syntax));
  if (std::ranges::none_of(special, [&](char c) { return text.find(c) != std::string_view::npos; })) {
    return std::string{'\''}.append(text) + '\'';
  }
  // zsh's RC_QUOTES reads '' inside quotes as a quote, so there are never two in a row.
  std::string word;
  bool open = false;
  for (const char c : text) {
    const bool escaped = c != '\n' && contains(special, c);
    if (escaped == open) {
      word += '\'';
      open = !open;
    }
    if (escaped || (syntax == Syntax::csh && c == '\n')) {
      word += '\\';
    }
    word += c;
  }
  return open ? word + '\'' : word;
}

std::string format_script(Syntax syntax, const std::vector<Assignment>& changes, std::string_view lead) {
  std::string script;
  for (const auto& [name, value] : changes) {
    const std::string word = quote(syntax, value.value_or(""));
    script += lead;
    switch (syntax) {
    case Syntax::sh:
      script += value ? fmt::format("export {}={};\n", name, word) : fmt::format("unset {};\n", name);
      break;
    case Syntax::fish: // it splits a variable whose name ends in PATH at the colons by itself
      script += value ? fmt::format("set -gx {} {};\n", name, word) : fmt::format("set -eg {};\n", name);
      break;
    case Syntax::csh:
      script += value ? fmt::format("setenv {} {};\n", name, word) : fmt::format("unsetenv {};\n", name);
      break;
    }
  }
  return script;
}

} // namespace cudaenv
