<?xml version="1.0"?>
<!-- The simulated bench's SCARA arm. -->
<robot name="bench_arm">
  <link name="base">
    <visual><origin xyz="0 0 0.15"/><geometry><cylinder radius="0.07" length="0.3"/></geometry></visual>
  </link>
  <link name="upper_arm">
    <visual><origin xyz="0.12 0 0.03"/><geometry><box size="0.34 0.1 0.06"/></geometry></visual>
  </link>
  <link name="forearm">
    <visual><origin xyz="0.1 0 0.025"/><geometry><box size="0.28 0.07 0.05"/></geometry></visual>
    <visual><origin xyz="0.2 0 -0.1"/><geometry><cylinder radius="0.025" length="0.34"/></geometry></visual>
  </link>
  <joint name="shoulder" type="continuous">
    <parent link="base"/><child link="upper_arm"/><origin xyz="0 0 0.3"/><axis xyz="0 0 1"/>
  </joint>
  <joint name="elbow" type="continuous">
    <parent link="upper_arm"/><child link="forearm"/><origin xyz="0.24 0 0.06"/><axis xyz="0 0 1"/>
  </joint>
</robot>
