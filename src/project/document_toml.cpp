#include "project/document.hpp"
#include "util/toml.hpp"

#include <fmt/format.h>

namespace cudaenv {
namespace {

/// toml++ searches all earlier tables for each new one.
constexpr int k_most_tables = 50'000;

/// The position after the string or comment that starts at `at`.
std::size_t end_of_quoted(std::string_view text, std::size_t at) {
  const char quote = text[at];
  if (quote == '#') {
    return std::min(text.find('\n', at), text.size());
  }
  const std::string triple(3, quote);
  const bool is_long = text.substr(at).starts_with(triple);
  for (at += is_long ? 3 : 1; at < text.size(); ++at) {
    if (text[at] == '\\' && quote == '"') {
      ++at;
    } else if (text[at] == quote && !is_long) {
      return at + 1;
    } else if (text[at] == quote && text.substr(at).starts_with(triple)) {
      return std::min(text.find_first_not_of(quote, at), text.size());
    }
  }
  return text.size();
}

/// toml++ recurses through a dotted key until the stack ends, so the limits are checked before it starts.
void check_limits(const ProjectText& source, std::string_view text) {
  int dots = 0;
  int depth = 0;
  int tables = 0;
  int values = 0;
  for (std::size_t at = 0; at < text.size();) {
    const char c = text[at];
    if (c == '"' || c == '\'' || c == '#') {
      at = end_of_quoted(text, at);
      continue;
    }
    if (c == '.') {
      ++dots;
      ++tables;
    } else if (c == '[' || c == '{') {
      tables += depth++ == 0 ? 1 : 0;
      ++values;
    } else if (c == ']' || c == '}') {
      --depth;
    } else if (c == '=' || c == ',' || c == '\n') {
      dots = 0;
      values += c == '\n' ? 0 : 1;
    }
    const auto line = [&] { return 1 + static_cast<int>(std::ranges::count(text.substr(0, at), '\n')); };
    if (dots > k_most_nesting || depth > k_most_nesting) {
      source.refuse(line(), k_most_nesting, "levels of nesting");
    }
    if (tables > k_most_tables) {
      source.refuse(line(), k_most_tables, "tables and lists");
    }
    if (values > k_most_values) {
      source.refuse(line(), k_most_values, "values");
    }
    ++at;
  }
}

DocumentNode node_of(const ProjectText& source, const toml::node& value, int depth) {
  DocumentNode node{.kind = DocumentNode::Kind::scalar, .line = static_cast<int>(value.source().begin.line)};
  if (depth > k_most_nesting) {
    source.refuse(node.line, k_most_nesting, "levels of nesting");
  }
  if (const toml::table* table = value.as_table()) {
    node.kind = DocumentNode::Kind::table;
    node.children.reserve(table->size());
    for (const auto& [key, member] : *table) {
      node.children.emplace_back(node_of(source, member, depth + 1)).key = key.str();
    }
  } else if (const toml::array* array = value.as_array()) {
    node.kind = DocumentNode::Kind::list;
    node.children.reserve(array->size());
    for (const toml::node& item : *array) {
      node.children.push_back(node_of(source, item, depth + 1));
    }
  } else if (value.is_string()) {
    node.text = value.as_string()->get();
  } else if (value.is_boolean()) {
    node.text = value.as_boolean()->get() ? "true" : "false";
  } else if (value.is_number()) {
    node.text = fmt::format("{}", value.value_or(0.0));
  }
  return node;
}

/// toml++'s own words, up to where it starts to quote the file.
std::string cause_of(const toml::parse_error& error) {
  std::string_view words = error.description();
  words = words.substr(0, words.find(", saw"));
  const std::size_t expected = words.find(": expected");
  if (expected == std::string_view::npos || words.find('\'') < expected) {
    words = words.substr(0, words.find_first_of("'\""));
  }
  return fmt::format("this is not valid TOML ({})", trim(words));
}

DocumentNode parse_text(const ProjectText& source, std::string_view text) {
  check_limits(source, text);
  try {
    return node_of(source, toml::parse(text), 0);
  } catch (const toml::parse_error& error) {
    source.fail(static_cast<int>(error.source().begin.line), cause_of(error));
  }
}

/// Whether the line is one whole table of a file's name or address, and its checksum.
bool is_file_entry(std::string_view line, std::string_view start, std::string_view end) {
  if (!line.starts_with(start) || !line.ends_with(end)) {
    return false;
  }
  int quotes = 0;
  for (std::size_t at = line.find('"'); at != std::string_view::npos; at = line.find('"', at + 1)) {
    ++quotes;
  }
  return quotes % 2 == 0;
}

} // namespace

DocumentNode parse_toml(const ProjectText& source) {
  return parse_text(source, source.text());
}

DocumentNode parse_toml_lock(const ProjectText& source) {
  std::string kept;
  bool in_files = false;
  for (std::string_view rest = source.text(); !rest.empty();) {
    const std::string_view whole = rest.substr(0, std::min(rest.find('\n'), rest.size() - 1) + 1);
    rest.remove_prefix(whole.size());
    const std::string_view line = whole.substr(0, whole.find_last_not_of("\r\n") + 1);
    const bool is_listed = in_files && (is_file_entry(line, "    { url = \"", " },") ||
                                        is_file_entry(line, "    {file = \"", "},"));
    kept += is_listed || is_file_entry(line, "sdist = { url = \"", " }") ? "\n" : whole;
    in_files = is_listed || line == "wheels = [" || line == "files = [";
  }
  return parse_text(source, kept);
}

} // namespace cudaenv
