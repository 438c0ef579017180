// hwloc asks libudev for the serial numbers of disks, and does without if it gets no context. With these in
// its place, no command has to load that library, and no machine has to have it.

// NOLINTBEGIN(misc-use-internal-linkage): hwloc's archive calls them.
extern "C" {
void* udev_new() {
  return nullptr;
}
void* udev_unref(void* /*context*/) {
  return nullptr;
}
void* udev_device_new_from_subsystem_sysname(void* /*context*/, const char* /*subsystem*/,
                                             const char* /*name*/) {
  return nullptr;
}
const char* udev_device_get_property_value(void* /*device*/, const char* /*key*/) {
  return nullptr;
}
void* udev_device_unref(void* /*device*/) {
  return nullptr;
}
}
// NOLINTEND(misc-use-internal-linkage)
