# The hands in one image. It is sent for every image that could be read, with hands or without.
# Silence means "cannot see", never "clear".

std_msgs/Header header  # the image's own, or with target_frame as its frame_id
Hand[] hands
Intrusion[] intrusions   # everything that differs from the empty cell, including hands and arms
bool unexplained_motion  # an intrusion, moving or still, has no hand in it
bool has_robot           # a robot is described, so hand/separation is published too
