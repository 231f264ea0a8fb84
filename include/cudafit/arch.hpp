// All the constexpr tables and rules. No standard header is included, and everything works in device code.
#pragma once

#include "tables/capability.hpp"
#include "tables/compile_target.hpp"
#include "tables/feature.hpp"
#include "tables/target.hpp"
#include "tables/version.hpp"
