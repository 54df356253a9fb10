# One hand. Pixels are those of the image that the enclosing HandArray names.

# Never of size zero, which in ROS would mean the whole image.
sensor_msgs/RegionOfInterest roi
uint32 area         # pixels of the mask
float32 confidence  # 0 to 1
uint32 id           # constant for as long as the hand is tracked

uint8 COLOR_ONLY=0  # a skin-colored region, from a method with no detector
uint8 VERIFIED=1    # visible in this image, with landmarks
uint8 HELD=2        # visible in this image, without landmarks
uint8 PREDICTED=3   # hidden or lost; reported at its predicted position
uint8 state

geometry_msgs/Point32[] landmarks  # none, or 21 in MediaPipe's order; x and y in pixels

string gesture  # "none" unless the parameter gestures is on and one has been held
float32 gesture_confidence

uint8 RANGE_UNKNOWN=0    # position, extent and velocity are NaN
uint8 RANGE_ESTIMATED=1  # from the hand's size
uint8 RANGE_MEASURED=2   # from depth
uint8 range_source
float32 range_uncertainty  # metres, along the line of sight

# In the header's frame. By default that is the optical one: x right, y down, z forward.
geometry_msgs/Point position    # metres
geometry_msgs/Vector3 extent    # the sides of a box around position that holds the hand
geometry_msgs/Vector3 velocity  # metres per second; NaN until the hand has been seen twice

# The palm's center, with x toward the fingers and z out of the palm. NaN without landmarks or a range.
geometry_msgs/Pose palm_pose
bool offered  # the hand is open, palm up and still
