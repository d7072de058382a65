#include "select/pin_line.hpp"

#include "catalog/kinds.hpp"
#include "model/spec.hpp"
#include "util/text.hpp"

namespace cudaenv {
namespace {

bool is_key(std::string_view word) {
  return contains(std::array<std::string_view, 4>{"cuda", "libs", "preset", "env"}, word) ||
         find_kind(word) != nullptr;
}

/// The kind of a word such as "cudnn8.1" or "nccl-2.21"; null for any other.
const ComponentKind* kind_with_version(const std::string& word) {
  for (const ComponentKind* kind : all_kinds()) {
    if (word.starts_with(kind->key) &&
        Spec::parse(word, kind->key).value_or(Spec{}).kind == Spec::Kind::version) {
      return kind;
    }
  }
  return nullptr;
}

/// Release 1.0 took a word such as "tensorrt", alone on its line, for a toolkit's name. It still is one in a
/// pin that names no other toolkit.
void keep_old_toolkit_name(std::vector<PinLine>& lines) {
  if (std::ranges::find(lines, "cuda", &PinLine::key) != lines.end()) {
    return;
  }
  for (PinLine& line : lines) {
    const ComponentKind* kind = find_kind(line.key);
    if (kind != nullptr && kind != cudnn_kind() && Spec::parse(unquoted(line.content))) {
      line = {"cuda", unquoted(line.content), line.content};
      return;
    }
  }
}

PinLine split_line(std::string_view line) {
  line = trim(line.substr(0, line.find('#')));
  if (line.empty()) {
    return {};
  }
  const std::size_t end = std::min(line.find_first_of(" \t=:"), line.size());
  std::string key = lowercase(unquoted(line.substr(0, end)));
  const auto spec = Spec::parse(key);
  const bool is_version = spec && spec->kind != Spec::Kind::name;
  if (const ComponentKind* kind = kind_with_version(key)) {
    return {end == line.size() ? kind->key : "cuda", unquoted(line), line};
  }
  if (!is_key(key) && (end == line.size() || is_version || !spec || is_digit(key.front()))) {
    return {"cuda", unquoted(line), line}; // a bare value; if it is none, the error will quote it whole
  }
  std::string_view value = trim(line.substr(end));
  if (value.starts_with("==")) { // as pip spells it
    value = trim(value.substr(2));
  } else if (value.starts_with('=') || value.starts_with(':')) {
    value = trim(value.substr(1));
  }
  return {std::move(key), unquoted(value), line, true};
}

} // namespace

char line_end_of(std::string_view text) {
  return contains(text, '\r') && !contains(text, '\n') ? '\r' : '\n';
}

std::vector<PinLine> split_pin(std::string_view text) {
  constexpr std::string_view k_byte_order_mark = "\xef\xbb\xbf";
  if (text.starts_with(k_byte_order_mark)) {
    text.remove_prefix(k_byte_order_mark.size());
  }
  std::vector<PinLine> lines;
  for (const std::string_view line : split_views(text, line_end_of(text))) {
    lines.push_back(split_line(line));
  }
  keep_old_toolkit_name(lines);
  return lines;
}

std::string_view unquoted(std::string_view text) {
  const bool quoted =
      text.size() >= 2 && text.front() == text.back() && (text.front() == '"' || text.front() == '\'');
  return quoted ? trim(text.substr(1, text.size() - 2)) : text;
}

} // namespace cudaenv
