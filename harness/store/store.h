#pragma once

// A *store* is a folder of runs. A run in progress appends to a *journal*, which survives a kill.
// When it ends it is *published* as one HDF5 file that never changes again. Whatever is derived
// from those files is kept in summaries/, and can be deleted.

#include "harness/store/journal.h"

#include <functional>
#include <map>
#include <set>

namespace irfarm::store {

/// A run that is being measured. Whatever is added is in the journal before it is in `run`.
class OpenRun {
public:
  OpenRun(fs::path stem, Journal journal, model::Run run)
      : stem(std::move(stem)), journal(std::move(journal)), content(std::move(run)) {}

  const model::Run& run() const { return content; }
  model::Run take() && { return std::move(content); }

  /// Its index in the run's machines.
  std::uint32_t add(const model::Machine& machine);
  void add(std::vector<model::Sample> samples);
  void add(const std::vector<model::Binary>& binaries);
  /// These alone stay out of the journal, since a resumed run can soon take them again.
  void add(const model::Profiles& profiles) { content.profiles.add(profiles); }

  /// Writes the HDF5 file, and returns its path. A run that is not complete keeps its journal, and
  /// is published as ID.partial.h5 until it has been resumed.
  fs::path publish(bool complete);

private:
  fs::path stem;
  Journal journal;
  model::Run content;
};

/// A run as the store lists it: as much as was asked for, and no samples.
struct Entry {
  fs::path path;
  model::Run run;

  /// It is still going, or was killed.
  bool isJournal() const { return path.extension() == ".journal"; }
};

/// A folder of runs, which any number of jobs may share.
class Store {
public:
  /// `warn` is told of each file that is passed over as damaged or too new.
  Store(fs::path folder, std::function<void(const std::string&)> warn)
      : folder(std::move(folder)), warn(std::move(warn)) {}

  /// Newest first. Throws InputError if the folder does not exist.
  std::vector<Entry> list(Extent extent = Extent::Plan) const;
  /// The run with its samples, or nothing if those are damaged.
  std::optional<model::Run> load(const Entry& entry, Extent extent = Extent::Whole) const;
  using Filter = std::function<bool(const model::Run&)>;
  /// The newest finished run with that fingerprint that `accepts` takes, with its samples.
  std::optional<model::Run> findComplete(std::uint64_t fingerprint, const Filter& accepts) const;

  const fs::path& path() const { return folder; }
  /// The files that could not be read so far, whole or in part.
  const std::set<fs::path>& unreadable() const { return passedOver; }

  /// Gives `plan` an id and a journal.
  OpenRun start(model::Run plan) const;
  /// The newest unfinished run with that fingerprint that no other job is working on.
  std::optional<OpenRun> resume(std::uint64_t fingerprint, const Filter& accepts = {}) const;

private:
  std::optional<model::Run> read(const fs::path& path, Extent extent) const;

  fs::path folder;
  std::function<void(const std::string&)> warn;
  mutable std::set<fs::path> passedOver;
  /// Of finished runs, which never change, by file name. A night lists the store many times.
  mutable std::map<std::string, model::Run> outlines;
};

} // namespace irfarm::store
