#include "diagnosis/masking.hpp"

#include <cctype>

namespace cudaenv {
namespace {

constexpr std::string_view k_mask = "***";
constexpr std::string_view k_word_ends = " \t\n\"'`;&";

bool is_alphanumeric(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0;
}

bool is_name_character(char c) {
  return is_alphanumeric(c) || c == '_' || c == '-';
}

bool names_a_secret(std::string_view name) {
  constexpr std::array k_words{"token", "secret",     "password",    "passwd", "pass",      "key", "apikey",
                               "auth",  "credential", "credentials", "pat",    "signature", "sig"};
  return std::ranges::any_of(split(replace_all(lowercase(name), "-", "_"), '_'),
                             [&](const std::string& word) { return contains(k_words, word); });
}

/// Replaces `word` where no letter or digit adjoins it.
std::string replace_word(std::string text, const std::string& word, std::string_view replacement) {
  for (std::size_t at = text.find(word); !word.empty() && at != std::string::npos;
       at = text.find(word, at + 1)) {
    const std::size_t end = at + word.size();
    const bool starts = at == 0 || !is_alphanumeric(word.front()) || !is_alphanumeric(text[at - 1]);
    if (starts && (end == text.size() || !is_alphanumeric(text[end]))) {
      text.replace(at, word.size(), replacement);
      at += replacement.size() - 1;
    }
  }
  return text;
}

/// Masks the word or the quoted text that starts there.
void mask_value(std::string& text, std::size_t start) {
  const bool is_quoted = start < text.size() && (text[start] == '"' || text[start] == '\'');
  const std::string ends = is_quoted ? std::string{text[start], '\n'} : std::string{k_word_ends};
  start += is_quoted ? 1 : 0;
  if (const std::size_t end = std::min(text.find_first_of(ends, start), text.size()); end > start) {
    text.replace(start, end - start, k_mask);
  }
}

/// NAME=VALUE, --name VALUE, "setenv NAME VALUE", "Bearer VALUE" and curl's "-u USER:PASSWORD".
bool is_before_secret(const std::string& name, std::string_view rest) {
  if (!rest.starts_with(' ')) {
    return rest.starts_with('=') && names_a_secret(name);
  }
  const bool takes_next_word = name.starts_with("--") || (name == uppercase(name) && contains(name, '_'));
  const bool is_login =
      (name == "-u" || name == "--user") && contains(rest.substr(0, rest.find(' ', 1)), ':');
  return (takes_next_word && names_a_secret(name)) || is_login || name == "Bearer" || name == "Basic";
}

/// Those values, and the tokens that their own start gives away.
std::string without_secret_values(std::string text) {
  constexpr std::array k_token_starts{"hf_",    "sk-",   "ghp_",   "gho_", "github_pat_",
                                      "glpat-", "pypi-", "nvapi-", "AKIA"};
  constexpr std::size_t k_shortest_token = 20;
  for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    for (end = start; end < text.size() && is_name_character(text[end]);) {
      ++end;
    }
    const std::string name = text.substr(start, end - start);
    if (name.size() >= k_shortest_token && starts_with_any(name, k_token_starts)) {
      text.replace(start, name.size(), k_mask);
      end = start + k_mask.size();
    } else if (is_before_secret(name, std::string_view{text}.substr(end))) {
      mask_value(text, end + 1);
    }
  }
  return text;
}

std::string without_logins_in_urls(std::string text) {
  for (std::size_t at = text.find("://"); at != std::string::npos; at = text.find("://", at + 1)) {
    const std::size_t start = at + 3;
    const std::string_view authority =
        std::string_view{text}.substr(start, text.find_first_of("/ \t\n", start) - start);
    if (const std::size_t length = authority.rfind('@'); length != std::string_view::npos) {
      text.replace(start, length, k_mask);
    }
  }
  return text;
}

} // namespace

std::string masked(std::string text, const Identity& identity) {
  constexpr std::size_t k_shortest_secret = 8; // a shorter value is a setting, such as "true"
  for (const auto& [name, value] : identity.environment.variables()) {
    if (names_a_secret(name) && value.size() >= k_shortest_secret && !value.starts_with('/')) {
      text = replace_all(text, value, k_mask);
    }
  }
  text = without_secret_values(without_logins_in_urls(std::move(text)));
  for (const std::string& home : identity.homes) {
    if (home.size() > 1) {
      // A command has it in quotes, and a report spells its control characters.
      for (const std::string& spelling : {home, printable(home), replace_all(home, "'", "'\\''")}) {
        text = replace_word(std::move(text), spelling, "~");
      }
    }
  }
  for (const std::string& host : identity.hosts) {
    text = replace_word(std::move(text), host, "HOST");
  }
  for (const std::string& user : identity.users) {
    if (user != "root") { // that says nothing of anyone, and is a word of ours
      text = replace_word(std::move(text), user, "USER");
    }
  }
  return text;
}

} // namespace cudaenv
