<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE topology SYSTEM "hwloc2.dtd">
<topology version="2.0">
  <object type="Machine" os_index="0" cpuset="0xf" complete_cpuset="0xf" nodeset="0x3" complete_nodeset="0x3" gp_index="1">
    <object type="Package" os_index="0" cpuset="0x5" complete_cpuset="0x5" nodeset="0x1" complete_nodeset="0x1" gp_index="2">
      <object type="NUMANode" os_index="0" cpuset="0x5" complete_cpuset="0x5" nodeset="0x1" complete_nodeset="0x1" gp_index="3" local_memory="8589934592"/>
      <object type="Core" os_index="0" cpuset="0x5" complete_cpuset="0x5" nodeset="0x1" complete_nodeset="0x1" gp_index="4">
        <object type="PU" os_index="0" cpuset="0x1" complete_cpuset="0x1" nodeset="0x1" complete_nodeset="0x1" gp_index="5"/>
        <object type="PU" os_index="2" cpuset="0x4" complete_cpuset="0x4" nodeset="0x1" complete_nodeset="0x1" gp_index="6"/>
      </object>
      <object type="Bridge" gp_index="7" bridge_type="0-1" depth="0" bridge_pci="fa4e:[10-11]">
        <object type="PCIDev" gp_index="8" pci_busid="fa4e:10:00.0" pci_type="0302 [10de:0000] [0000:0000] a1">
          <object type="OSDev" gp_index="9" name="nvml0" osdev_type="1">
            <info name="GPUModel" value="NVIDIA A40"/>
            <info name="NVIDIAUUID" value="GPU-0"/>
          </object>
        </object>
        <object type="PCIDev" gp_index="10" pci_busid="fa4e:11:00.0" pci_type="0302 [10de:0000] [0000:0000] a1">
          <object type="OSDev" gp_index="11" name="nvml1" osdev_type="1">
            <info name="GPUModel" value="NVIDIA A40"/>
            <info name="NVIDIAUUID" value="GPU-1"/>
          </object>
        </object>
      </object>
    </object>
    <object type="Package" os_index="1" cpuset="0xa" complete_cpuset="0xa" nodeset="0x2" complete_nodeset="0x2" gp_index="12">
      <object type="NUMANode" os_index="1" cpuset="0xa" complete_cpuset="0xa" nodeset="0x2" complete_nodeset="0x2" gp_index="13" local_memory="8589934592"/>
      <object type="Core" os_index="0" cpuset="0xa" complete_cpuset="0xa" nodeset="0x2" complete_nodeset="0x2" gp_index="14">
        <object type="PU" os_index="1" cpuset="0x2" complete_cpuset="0x2" nodeset="0x2" complete_nodeset="0x2" gp_index="15"/>
        <object type="PU" os_index="3" cpuset="0x8" complete_cpuset="0x8" nodeset="0x2" complete_nodeset="0x2" gp_index="16"/>
      </object>
      <object type="Bridge" gp_index="17" bridge_type="0-1" depth="0" bridge_pci="fa4e:[12-13]">
        <object type="PCIDev" gp_index="18" pci_busid="fa4e:12:00.0" pci_type="0302 [10de:0000] [0000:0000] a1">
          <object type="OSDev" gp_index="19" name="nvml2" osdev_type="1">
            <info name="GPUModel" value="NVIDIA A40"/>
            <info name="NVIDIAUUID" value="GPU-2"/>
          </object>
        </object>
        <object type="PCIDev" gp_index="20" pci_busid="fa4e:13:00.0" pci_type="0302 [10de:0000] [0000:0000] a1">
          <object type="OSDev" gp_index="21" name="nvml3" osdev_type="1">
            <info name="GPUModel" value="NVIDIA A40"/>
            <info name="NVIDIAUUID" value="GPU-3"/>
          </object>
        </object>
      </object>
    </object>
  </object>
  <distances2hetero nbobjs="2" kind="25" name="NVLinkBandwidth">
    <indexes length="17">OSDev:9 OSDev:11 </indexes>
    <u64values length="18">0 100000 100000 0 </u64values>
  </distances2hetero>
</topology>
