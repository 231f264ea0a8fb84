// The report of a check. model/report.hpp declares it.
#pragma once

#include "model/report.hpp"

#ifndef CUDAFIT_SEPARATE_COMPILATION
#include "impl/report.hpp"
#endif
