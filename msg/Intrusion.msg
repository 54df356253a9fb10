# Something of a hand's size or larger that differs from the empty cell. See Hand.msg for the fields.

sensor_msgs/RegionOfInterest roi
uint32 area
bool has_hand  # a reported hand is part of it

uint8 RANGE_UNKNOWN=0    # position, extent and range_uncertainty are NaN
uint8 RANGE_ESTIMATED=1  # from the size of its hand
uint8 RANGE_MEASURED=2   # from depth
uint8 range_source
float32 range_uncertainty

geometry_msgs/Point position
geometry_msgs/Vector3 extent
