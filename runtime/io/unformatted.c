/* Unformatted records.
 *
 * A sequential record is one or more subrecords, each with its length in a marker on both sides.
 * The leading length is negative if another subrecord follows, the trailing one if one precedes. */
#include "statement.h"

static int64_t marker_size = 4, max_subrecord = 2147483639;

void pyf_io_set_record_layout(int32_t marker, int64_t longest) {
  marker_size = marker;
  if (longest || marker == 8) max_subrecord = longest ? longest : INT64_MAX;
}

static bool corrupt(pyf_io *io) {
  return pyf_io_fail(
      io, IO_CORRUPT_FILE,
      "The file's record lengths are damaged, or it has another byte order or access");
}

static bool seek(pyf_io *io, int64_t position) {
  return pyf_file_seek(&io->unit->file, position) || pyf_io_fail_system(io, "write");
}

static bool write_bytes(pyf_io *io, const void *data, int64_t size) {
  return pyf_file_write(&io->unit->file, data, size) || pyf_io_fail_system(io, "write");
}

static void reverse_each(char *data, int64_t size, int64_t width) {
  for (char *end = data + size; data < end; data += width) {
    if (width == 4) {
      pyf_store_integer(data, 4, __builtin_bswap32(pyf_load_integer(data, 4)));
    } else if (width == 8) {
      pyf_store_integer(data, 8, __builtin_bswap64(pyf_load_integer(data, 8)));
    } else {
      for (char *low = data, *high = data + width - 1, byte; low < high; low++, high--)
        byte = *low, *low = *high, *high = byte;
    }
  }
}

static bool write_marker(pyf_io *io, int64_t length) {
  char marker[8];
  pyf_store_integer(marker, marker_size, length);
  if (io->unit->swap_bytes) reverse_each(marker, marker_size, marker_size);
  return write_bytes(io, marker, marker_size);
}

static bool read_marker(pyf_io *io, int64_t *length, bool may_end) {
  char marker[8];
  int64_t got = pyf_file_read(&io->unit->file, marker, marker_size);
  if (got < 0) return pyf_io_fail_system(io, "read");
  if (got < marker_size) return got == 0 && may_end ? pyf_io_fail_at_end(io) : corrupt(io);
  if (io->unit->swap_bytes) reverse_each(marker, marker_size, marker_size);
  int64_t value = pyf_load_integer(marker, marker_size);
  /* No file is so long, and sums of such lengths would overflow. */
  if (value > INT64_MAX / 4 || value < INT64_MIN / 4) return corrupt(io);
  *length = value;
  return true;
}

static bool open_subrecord(pyf_io *io, bool is_continuation) {
  pyf_unit *unit = io->unit;
  unit->is_continuation = is_continuation;
  unit->subrecord_start = pyf_file_tell(&unit->file);
  if (!io->reading) {
    unit->subrecord_left = max_subrecord;
    return write_marker(io, 0);
  }
  int64_t length = 0;
  unit->at_end = false;
  bool found = read_marker(io, &length, !is_continuation);
  unit->continues = length < 0;
  unit->subrecord_left = length < 0 ? -length : length;
  return found;
}

static bool skip(pyf_io *io, int64_t count) {
  pyf_file *file = &io->unit->file;
  if (!file->regular && pyf_file_fill(file, count) < 0) return pyf_io_fail_system(io, "read");
  return seek(io, pyf_file_tell(file) + count);
}

static bool close_subrecord(pyf_io *io, bool continues) {
  pyf_unit *unit = io->unit;
  if (io->reading) return skip(io, unit->subrecord_left + marker_size);
  int64_t end = pyf_file_tell(&unit->file), length = end - unit->subrecord_start - marker_size;
  return seek(io, unit->subrecord_start) && write_marker(io, continues ? -length : length) &&
         seek(io, end) && write_marker(io, unit->is_continuation ? -length : length);
}

