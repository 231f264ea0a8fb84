// The symbols and symbol versions that the objects of a process need and that none defines, as `ldd -r` finds them.
#pragma once

#include <unordered_map>

#include "../formats/dynamic_symbols.hpp"
#include "process_image.hpp"

CUDAFIT_BEGIN_DETAIL

struct undefined_symbol {
  std::size_t importer;
  missing_symbol_facts facts;
};

/// Only one symbol table is in memory at a time: TensorFlow's has 17 MB.
class symbol_check {
 public:
  /// Checks the references of the objects from `first_importer` on.
  symbol_check(process_image& process, std::size_t first_importer) : process_(process) {
    const std::size_t object_count = process.get_objects().size();
    if (object_count == 0 || process.get_binary(0).format != file_format::elf) return;
    for (std::size_t object = first_importer; object < object_count; ++object)
      if (!visit_table(process.get_binary(object).path,
                       [&](dynamic_symbol_table& table) { add_references(object, table); }))
        insert_sorted(unchecked_objects_, object);
    for (std::size_t object = 0; object < object_count && !references_.empty(); ++object)
      if (!visit_table(process.get_binary(object).path,
                       [&](dynamic_symbol_table& table) { bind_references(object, table); }))
        insert_sorted(unchecked_objects_, object);
  }

  /// Objects whose tables are corrupt or past a limit.
  const std::vector<std::size_t>& get_unchecked_objects() const noexcept { return unchecked_objects_; }

  /// One result for each importer and each library that it names, with the first of the symbols.
  std::vector<undefined_symbol> find_undefined_symbols() {
    std::map<std::pair<std::size_t, std::string>, missing_symbol_facts> groups;
    std::vector<signed char> is_complete(process_.get_objects().size(), -1);
    for (const reference& entry : references_) {
      if (entry.is_bound) continue;
      if (!entry.library.empty()) {
        const std::size_t provider = process_.find_object(entry.library);
        if (provider == no_index || contains_sorted(unchecked_objects_, provider)) continue;
      } else {
        if (is_complete[entry.importer] < 0) is_complete[entry.importer] = has_all_dependencies(entry.importer) ? 1 : 0;
        if (is_complete[entry.importer] == 0 || is_supplied_by_host(entry)) continue;
      }
      const auto [group, is_new] = groups.try_emplace({entry.importer, entry.library});
      missing_symbol_facts& facts = group->second;
      if (is_new) facts = {process_.get_location(entry.importer), entry.symbol, entry.version, 0};
      facts.symbol_count += entry.symbol.empty() ? 0U : 1U;
    }
    std::vector<undefined_symbol> symbols;
    for (auto& [group, facts] : groups) {
      if (symbols.size() == max_result_count) break;
      find_provider(group.first, group.second, facts);
      symbols.push_back({group.first, std::move(facts)});
    }
    return symbols;
  }

 private:
  static constexpr std::size_t max_result_count = 64;
  static constexpr std::size_t filter_size = std::size_t{1} << 18U;

  static std::size_t get_filter_index(unsigned hash) { return (hash >> 1U) % filter_size; }

  /// A symbol, or with an empty `symbol`, a version alone.
  struct reference {
    std::size_t importer;
    std::string symbol;
    std::string version;
    std::string library;
    bool is_bound = false;
  };

  template <class Visit>
  bool visit_table(const std::string& path, Visit visit) const {
    const std::unique_ptr<source> input = process_.get_store().get_file_system().open(path);
    if (!input) return false;
    dynamic_symbol_table table(*input);
    if (table.is_valid()) visit(table);
    return table.is_valid();
  }

  void add_reference(std::size_t importer, std::string_view symbol, const symbol_version& version) {
    reference_bytes_ += sizeof(reference) + symbol.size() + version.name.size() + version.library.size();
    if (reference_bytes_ > max_table_size) return insert_sorted(unchecked_objects_, importer);
    reference& entry = references_.emplace_back(
        reference{importer, std::string(symbol), std::string(version.name), std::string(version.library)});
    if (symbol.empty()) return version_references_[process_.find_object(entry.library)].push_back(&entry);
    const unsigned hash = hash_symbol_name(symbol);
    symbol_references_[hash].push_back(&entry);
    hash_filter_[get_filter_index(hash)] = true;
  }

  void add_references(std::size_t importer, dynamic_symbol_table& table) {
    for (std::size_t index = 0; index < table.size(); ++index)
      if (const std::string name = table[index].is_required ? table.read_name(index) : ""; !name.empty())
        add_reference(importer, name, table[index].version);
    for (const symbol_version& version : table.get_versions())
      if (!version.library.empty() && !version.is_weak) add_reference(importer, {}, version);
  }

