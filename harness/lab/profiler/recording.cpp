#include "harness/lab/profiler/recording.h"

#include "harness/base/support/binary.h"

#include <cmath>
#include <fstream>

namespace irfarm::profiler {

void Recording::map(pid_t process, std::uint64_t start, std::uint64_t end, std::uint64_t fileOffset,
                    const std::string& path) {
  const auto known = std::ranges::find(profile.files, path);
  const auto file = static_cast<std::uint32_t>(known - profile.files.begin());
  if (known == profile.files.end()) {
    profile.files.push_back(path);
    files.emplace_back(path.starts_with('/') ? path : "");
  }
  std::map<std::uint64_t, Mapping>& own = mappings[process];
  own.erase(own.lower_bound(start), own.lower_bound(end));
  own[start] = {end, fileOffset, file};
}

std::optional<Place> Recording::locate(pid_t process, std::uint64_t address) {
  const std::map<std::uint64_t, Mapping>& own = mappings[process];
  const auto after = own.upper_bound(address);
  if (after == own.begin() || address >= std::prev(after)->second.end)
    return std::nullopt;
  const auto& [start, mapping] = *std::prev(after);
  return Place{mapping.file, files[mapping.file].addressOf(address - start + mapping.fileOffset)};
}

void Recording::sample(pid_t process, Registers registers, std::string_view stack) {
  // Code without tables, such as the vDSO's and a JIT's, mostly keeps a frame pointer.
  constexpr UnwindRule byFramePointer{
      .usesFramePointer = true, .offset = 16, .framePointerOffset = -16};
  const std::uint64_t top = registers.stackPointer;
  const auto wordAt = [&](std::uint64_t address) {
    return load<std::uint64_t>(stack, address - top);
  };
  std::vector<Place> frames;
  // A return address may already be that of the next function, or of the next inlined call.
  while (const std::optional<Place> place =
             locate(process, registers.instruction - (frames.empty() ? 0 : 1))) {
    frames.push_back(*place);
    const UnwindRule rule = files[place->first].ruleAt(place->second).value_or(byFramePointer);
    std::uint64_t frame =
        (rule.usesFramePointer ? registers.framePointer : registers.stackPointer) + rule.offset;
    if (rule.isIndirect)
      frame = wordAt(frame);
    if (rule.isOutermost || frame <= registers.stackPointer)
      break;
    // In an epilogue it has been popped already, and lies above what was read.
    if (rule.isIndirect)
      registers.framePointer = wordAt(registers.framePointer);
    else if (rule.framePointerOffset && frame + *rule.framePointerOffset >= top)
      registers.framePointer = wordAt(frame + *rule.framePointerOffset);
    registers.instruction = wordAt(frame + rule.returnOffset);
    registers.stackPointer = frame;
  }
  ++profile.stacks[frames];
}

void Recording::addUnseen(double seconds) {
  if (const auto count = static_cast<std::uint32_t>(std::lround(seconds * profile.hertz));
      count > 0)
    profile.stacks[{}] += count;
}

void appendProfile(const fs::path& path, const RawProfile& profile) {
  std::ofstream stream(path, std::ios::binary | std::ios::app);
  cereal::BinaryOutputArchive archive(stream);
  archive(profile.hertz, profile.files, profile.stacks);
}

std::vector<RawProfile> readProfiles(const fs::path& path) {
  std::ifstream stream(path, std::ios::binary);
  cereal::BinaryInputArchive archive(stream);
  std::vector<RawProfile> profiles;
  while (stream.peek() != EOF) {
    RawProfile& profile = profiles.emplace_back();
    archive(profile.hertz, profile.files, profile.stacks);
  }
  return profiles;
}

} // namespace irfarm::profiler
