#include "event_writer.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <utility>

namespace cudafit::tracer {

bool event_writer::open(const char* path) noexcept {
  const int descriptor = ::open(path, O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
  if (descriptor < 0) return false;
  struct stat status{};
  const bool is_log =
      ::fstat(descriptor, &status) == 0 && status.st_uid == ::geteuid() && std::cmp_equal(status.st_size, log_size);
  void* const mapping =
      is_log ? ::mmap(nullptr, log_size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0) : MAP_FAILED;
  ::close(descriptor);
  if (mapping == MAP_FAILED) return false;
  header_ = static_cast<log_header*>(mapping);
  return header_->magic == log_magic;
}

record_header* event_writer::append(const event_text& event, record_priority priority) noexcept {
  const std::string& text = event.get_text();
  const bool is_routine = priority == record_priority::routine;
  const std::uint64_t limit = is_routine ? routine_record_limit : log_size;
  std::uint64_t offset = sizeof(log_header);
  while (offset + get_record_size(text.size()) <= limit) {
    char* const start = reinterpret_cast<char*>(header_) + offset;
    auto* const record = reinterpret_cast<record_header*>(start);
    std::uint32_t claimed_size = 0;
    if (record->text_size.compare_exchange_strong(claimed_size, static_cast<std::uint32_t>(text.size()))) {
      text.copy(start + sizeof(record_header), text.size());
      record->count = 1;
      record->is_complete = 1;
      return record;
    }
    if (is_routine && claimed_size == text.size() && record->is_complete != 0 &&
        text == std::string_view(start + sizeof(record_header), claimed_size)) {
      ++record->count;
      return record;
    }
    offset += get_record_size(claimed_size);
  }
  ++header_->dropped_count;
  return nullptr;
}

}  // namespace cudafit::tracer
