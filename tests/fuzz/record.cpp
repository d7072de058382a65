// The first line of an input is a shell's record. The others are its variables, as NAME=VALUE.
#include "activate/record.hpp"

#include "activate/switch.hpp"
#include "fuzz.hpp"

namespace cudaenv {
namespace {

Environment switched(const Environment& environment, const Changes& changes) {
  const auto owner = [](const Path& folder, const ComponentKinds& /*kinds*/) {
    return folder.native().starts_with("/cuda") ? std::optional{folder.parent_path()} : std::nullopt;
  };
  return switch_environment(environment, changes, owner).environment;
}

Changes selecting(const std::string& root) {
  return {.lists = {{"PATH", {root + "/bin"}},
                    {"LD_LIBRARY_PATH", {root + "/lib64", root + "/cupti"}},
                    {"XLA_FLAGS", {std::string{k_xla_data_flag} + root}}},
          .scalars = {{"CUDA_HOME", root}},
          .defaults = {{"NCCL_DEBUG", "INFO"}},
          .sets_aside = true,
          .own_root = root};
}

void check_round_trip(const Record& record) {
  const std::string text = format_record(record);
  require(is_made_of(text, "-./:@_+=%,;"), "a record is one plain word");
  require(parse_record(text) == record, "a record reads back as it was written");
}

void check_undo_of(const Record& record, Environment environment) {
  write_record(environment, record);
  const Environment undone = switched(environment, {});
  const Record left = read_record(undone);
  require(left.lists.empty() && left.scalars.empty(), "undoing leaves no selection in force");
  for (const auto& [name, value] : undone.variables()) {
    require(environment.find(name) || (is_made_of(name, "_") && !is_digit(name.front())),
            "a record gives a script only plain names");
    require(!contains(value, '\0'), "a value can be exported");
  }
}

void check_exact_undo(Environment environment) {
  environment.set(k_record_variable, std::nullopt);
  const Environment second = switched(switched(environment, selecting("/cuda1")), selecting("/cuda2"));
  require(second.list("PATH").front() == "/cuda2/bin", "the selection comes first");
  Environment undone = switched(second, {});
  undone.set(k_record_variable, std::nullopt);
  require(undone == environment, "two switches are undone exactly");
}

} // namespace

void check(std::string_view text) {
  auto lines = split_views(text.substr(0, text.find('\0')), '\n');
  if (lines.empty()) {
    return;
  }
  const auto record = unless_refused(k_record_variable, [&] { return parse_record(lines.front()); });
  const Environment environment = Environment::from_entries({lines.begin() + 1, lines.end()});
  if (record) {
    check_round_trip(*record);
    check_undo_of(*record, environment);
  }
  check_exact_undo(environment);
}

} // namespace cudaenv
