#pragma once

// The model's types as bytes; see support/binary.h.

#include "harness/base/support/binary.h"
#include "harness/model/fields.h"

namespace cereal {

template <class Archive>
void serialize(Archive& archive, irfarm::model::Metric& metric) {
  archive(binary_data(&metric, sizeof metric));
}

template <class Archive, irfarm::model::HasFields T>
void serialize(Archive& archive, T& value) {
  irfarm::model::forEachField<T>([&](const auto& field) { archive(field.in(value)); });
  if constexpr (std::is_same_v<T, irfarm::model::Sample>)
    archive(value.readings, value.failure);
  if constexpr (std::is_same_v<T, irfarm::model::Run>)
    archive(value.header, value.machines, value.samples);
}

template <class Archive>
void serialize(Archive& archive, irfarm::model::Reading& reading) {
  irfarm::model::Series series = reading.series ? *reading.series : irfarm::model::Series();
  archive(series, reading.value);
  if constexpr (Archive::is_loading::value)
    reading.series = irfarm::model::intern(series);
}

IRFARM_MEMBERS(model::Track, caseIndex, step, head)
IRFARM_MEMBERS(model::CaseKey, workload, size, file)

} // namespace cereal