bool pyf_begin_unformatted(pyf_io *io) {
  pyf_unit *unit = io->unit;
  unit->record_size = 0;
  if (unit->choices.access == ACCESS_SEQUENTIAL) return open_subrecord(io, false);
  if (unit->choices.access == ACCESS_STREAM) return true;
  if (!seek(io, (unit->next_record++ - 1) * unit->record_limit)) return false;
  if (!io->reading || pyf_file_fill(&unit->file, 1) != 0) return true;
  return pyf_io_fail(io, IO_CONFLICT, "Record %ld does not exist", unit->next_record - 1);
}

static bool move_bytes(pyf_io *io, char *data, int64_t size) {
  if (!io->reading) return write_bytes(io, data, size);
  int64_t got = pyf_file_read(&io->unit->file, data, size);
  if (got < 0) return pyf_io_fail_system(io, "read");
  if (got == size) return true;
  return io->unit->choices.access == ACCESS_SEQUENTIAL ? corrupt(io) : pyf_io_fail_at_end(io);
}

static bool too_short(pyf_io *io) {
  return pyf_io_fail(io, IO_RECORD_TOO_SHORT, "The record is shorter than the input list");
}

static bool transfer_bytes(pyf_io *io, char *data, int64_t size) {
  pyf_unit *unit = io->unit;
  int access = unit->choices.access;
  int64_t fitting = pyf_min(size, unit->record_limit - unit->record_size);
  unit->record_size += fitting;
  if (access != ACCESS_SEQUENTIAL && !move_bytes(io, data, fitting)) return false;
  for (int64_t left = access == ACCESS_SEQUENTIAL ? fitting : 0; left > 0;) {
    if (unit->subrecord_left == 0) {
      if (io->reading && !unit->continues) return too_short(io);
      if (!close_subrecord(io, true) || !open_subrecord(io, true)) return false;
    }
    int64_t part = pyf_min(left, unit->subrecord_left);
    unit->subrecord_left -= part;
    if (!move_bytes(io, data, part)) return false;
    data += part, left -= part;
  }
  if (fitting == size) return true;
  if (io->reading) return too_short(io);
  return pyf_io_fail(io, access == ACCESS_DIRECT ? IO_RECORD_TOO_LONG : IO_RECORD_TOO_SHORT,
                     "The output list is longer than RECL=%ld", unit->record_limit);
}

bool pyf_transfer_unformatted(pyf_io *io, const pyf_item *first, int64_t count) {
  int64_t size = first->size * count, width = first->kind == 10 ? 16 : first->kind;
  if (size == 0) return true;
  if (!io->unit->swap_bytes || width <= 1) return transfer_bytes(io, first->address, size);
  if (io->reading) {
    bool done = transfer_bytes(io, first->address, size);
    if (done) reverse_each(first->address, size, width);
    return done;
  }
  char swapped[4096];
  for (int64_t done = 0; done < size; done += sizeof swapped) {
    int64_t part = pyf_min(size - done, sizeof swapped);
    reverse_each(memcpy(swapped, first->address + done, part), part, width);
    if (!transfer_bytes(io, swapped, part)) return false;
  }
  return true;
}

bool pyf_end_unformatted(pyf_io *io) {
  static const char zeros[4096];
  pyf_unit *unit = io->unit;
  if (unit->choices.access == ACCESS_STREAM) return true;
  if (unit->choices.access == ACCESS_DIRECT) {
    for (int64_t left = unit->record_limit - unit->record_size; left > 0 && !io->reading;
         left -= sizeof zeros)
      if (!write_bytes(io, zeros, pyf_min(left, sizeof zeros))) return false;
    return true;
  }
  while (io->reading && unit->continues)
    if (!close_subrecord(io, true) || !open_subrecord(io, true)) return false;
  if (!close_subrecord(io, false)) return false;
  if (io->reading || unit->at_end) return true;
  unit->at_end = true;
  return pyf_file_truncate(&unit->file) || pyf_io_fail_system(io, "write");
}

bool pyf_backspace_unformatted(pyf_io *io) {
  int64_t position = pyf_file_tell(&io->unit->file), length = -1;
  while (position > 0 && length < 0) {
    if (position < 2 * marker_size) return corrupt(io);
    if (!seek(io, position - marker_size) || !read_marker(io, &length, false)) return false;
    position -= (length < 0 ? -length : length) + 2 * marker_size;
  }
  return position < 0 ? corrupt(io) : seek(io, position);
}