  void bind_references(std::size_t object, dynamic_symbol_table& table) {
    for (reference* entry : version_references_[object]) entry->is_bound = table.provides_version(entry->version);
    for (std::size_t index = 0; index < table.size() && !symbol_references_.empty(); ++index) {
      if (!table.may_be_defined(index)) continue;
      const unsigned hash = table.get_name_hash(index);
      const auto bucket =
          hash_filter_[get_filter_index(hash)] ? symbol_references_.find(hash) : symbol_references_.end();
      if (bucket == symbol_references_.end()) continue;
      const dynamic_symbol symbol = table[index];
      const std::string name = table.read_name(index);
      for (reference* entry : bucket->second)
        entry->is_bound = entry->is_bound || (entry->symbol == name && symbol.satisfies(entry->version));
      if (all_of(bucket->second, [](const reference* entry) { return entry->is_bound; }))
        symbol_references_.erase(bucket);
    }
  }

  /// A library that is missing or unreadable may define any symbol that names no library.
  bool has_all_dependencies(std::size_t importer) const {
    while (process_.get_objects()[importer].rule != search_rule::explicit_path &&
           process_.get_objects()[importer].parent != no_index)
      importer = process_.get_objects()[importer].parent;
    const std::vector<bool> is_needed = process_.find_reachable_objects(importer);
    return !any_of(unchecked_objects_, [&](std::size_t object) { return is_needed[object]; }) &&
           !any_of(process_.get_unresolved_imports(),
                   [&](const unresolved_import& entry) { return !entry.is_deferred && is_needed[entry.importer]; });
  }

  /// The API of Python, or of the driver if some object links it.
  bool is_supplied_by_host(const reference& entry) const {
    std::string_view name = entry.symbol;
    if (process_.get_binary(entry.importer).role != file_role::executable && matches_any_glob("Py* _Py*", name))
      return true;
    const bool is_driver_api = matches_any_glob("nvml* cuvid* NvEnc* optix*", name) ||
                               (consume_prefix(name, "cu") && !name.empty() && name[0] != to_lower(name[0]));
    return is_driver_api &&
           any_of(process_.get_objects(), [](const loaded_object& object) { return object.imports_driver; });
  }

  /// The part of a name that the symbols of one library share: "cublas" of cublasCreate, or the outermost namespace of
  /// a C++ function, variable, vtable or typeinfo.
  static std::string_view get_symbol_scope(std::string_view symbol) {
    std::string_view rest = symbol;
    if (consume_prefix(rest, "_Z")) {
      if (starts_with(rest, "T")) rest.remove_prefix(std::min<std::size_t>(2, rest.size()));
      if (!consume_prefix(rest, "NK") && !consume_prefix(rest, "N")) return symbol;
      const int length = take_number(rest);
      return length > 0 ? rest.substr(0, static_cast<std::size_t>(length)) : symbol;
    }
    std::size_t end = std::min(symbol.find_first_not_of('_'), symbol.size() - 1) + 1;
    while (end < symbol.size() && symbol[end] != '_' && symbol[end] == to_lower(symbol[end])) ++end;
    return symbol.substr(0, end);
  }

  template <class Predicate>
  bool defines_symbol(const std::string& path, Predicate predicate) const {
    bool is_found = false;
    visit_table(path, [&](dynamic_symbol_table& table) {
      for (std::size_t index = 0; index < table.size() && !is_found; ++index)
        is_found = table[index].is_defined && predicate(table, index);
    });
    return is_found;
  }

  /// A symbol with no version names no library. Its provider is the import of which another copy defines it, or else
  /// the first that defines symbols of the same scope.
  void find_provider(std::size_t importer, const std::string& library, missing_symbol_facts& facts) {
    const unsigned hash = hash_symbol_name(facts.symbol);
    const auto is_match = [&](dynamic_symbol_table& table, std::size_t index) {
      if (facts.symbol.empty()) return table[index].version.name == facts.version;
      return table.get_name_hash(index) == hash && table.read_name(index) == facts.symbol &&
             table[index].satisfies(facts.version);
    };
    const std::string_view scope = facts.symbol.empty() ? std::string_view() : get_symbol_scope(facts.symbol);
    const auto has_same_scope = [&](dynamic_symbol_table& table, std::size_t index) {
      return get_symbol_scope(table.read_name(index)) == scope;
    };
    for (const std::string& name : library.empty() ? process_.get_binary(importer).imports : std::vector{library}) {
      const std::size_t object = process_.find_object(name);
      if (object == no_index || (library.empty() && matches_any_glob(linux_runtime_stems, get_library_stem(name))))
        continue;
      const library_location location = process_.get_location(object);
      for (const library_location& candidate : process_.find_candidates(name, importer)) {
        if (candidate.path == location.path || !defines_symbol(candidate.path, is_match)) continue;
        facts.provider = location;
        facts.shadowed_copy = candidate;
        return;
      }
      if (facts.provider.path.empty() && (!library.empty() || defines_symbol(location.path, has_same_scope)))
        facts.provider = location;
    }
  }

  process_image& process_;
  std::deque<reference> references_;
  u64 reference_bytes_ = 0;
  std::unordered_map<unsigned, std::vector<reference*>> symbol_references_;  // by the hash of the name
  std::vector<bool> hash_filter_ = std::vector<bool>(filter_size);           // spares most definitions the lookup
  std::map<std::size_t, std::vector<reference*>> version_references_;        // by the object that must define them
  std::vector<std::size_t> unchecked_objects_;
};

CUDAFIT_END_DETAIL
