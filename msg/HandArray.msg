# The hands in one image. It is sent for every image that could be read, with hands or without.
# Silence means "cannot see", never "clear".

std_msgs/Header header  # the image's own, or with target_frame as its frame_id
Hand[] hands
Intrusion[] intrusions   # whatever is not the empty cell, with the hands' own arms
bool unexplained_motion  # one of the intrusions, moving or still, holds no hand
bool has_robot           # a robot is described, so hand/separation should come too
