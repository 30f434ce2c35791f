#pragma once

// Every format is strict: no NaN, and only UTF-8.

#include "harness/record/record.h"

#include <functional>
#include <string_view>

namespace irfarm::exchange {

using Sink = std::function<void(std::string_view)>;

/// The parts of one run to write.
struct Excerpt {
  const record::Run& run;
  std::vector<bool> subjects;
  std::vector<bool> cases;
};

/// Writes one row for each value, as CSV or as JSON.
class TidyWriter {
public:
  enum class Format { Csv, Json };

  TidyWriter(Format format, Sink sink);
  void add(const Excerpt& excerpt);
  void finish();

private:
  Format format;
  Sink sink;
  bool isEmpty = true;
};

/// The excerpt has one subject. Returns the cases that have no time, and so no place in the format.
std::vector<std::string> writeGoogleBenchmark(const Excerpt& excerpt, const Sink& sink);

/// With its quotes.
std::string jsonString(std::string_view text);

} // namespace irfarm::exchange
