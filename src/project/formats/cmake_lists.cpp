#include "catalog/kinds.hpp"
#include "project/formats/readers.hpp"

#include <map>

namespace cudaenv {
namespace {

struct CmakeCommand {
  Strings words; ///< its name and its arguments, in lower case
  int line = 0;
};

/// Splits the text into commands, without comments.
class CmakeScanner {
public:
  explicit CmakeScanner(const ProjectText& source) : m_source{source}, m_rest{source.text()} {}

  std::optional<CmakeCommand> next() {
    CmakeCommand command;
    int depth = 0;
    while (!m_rest.empty()) {
      const char c = m_rest.front();
      if (c == '#') {
        take(1);
        take(bracket_length().value_or(m_rest.find('\n')));
      } else if (c == '(' || c == ')') {
        take(1);
        depth += c == '(' ? 1 : -1;
        if (depth > k_most_nesting) {
          m_source.refuse(m_line, k_most_nesting, "levels of nesting");
        }
        if (depth <= 0) {
          return command;
        }
      } else if (std::isspace(static_cast<unsigned char>(c)) != 0) {
        take(1);
      } else {
        if (depth == 0) {
          command = {.line = m_line};
        }
        command.words.push_back(take_word());
      }
    }
    if (depth > 0) {
      m_source.fail(command.line, "this command has no closing bracket");
    }
    return std::nullopt;
  }

private:
  std::string_view take(std::size_t count) {
    const std::string_view taken = m_rest.substr(0, count);
    m_rest.remove_prefix(taken.size());
    m_line += static_cast<int>(std::ranges::count(taken, '\n'));
    if (m_line > k_most_lines) {
      m_source.refuse(m_line, k_most_lines, "lines");
    }
    return taken;
  }

  /// Of a [[text]] or [=[text]=] that starts here.
  std::optional<std::size_t> bracket_length() const {
    const std::size_t second =
        m_rest.starts_with('[') ? m_rest.substr(0, k_most_nesting).find_first_not_of('=', 1) : m_rest.size();
    if (second >= m_rest.size() || m_rest[second] != '[') {
      return std::nullopt;
    }
    const std::string close = "]" + std::string(second - 1, '=') + "]";
    return std::min(m_rest.find(close), m_rest.size()) + close.size();
  }

  std::string take_word() {
    if (++m_words > k_most_values) {
      m_source.refuse(m_line, k_most_values, "values");
    }
    if (const auto length = bracket_length()) {
      return std::string{take(*length)};
    }
    std::string word;
    bool is_quoted = false;
    while (!m_rest.empty() && (is_quoted || !contains(std::string_view{" \t\r\n()#"}, m_rest.front()))) {
      const std::string_view piece = take(m_rest.starts_with('\\') ? 2 : 1);
      is_quoted = is_quoted != (piece == "\"");
      word += piece == "\"" ? "" : piece;
    }
    return lowercase(word);
  }

  const ProjectText& m_source;
  std::string_view m_rest;
  int m_line = 1;
  int m_words = 0;
};

/// Of find_package(NAME VERSION ...): a minimum, unless it is EXACT or a range.
VersionRange versions_sought(const Strings& words, const std::map<std::string, std::string>& variables) {
  std::string version = words.size() > 2 ? words[2] : "";
  version = variables.contains(version) ? variables.at(version) : version;
  if (version.empty() || !is_digit(version.front())) {
    return {};
  }
  version = replace_all(replace_all(version, "...<", ",<"), "...", ",<=");
  return VersionRange::parse((contains(words, "exact") ? "=" : ">=") + version, VersionRange::Dialect::conda)
      .value_or(VersionRange{});
}

} // namespace

Mentions read_cmake_lists(const MentionReader& reader) {
  Mentions mentions;
  std::map<std::string, std::string> variables;
  int conditions = 0;
  CmakeScanner scanner{reader.source};
  while (const auto command = scanner.next()) {
    const Strings& words = command->words;
    const std::string name = words.empty() ? "" : words[0];
    const std::string subject = words.size() > 1 ? words[1] : "";
    const auto add = [&](Mention mention) {
      mentions.push_back(reader.placed(std::move(mention), command->line));
    };
    if (name == "if" || name == "endif") {
      conditions += name == "if" ? 1 : -1;
    } else if (name == "set" && words.size() > 2 && words[2].size() < k_most_nesting) {
      variables["${" + subject + "}"] = words[2];
    } else if ((name == "enable_language" && contains(words, "cuda")) ||
               (name == "project" && words.size() > 2 && contains(std::span{words}.subspan(2), "cuda"))) {
      add({.kind = Mention::Kind::cmake});
    } else if (name == "find_package" && (subject == "cuda" || subject == "cudatoolkit")) {
      add({.kind = Mention::Kind::cmake, .versions = versions_sought(words, variables)});
    } else if (name == "find_package" && conditions == 0 && contains(words, "required") &&
               contains(library_kinds(), find_kind(subject))) {
      add({.kind = Mention::Kind::component, .name = subject});
    }
  }
  return mentions;
}

} // namespace cudaenv
