// Whole-range forms of <algorithm>, which C++17 lacks.
#pragma once

#include <algorithm>
#include <iterator>
#include <vector>

#include "config.hpp"

CUDAFIT_BEGIN_DETAIL

template <class Items, class Item>
bool contains_item(const Items& items, const Item& item) {
  return std::find(std::begin(items), std::end(items), item) != std::end(items);
}

template <class Items, class Predicate>
bool any_of(const Items& items, Predicate predicate) {
  return std::any_of(std::begin(items), std::end(items), predicate);
}

template <class Items, class Predicate>
bool all_of(const Items& items, Predicate predicate) {
  return std::all_of(std::begin(items), std::end(items), predicate);
}

template <class Item>
bool contains_sorted(const std::vector<Item>& items, const Item& item) {
  return std::binary_search(items.begin(), items.end(), item);
}

/// Sorts with a fraction of the code of std::sort, which every header-only user would compile.
template <class Item, class... Less>
CUDAFIT_COLD void heap_sort(std::vector<Item>& items, Less... is_less) {
  std::make_heap(items.begin(), items.end(), is_less...);
  std::sort_heap(items.begin(), items.end(), is_less...);
}

/// Keeps a vector sorted and free of duplicates.
template <class Item>
void insert_sorted(std::vector<Item>& items, const Item& item) {
  const auto position = std::lower_bound(items.begin(), items.end(), item);
  if (position == items.end() || item < *position) items.insert(position, item);
}

CUDAFIT_END_DETAIL
