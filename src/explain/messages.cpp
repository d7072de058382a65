#include "explain/messages.hpp"

#include "catalog/table.hpp"
#include "diagnosis/cuda_errors.hpp"

#include <fmt/format.h>

namespace cudaenv::explain {
namespace {

/// The meaning of a message whose {number} is an error code of CUDA's.
constexpr std::string_view k_by_code = "cuda-code";

std::string key_of_code(std::string_view code) {
  return fmt::format("cuda-{}", code);
}

std::vector<Cause> causes_named(std::string_view name) {
  using enum Cause;
  if (name == "@start") {
    return {driver_missing,     driver_library_missing,
            driver_stub,        driver_inside_wsl,
            driver_mismatch,    driver_compat,
            driver_hangs,       gpu_fault,
            device_unreachable, uvm_broken,
            fabric_not_ready,   gpu_unlicensed,
            mps_failed,         mig_without_instance,
            gpus_hidden,        gpu_busy,
            cuda_start_failed,  container_without_gpu,
            driver_too_old};
  }
  if (name == "@libraries") {
    return {package_damaged, library_damaged,      soname_mismatch,     link_broken,
            wheels_overlap,  library_missing,      library_unreachable, symbol_missing,
            cudnn_mixed,     cudnn_for_other_cuda, cudnn_too_old,       library_from_other_toolkit};
  }
  return {cause_with_id(name).value()};
}

/// An empty cell leaves what is there.
void add_row(Meaning& meaning, const Table::Row& row) {
  constexpr std::array k_severities{"error", "warning", "note"};
  constexpr std::array k_inquiries{
      "",       "library",       "damaged",     "nvcc",        "header",      "link",
      "target", "named_toolkit", "named_cudnn", "ptx_ceiling", "nvcc_in_use", "program",
      "memory", "gpu_count"};
  if (!row["cause"].empty()) {
    meaning.cause = cause_with_id(row["cause"]).value();
  }
  if (!row["severity"].empty()) {
    meaning.severity = enum_named<Severity>(k_severities, row["severity"]).value();
  }
  for (const std::string_view name : split_views(row["possible"], ' ')) {
    if (name == "@any") {
      meaning.follows_any = true;
    } else {
      append_all(meaning.possible_causes, causes_named(name));
    }
  }
  meaning.about = split(row["about"], ' ');
  meaning.inquiry = enum_named<Inquiry>(k_inquiries, row["inquiry"]).value();
  if (!row["summary"].empty()) {
    meaning.summary = row["summary"];
  }
  if (!row["advice"].empty()) {
    meaning.fix = fix_by(step::ByHand{std::string{row["advice"]}});
  }
}

Meaning meaning_of_error(const CudaError& error) {
  return {.key = key_of_code(std::to_string(error.code)),
          .cause = error.cause,
          .summary = fmt::format("{}: CUDA {}", error.meaning, cuda_error_title(error.code)),
          .fix = error.fix};
}

std::vector<Meaning> read_meanings() {
  const Table table{
#include "embedded/meanings.tsv.inc"
  };
  std::vector<Meaning> errors;
  std::ranges::transform(cuda_errors(), std::back_inserter(errors), meaning_of_error);
  std::vector<Meaning> meanings;
  for (const Table::Row& row : table.rows()) {
    meanings.push_back({.key = std::string{row["key"]}});
    if (const auto error = std::ranges::find(errors, row["key"], &Meaning::key); error != errors.end()) {
      meanings.back() = *error;
      errors.erase(error);
    }
    add_row(meanings.back(), row);
  }
  append_all(meanings, errors);
  return meanings;
}

void add_cuda_errors(std::vector<Message>& messages) {
  // Texts such as "out of memory" and "operation not permitted" are anybody's.
  constexpr std::size_t k_distinctive_words = 5;
  // One text starts with another, and the longer must be tried first.
  std::vector<CudaError> errors = cuda_errors();
  std::ranges::stable_sort(errors, std::greater{}, [](const CudaError& error) { return error.text.size(); });
  for (const CudaError& error : errors) {
    const std::string key = key_of_code(std::to_string(error.code));
    for (const std::string_view name : {error.driver_name, error.runtime_name}) {
      if (!name.empty()) {
        messages.push_back({Pattern{name}, key});
      }
    }
    const std::string text{error.text.substr(0, error.text.find_last_not_of('.') + 1)};
    const bool is_distinctive = split_views(text, ' ').size() >= k_distinctive_words ||
                                contains_text(text, "device") || contains_text(text, "PTX") ||
                                contains_text(text, "ECC");
    messages.push_back({Pattern{is_distinctive ? text : "{cuda}" + text}, key});
    if (!is_distinctive) {
      messages.push_back({Pattern{fmt::format("Error {}: {}", error.code, text)}, key});
      messages.push_back({Pattern{fmt::format("returned {} -> {}", error.code, text)}, key});
    }
  }
}

std::vector<Message> read_messages() {
  const Table table{
#include "embedded/messages.tsv.inc"
  };
  std::vector<Message> messages;
  for (const Table::Row& row : table.rows()) {
    messages.push_back({Pattern{row["pattern"]}, std::string{row["meaning"]}});
  }
  add_cuda_errors(messages);
  return messages;
}

struct NameRule {
  std::string_view meaning;
  std::string_view placeholder;
  Strings names;
  std::string_view becomes;
};

std::vector<NameRule> read_name_rules() {
  const Table table{
#include "embedded/message-names.tsv.inc"
  };
  std::vector<NameRule> rules;
  for (const Table::Row& row : table.rows()) {
    rules.push_back({row["meaning"], row["placeholder"], split(row["names"], ' '), row["becomes"]});
  }
  return rules;
}

std::string_view key_for_names(std::string_view key, const Values& values) {
  static const std::vector<NameRule> k_rules = read_name_rules();
  for (const NameRule& rule : k_rules) {
    const auto value = rule.meaning == key ? values.find(rule.placeholder) : values.end();
    if (value != values.end() &&
        matches_any(rule.placeholder == "library" ? Path{value->second}.filename().string() : value->second,
                    rule.names)) {
      return key_for_names(rule.becomes, values);
    }
  }
  return key;
}

const Meaning* find_meaning(std::string_view key) {
  const auto found = std::ranges::find(all_meanings(), key, &Meaning::key);
  return found != all_meanings().end() ? &*found : nullptr;
}

} // namespace

const std::vector<Meaning>& all_meanings() {
  static const std::vector<Meaning> k_meanings = read_meanings();
  return k_meanings;
}

const std::vector<Message>& all_messages() {
  static const std::vector<Message> k_messages = read_messages();
  return k_messages;
}

const Meaning* meaning_of(const Message& message, const Values& values) {
  if (message.meaning != k_by_code) {
    return find_meaning(key_for_names(message.meaning, values));
  }
  const std::string& code = values.at("number");
  const Meaning* const known = find_meaning(key_of_code(code));
  return known != nullptr || code == "0" ? known : find_meaning("cuda-failed");
}

} // namespace cudaenv::explain
