#pragma once

#include "harness/report/json_parts.h"

#include <span>

namespace irfarm::report {

/// One fact about a row of a comparison. JSON has all of them. Text, Markdown, HTML and JUnit show
/// those that have a heading, in this order.
struct Column {
  const char* key; ///< In JSON.
  Json (*value)(const judge::Row&);
  std::string (*heading)(const judge::Comparison&) = nullptr; ///< Empty where it does not apply.
  std::string (*text)(const judge::Row&, judge::Basis) = nullptr;
  bool isNumber = false;
};

std::span<const Column> columns();

/// The columns that a comparison shows.
class ShownColumns {
public:
  explicit ShownColumns(const judge::Comparison& comparison);

  std::vector<std::string> cellsOf(const judge::Row& row) const;
  /// Of a ladder's growth, in the columns that have a meaning for it.
  std::vector<std::string> cellsOf(const judge::ScalingRow& row) const;

  std::vector<const Column*> all;
  std::vector<std::string> headings;

private:
  judge::Basis basis;
};

} // namespace irfarm::report
