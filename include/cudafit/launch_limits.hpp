// Constexpr launch checks and occupancy, with no standard header. tables/launch_limits.hpp declares them.
#pragma once

#include "tables/launch_limits.hpp"
