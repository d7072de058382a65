#include "diagnosis/cuda_errors.hpp"
#include "diagnosis/start_failure.hpp"
#include "diagnosis/wording.hpp"
#include "host/kernel_module.hpp"

#include <gmock/gmock.h>

namespace cudaenv {
namespace {

using testing::HasSubstr;
using State = DeviceNode::State;

/// One GPU, with nothing in the way.
StartFacts sound_machine() {
  return {.driver = {.gpus = {{.uuid = "GPU-12ab", .name = "T4"}}},
          .access = {.control = {"/dev/nvidiactl", State::usable},
                     .uvm = {"/dev/nvidia-uvm", State::usable},
                     .gpus = {{"/dev/nvidia0", State::usable}}}};
}

std::string fix_of(const Finding& finding) {
  return put_into_words(finding.fix, {}).line();
}

TEST(CudaErrors, EveryRowIsWholeAndInOrder) {
  EXPECT_TRUE(std::ranges::is_sorted(cuda_errors(), {}, &CudaError::code));
  for (const CudaError& error : cuda_errors()) {
    EXPECT_FALSE(error.text.empty() || error.meaning.empty() || error.fix.empty()) << error.code;
    EXPECT_EQ(find_cuda_error(error.runtime_name), &error);
  }
  EXPECT_EQ(find_cuda_error(""), nullptr);
}

TEST(StartFailure, EveryCodeIsAnErrorWithAFix) {
  for (int code = 1; code <= 1000; ++code) {
    const Finding finding = explain_start_error(code, sound_machine());
    EXPECT_EQ(finding.severity, Severity::error) << code;
    EXPECT_FALSE(finding.fix.empty()) << code;
    EXPECT_FALSE(find_start_obstacle(code, sound_machine())) << code;
  }
}

TEST(StartFailure, AGroupThatMayOpenTheDeviceIsJoined) {
  StartFacts facts = sound_machine();
  facts.driver = {};
  facts.access.control = {"/dev/nvidiactl", State::no_permission, "video"};
  facts.environment.set("USER", "ada");
  EXPECT_THAT(fix_of(explain_start_error(100, facts)), HasSubstr("sudo usermod -aG video ada"));
  facts.access.control.group = "";
  EXPECT_THAT(fix_of(explain_start_error(100, facts)), HasSubstr("chmod a+rw /dev/nvidiactl"));
}

TEST(StartFailure, AWithheldGpuIsMeantInAJobAndAFaultInAContainer) {
  StartFacts facts = sound_machine();
  facts.driver = {};
  facts.access.gpus.front().state = State::withheld;
  EXPECT_EQ(explain_start_error(100, facts).severity, Severity::note);
  facts.access.container = ContainerRuntime::docker;
  EXPECT_EQ(explain_start_error(100, facts).cause, Cause::device_unreachable);
}

TEST(StartFailure, OnlyTheFirstVisibleDeviceDecides) {
  StartFacts facts = sound_machine();
  for (const char* value : {"0", "0,7", "GPU-12", " 0"}) {
    facts.environment.set("CUDA_VISIBLE_DEVICES", value);
    EXPECT_FALSE(find_start_obstacle(100, facts)) << value;
  }
  for (const char* value : {"1", "7,0", "GPU-99", "all", "\"0\"", ",0", "99999999999999999999999"}) {
    facts.environment.set("CUDA_VISIBLE_DEVICES", value);
    EXPECT_EQ(explain_start_error(100, facts).cause, Cause::gpus_hidden) << value;
  }
}

TEST(StartFailure, WslHasNoModuleToReload) {
  StartFacts facts = sound_machine();
  facts.access = {.has_uvm = false, .is_wsl = true};
  EXPECT_THAT(fix_of(explain_start_error(999, facts)), testing::StartsWith("wsl.exe --shutdown"));
}

TEST(StartFailure, ALimitOnAddressesExplainsOutOfMemory) {
  StartFacts facts = sound_machine();
  facts.access.address_space.soft = 4096 * k_mib;
  EXPECT_EQ(fix_of(explain_start_error(2, facts)), "ulimit -v unlimited");
}

TEST(KernelModule, OnlyALineThatStopsThatModuleBansIt) {
  EXPECT_EQ(line_banning("nvidia", "# x\n install\tnvidia /bin/false\n"), "install\tnvidia /bin/false");
  EXPECT_FALSE(line_banning("nvidia", "#blacklist nvidia\nblacklist nvidiafb\ninstall nvidia modprobe -i x"));
}

TEST(Container, TheLastMountOfSharedMemoryCounts) {
  const std::string first = "shm /dev/shm tmpfs rw,size=65536k 0 0\n";
  EXPECT_EQ(shared_memory_in(first), 64 * k_mib);
  EXPECT_EQ(shared_memory_in(first + "31 30 0:51 / /dev/shm rw - tmpfs shm rw,size=2g"), 2048 * k_mib);
  EXPECT_FALSE(shared_memory_in(first + "tmpfs /dev/shm tmpfs rw 0 0"));
}

} // namespace
} // namespace cudaenv
