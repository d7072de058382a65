#include "select/pin.hpp"
#include "select/pin_line.hpp"
#include "util/error.hpp"
#include "util/write.hpp"

#include <fmt/format.h>

namespace cudaenv {
namespace {

/// Puts the value on each of the key's lines, in the form that was typed there, or else on a new last line.
std::string with_setting(const std::string& text, const std::string& key, const std::string& value) {
  // Alone on its line, a name such as "libs" would be read as a key.
  const bool stands_alone =
      key == "cuda" && split_pin(value).front().key == key && !split_pin(value).front().has_key;
  const std::string whole_line = stands_alone ? value : key + ' ' + value;
  std::string edited;
  std::size_t copied = 0;
  for (const PinLine& line : split_pin(text)) {
    if (line.key == key) {
      const bool keeps_form = !line.value.empty() && line.has_key;
      const std::string_view old = keeps_form ? line.value : line.content;
      const auto start = static_cast<std::size_t>(old.data() - text.data());
      edited += text.substr(copied, start - copied) + (keeps_form ? value : whole_line);
      copied = start + old.size();
    }
  }
  if (copied > 0) {
    return edited + text.substr(copied);
  }
  const std::string newline = contains_text(text, "\r\n") ? "\r\n" : std::string(1, line_end_of(text));
  return text + (text.empty() || text.back() == newline.back() ? "" : newline) + whole_line + newline;
}

void refuse_foreign_target(const Path& link) {
  const auto target = real_path(link);
  if (!target || !read_pin(link)) {
    throw Error{link.string() + " is a link to a file that is not there", Hint{"remove the link"}};
  }
  const auto has_pins_name = [](const Path& file) {
    return file.filename() == k_pin_name || file.filename() == k_foreign_pin_name;
  };
  const Path here = real_path(link.parent_path()).value_or(link.parent_path());
  const Path there = target->parent_path();
  if (has_pins_name(link) &&
      !(has_pins_name(*target) && (is_within(here, there) || is_within(there, here)))) {
    throw Error{
        fmt::format("{} is a link to {}, which is not this project's pin", link.string(), target->string()),
        Hint{"'cudaenv local --unset' removes the link; or edit that file yourself"}};
  }
}

} // namespace

std::string edit_pin(std::string_view text, const Choices& edit) {
  std::string edited{text};
  if (edit.cuda) {
    edited = with_setting(edited, "cuda", edit.cuda->text);
  }
  for (const auto& [kind, spec] : edit.components) {
    edited = with_setting(edited, kind->key, spec.text);
  }
  if (edit.libs) {
    edited = with_setting(edited, "libs", std::string{name_of(*edit.libs)});
  }
  return edited;
}

void write_pin(const Path& file, const Choices& edit) {
  if (read_link(file)) {
    refuse_foreign_target(file);
  }
  const std::string text = edit_pin(read_file(file, k_pin_limit).value_or(""), edit);
  parse_pin(text, file);
  if (text.size() > k_pin_limit) {
    throw Error{fmt::format("{} would grow past the limit of {} KiB", file.string(), k_pin_limit / k_kib),
                Hint{"shorten its comments"}};
  }
  write_file(file, text);
}

} // namespace cudaenv
