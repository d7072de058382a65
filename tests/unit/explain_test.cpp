#include "catalog/table.hpp"
#include "diagnosis/cuda_errors.hpp"
#include "explain/causes.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <random>

namespace cudaenv::explain {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

constexpr std::string_view k_missing =
    "ImportError: libcudnn.so.9: cannot open shared object file: No such file";

/// What a log says by itself, with no machine to hold it against.
std::string ids_in(std::string_view log) {
  Findings findings;
  for (const Sighting& sighting : without_consequences(scan(log))) {
    add_once(findings, finding_of(sighting));
  }
  std::ranges::stable_sort(findings, {}, &Finding::cause);
  Strings ids;
  for (const Finding& finding : findings) {
    ids.emplace_back(id_of(finding.cause));
  }
  return join(ids, " ");
}

std::string library_in(std::string_view log) {
  const Sightings sightings = scan(log);
  return sightings.size() == 1 ? sightings.front().value("library") : "not one sighting";
}

std::string read_source(const char* name) {
  return read_file(Path{CUDAENV_SOURCE_DIR} / name, k_mib).value();
}

TEST(Explain, KnowsTheSamplesAndNothingElse) {
  const std::string text = read_source("tests/unit/explain_samples.tsv");
  const Table samples{text};
  ASSERT_GT(samples.rows().size(), 100U);
  for (const Table::Row& row : samples.rows()) {
    EXPECT_EQ(ids_in(row["text"]), row["ids"]) << row["text"];
  }
}

/// A message of that pattern, with names in it that make it ours.
std::string example_of(const Table::Row& row) {
  const std::map<std::string_view, std::string_view> words{
      {"any-nvcc", "nvcc"}, {"any-module", "cupy"}, {"any-link", "cudart"}};
  const auto word = words.find(row["meaning"]);
  std::string text = replace_all(replace_all(row["pattern"], "*", " any words "), "{{", "\1");
  for (const auto& [placeholder, value] : std::map<std::string_view, std::string_view>{
           {"{library}", "libcufft.so.11"},
           {"{cuda}", "CUDA error: "},
           {"{start}", ""},
           {"{symbol}", "cudaMalloc"},
           {"{header}", "cuda.h"},
           {"{version}", "12.4"},
           {"{other}", "11.8"},
           {"{number}", "79"},
           {"{first}", "a"},
           {"{second}", "b"},
           {"{word}", word != words.end() ? word->second : "word"}}) {
    text = replace_all(text, placeholder, value);
  }
  return replace_all(text, "\1", "{");
}

TEST(Explain, EveryPatternGivesAWholeFinding) {
  const std::string text = read_source("data/messages.tsv");
  const Table messages{text};
  for (const Table::Row& row : messages.rows()) {
    ASSERT_GE(Pattern{row["pattern"]}.anchor().size(), 3U) << row["pattern"];
    const Sightings sightings = scan(example_of(row));
    EXPECT_FALSE(sightings.empty()) << example_of(row);
    for (const Sighting& sighting : sightings) {
      const Finding finding = finding_of(sighting);
      EXPECT_FALSE(finding.summary.empty() || contains_text(finding.summary, "{")) << example_of(row);
      EXPECT_TRUE(finding.severity == Severity::note || !finding.fix.empty()) << example_of(row);
    }
  }
}

TEST(Explain, EveryMeaningHasAMessageAndEveryNameRuleAMeaning) {
  const std::string text = read_source("data/message-names.tsv");
  const Table rules{text};
  Strings reached;
  for (const Table::Row& row : rules.rows()) {
    reached.emplace_back(row["becomes"]);
    EXPECT_THAT(all_meanings(), testing::Contains(testing::Field(&Meaning::key, reached.back())));
  }
  std::ranges::transform(all_messages(), std::back_inserter(reached), &Message::meaning);
  for (const Meaning& meaning : all_meanings()) {
    EXPECT_THAT(reached, testing::Contains(meaning.key));
  }
}

TEST(Explain, KnowsEachCudaErrorByNameNumberAndText) {
  for (const CudaError& error : cuda_errors()) {
    const std::string ids = ids_in(fmt::format("CUDA error {}", error.code));
    EXPECT_NE(ids, "") << error.code;
    EXPECT_EQ(ids_in(error.runtime_name), ids) << error.code;
    EXPECT_EQ(ids_in(fmt::format("RuntimeError: CUDA error: {}", error.text)), ids) << error.code;
  }
}

TEST(Explain, ReadsThroughWhatTerminalsAndNotebooksDo) {
  for (const char* log : {
           "\x1b[0;31mError\x1b[0m: \x1b[1mlibcudnn\x1b[m\x1b[K.so.9: cannot open shared object file\r\n",
           R"("\u001b[0;31mImportError\u001b[0m: \u001b[1mlibcudnn.so.9: cannot open shared object file\n",)",
           R"(b'failed:\nlibcudnn.so.9\x1b(B: cannot\topen shared object file')",
           " 10%|\xe2\x96\x88  | 1/10\r 20%\rlibcudnn.so.9: cannot open shared object file",
           "\x1b]0;title\a[rank3]: libcudnn.so.9: cannot open shared object file",
           "\xe2\x94\x82 libcudnn.so.9: cannot open   \xe2\x94\x82\n\xe2\x94\x82 shared object file",
           "\xff\x1b\x01\xe2libcudnn.so.9: cannot open shared object file\x80\x02",
       }) {
    EXPECT_EQ(library_in(log), "libcudnn.so.9") << printable(log);
  }
}

TEST(Explain, ALineMayBeWrappedAnywhere) {
  for (std::size_t column = 1; column < k_missing.size(); ++column) {
    EXPECT_EQ(library_in(std::string{k_missing}.insert(column, "\r\n")), "libcudnn.so.9") << column;
  }
}

TEST(Explain, FindsAMessageAcrossEveryBorderOfItsWindow) {
  // A window is searched when the second piece of 64 KiB is in, all but its last `k_reach` letters.
  for (const std::size_t border : {128 * k_kib - Pattern::k_reach, 128 * k_kib}) {
    for (std::size_t back = 0; back < k_missing.size(); back += 7) {
      const std::string log =
          std::string(border - back, '=') + std::string{k_missing} + std::string(70 * k_kib, '=');
      EXPECT_EQ(library_in(log), "libcudnn.so.9") << border - back;
    }
  }
}

TEST(Explain, NoiseIsNoMessage) {
  std::mt19937 random{1}; // NOLINT(cert-msc51-cpp): the same noise each time
  std::string noise(k_mib, '\0');
  std::ranges::generate(noise, [&] { return static_cast<char>(random()); });
  EXPECT_THAT(scan(noise), IsEmpty());
  EXPECT_EQ(library_in(noise + '\n' + std::string{k_missing} + '\n' + noise), "libcudnn.so.9");
}

TEST(Explain, KeepsFewOfOneKind) {
  std::string log;
  for (int i = 0; i < 100; ++i) {
    log += fmt::format("{}\nlib{}.so: cannot open shared object file\n", k_missing, i);
  }
  EXPECT_THAT(scan(log), SizeIs(Scanner::k_most_of_a_meaning));
  EXPECT_EQ(ids_in(log + "CUDA out of memory"), "library-missing gpu-out-of-memory");
}

TEST(Explain, ANameFromALogIsOneHarmlessWord) {
  EXPECT_EQ(library_in("$(reboot);libx.so: cannot open shared object file"), "libx.so");
  EXPECT_THAT(scan("libx.so;reboot: cannot open shared object file"), IsEmpty());
}

TEST(Explain, AFindingOfDoctorsMustConcernTheSameThing) {
  const Findings machine{
      {.cause = Cause::library_missing, .severity = Severity::error, .about = {"libz.so.1"}},
      {.cause = Cause::library_unreachable, .severity = Severity::warning, .about = {"libcudnn.so.9"}}};
  const Findings behind = findings_behind(scan(k_missing).front(), machine);
  ASSERT_THAT(behind, SizeIs(1));
  EXPECT_EQ(behind.front().cause, Cause::library_unreachable);
  EXPECT_EQ(behind.front().severity, Severity::error);
  EXPECT_THAT(behind.front().evidence, ElementsAre(HasSubstr(std::string{k_missing})));
}

TEST(Explain, OnlyAnErrorSettlesAMessageWithSeveralCauses) {
  const Sighting vague = scan("cuDNN error: CUDNN_STATUS_NOT_INITIALIZED").front();
  Finding mixed{.cause = Cause::cudnn_mixed, .severity = Severity::warning, .about = {"libcudnn.so.9"}};
  EXPECT_THAT(findings_behind(vague, {mixed}), IsEmpty());
  mixed.severity = Severity::error;
  EXPECT_THAT(findings_behind(vague, {mixed}), SizeIs(1));
  EXPECT_THAT(findings_behind(vague, {{.cause = Cause::compiler_too_new, .severity = Severity::error}}),
              IsEmpty());
}

TEST(Explain, DeepSpeedsMismatchIsANoteWhereItGoesOn) {
  const std::string start =
      "Installed CUDA version 12.6 does not match the version torch was compiled with 12.4";
  EXPECT_EQ(scan(start + " but since the APIs are compatible").front().meaning->severity, Severity::note);
  EXPECT_EQ(scan(start + ", unable to compile").front().meaning->severity, Severity::error);
}

TEST(Explain, ACompatLibraryThatWorksConfirmsNothing) {
  EXPECT_THAT(findings_behind(scan("CUDA error 804").front(), {{.cause = Cause::driver_compat}}), IsEmpty());
}

} // namespace
} // namespace cudaenv::explain
